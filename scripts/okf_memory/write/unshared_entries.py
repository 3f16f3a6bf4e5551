"""Keeping a write to a concept that git ignores out of the files that are committed."""

from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.pending_entries import PendingEntry
from okf_memory.store.bundle import Bundle
from okf_memory.store.ignored_files import unshared_concepts

_OPS_THAT_NEED_AN_ENTRY = ("Note", "Confirmation", "Move")


class NewLink(NamedTuple):
    """A link whose text okf composes, as `relate` does, from the target's id or title."""

    source_id: str
    target_id: str


def shared_entries(
    bundle: Bundle, entries: list[PendingEntry], links: list[NewLink]
) -> tuple[list[PendingEntry], list[str]]:
    """The entries that may be committed, and a warning for each concept that gets none."""
    concept_ids = {entry.concept for entry in entries}
    unshared = unshared_concepts(bundle, concept_ids.union(link.target_id for link in links))
    for link in links:
        if link.target_id in unshared and link.source_id not in unshared:
            raise _refusal(bundle, link.target_id)
    kept = []
    for entry in entries:
        if entry.concept not in unshared:
            kept.append(entry)
        elif entry.op in _OPS_THAT_NEED_AN_ENTRY:
            raise _refusal(bundle, entry.concept)
    warnings = [_advice(bundle, concept_id) for concept_id in sorted(unshared & concept_ids)]
    return kept, warnings


def _refusal(bundle: Bundle, concept_id: str) -> Refusal:
    return Refusal(f"{_advice(bundle, concept_id)} Nothing was written.")


def _advice(bundle: Bundle, concept_id: str) -> str:
    path = bundle.shown_path(f"{concept_id}.md")
    return (
        f"Git ignores {path}, so teammates do not get it, and okf records it in no file that they "
        "do get. To share it, use another id or change the ignore rule. For a note of your own, "
        "use the local scope."
    )
