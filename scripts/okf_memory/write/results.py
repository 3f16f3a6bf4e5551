"""What a write tells its caller about a concept."""

from typing import Any

from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_ref
from okf_memory.write.transaction import Write

WriteResult = dict[str, Any]


def result_for(write: Write, concept: Concept, warnings: list[str] | None = None) -> WriteResult:
    return {
        "concept_id": write.bundle.address(concept.id),
        "path": concept.path,
        "title": concept.title,
        "hash": concept.hash,
        **({"warning": " ".join(warnings)} if warnings else {}),
    }


def ref_warnings(write: Write, concept: Concept) -> list[str]:
    if concept.governance != "context" and not concept.refs:
        return [f"A {concept.governance} reaches an edit only through code_refs, and it has none."]
    dead = [text for text in concept.refs if not write.bundle.code.has(parse_ref(text))]
    return [f"Nothing matches {', '.join(dead)} yet."] if dead else []
