"""Adding a concept under a free id."""

import os
import posixpath
import unicodedata

from okf_memory.errors import Refusal
from okf_memory.format.ids import check_new_id
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import escape_markdown
from okf_memory.requests.advice import suggest
from okf_memory.requests.writes import ConceptFields, CreateRequest, UpdateRequest
from okf_memory.write.field_values import requested_fields
from okf_memory.write.results import WriteResult, ref_warnings, result_for
from okf_memory.write.transaction import Draft, Write


def create(write: Write, request: CreateRequest) -> WriteResult:
    from okf_memory.write.duplicates import similar_to

    draft = add_concept(write, request)
    similar = similar_to(write, draft, allow_duplicate=request.allow_duplicate)
    warnings = ref_warnings(write, draft.concept)
    if similar:
        warnings.append(f"Similar: {', '.join(similar)}. Keep each fact in one, and relate them.")
    return {**result_for(write, draft.concept, warnings), "similar": similar}


def add_concept(write: Write, request: CreateRequest) -> Draft:
    """`create` without the search for duplicates."""
    concept_id = request.concept_id
    check_free(write, concept_id)
    given = {
        k: v for k, v in requested_fields(write, request.fields, [], None).items() if v is not None
    }
    leading = {"type": "Fact", "title": posixpath.basename(concept_id), "description": None}
    fields = {**leading, "tags": None, "generated": write.authorship, "status": "stable", **given}
    text = compose_concept(
        {k: v for k, v in fields.items() if v is not None}, request.fields.body or ""
    )
    draft = write.save(concept_id, text, None)
    line = f"Documented concept `{draft.concept.path}` ({escape_markdown(draft.concept.title)})."
    write.record(
        "Creation", concept_id, line, note=request.change_note, snapshot=write.snapshot(draft)
    )
    return draft


def check_free(write: Write, concept_id: str) -> None:
    """Names that differ only in case or in accents' encoding are one on macOS or Windows."""
    check_new_id(concept_id)
    path, folder = f"{concept_id}.md", ""
    for name in path.split("/"):
        wanted = posixpath.join(folder, name)
        alike = (known for known in write.names_in(folder) if _folded(known) == _folded(name))
        taken = wanted if write.exists(wanted) else posixpath.join(folder, next(alike, name))
        if wanted == path and write.exists(taken):
            address = write.bundle.address(taken.removesuffix(".md"))
            raise Refusal(
                f"Concept '{address}' already exists. Choose another id, or change it: "
                f"{suggest(UpdateRequest(address, ConceptFields(description='...')))}"
            )
        if taken != wanted:
            raise Refusal(f"'{wanted}' and '{taken}' are one folder on macOS. Use '{taken}'.")
        if os.path.islink(os.path.join(write.bundle.path, wanted)):
            raise Refusal(f"'{wanted}' is a link, which may lead outside the bundle. Use a folder.")
        folder = wanted


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
