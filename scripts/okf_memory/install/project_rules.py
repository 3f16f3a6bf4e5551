"""What keeps the repository's own git rules and its formatters off the pack and the bundle."""

import os
import re
from functools import partial

from okf_memory.clients.client import SettingsEntry, TextAddition
from okf_memory.disk.files import read_any_text
from okf_memory.git.run import git
from okf_memory.locations import relative_path
from okf_memory.store.bundle_place import new_bundle_folder
from okf_memory.store.discovery import find_bundle

# Rules such as `*.gz`, `scripts/` or `*.json` would leave a clone with half a pack.
_GIT_IGNORE = """\
# okf-memory: commit its files, whatever the repository ignores elsewhere.
!/.gitignore
!/.gitattributes
!/okf-memory.json
!/commands/okf-*.md
!/scripts/okf*.py
!/scripts/okf-memory.tar.gz
!/skills/okf-*/
!/skills/okf-*/**/
!/skills/okf-*/**/*.md
!/templates/concepts.md
"""
_PACK_FOLDERS = ("commands", "scripts", "skills", "templates")
# LFS would give a clone a pointer, and converted line ends would break the archive.
_GIT_ATTRIBUTES = """\
# okf-memory: keep its program byte for byte.
/scripts/okf-memory.tar.gz binary -filter -ident -working-tree-encoding
/scripts/okf*.py text eol=lf -filter
/okf-memory.json linguist-generated
"""
_PRETTIER_IGNORE = """\
# okf-memory: its pack, and the concepts that agents write.
# An editor may run Prettier on them, even in a project that does not use it.
/.agents/**/okf*
/.agents/templates/concepts.md
/.claude/*/okf-*
/.github/workflows/okf-*.yml
{bundle_files}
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


def rule_additions(root: str, client_files: list[str]) -> list[TextAddition]:
    """Lines for git's files and Prettier's. Editors run Prettier in projects of any language."""
    bundle_files = f"/{bundle_folder(root)}/"
    if bundle_folder(root) == ".":
        bundle_files = "*.md"  # The code beside the concepts is still to be formatted.
    prettier_lines = _PRETTIER_IGNORE.format(bundle_files=bundle_files)
    prettier_lines += "".join(f"/{name}\n" for name in client_files)
    lines_by_file = {
        ".agents/.gitignore": _git_ignore_lines(root),
        ".agents/.gitattributes": _GIT_ATTRIBUTES,
        ".prettierignore": prettier_lines,
    }
    additions = []
    for file, lines in lines_by_file.items():
        additions.append(TextAddition(file, lines, partial(_has_heading_of, lines)))
    return additions


def rule_entries(root: str, client_files: list[str]) -> list[SettingsEntry]:
    """An override for Biome, if the project uses it, as it rewrites frontmatter as prose."""
    for name in _BIOME_SETTINGS:
        settings = read_any_text(os.path.join(root, name))
        if not settings:
            continue
        key = "includes"
        if re.search(_NAMES_BIOME_1, settings + read_any_text(os.path.join(root, "package.json"))):
            key = "include"
        bundle_files = f"{bundle_folder(root)}/**"
        if bundle_folder(root) == ".":
            bundle_files = "**/*.md"
        override = {
            key: [*_PACK_GLOBS, *client_files, bundle_files],
            "formatter": {"enabled": False},
            "linter": {"enabled": False},
        }
        return [SettingsEntry(name, ["overrides"], override, listed=True)]
    return []


def bundle_folder(root: str) -> str:
    """Where the repository's bundle is, or will be, from its root."""
    found = find_bundle(root)
    if found is None or relative_path(found, root).startswith(".."):
        return new_bundle_folder(root)
    return relative_path(found, root)


def _git_ignore_lines(root: str) -> str:
    """Git never looks into an ignored folder. So we open it, but for our own files alone."""
    current_lines = read_any_text(os.path.join(root, ".agents/.gitignore")).splitlines()
    heading, rules = _GIT_IGNORE.split("\n", 1)
    lines = [heading]
    for folder in _PACK_FOLDERS:
        open_folder = f"!/{folder}/"
        ignore_content = f"/{folder}/*"
        was_opened = open_folder in current_lines and ignore_content in current_lines
        if was_opened or _is_ignored_folder(root, f".agents/{folder}"):
            lines += [open_folder, ignore_content]
    return "\n".join([*lines, rules])


def _is_ignored_folder(root: str, folder: str) -> bool:
    """Whether git would ignore the folder itself, which need not exist yet."""
    check = ["--no-literal-pathspecs", "check-ignore", "--no-index"]
    if git(root, *check, folder):
        return True
    # Only the slash shows a folder to `name/`. But it also makes `name/*` match, wrongly.
    answer = git(root, *check, "--verbose", f"{folder}/") or ""
    source_and_rule, _, _ = answer.partition("\t")
    return source_and_rule.endswith("/") and ":!" not in source_and_rule


def _has_heading_of(lines: str, text: str) -> bool:
    """Whether `text` has our opening comment. The lines below it are the user's to edit."""
    return lines.splitlines()[0] in text.splitlines()
