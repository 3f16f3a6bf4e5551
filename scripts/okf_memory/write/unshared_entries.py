"""Keeping a write to a concept that git ignores out of the files that are committed."""

from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.pending_entries import PendingEntry
from okf_memory.store.bundle import Bundle
from okf_memory.store.ignored_files import unshared_concepts


class NewLink(NamedTuple):
    """A link whose text okf composes, as `relate` does, from the target's id or title."""

    source_id: str
    target_id: str


def unshared_among(bundle: Bundle, entries: list[PendingEntry], links: list[NewLink]) -> set[str]:
    """The concepts whose entries must be dropped. Refuses a write that would have to name one."""
    written = {entry.concept for entry in entries}
    others = [entry.moved_from for entry in entries]
    for link in links:
        others += link
    unshared = unshared_concepts(bundle, written.union(others))
    for link in links:
        if link.target_id in unshared and link.source_id not in unshared:
            raise _refusal(bundle, link.target_id)
    for entry in entries:
        leaves_shared_id = bool(entry.moved_from) and entry.moved_from not in unshared
        if entry.concept in unshared and (entry.op == "Note" or leaves_shared_id):
            raise _refusal(bundle, entry.concept)
    return unshared & written


def _refusal(bundle: Bundle, concept_id: str) -> Refusal:
    return Refusal(f"{advice_on_unshared(bundle, concept_id)} Nothing was written.")


def advice_on_unshared(bundle: Bundle, concept_id: str) -> str:
    path = bundle.shown_path(f"{concept_id}.md")
    return (
        f"Git ignores {path}, so teammates do not get it, and okf neither lists, logs nor watches "
        "it. To share it, use another id or change the ignore rule. For a note of your own, use "
        "the local scope."
    )
