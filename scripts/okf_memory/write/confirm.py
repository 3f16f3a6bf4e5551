"""Recording that a concept was checked against the code and is still true."""

from okf_memory.errors import Refusal
from okf_memory.freshness.assess import drift_of
from okf_memory.locations import okf
from okf_memory.requests.writes import Request
from okf_memory.write.results import Result, result_for
from okf_memory.write.transaction import Write


def confirm(write: Write, request: Request) -> Result:
    draft = write.open(request["concept_id"], request.get("expected_hash"))
    concept, address = draft.concept, write.bundle.address(draft.concept.id)
    drift = drift_of(write.bundle, concept)
    if drift.lost_refs:
        # Confirming would leave the concept bound to nothing, and silent for good.
        advice = (
            okf("update", address, "--code-ref", "PATH")
            if drift.gone_refs
            else okf("check", "--fix")
        )
        raise Refusal(
            f"{concept.path} cannot be confirmed: {drift.reason}. Mend its refs: {advice}"
        )
    line = f"Confirmed concept `{concept.path}` against the code."
    write.record("Confirmation", concept.id, line, snapshot=write.snapshot(draft, confirming=True))
    warnings = []
    if drift.freshness == "expired":
        warnings.append(f"It stays expired until: {okf('update', address, '--stale-after', '90d')}")
    return result_for(write, concept, warnings)
