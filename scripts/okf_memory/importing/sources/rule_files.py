"""Reading the rule files of Cursor, Claude Code and Copilot."""

import posixpath
import re

from okf_memory.format.concept import as_list, as_text
from okf_memory.format.refs import is_exclusion, ref_fault
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import note_for_whole_file

FOLDER_PATTERN = r"(?:^|/)\.(?:(?:cursor|claude)/rules|github/instructions)/"

_GLOB_KEYS = ("globs", "paths", "applyTo")  # Cursor's, Claude Code's and Copilot's
# The brackets in `[a, b]`, whose content is the group, or the dash in `- a`.
_LIST_SYNTAX = r"(?m)^\[([^\]]*)\]$|(?:^|\s)- "
# The text up to a comma or a line's end. The comma in `*.{js,jsx}` does not count.
_LIST_ITEM = r"(?:\{[^{}\n]*\}|[^,\n])+"


def read(source: Source) -> Note:
    """The note for a rule file. A rule with globs is a constraint on the files that they match."""
    base, name = _base_and_name(source)
    name = name.removesuffix(".instructions").removesuffix("/RULE")
    note = note_for_whole_file(source, posixpath.join("rules", base, name), "Convention")
    refs = [_ref_for_glob(glob, base) for glob in _globs_of(source)]
    valid_refs = tuple(ref for ref in refs if not ref_fault(ref))
    if not valid_refs:
        return note
    if all(map(is_exclusion, valid_refs)):
        valid_refs = (posixpath.join(base, "**"), *valid_refs)  # every file but those
    return note._replace(refs=valid_refs, governance="constraint")


def _base_and_name(source: Source) -> tuple[str, str]:
    """The folder that the rule's globs start from, and the rule's name.

    For web/.cursor/rules/css/colours.mdc, they are "web" and "css/colours".
    """
    path = source.path or source.file.replace("\\", "/")
    rules_folder = re.search(FOLDER_PATTERN, path)
    if not rules_folder:
        return "", source.stem
    name, _ = posixpath.splitext(path[rules_folder.end() :])
    if not source.path:
        return "", name
    return path[: rules_folder.start()], name


def _globs_of(source: Source) -> list[str]:
    """The globs in the rule's frontmatter, with those that exclude files."""
    if source.field("alwaysApply") == "true":
        # Cursor ignores the globs of a rule that always applies.
        return ["**"]
    values = []
    for key in _GLOB_KEYS:
        values += as_list(source.fields.get(key))
    listing = "\n".join(as_text(value) for value in values)
    # What did not parse as YAML still has its brackets, dashes and quotes.
    listing = re.sub(_LIST_SYNTAX, r"\n\1", listing)
    globs = [item.strip(" \"'") for item in re.findall(_LIST_ITEM, listing)]
    return [glob for glob in globs if glob]


def _ref_for_glob(glob: str, base: str) -> str:
    """The ref, from the repository root, for a glob that starts from the folder `base`."""
    if is_exclusion(glob):
        return "!" + _ref_for_glob(glob.lstrip("!"), base)
    if "/" in glob.rstrip("/") or glob == "**":
        glob = glob.removeprefix("./").lstrip("/")
    else:
        # As in .gitignore, a pattern with no slash matches at any depth.
        glob = f"**/{glob}"
    if glob.startswith(f"{base}/"):
        return glob
    return posixpath.join(base, glob)
