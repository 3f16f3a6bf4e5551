"""Adding a concept."""

import posixpath

from okf_memory.format.concept import Concept, Frontmatter
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import escape_markdown
from okf_memory.requests.writes import CreateRequest
from okf_memory.write.field_values import requested_fields
from okf_memory.write.free_ids import check_id_is_free
from okf_memory.write.results import CreateResult, describe_checked, ref_warnings
from okf_memory.write.transaction import Write


def create(write: Write, request: CreateRequest) -> CreateResult:
    """Stage a new concept. Refuses an id in use, and a concept that says what another does."""
    # Deferred: no other kind of write needs the search package.
    from okf_memory.write.duplicates import similar_to

    check_id_is_free(write, request.concept_id)
    text = compose_concept(_new_frontmatter(write, request), request.fields.body or "")
    draft = write.save(request.concept_id, text, None)
    concept = draft.concept
    line = creation_line(concept)
    snapshot = write.snapshot(draft)
    write.record("Creation", concept.id, line, note=request.change_note, snapshot=snapshot)

    similar = similar_to(write, draft, allow_duplicate=request.allow_duplicate)
    warnings = ref_warnings(write, concept)
    if similar:
        warnings.append(f"Similar: {', '.join(similar)}. Keep each fact in one, and relate them.")
    written = describe_checked(write, None, concept, warnings)
    return {"op": "create", **written, "similar": similar}


def _new_frontmatter(write: Write, request: CreateRequest) -> Frontmatter:
    """The request's fields over the defaults."""
    # A None only keeps the key's place in the file, should the request give it a value.
    fields: Frontmatter = {
        "type": "Fact",
        "title": posixpath.basename(request.concept_id),
        "description": None,
        "tags": None,
        "generated": write.authorship,
        "status": "stable",
    }
    for key, value in requested_fields(write, request.fields, [], None).items():
        if value is not None:
            fields[key] = value
    return {key: value for key, value in fields.items() if value is not None}


def creation_line(concept: Concept) -> str:
    """What the log says of a new concept."""
    return f"Documented concept `{concept.path}` ({escape_markdown(concept.title)})."
