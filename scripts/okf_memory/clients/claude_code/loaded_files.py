"""Which of a project's instruction and rule files Claude Code puts before the model by itself."""

import os
import posixpath
import re

from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.clients.claude_code.settings_layers import excludes_instructions
from okf_memory.clients.instruction_imports import leads_to
from okf_memory.disk.files import read_any_text
from okf_memory.format.concept import as_list, as_text
from okf_memory.format.frontmatter_block import layout_of

_RULES_FOLDER = ".claude/rules/"
_PATHS_KEY = r"(?m)^paths:"
# The start of a glob that, as in .gitignore, matches at any depth. The group is any `!`.
_AT_ANY_DEPTH = r"^(!?)(?=[^/]+/?$)(?!\*\*$)"
_GLOB = r"(?:\{[^{}]*\}|[^,])+"


def file_loaded_at_start(root: str, source: str) -> str:
    """The path `source` if a launch in `root` loads it, or else that of a likely copy, or ""."""
    if excludes_instructions(root):
        return ""
    if not _is_rule(source):
        return _instructions_with(root, "", source)
    if re.search(_PATHS_KEY, _frontmatter_of(root, source)):
        return ""
    return source


def file_loaded_by_read(root: str, source: str, refs: list[str], read: str) -> str:
    """The same for a Read of the path `read`, which is among `refs`."""
    if excludes_instructions(root):
        return ""
    folder = posixpath.dirname(source)
    if _is_rule(source):
        if _are_the_same_files(refs, _globs_of(root, source)):
            return source
    elif read.startswith(f"{folder}/"):
        return _instructions_with(root, folder, source)
    return ""


def _is_rule(source: str) -> bool:
    return source.startswith(_RULES_FOLDER) and source.endswith(".md")


def _frontmatter_of(root: str, rule: str) -> str:
    text = read_any_text(os.path.join(root, rule))
    layout = layout_of(text)
    if not layout:
        return ""
    return text[layout.yaml_start : layout.yaml_end]


def _globs_of(root: str, rule: str) -> set[str]:
    """The rule's `paths`. Only a comma parts them, as the client may know no other separator."""
    from okf_memory.format.salvage import read_or_salvage  # loads the YAML parser

    paths = as_list(read_or_salvage(_frontmatter_of(root, rule)).get("paths"))
    return {glob.strip() for glob in re.findall(_GLOB, ",".join(map(as_text, paths)))}


def _are_the_same_files(refs: list[str], globs: set[str]) -> bool:
    """Whether the refs are plainly those globs."""
    return set(refs) == {re.sub(_AT_ANY_DEPTH, r"\1**/", glob) for glob in globs}


def _instructions_with(root: str, folder: str, source: str) -> str:
    """`source` if it is the folder's CLAUDE.md, a file that it imports, or its stand-in.

    For an AGENTS.md that is not loaded, it is the CLAUDE.md, which may be a copy. Otherwise "".
    """
    paths = [posixpath.join(folder, name) for name in CLAUDE_MD_FILES]
    paths = [path for path in paths if os.path.isfile(os.path.join(root, path))]
    wanted = os.path.realpath(os.path.join(root, source))
    if any(leads_to(os.path.join(root, path), wanted, can_import=True) for path in paths):
        return source
    if source != posixpath.join(folder, "AGENTS.md"):
        return ""
    if paths:
        return paths[0]
    if any(os.path.exists(os.path.join(root, name)) for name in CLAUDE_MD_FILES):
        return ""
    return source
