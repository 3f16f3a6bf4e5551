"""What `okf check --fix` can bring up to date, and the findings that say so."""

from collections.abc import Iterator
from typing import TypedDict

from okf_memory.audit import rules
from okf_memory.audit.cited_paths import cited_paths
from okf_memory.findings import Finding, Rule
from okf_memory.format.concept import Concept
from okf_memory.format.times import format_time, parse_time
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle

# OKF 0.1 did not record who wrote a concept.
_UNKNOWN_AUTHOR = "process:unknown"


class Repair(TypedDict):
    path: str
    repair: str  # such as "quoted broken YAML, added code_refs"


def upgrade_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """What --fix would bring up to date. That is one finding for each rule, not for each file."""
    unbound = [concept for concept in concepts if cited_paths(bundle, concept)]
    if unbound:
        fault = "cite repository files without code_refs, so their drift goes unseen"
        yield _one_finding_for_all(rules.UNBOUND, unbound, fault)
    with_timestamp = [concept for concept in concepts if authorship_from_timestamp(concept)]
    if with_timestamp:
        fault = "have `timestamp`, which OKF 0.2 calls `generated`"
        yield _one_finding_for_all(rules.TIMESTAMP, with_timestamp, fault)


def _one_finding_for_all(rule: Rule, concepts: list[Concept], fault: str) -> Finding:
    fix = f"run {okf_command('check', '--fix')}"
    return Finding(rule, f"{len(concepts)} concept(s) {fault}", concepts[0].path, fix=fix)


def authorship_from_timestamp(concept: Concept) -> dict[str, str] | None:
    """The value for `generated` that replaces OKF 0.1's `timestamp`, if the concept needs one."""
    written_at = parse_time(concept.text("timestamp"))
    if not written_at or concept.fields.get("generated"):
        return None
    return {"by": _UNKNOWN_AUTHOR, "at": format_time(written_at)}
