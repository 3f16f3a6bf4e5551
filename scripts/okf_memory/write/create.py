"""Adding a concept."""

import posixpath
import re

from okf_memory.format.concept import CHECKS_KEY, Concept, Frontmatter
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import escape_markdown
from okf_memory.locations import okf_command
from okf_memory.requests.advice import is_answering_mcp
from okf_memory.requests.writes import CreateRequest
from okf_memory.write.field_values import requested_fields
from okf_memory.write.free_ids import check_id_is_free
from okf_memory.write.results import CreateResult, describe_checked, ref_warnings
from okf_memory.write.transaction import Write

_RULE_TYPES = ("convention", "rule", "constraint")
_RULE_WORDS = r"(?i)\b(?:never|no|not|don.t|avoid|instead|ban\w*|forbid\w*|must|always|every)\b"
_RULE_OPENING = r"(?i)(?:never|do not|don.t|always|use\b.*\b(?:never|not|instead))\b"


def create(write: Write, request: CreateRequest, *, in_batch: bool) -> CreateResult:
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
        warnings.append(f"Similar: {', '.join(similar)}. Update one only if this contradicts it.")
    written = describe_checked(write, None, concept, warnings)
    # A batch is mostly the agent's own reading, whose checks wait for the user's consent.
    if not in_batch and _is_unchecked_rule(concept):
        written["checks"] = _advice_on_checks(write, concept)
    return {"op": "create", **written, "similar": similar}


def _is_unchecked_rule(concept: Concept) -> bool:
    """Whether the concept bans or demands something in so many words, and nothing tests that."""
    if concept.governance == "hold" or CHECKS_KEY in concept.fields or concept.deprecated:
        return False
    is_rule = concept.governance == "constraint" or concept.type.lower() in _RULE_TYPES
    if is_rule:
        return bool(re.search(_RULE_WORDS, concept.description))
    return bool(re.match(_RULE_OPENING, concept.description))


def _advice_on_checks(write: Write, concept: Concept) -> str:
    address = write.bundle.address(concept.id)
    if is_answering_mcp():
        how = "okf_update with checks and code_refs"
    else:
        how = okf_command("update", address, "--forbid", "REGEX", "--example", "TEXT")
    return f"No check enforces this rule. If a pattern can test it and no linter does: {how}"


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
