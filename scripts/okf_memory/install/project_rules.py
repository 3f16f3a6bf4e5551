"""What keeps the repository's own git rules and its formatters off the pack and the bundle."""

import os
import re
from functools import partial

from okf_memory.clients.client import SettingsEntry, TextAddition
from okf_memory.disk.files import read_any_text
from okf_memory.locations import relative_path
from okf_memory.store.discovery import find_bundle

# Rules such as `*.gz`, `scripts/` or `*.json` would leave a clone with half a pack.
_GIT_IGNORE = """\
# okf-memory: commit its files, whatever the repository ignores elsewhere.
!/.gitignore
!/.gitattributes
!/commands/
!/scripts/
!/skills/
!/templates/
!/templates/concepts.md
!okf*
!/skills/okf*/**
"""
# LFS would give a clone a pointer, and converted line ends would break the archive.
_GIT_ATTRIBUTES = """\
# okf-memory: keep its program byte for byte.
/scripts/okf-memory.tar.gz binary -filter -ident -working-tree-encoding
/scripts/okf.py text eol=lf -filter
/okf-memory.json linguist-generated
"""
_PRETTIER_IGNORE = """\
# okf-memory: its pack, and the concepts that agents write.
/.agents/**/okf*
/.agents/templates/concepts.md
/.claude/*/okf-*
/.github/workflows/okf-*.yml
/{bundle_folder}/
"""
_BIOME_SETTINGS = ("biome.json", "biome.jsonc")
_PACK_GLOBS = [
    ".agents/okf-memory.json",
    ".agents/templates/concepts.md",
    "{.agents,.claude}/commands/okf-*",
    "{.agents,.claude}/skills/okf-*/**",
]
# In Biome's own settings, or in package.json.
_NAMES_BIOME_1 = r'biomejs\.dev/schemas/1\.|"@biomejs/biome":\s*"\D*1\.'


def rule_additions(root: str) -> list[TextAddition]:
    """Lines for git's files and Prettier's. Editors run Prettier in projects of any language."""
    lines_by_file = {
        ".agents/.gitignore": _GIT_IGNORE,
        ".agents/.gitattributes": _GIT_ATTRIBUTES,
        ".prettierignore": _PRETTIER_IGNORE.format(bundle_folder=bundle_folder(root)),
    }
    additions = []
    for file, lines in lines_by_file.items():
        additions.append(TextAddition(file, lines, partial(_has_every_line, lines)))
    return additions


def rule_entries(root: str) -> list[SettingsEntry]:
    """An override for Biome, if the project uses it, as it rewrites frontmatter as prose."""
    for name in _BIOME_SETTINGS:
        settings = read_any_text(os.path.join(root, name))
        if not settings:
            continue
        key = "includes"
        if re.search(_NAMES_BIOME_1, settings + read_any_text(os.path.join(root, "package.json"))):
            key = "include"
        override = {
            key: [*_PACK_GLOBS, f"{bundle_folder(root)}/**"],
            "formatter": {"enabled": False},
            "linter": {"enabled": False},
        }
        return [SettingsEntry(name, ["overrides"], override, listed=True)]
    return []


def bundle_folder(root: str) -> str:
    """Where the repository's bundle is, or will be, from its root."""
    found = find_bundle(root)
    if found is None or relative_path(found, root).startswith(".."):
        return "knowledge"
    return relative_path(found, root)


def _has_every_line(lines: str, text: str) -> bool:
    return set(lines.splitlines()) <= set(text.splitlines())
