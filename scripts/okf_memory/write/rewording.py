"""The baseline for a concept's new text. A rewording that mends nothing clears no flag."""

from typing import NamedTuple

from okf_memory.codebase.word_search import has_word
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.concept_words import is_small_rewording, statement_of
from okf_memory.write.transaction import Draft, Write


class NewBaseline(NamedTuple):
    snapshot: Snapshot | None
    still_flagged: str = ""  # the reason, if the concept stays flagged


def baseline_for_new_text(write: Write, before: Concept, new: Draft) -> NewBaseline:
    """A baseline of the code as it is, unless the new text leaves a flag unanswered."""
    bundle = write.bundle
    if set(new.concept.refs) != set(before.refs):
        return NewBaseline(write.snapshot(new))
    freshness = freshness_of(bundle, before)
    old_text = statement_of(before, bundle.body(before.id))
    new_text = statement_of(new.concept, new.body)
    gone = [*freshness.gone_names, *freshness.lost_quotes]
    code_spans = "`".join(new_text.split("`")[1::2]).encode(errors="replace")
    quotes_gone = any(has_word(code_spans, name) for name in gone)
    if not (quotes_gone or (freshness.files and is_small_rewording(old_text, new_text))):
        return NewBaseline(write.snapshot(new))

    old = bundle.ledger.baselines(before.id).get(before.claims)
    if old is None:
        return NewBaseline(None, freshness.reason)
    files = {key: HashChange(was=[], now=min(hashes)) for key, hashes in old.files.items()}
    names = {name: path for name, path in old.names.items() if name in new_text}
    snapshot = Snapshot(new.concept.claims, True, old.commit, files, {**names}, {**old.traces})
    return NewBaseline(snapshot, freshness.reason)
