"""Retiring a concept. Its file stays, and may name the concept that takes its place."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Frontmatter
from okf_memory.format.links import href_to
from okf_memory.requests.writes import ConceptFields, DeprecateRequest, UpdateRequest
from okf_memory.write.results import UpdateResult
from okf_memory.write.transaction import Write
from okf_memory.write.update import update


def deprecate(write: Write, request: DeprecateRequest) -> UpdateResult:
    """Stage an update of `status`, and of `superseded_by` if the request names a successor."""
    fields: Frontmatter = {"status": "deprecated"}
    if request.by is not None:
        successor = write.link_target(request.concept_id, request.by)
        if successor.id == request.concept_id or successor.deprecated:
            address = write.bundle.address(successor.id)
            raise Refusal(f"'{address}' cannot be the successor. Name a concept in use.")
        fields["superseded_by"] = href_to(request.concept_id, successor.path)
    as_update = UpdateRequest(
        request.concept_id,
        ConceptFields(set=fields),
        change_note=request.change_note,
        expected_hash=request.expected_hash,
    )
    result = update(write, as_update)
    result["op"] = "deprecate"
    return result
