"""Findings from each concept's freshness."""

from collections.abc import Iterator

from okf_memory.audit.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_ref, ref_fault
from okf_memory.freshness.assess import drift_of
from okf_memory.locations import okf
from okf_memory.progress import tracked
from okf_memory.store.bundle import Bundle


def drift_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    bound = [concept for concept in concepts if concept.refs and not concept.deprecated]
    for concept in tracked(bound, "checking refs"):
        drift = drift_of(bundle, concept)
        if drift.freshness == "broken":
            fix = "update or deprecate the concept"
            yield Finding("broken", concept.path, 0, f"broken: {drift.reason}", fix)
        elif drift.lost_refs:
            yield Finding(
                "moved-ref", concept.path, 0, drift.reason, f"run {okf('check', '--fix')}"
            )
        elif drift.freshness == "changed":
            fix = f"update it, or if it still holds: {okf('confirm', concept.id)}"
            yield Finding("changed", concept.path, 0, f"changed: {drift.reason}", fix)
        for text in concept.refs:
            ref = parse_ref(text)
            # A rule may govern files that are yet to be made.
            if (
                text in drift.lost_refs
                or ref_fault(text)
                or (ref.is_glob and concept.governance != "context")
            ):
                continue
            if not bundle.code.has(ref):
                fix = "name a definition that is there" if ref.symbol else "mend or drop it"
                fix += "; paths start at the repository root"
                yield Finding(
                    "dead-ref", concept.path, 0, f"the ref {text} matches nothing", fix, text
                )
