"""Recording that a concept was checked against the code and is still true."""

from okf_memory.errors import Refusal
from okf_memory.format.refs import parse_refs
from okf_memory.freshness.assess import freshness_of
from okf_memory.locations import okf_command
from okf_memory.requests.advice import BLANK_PATH, suggest
from okf_memory.requests.writes import ConceptFields, ConfirmRequest, UpdateRequest
from okf_memory.write.results import ConfirmResult, describe_written, ref_warnings
from okf_memory.write.transaction import Write


def confirm(write: Write, request: ConfirmRequest) -> ConfirmResult:
    """Take the code as it is now for the concept's baseline. The concept's file stays as it is."""
    draft = write.open(request.concept_id, request.expected_hash)
    concept = draft.concept
    address = write.bundle.address(concept.id)
    freshness = freshness_of(write.bundle, concept)
    if freshness.lost_refs:
        # Confirming would leave the concept bound to nothing, and silent for good.
        if freshness.gone_refs:
            advice = suggest(UpdateRequest(address, ConceptFields(code_refs=[BLANK_PATH])))
        else:
            advice = okf_command("check", "--fix")
        raise Refusal(
            f"{concept.path} cannot be confirmed: {freshness.reason}. Mend its refs: {advice}"
        )
    line = f"Confirmed concept `{concept.path}` against the code."
    snapshot = write.snapshot(draft, confirming=True)
    write.record("Confirmation", concept.id, line, note=request.change_note, snapshot=snapshot)
    warnings = []
    # An older baseline may have watched the whole file for a name that it does not define.
    narrow_refs = [ref for ref in parse_refs(concept.refs).values() if ref.symbol]
    if any(map(write.bundle.code.lacks, narrow_refs)):
        warnings += ref_warnings(write, concept)
    if freshness.state == "expired":
        renewal = UpdateRequest(address, ConceptFields(stale_after="90d"))
        warnings.append(f"It stays expired until: {suggest(renewal)}")
    return {"op": "confirm", **describe_written(write, concept, warnings)}
