"""The names from the code that a concept quotes, such as `max_retries` or `--dry-run`.

A baseline records where each was found, so that a concept is flagged when one leaves the code.
"""

import re
from collections.abc import Callable, Iterable

from okf_memory.codebase.word_search import has_word
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept

# Text between single backticks, on one line.
_CODE_SPAN = r"(?<!`)`([^`\n]{3,200})`(?!`)"
# --dry-run, --limit=5 or --limit 5
_LONG_FLAG = r"(?P<flag>--[a-z][\w-]+)([= ]\S+)?"
# load_all, store.load_all, Store::load_all, Store#load_all or store->load_all(path)
_QUALIFIED_NAME = r"(?:\w+(?:\.|::|#|->))*(?P<name>[A-Za-z_]\w*)(?:\(.*\))?"
# Where two words join in a name: load_all, loadAll or HTTPServer
_WORD_JOINT = r"[^\W_]_+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}"
_ADDRESS = r"(?<=\])\([^()\n]*\)|://[^\s`]+"  # a link's target, or a URL


def quoted_names(text: str) -> set[str]:
    """The flags and compound names in the code spans of `text`.

    Only those are specific enough that their absence from the code means something.
    """
    if "`" not in text:
        return set()
    names = set()
    for span in re.findall(_CODE_SPAN, without_code_blocks(text)):
        if name := _specific_name_in(span):
            names.add(name)
    return names


def names_quoted_by(concept: Concept, body: str) -> set[str]:
    """The quoted names in the concept's description and body."""
    return quoted_names(f"{concept.description}\n\n{body}")


def mentions(text: str, name: str) -> bool:
    """Whether `text` speaks of the code's `name`. A plain word must be a code span of its own."""
    if _specific_name_in(name):
        return has_word(re.sub(_ADDRESS, " ", text).encode(errors="replace"), name)
    spans = [re.fullmatch(_QUALIFIED_NAME, span) for span in text.split("`")[1::2]]
    return any(span and span["name"] == name for span in spans)


def locate_quoted_names(
    concept: Concept, body: str, paths: Iterable[str], read: Callable[[str], bytes | None]
) -> dict[str, str]:
    """The concept's quoted names that are in `paths`, each with the first file that has it."""
    not_yet_found = names_quoted_by(concept, body)
    path_by_name: dict[str, str] = {}
    if not not_yet_found:
        return path_by_name
    for path in paths:
        data = read(path) or b""
        for name in not_yet_found:
            if has_word(data, name):
                path_by_name[name] = path
        not_yet_found -= path_by_name.keys()
        if not not_yet_found:
            break
    return path_by_name


def _specific_name_in(span: str) -> str | None:
    """The flag or compound name that a code span stands for, or None if it is neither."""
    if match := re.fullmatch(_LONG_FLAG, span):
        return match["flag"]
    match = re.fullmatch(_QUALIFIED_NAME, span)
    if match and re.search(_WORD_JOINT, match["name"]):
        return match["name"]
    return None
