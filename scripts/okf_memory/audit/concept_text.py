"""A concept together with its body, for the rules that read prose."""

from typing import NamedTuple

from okf_memory.disk.files import read_bytes
from okf_memory.format.concept import Concept
from okf_memory.store.bundle import Bundle


class ConceptText(NamedTuple):
    concept: Concept
    body: str
    first_line: int  # the line of the file on which the body starts


def read_concept_text(bundle: Bundle, concept: Concept) -> ConceptText:
    """The concept with its body. In a file that does not parse, the body counts from line 1."""
    body = bundle.body(concept.id)
    if concept.problem:
        return ConceptText(concept, body, first_line=1)
    data = read_bytes(bundle.path, concept.path) or b""
    lines_before = max(data.count(b"\n") - body.count("\n"), 0)
    return ConceptText(concept, body, first_line=lines_before + 1)
