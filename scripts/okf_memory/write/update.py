"""Writes to a single concept. Each stages its change and returns what the caller should know."""

from okf_memory.errors import Refusal
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.links import href_to, related_section
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import parse_ref
from okf_memory.format.splice import set_body, set_fields
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baselines import covers
from okf_memory.requests.advice import suggest
from okf_memory.requests.writes import (
    ConceptFields,
    ConfirmRequest,
    DeprecateRequest,
    UpdateRequest,
)
from okf_memory.write.field_values import requested_fields
from okf_memory.write.results import WriteResult, ref_warnings, result_for
from okf_memory.write.transaction import Write


def update(write: Write, request: UpdateRequest) -> WriteResult:
    old = write.open(request.concept_id, request.expected_hash)
    before = old.concept
    fields = requested_fields(write, request.fields, request.unset or [], before)
    if not fields and request.fields.body is None:
        raise Refusal(
            "Nothing to update: give a field or a body. To record that the concept is still "
            f"true: {suggest(ConfirmRequest(write.bundle.address(before.id)))}"
        )
    text = set_fields(old.text, fields)
    if request.fields.body is not None:
        text = set_body(text, _with_relations(request.fields.body, old.body))
    if text == old.text:
        return {**result_for(write, before), "changed": False}
    new = write.save(before.id, write.with_authorship(text, before), before)
    after = new.concept
    rewritten = after.claims != before.claims or set(after.refs) != set(before.refs)
    retired = after.deprecated and not before.deprecated
    op, verb = ("Deprecation", "Deprecated") if retired else ("Update", "Updated")
    snapshot = write.snapshot(new) if rewritten else None
    lost = _keep_lost_refs(write, before, after, snapshot) if snapshot else []
    write.record(
        op,
        after.id,
        f"{verb} concept `{after.path}`.",
        note=request.change_note,
        before=before,
        snapshot=snapshot,
    )
    warnings = ref_warnings(write, after) if "code_refs" in fields else []
    if lost:
        warnings.append(f"It stays flagged until its refs are mended: {', '.join(lost)} is gone.")
    kept = {target for target, _ in write.bundle.links_out(after)}
    if dropped := sorted({target for target, _ in write.bundle.links_out(before)} - kept):
        warnings.append(f"It no longer links to {', '.join(dropped)}.")
    return {**result_for(write, after, warnings), "changed": True}


def _with_relations(body: str, old_body: str) -> str:
    """Links made by `relate` outlive a new body, unless it has such a section of its own."""
    section = related_section(without_code(old_body))
    if section is None or related_section(without_code(body)):
        return body
    return f"{body.rstrip()}\n\n{old_body[slice(*section)]}"


def _keep_lost_refs(write: Write, before: Concept, after: Concept, snapshot: Snapshot) -> list[str]:
    """Carry over what a lost ref once matched, or a rewrite would silence it for good."""
    lost = [ref for ref in freshness_of(write.bundle, before).lost_refs if ref in after.refs]
    baseline, _ = baseline_of(write.bundle, before) if lost else (None, "")
    for key, hashes in baseline.files.items() if baseline else ():
        if any(covers(parse_ref(ref), key) for ref in lost):
            snapshot.files[key] = HashChange([], min(hashes))
    return lost


def deprecate(write: Write, request: DeprecateRequest) -> WriteResult:
    fields: dict[str, object] = {"status": "deprecated"}
    if request.by is not None:
        successor = write.existing(request.by)
        if successor.id == request.concept_id or successor.deprecated:
            raise Refusal(f"'{successor.id}' cannot be the successor. Name a concept in use.")
        fields["superseded_by"] = href_to(request.concept_id, successor.path)
    as_update = UpdateRequest(
        request.concept_id,
        ConceptFields(set=fields),
        change_note=request.change_note,
        expected_hash=request.expected_hash,
    )
    return update(write, as_update)
