"""Pairing notes with the concepts that earlier imports made of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from okf_memory.importing.compared_lines import count_characters, prose_lines
from okf_memory.importing.marks import OUTSIDE_PREFIX, Imported, Origin, file_for_key, origin_of
from okf_memory.importing.notes import Note
from okf_memory.store.bundle import Bundle

_MOST_CONCEPTS_WITH_LINE = 50  # a line in more concepts than this identifies none


class Matcher:
    """Finds each note's earlier concept. A note is known by its position in `notes`."""

    def __init__(self, bundle: Bundle, notes: list[Note], earlier: list[Imported]) -> None:
        self._bundle = bundle
        self._notes = notes
        self.origins = [origin_of(note, bundle) for note in notes]
        self.pairs: dict[int, Imported] = {}  # by the note's position
        self._unpaired_concepts = {old.concept.id: old for old in earlier}
        self._present_sources = {origin.source for origin in self.origins}
        other_sources = {old.origin.source for old in earlier} - self._present_sources
        self._vanished_sources = {
            key for key in other_sources if not os.path.exists(file_for_key(key, bundle))
        }

    def pair_notes(self) -> None:
        """Fill `pairs`, using the surest evidence first."""
        # Nothing has changed.
        self._pair_by(lambda origin: origin)
        # The heading was renamed.
        self._pair_by(lambda origin: (origin.source, origin.text))
        # The text was edited, under a heading that occurs once.
        self._pair_by(lambda origin: (origin.source, origin.section), only_unique=True)
        # The file was renamed.
        self._pair_by(lambda origin: origin.text, only_vanished=True)
        # The heading or file was renamed, and the text was edited too.
        self._pair_similar()
        # What is left under a repeated heading is paired in order.
        self._pair_by(lambda origin: (origin.source, origin.section))

    def removed_sections(self) -> list[Imported]:
        """The concepts that come from a file of this import, but that no note was paired with."""
        unpaired = self._unpaired_concepts.values()
        return [old for old in unpaired if old.origin.source in self._present_sources]

    def _unpaired_positions(self) -> list[int]:
        return [position for position in range(len(self._notes)) if position not in self.pairs]

    def _pair(self, position: int, concept_id: str) -> None:
        self.pairs[position] = self._unpaired_concepts.pop(concept_id)

    def _pair_by(
        self,
        key_of: Callable[[Origin], Hashable],
        *,
        only_unique: bool = False,
        only_vanished: bool = False,
    ) -> None:
        """Pair the notes and concepts whose origins give the same key.

        `only_unique` passes over a key that several notes or concepts share. `only_vanished` passes
        over a concept whose source file still exists.
        """
        ids_by_key: defaultdict[Hashable, list[str]] = defaultdict(list)
        for concept_id, old in self._unpaired_concepts.items():
            if only_vanished and old.origin.source not in self._vanished_sources:
                continue
            ids_by_key[key_of(old.origin)].append(concept_id)

        positions_by_key: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position in self._unpaired_positions():
            positions_by_key[key_of(self.origins[position])].append(position)

        for key, positions in positions_by_key.items():
            concept_ids = ids_by_key[key]
            is_unique = len(positions) == 1 and len(concept_ids) == 1
            if only_unique and not is_unique:
                continue
            for position, concept_id in zip(positions, concept_ids, strict=False):
                self._pair(position, concept_id)

    def _pair_similar(self) -> None:
        """Pair a note with a concept if at least half of the text, on both sides, is the same."""
        index = _LineIndex()
        for concept_id, old in self._unpaired_concepts.items():
            if self._may_have_been_renamed(old):
                index.add(concept_id, self._bundle.body(concept_id))
        if index.is_empty():
            return
        for position in self._unpaired_positions():
            for concept_id in index.concepts_like(self._notes[position].body):
                if self._may_pair(position, concept_id):
                    self._pair(position, concept_id)
                    break

    def _may_have_been_renamed(self, old: Imported) -> bool:
        source = old.origin.source
        if source in self._present_sources:
            return True
        # Files outside the repository cannot be seen to be gone, only to be absent today.
        return source in self._vanished_sources and not source.startswith(OUTSIDE_PREFIX)

    def _may_pair(self, position: int, concept_id: str) -> bool:
        """Whether the concept is still free, and comes from the note's file or a vanished one."""
        old = self._unpaired_concepts.get(concept_id)
        if old is None:
            return False
        source = old.origin.source
        return source == self.origins[position].source or source in self._vanished_sources


class _LineIndex:
    """Which concepts hold each line of prose."""

    def __init__(self) -> None:
        self._ids_by_line: dict[str, list[str]] = {}
        self._characters: dict[str, int] = {}  # in each concept's prose

    def add(self, concept_id: str, body: str) -> None:
        lines = set(prose_lines(body))
        self._characters[concept_id] = count_characters(lines)
        for line in lines:
            self._ids_by_line.setdefault(line, []).append(concept_id)

    def is_empty(self) -> bool:
        return not self._ids_by_line

    def concepts_like(self, body: str) -> list[str]:
        """The concepts that share half of their text and half of `body`, the most shared first."""
        lines = set(prose_lines(body))
        shared_characters: Counter[str] = Counter()
        for line in lines:
            concept_ids = self._ids_by_line.get(line, [])
            if len(concept_ids) <= _MOST_CONCEPTS_WITH_LINE:
                for concept_id in concept_ids:
                    shared_characters[concept_id] += len(line)
        body_characters = count_characters(lines)
        alike = []
        for concept_id, shared in shared_characters.items():
            if 2 * shared >= max(self._characters[concept_id], body_characters):
                alike.append(concept_id)
        return sorted(alike, key=lambda concept_id: (-shared_characters[concept_id], concept_id))
