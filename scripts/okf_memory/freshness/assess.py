"""A concept's freshness: its baseline, wherever that comes from, set against the code."""

from typing import TYPE_CHECKING

from okf_memory.format.concept import Concept
from okf_memory.freshness.compare import Freshness, compare, is_expired
from okf_memory.store.bundle import Bundle

if TYPE_CHECKING:
    from okf_memory.format.baseline_file import Baseline


def freshness_of(bundle: Bundle, concept: Concept) -> Freshness:
    baseline, claims = baseline_of(bundle, concept)
    if baseline is None:
        return Freshness("expired" if is_expired(concept) else "unknown")
    if baseline.former:
        from okf_memory.freshness.reverted_confirms import undo_reverted_confirms

        undo_reverted_confirms(bundle.code, baseline)
    reworded = claims != concept.claims
    if reworded:
        from okf_memory.freshness.quoted_names import quoted_names

        quoted = quoted_names(f"{concept.description}\n\n{bundle.body(concept.id)}")
        baseline.names = {name: path for name, path in baseline.names.items() if name in quoted}
    return compare(bundle.code, concept, baseline, reworded)


def baseline_of(bundle: Bundle, concept: Concept) -> tuple["Baseline | None", str]:
    """The baseline to go by, and the digest of the text that it was made for."""
    # The refs of a user's or a shared bundle were never checked against this repository.
    if not concept.refs or bundle.scope not in ("project", "local"):
        return None, concept.claims
    if recorded := bundle.ledger.baselines(concept.id):
        claims = concept.claims if concept.claims in recorded else list(recorded)[-1]
        return recorded[claims], claims
    from okf_memory.freshness.baselines import from_history

    return from_history(bundle.code, concept, bundle.ledger.ids_of(concept.id)), concept.claims
