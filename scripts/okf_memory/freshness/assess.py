"""Assessing a concept's freshness: finding its baseline, and setting that against the code.

Every search loads this module, and many concepts are bound to no code. So the modules that read
code, history and Markdown are imported only when a concept needs them.
"""

from typing import TYPE_CHECKING

from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.freshness.states import Freshness, is_expired
from okf_memory.store.bundle import Bundle

if TYPE_CHECKING:
    from okf_memory.format.baseline_file import Baseline


def freshness_of(bundle: Bundle, concept: Concept, *, needs_commit: bool = True) -> Freshness:
    """How the code has changed since `concept` was last checked against it.

    Finding the commit behind a suspect concept runs git, which a caller may be able to do without.
    """
    baseline, checked_claims = baseline_of(bundle, concept)
    if baseline is None:
        if is_expired(concept):
            return Freshness("expired")
        return Freshness("unknown")

    from okf_memory.freshness.compare import compare

    if baseline.former:
        from okf_memory.freshness.reverted_confirms import undo_reverted_confirms

        undo_reverted_confirms(bundle.code, baseline)
    reworded = checked_claims != concept.claims and bool(concept.refs)
    freshness = compare(bundle.code, concept, baseline, reworded, bundle.body)
    if freshness.files or any(kind in ("path", "quote", "source") for kind, _ in baseline.traces):
        from okf_memory.freshness.suspicion import with_suspicion

        return with_suspicion(bundle, concept, baseline, freshness, needs_commit)
    return freshness


def baseline_of(bundle: Bundle, concept: Concept) -> tuple["Baseline | None", str]:
    """The concept's baseline, if it has one, and the digest of the text that it was made for.

    That digest differs from `concept.claims` when the text has since been edited by hand.
    """
    baseline, claims = _stored_baseline_of(bundle, concept)
    if baseline and concept.governance == "context":
        _narrow_broad_refs(bundle, concept, baseline, claims)
    return baseline, claims


def is_in_baseline(bundle: Bundle, concept: Concept, ref: Ref) -> bool:
    """Whether `ref` matched something when a baseline was recorded. No file is parsed for this."""
    from okf_memory.freshness.baselines import covers

    baselines = bundle.ledger.baselines(concept.id).values()
    return any(covers(ref, key) for baseline in baselines for key in baseline.files)


def _narrow_broad_refs(bundle: Bundle, concept: Concept, baseline: "Baseline", claims: str) -> None:
    from okf_memory.freshness.baselines import group_key

    for ref in parse_refs(concept.refs).values():
        if group_key(ref, 0) in baseline.files:
            from okf_memory.freshness.broad_refs import narrow  # few refs are broad

            narrow(bundle, baseline, ref, concept.id, claims)


def _stored_baseline_of(bundle: Bundle, concept: Concept) -> tuple["Baseline | None", str]:
    # The refs of a user's or a shared bundle were never checked against this repository.
    if not concept.is_watched or bundle.scope not in ("project", "local"):
        return None, concept.claims
    recorded = bundle.ledger.baselines(concept.id)
    if concept.claims in recorded:
        return recorded[concept.claims], concept.claims
    if recorded:
        latest_claims = list(recorded)[-1]
        return recorded[latest_claims], latest_claims
    if not concept.refs:
        return None, concept.claims

    from okf_memory.freshness.history_baselines import baseline_from_history

    known_ids = bundle.ledger.ids_of(concept.id)
    return baseline_from_history(bundle.code, concept, known_ids), concept.claims
