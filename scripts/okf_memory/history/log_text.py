"""Reading the parts of a log entry's text: the concepts that it names, its note and its target.

An entry is stored only as an English sentence, so its parts are found by the wording that writes
use. This is the one place that knows that wording. Here are three entries, each with its op:

    Relate  Linked `a.md` to `b.md` as depends_on. — Keys are rows
    Move    Moved concept `a.md` to `notes/a.md`.
    Note    `a.md`: Discussed with the payments team

The first has the target `b` and the note "Keys are rows". The second has the target `notes/a`.
The third has the note "Discussed with the payments team".
"""

import re

from okf_memory.format.links import find_links, target_path

MAIN_LOG = "log.md"

_QUOTED_PATH = r"`([^`\n]+\.md)`"
# "Updated concept `a.md`", "Concept `a.md`" or "Linked `a.md`"
_OPENING_BY_TOOL = r"(\w+ concept|Concept|Linked) `"
_BEFORE_CHANGE_NOTE = ". — "
_BEFORE_ADDED_NOTE = "`: "  # in an entry of `okf log --add`
_OPS_WITH_TARGET = ("Relate", "Move")


def ids_named_in(text: str, log_path: str) -> list[str]:
    """The Markdown files that an entry of the log at `log_path` quotes or links to, as ids."""
    paths = re.findall(_QUOTED_PATH, text)
    for span in find_links(text):
        if span.link.kind == "wiki":
            paths.append(f"{span.link.href}.md")
        elif path := target_path(log_path, span.link.href):
            paths.append(path)
    return [path.lstrip("/").removesuffix(".md") for path in paths if path.endswith(".md")]


def is_worded_by_tool(text: str) -> bool:
    """Whether an entry opens as an OKF tool's does, so that the files it names were concepts."""
    return bool(re.match(_OPENING_BY_TOOL, text))


def note_in(op: str, text: str) -> str:
    """What the entry's author said in their own words, or "" if nothing."""
    separator = _BEFORE_ADDED_NOTE if op == "Note" else _BEFORE_CHANGE_NOTE
    _, _, note = text.partition(separator)
    return note


def target_in(op: str, text: str) -> str | None:
    """The id that a concept was linked to or moved to, which is the second that the entry names."""
    if op not in _OPS_WITH_TARGET:
        return None
    named_ids = ids_named_in(text, MAIN_LOG)
    if len(named_ids) < 2:
        return None
    return named_ids[1]
