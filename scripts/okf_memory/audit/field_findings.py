"""Whether a concept's frontmatter is what the OKF specification asks for.

A "§" in a message is a section of that specification.
"""

import re
from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.audit.idle_rules import rule_without_refs
from okf_memory.findings import Finding, Rule
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import STATUSES, TIERS, Concept, as_list, as_text
from okf_memory.format.refs import ref_fault
from okf_memory.format.times import parse_time
from okf_memory.format.trust import is_actor, verifications
from okf_memory.locations import okf_command

_CITATIONS_HEADING = r"(?m)^# Citations\s*$"
_QUOTED_REF_CHARACTERS = 80


def field_findings(concept: Concept, body: str, version: str) -> Iterator[Finding]:
    """The findings on one concept. `version` is the OKF version that its bundle declares."""
    yield from slip_findings(concept)
    if problem := concept.problem:
        yield Finding(rules.UNREADABLE, problem.message, concept.path, problem.line)
        return
    if cut_short := concept.cut_short:
        yield Finding(rules.CUT_SHORT, cut_short.message, concept.path, cut_short.line)
    if finding := rule_without_refs(concept):
        yield finding
    yield from _findings_in_any_version(concept)
    if version >= "0.2":
        yield from _findings_since_0_2(concept, body)
    yield from _odd_value_findings(concept)


def slip_findings(concept: Concept) -> Iterator[Finding]:
    for line, message in concept.slips:
        yield Finding(rules.SLIP, message, concept.path, line, subject=message)


def _findings_in_any_version(concept: Concept) -> Iterator[Finding]:
    if not concept.type:
        yield _finding(rules.NO_TYPE, concept, "has no `type` (§4.1)", "add one")
    if concept.text("title").isspace():
        yield _finding(rules.NO_TYPE, concept, "has a blank title", "write one or remove the key")
    for ref in concept.refs:
        if fault := ref_fault(ref):
            message = f"the ref {ref[:_QUOTED_REF_CHARACTERS]!r} {fault}"
            yield _finding(rules.BAD_REF, concept, message)
    tier = concept.text("governance").strip().lower()
    if tier and tier not in TIERS:
        fix = f"use {', '.join(TIERS)}"
        yield _finding(rules.BAD_TIER, concept, "has an unknown governance", fix)


def _findings_since_0_2(concept: Concept, body: str) -> Iterator[Finding]:
    fields = concept.fields
    if "timestamp" in fields and not concept.generated:
        fix = f"run {okf_command('check', '--fix')}"
        yield _finding(rules.LEGACY, concept, "has `timestamp`, now `generated` (§13.1)", fix)
    # The plain test comes first because finding code blocks is slow.
    if "# Citations" in body and re.search(_CITATIONS_HEADING, without_code_blocks(body)):
        yield _finding(rules.LEGACY, concept, "has `# Citations` (§13.1)", "move them to `sources`")
    if concept.status not in STATUSES:
        message = f"has the status {concept.status!r} (§5.4)"
        yield _finding(rules.BAD_FIELD, concept, message, f"use {', '.join(STATUSES)}")
    if fields.get("generated") and not concept.generated.get("by"):
        yield _finding(rules.BAD_FIELD, concept, "`generated` has no `by` (§5.2)")
    sources = as_list(fields.get("sources"))
    if not all(isinstance(source, dict) and source.get("resource") for source in sources):
        yield _finding(rules.BAD_FIELD, concept, "a source has no `resource` (§5.1)")


def _odd_value_findings(concept: Concept) -> Iterator[Finding]:
    """Findings on times, actors and successors that are present but make no sense."""
    # The authorship and each verification say who (`by`) and when (`at`).
    signatures = [concept.generated, *verifications(concept)]
    times = [concept.fields.get("stale_after")]
    times += [signature.get("at") for signature in signatures]
    for time in times:
        if time and not parse_time(time):
            message = f"{as_text(time)!r} is not an ISO 8601 time (§5)"
            yield _finding(rules.ODD_VALUE, concept, message)
    for signature in signatures:
        actor = as_text(signature.get("by"))
        if actor and not is_actor(actor):
            message = f"{actor!r} is not producer/version or scheme:id (§7)"
            yield _finding(rules.ODD_VALUE, concept, message)
    if concept.fields.get("superseded_by") and not concept.deprecated:
        yield _finding(rules.ODD_VALUE, concept, "has `superseded_by` but is not deprecated")


def _finding(rule: Rule, concept: Concept, message: str, fix: str = "") -> Finding:
    """A finding on the concept as a whole, which only its message tells from others."""
    return Finding(rule, message, concept.path, fix=fix, subject=message)
