"""Findings from each concept's freshness."""

from collections.abc import Iterator

from okf_memory.audit.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_ref, ref_fault
from okf_memory.freshness.assess import freshness_of
from okf_memory.locations import okf_command
from okf_memory.progress import with_progress
from okf_memory.store.bundle import Bundle


def freshness_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    bound = [concept for concept in concepts if concept.refs and not concept.deprecated]
    for concept in with_progress(bound, "checking refs"):
        freshness = freshness_of(bundle, concept)
        if freshness.state == "broken":
            fix = "update or deprecate the concept"
            yield Finding("broken", concept.path, 0, f"broken: {freshness.reason}", fix)
        elif freshness.lost_refs:
            yield Finding(
                "moved-ref",
                concept.path,
                0,
                freshness.reason,
                f"run {okf_command('check', '--fix')}",
            )
        elif freshness.state == "changed":
            fix = f"update it, or if it still holds: {okf_command('confirm', concept.id)}"
            yield Finding("changed", concept.path, 0, f"changed: {freshness.reason}", fix)
        for text in concept.refs:
            ref = parse_ref(text)
            # A rule may govern files that are yet to be made.
            if (
                text in freshness.lost_refs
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
