"""The mark that an imported concept carries, and finding a note's concept by it."""

import os
import posixpath
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from okf_memory.errors import CannotRun
from okf_memory.format.concept import IMPORT_KEY, Concept, as_text
from okf_memory.format.text import short_hash
from okf_memory.importing.discover import is_instructions
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import prose_lines
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle

FORMAT = 1
OUTSIDE = "outside:"
_COMMON_LINE = 50  # a line in more concepts than this identifies none


class Imported(NamedTuple):
    concept: Concept
    mark: dict[str, Any]

    def get(self, key: str) -> str:
        return as_text(self.mark.get(key))


def digest(text: str) -> str:
    return short_hash(text)[:10]


def text_digest(note: Note) -> str:
    """The same under another heading, or in another place."""
    return digest("\n".join(prose_lines(note.body)) or note.title)


def source_key(source: Source, bundle: Bundle) -> str:
    """The user scope serves many repositories. The others may hold no path of this machine."""
    if bundle.scope != "user":
        return source.path or OUTSIDE + source.name
    home = os.path.realpath(os.path.expanduser("~"))
    is_at_home = is_inside(source.file, home)
    return (
        f"~/{relative_path(source.file, home)}" if is_at_home else source.file.replace(os.sep, "/")
    )


def file_of(key: str, bundle: Bundle) -> str:
    return os.path.normpath(os.path.join(bundle.root, os.path.expanduser(key)))


def imported_concepts(bundle: Bundle) -> list[Imported]:
    found = []
    for concept in bundle.concepts():
        if isinstance(mark := concept.fields.get(IMPORT_KEY), dict):
            if mark.get("format") != FORMAT:
                raise CannotRun(f"A newer okf imported {concept.path}. Upgrade this one.")
            found.append(Imported(concept, mark))
    return found


class Matcher:
    """Pairs notes with the concepts that earlier runs made of them, surest evidence first."""

    def __init__(self, bundle: Bundle, notes: list[Note], earlier: list[Imported]) -> None:
        self.bundle, self.notes = bundle, notes
        self.keys = [source_key(note.source, bundle) for note in notes]
        self.texts = [text_digest(note) for note in notes]
        self.pairs: dict[int, Imported] = {}
        self.left = {old.concept.id: old for old in earlier}

    def match(self) -> dict[int, Imported]:
        present = set(self.keys)
        gone = {
            key
            for key in {old.get("source") for old in self.left.values()} - present
            if not os.path.exists(file_of(key, self.bundle))
        }
        self._pair(lambda source, section, text: (source, section, text))
        self._pair(lambda source, section, text: (source, text))
        self._pair(lambda source, section, text: (source, section), only_unique=True)
        self._pair(lambda source, section, text: text, among=gone)
        self._pair_similar(gone)
        self._pair(lambda source, section, text: (source, section))
        return self.pairs

    def _unpaired(self) -> list[int]:
        return [number for number in range(len(self.notes)) if number not in self.pairs]

    def _pair(
        self,
        key_of: Callable[[str, str, str], Hashable],
        *,
        only_unique: bool = False,
        among: set[str] | None = None,
    ) -> None:
        olds: dict[Hashable, list[str]] = {}
        for concept_id, old in self.left.items():
            if among is None or old.get("source") in among:
                key = key_of(old.get("source"), old.get("section"), old.get("text"))
                olds.setdefault(key, []).append(concept_id)
        news: dict[Hashable, list[int]] = {}
        for n in self._unpaired():
            key = key_of(self.keys[n], self.notes[n].section, self.texts[n])
            news.setdefault(key, []).append(n)
        for key, numbers in news.items():
            ids = olds.get(key, [])
            if not only_unique or len(ids) == len(numbers) == 1:
                for number, concept_id in zip(numbers, ids, strict=False):
                    self.pairs[number] = self.left.pop(concept_id)

    def _pair_similar(self, gone: set[str]) -> None:
        """Renamed and edited at once: at least half of the text, on both sides, is the same."""
        present, sizes = set(self.keys), dict[str, int]()
        holders: dict[str, list[str]] = {}
        for concept_id, old in self.left.items():
            # Files outside the repository cannot be seen to be gone, only to be absent today.
            source = old.get("source")
            if source in present or (source in gone and not source.startswith(OUTSIDE)):
                lines = set(prose_lines(self.bundle.body(concept_id)))
                sizes[concept_id] = sum(map(len, lines))
                for line in lines:
                    holders.setdefault(line, []).append(concept_id)
        for number in self._unpaired() if holders else ():
            lines, shared = set(prose_lines(self.notes[number].body)), Counter[str]()
            for line in lines:
                if len(ids := holders.get(line, [])) <= _COMMON_LINE:
                    shared.update(dict.fromkeys(ids, len(line)))
            for concept_id, size in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
                is_alike = 2 * size >= max(sizes[concept_id], sum(map(len, lines)))
                source = self.left[concept_id].get("source") if concept_id in self.left else ""
                if is_alike and source and (source == self.keys[number] or source in gone):
                    self.pairs[number] = self.left.pop(concept_id)
                    break


def lines_from_instructions(bundle: Bundle, earlier: list[Imported]) -> dict[str, set[str]]:
    """By folder. CLAUDE.md is often a copy of AGENTS.md, and slimming regroups lines."""
    lines: dict[str, set[str]] = {}
    for old in earlier:
        if is_instructions(source := old.get("source")):
            held = prose_lines(bundle.body(old.concept.id))
            lines.setdefault(posixpath.dirname(source), set()).update(held)
    return lines
