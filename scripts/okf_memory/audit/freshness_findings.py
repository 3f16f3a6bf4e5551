"""Findings on concepts that may have fallen behind the code, or that have expired."""

from collections.abc import Iterator
from datetime import datetime

from okf_memory.audit import rules
from okf_memory.audit.idle_rules import rule_without_files
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, is_exclusion, parse_refs, ref_fault
from okf_memory.freshness.assess import freshness_of, is_in_baseline
from okf_memory.freshness.states import Freshness, is_expired
from okf_memory.locations import okf_command
from okf_memory.progress import with_progress
from okf_memory.requests.advice import name_argument
from okf_memory.requests.writes import UpdateRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.package_refs import ref_from_package


def freshness_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """Findings on live concepts whose code changed, moved or went, or whose refs match nothing."""
    bound = [concept for concept in concepts if concept.is_watched and not concept.deprecated]
    for concept in with_progress(bound, "checking refs"):
        freshness = freshness_of(bundle, concept)
        if finding := _changed_code_finding(bundle, concept, freshness):
            yield finding
        yield from _dead_ref_findings(bundle, concept, freshness)
        if not freshness.lost_refs and (idle := rule_without_files(bundle, concept)):
            yield idle


def expiry_findings(concepts: list[Concept], horizon: datetime | None = None) -> Iterator[Finding]:
    """Findings on live concepts whose `stale_after` has passed, or will have by `horizon`."""
    for concept in concepts:
        if not concept.deprecated and is_expired(concept, horizon):
            message = f"stale after {concept.text('stale_after')}"
            argument = name_argument(UpdateRequest, "stale_after")
            fix = f"review it, then update it with a new {argument}"
            yield Finding(rules.EXPIRED, message, concept.path, fix=fix)


def _changed_code_finding(bundle: Bundle, concept: Concept, freshness: Freshness) -> Finding | None:
    """The worst that has happened to the concept's code since its baseline, if anything has."""
    if freshness.state == "broken":
        from okf_memory.freshness.moved_members import hint_at_renames  # seldom needed

        fix = "update or deprecate the concept"
        fix += hint_at_renames(bundle, concept, freshness.gone_refs)
        return Finding(rules.BROKEN, f"broken: {freshness.reason}", concept.path, fix=fix)
    if freshness.lost_refs:
        fix = f"run {okf_command('check', '--fix')}"
        return Finding(rules.MOVED_REF, freshness.reason, concept.path, fix=fix)
    if freshness.state == "changed":
        confirm = okf_command("confirm", bundle.address(concept.id))
        if freshness.suspect:
            fix = f"update it, or if it still holds: {confirm}"
            return Finding(rules.SUSPECT, f"suspect: {freshness.reason}", concept.path, fix=fix)
        fix = f"none is needed; to clear the flag: {confirm}"
        return Finding(rules.CHANGED, f"changed: {freshness.reason}", concept.path, fix=fix)
    return None


def _dead_ref_findings(bundle: Bundle, concept: Concept, freshness: Freshness) -> Iterator[Finding]:
    for text, ref in parse_refs(concept.refs).items():
        if text in freshness.lost_refs or ref_fault(text):
            continue  # Another rule reports these.
        if is_exclusion(text):
            continue  # It may leave out files that are yet to be made.
        if ref.is_glob and concept.governance != "context":
            continue  # A hold or constraint may govern files that are yet to be made.
        if ref.symbol and is_in_baseline(bundle, concept, ref):
            continue  # Freshness tells if it has gone, and parses no untouched file for that.
        if not bundle.code.lacks(ref):
            continue
        advice = _advice_for(bundle, ref)
        if meant := ref_from_package(bundle, text):
            advice = f"write it as {meant}"
        if concept.holds:
            advice = f"a person at a terminal can {advice}, as an agent may not drop a hold's ref"
        elif concept.has_checks:
            advice = f"its checks cover nothing there; a person at a terminal can {advice}"
        yield Finding(
            rules.DEAD_REF,
            f"the ref {text} matches nothing",
            concept.path,
            fix=f"{advice}; paths start at the repository root",
            subject=text,
        )


def _advice_for(bundle: Bundle, ref: Ref) -> str:
    from okf_memory.codebase.nearest_refs import nearest_refs  # seldom needed

    if nearest := nearest_refs(bundle.code, ref):
        return f"name something that is there, such as {nearest[0]}"
    if ref.symbol and bundle.code.is_file(ref.pattern):
        return "name a definition that is there"
    return "mend or drop it"
