"""A bundle as it will be once the write in hand has landed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from okf_memory.disk.files import decode_or_refuse, read_bytes
from okf_memory.errors import Refusal
from okf_memory.format.concept import RESERVED, Concept
from okf_memory.format.text import LONE_RETURNS, has_lone_returns, newline_of
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import OWN_FOLDER
from okf_memory.store.journal import Replacement


class Staging:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._files: dict[str, Replacement] = {}
        # None for a concept that is going away.
        self.touched: dict[str, tuple[Concept, str] | None] = {}

    @property
    def replacements(self) -> dict[str, Replacement]:
        return {path: pair for path, pair in self._files.items() if pair[0] != pair[1]}

    def read_bytes(self, path: str) -> bytes | None:
        if path not in self._files:
            # Kept, so that the commit can tell if someone edits the file meanwhile.
            content = read_bytes(self.bundle.path, path)
            self._files[path] = content, content
        return self._files[path][1]

    def stored(self, path: str) -> bytes | None:
        """The file as it was before this write."""
        self.read_bytes(path)
        return self._files[path][0]

    def read(self, path: str) -> str | None:
        content = self.read_bytes(path)
        if content and has_lone_returns(content):
            raise Refusal(f"{path}: {LONE_RETURNS}.")
        return None if content is None else decode_or_refuse(path, content)

    def put(self, path: str, text: str | None) -> None:
        self.read_bytes(path)
        self._files[path] = self._files[path][0], None if text is None else text.encode()
        is_ours = path.startswith(f"{OWN_FOLDER}/") or path.rpartition("/")[2] in RESERVED
        if not is_ours:
            self.touched[path.removesuffix(".md")] = self.parse(path.removesuffix(".md"))

    def put_own(self, path: str, text: str) -> None:
        """Replace a file of ours, in the line ends that the checkout gave it."""
        self.put(path, text.replace("\n", newline_of(self.read(path) or "")))

    def parse(self, concept_id: str) -> tuple[Concept, str] | None:
        from okf_memory.format.parse import parse_concept

        content = self.read_bytes(f"{concept_id}.md")
        return None if content is None else parse_concept(concept_id, content)

    def exists(self, path: str) -> bool:
        if path in self._files:
            return self._files[path][1] is not None
        return os.path.lexists(os.path.join(self.bundle.path, path))

    def names_in(self, folder: str) -> set[str]:
        """The files and folders that `folder` will hold."""
        real, prefix = os.path.join(self.bundle.path, folder), f"{folder}/" if folder else ""
        names = set(os.listdir(real)) if os.path.isdir(real) else set()
        for concept_id, parsed in self.touched.items():
            if concept_id.startswith(prefix):
                rest = f"{concept_id.removeprefix(prefix)}.md"
                if parsed:
                    names.add(rest.partition("/")[0])
                else:
                    names.discard(rest)
        return names

    def current(self, concept_id: str) -> Concept | None:
        if concept_id not in self.touched:
            return self.bundle.get(concept_id)
        parsed = self.touched[concept_id]
        return parsed[0] if parsed and parsed[0].is_concept else None

    def concepts(self) -> dict[str, Concept]:
        found = {concept.id: concept for concept in self.bundle.concepts()}
        for concept_id in self.touched:
            found.pop(concept_id, None)
            if concept := self.current(concept_id):
                found[concept_id] = concept
        return found

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Unstage the bookkeeping that the block stages, should it fail."""
        saved = dict(self._files)
        try:
            yield
        except Exception:
            self._files = saved
            raise

    def diff(self) -> str:
        """The staged changes to Markdown files, as a unified diff."""
        from okf_memory.format.diff import file_diff

        return "".join(
            file_diff(path, *(None if side is None else side.decode() for side in pair))
            for path, pair in self.replacements.items()
            if path.endswith(".md")
        )
