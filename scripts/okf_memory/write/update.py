"""Changing a concept's fields or body."""

from okf_memory.errors import Refusal
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.links import related_section
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import parse_ref
from okf_memory.format.splice import set_body, set_fields
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baselines import covers
from okf_memory.requests.advice import suggest
from okf_memory.requests.writes import ConfirmRequest, UpdateRequest
from okf_memory.store.bundle import Bundle
from okf_memory.write.field_values import requested_fields
from okf_memory.write.results import UpdateResult, describe_checked, describe_written, ref_warnings
from okf_memory.write.rewording import baseline_for_new_text
from okf_memory.write.transaction import Write


def update(write: Write, request: UpdateRequest) -> UpdateResult:
    """Stage the fields and the body that the request gives. The rest of the file stays."""
    old = write.open(request.concept_id, request.expected_hash)
    before = old.concept
    fields = requested_fields(write, request.fields, request.unset or [], before)
    body = request.fields.body
    if not fields and body is None:
        raise Refusal(
            "Nothing to update: give a field or a body. To record that the concept is still "
            f"true: {suggest(ConfirmRequest(write.bundle.address(before.id)))}"
        )
    text = set_fields(old.text, fields)
    if body is not None:
        text = set_body(text, _keep_related_section(body, old.body))
    if text == old.text:
        return {"op": "update", **describe_written(write, before), "changed": False}

    new = write.save(before.id, write.with_authorship(text, before), before)
    after = new.concept
    snapshot, still_flagged = None, ""
    if after.claims != before.claims or set(after.refs) != set(before.refs):
        snapshot, still_flagged = baseline_for_new_text(write, before, new)
    lost_refs = []
    if snapshot:
        lost_refs = _carry_over_lost_refs(write.bundle, before, after, snapshot)
    _record_update(write, before, after, request.change_note, snapshot)

    warnings = []
    if "code_refs" in fields:
        warnings += ref_warnings(write, after)
    if lost_refs:
        gone = ", ".join(lost_refs)
        warnings.append(f"It stays flagged until its refs are mended: {gone} is gone.")
    elif still_flagged:
        confirm = suggest(ConfirmRequest(write.bundle.address(after.id)))
        warnings.append(f"It is still flagged: {still_flagged}. If it is true as it is: {confirm}")
    unlinked = _linked_ids(write.bundle, before) - _linked_ids(write.bundle, after)
    if unlinked:
        warnings.append(f"It no longer links to {', '.join(sorted(unlinked))}.")
    return {"op": "update", **describe_checked(write, before, after, warnings), "changed": True}


def _keep_related_section(body: str, old_body: str) -> str:
    """The new body with the links that `relate` made, unless it has such a section of its own."""
    old_section = related_section(without_code(old_body))
    if old_section is None or related_section(without_code(body)):
        return body
    start, end = old_section
    return f"{body.rstrip()}\n\n{old_body[start:end]}"


def _carry_over_lost_refs(
    bundle: Bundle, before: Concept, after: Concept, snapshot: Snapshot
) -> list[str]:
    """Add to `snapshot` the files that a lost ref once matched, and return the lost refs.

    A new baseline without those files would silence the ref for good.
    """
    lost_refs = [ref for ref in freshness_of(bundle, before).lost_refs if ref in after.refs]
    if not lost_refs:
        return []
    baseline, _ = baseline_of(bundle, before)
    if baseline:
        for key, hashes in baseline.files.items():
            if any(covers(parse_ref(ref), key) for ref in lost_refs):
                snapshot.files[key] = HashChange(was=[], now=min(hashes))
    return lost_refs


def _record_update(
    write: Write, before: Concept, after: Concept, note: str, snapshot: Snapshot | None
) -> None:
    """Add the pending entry. An update that retires the concept is logged as a deprecation."""
    if after.deprecated and not before.deprecated:
        op = "Deprecation"
        line = f"Deprecated concept `{after.path}`."
    else:
        op = "Update"
        line = f"Updated concept `{after.path}`."
    write.record(op, after.id, line, note=note, before=before, snapshot=snapshot)


def _linked_ids(bundle: Bundle, concept: Concept) -> set[str]:
    return {target_id for target_id, _ in bundle.links_out(concept)}
