"""A concept together with its body, for the rules that read prose."""

import os
import re
from functools import cached_property

from okf_memory.audit.stance import Stance
from okf_memory.disk.files import read_limited
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept
from okf_memory.store.bundle import Bundle

_HEADING_OR_TABLE_ROW = r"\n[#|].*"


class ConceptText:
    def __init__(self, bundle: Bundle, concept: Concept, body: str) -> None:
        self._bundle = bundle
        self.concept = concept
        self.body = body

    @cached_property
    def prose(self) -> str:
        """The body without its code blocks, at the same offsets."""
        return without_code_blocks(self.body)

    @cached_property
    def sentence_lines(self) -> str:
        """A line for each sentence of the description and the prose, but not headings or tables."""
        lines = re.sub(_HEADING_OR_TABLE_ROW, "", f"\n{self.concept.description}\n{self.prose}")
        for mark in ".!?":
            lines = lines.replace(f"{mark} ", f"{mark}\n")
        return lines

    @cached_property
    def stance(self) -> Stance:
        """That of the description."""
        return Stance(self.concept.description)

    def line_at(self, offset: int) -> int:
        """The line of the file that holds this offset of the body."""
        return self._first_line + self.body.count("\n", 0, offset)

    @cached_property
    def _first_line(self) -> int:
        """The line on which the body starts. In a file that does not parse, that is line 1."""
        if self.concept.problem:
            return 1
        path = self.concept.path
        data = read_limited(os.path.join(self._bundle.path, path), path) or b""
        lines_before = max(data.count(b"\n") - self.body.count("\n"), 0)
        return lines_before + 1


def live_texts(bundle: Bundle, concepts: list[Concept]) -> list[ConceptText]:
    """The text of each concept that is not deprecated."""
    bodies = bundle.cache.bodies()
    live = [concept for concept in concepts if not concept.deprecated]
    return [ConceptText(bundle, concept, bodies.get(concept.id, "")) for concept in live]
