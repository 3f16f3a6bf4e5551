"""Which of a project's instruction and rule files Claude Code puts before the model by itself."""

import os
import posixpath
import re

from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.clients.claude_code.settings_layers import excludes_instructions
from okf_memory.clients.instruction_imports import leads_to
from okf_memory.disk.files import read_any_text
from okf_memory.format.frontmatter_block import layout_of

_RULES_FOLDER = ".claude/rules/"
# The `paths` key of a rule's frontmatter. The group is its value, which may take several lines.
_PATHS = r"(?m)^paths:(.*(?:\n[ \t-].*)*)"
# The start of a glob that, as in .gitignore, matches at any depth. The group is any `!`.
_AT_ANY_DEPTH = r"^(!?)(?=[^/]+/?$)(?!\*\*$)"
_GLOB = r"""(?:\{[^{}]*\}|[^\s,"'\[\]])+"""


def is_loaded_at_start(root: str, source: str) -> bool:
    """Whether a launch in `root` loads the file at the path `source`."""
    if excludes_instructions(root):
        return False
    if _is_rule(source):
        return _globs_of(root, source) is None
    return _is_instructions_of(root, "", source)


def is_loaded_by_read(root: str, source: str, refs: list[str], read: str) -> bool:
    """Whether `source` comes with a Read of the path `read`, which is among `refs`."""
    if excludes_instructions(root):
        return False
    if _is_rule(source):
        return _are_the_same_files(refs, _globs_of(root, source) or set())
    folder = posixpath.dirname(source)
    return read.startswith(f"{folder}/") and _is_instructions_of(root, folder, source)


def _is_rule(source: str) -> bool:
    return source.startswith(_RULES_FOLDER) and source.endswith(".md")


def _globs_of(root: str, rule: str) -> set[str] | None:
    """The rule's `paths`, or None if it has no such key."""
    text = read_any_text(os.path.join(root, rule))
    layout = layout_of(text)
    paths = layout and re.search(_PATHS, text[layout.yaml_start : layout.yaml_end])
    if not paths:
        return None
    return set(re.findall(_GLOB, paths[1])) - {"-"}


def _are_the_same_files(refs: list[str], globs: set[str]) -> bool:
    """Whether the refs are plainly those globs."""
    return set(refs) == {re.sub(_AT_ANY_DEPTH, r"\1**/", glob) for glob in globs}


def _is_instructions_of(root: str, folder: str, source: str) -> bool:
    """Whether `source` is the folder's CLAUDE.md, a file that it imports, or its stand-in."""
    files = [os.path.join(root, folder, name) for name in CLAUDE_MD_FILES]
    files = [file for file in files if os.path.isfile(file)]
    has_claude_md = any(os.path.exists(os.path.join(root, name)) for name in CLAUDE_MD_FILES)
    if not files and not has_claude_md:
        return source == posixpath.join(folder, "AGENTS.md")
    wanted = os.path.realpath(os.path.join(root, source))
    return any(leads_to(file, wanted, can_import=True) for file in files)
