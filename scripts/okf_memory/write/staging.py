"""A bundle as it will be once the write in hand has landed. Nothing here changes the disk."""

import hashlib
import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from okf_memory.disk.files import decode_or_refuse, read_bytes
from okf_memory.errors import Refusal
from okf_memory.format.concept import RESERVED, Concept
from okf_memory.format.text import LONE_RETURNS, has_lone_returns, newline_of
from okf_memory.secrets.redaction import redact, redact_parsed
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import OWN_FOLDER
from okf_memory.store.journal import Replacement


class Staging:
    """Changes to a bundle's files, held in memory. Every read sees the changes made so far."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        # By path, each file that has been read or put. None stands for no file. The first is
        # kept so that the commit can tell if someone edits the file meanwhile.
        self._stored: dict[str, bytes | None] = {}
        self._staged: dict[str, bytes | None] = {}
        # By id, each concept that has been put, with its body. None if it is going away.
        self.touched: dict[str, tuple[Concept, str] | None] = {}

    @property
    def replacements(self) -> dict[str, Replacement]:
        """The old and the new content of each file that changes, by path."""
        changed = {}
        for path, old in self._stored.items():
            new = self._staged[path]
            if new != old:
                changed[path] = (old, new)
        return changed

    def read_bytes(self, path: str) -> bytes | None:
        """The file's staged content, or None if there will be no such file."""
        self._load(path)
        return self._staged[path]

    def stored(self, path: str) -> bytes | None:
        """The file's content before this write, or None if there was no such file."""
        self._load(path)
        return self._stored[path]

    def read(self, path: str) -> str | None:
        """The file's staged text. Refuses a file that could not be written back intact."""
        content = self.read_bytes(path)
        if content is None:
            return None
        if has_lone_returns(content):
            raise Refusal(f"{path}: {LONE_RETURNS}.")
        return decode_or_refuse(path, content)

    def put(self, path: str, text: str | None) -> None:
        """Stage the file's new text, or with None its removal."""
        if text is None:
            self.put_bytes(path, None)
        else:
            self.put_bytes(path, text.encode())

    def put_bytes(self, path: str, content: bytes | None) -> None:
        self._load(path)
        self._staged[path] = content
        if not _is_bookkeeping(path):
            concept_id = path.removesuffix(".md")
            self.touched[concept_id] = self.parse(concept_id)

    def put_own(self, path: str, text: str) -> None:
        """Replace a file of ours, in the line ends that the checkout gave it."""
        newline = newline_of(self.read(path) or "")
        self.put(path, text.replace("\n", newline))

    def parse(self, concept_id: str) -> tuple[Concept, str] | None:
        """The staged concept and its body, or None if there will be no such file."""
        # Deferred: the parser is slow to load, and `okf validate` imports this module.
        from okf_memory.format.parse import parse_concept

        content = self.read_bytes(f"{concept_id}.md")
        if content is None:
            return None
        return parse_concept(concept_id, content)

    def parse_or_recall(self, concept_id: str) -> tuple[Concept, str] | None:
        """As `parse`, but from the cache if that has this very content, unredacted."""
        cache = self.bundle.cache
        path = f"{concept_id}.md"
        content_hash = hashlib.sha256(self.read_bytes(path) or b"").hexdigest()
        with cache.reading():
            if cache.hash_of(concept_id) == content_hash and not cache.has_secret(path):
                return cache.concept_and_body(cache.doc_of(concept_id))
        return self.parse(concept_id)

    def exists(self, path: str) -> bool:
        if path in self._staged:
            return self._staged[path] is not None
        return os.path.lexists(os.path.join(self.bundle.path, path))

    def names_in(self, folder: str) -> set[str]:
        """The files and folders that `folder` will hold. The bundle's root is ""."""
        names: set[str] = set()
        on_disk = os.path.join(self.bundle.path, folder)
        if os.path.isdir(on_disk):
            names.update(os.listdir(on_disk))
        prefix = posixpath.join(folder, "")
        for concept_id, parsed in self.touched.items():
            if not concept_id.startswith(prefix):
                continue
            path_below = f"{concept_id.removeprefix(prefix)}.md"
            if parsed:
                name, _, _ = path_below.partition("/")
                names.add(name)
            else:
                names.discard(path_below)
        return names

    def current(self, concept_id: str) -> Concept | None:
        """The concept that will have this id, if there will be one."""
        if concept_id not in self.touched:
            return self.bundle.get(concept_id)
        parsed = self.touched[concept_id]
        if parsed is None:
            return None
        concept, _ = parsed
        if not concept.is_concept:
            return None
        return concept

    def concepts(self) -> dict[str, Concept]:
        """Every concept that the bundle will have, by id, and without its secrets.

        A misnamed file waits to be renamed.
        """
        concepts = {concept.id: concept for concept in self.bundle.concepts() if concept.ending}
        for concept_id, parsed in self.touched.items():
            concepts.pop(concept_id, None)
            if parsed and self.current(concept_id):
                concept, body = parsed
                text = (self.read_bytes(concept.path) or b"").decode(errors="replace")
                concepts[concept_id], _ = redact_parsed(concept, body, text, self.bundle.path)
        return concepts

    @contextmanager
    def unstaging_on_failure(self) -> Iterator[None]:
        """Take back the bookkeeping that the block stages, should it fail."""
        stored = dict(self._stored)
        staged = dict(self._staged)
        try:
            yield
        except Exception:
            self._stored = stored
            self._staged = staged
            raise

    def diff(self) -> str:
        """The staged changes to Markdown files, as a unified diff without secrets."""
        # Deferred: only a dry run needs difflib.
        from okf_memory.format.diff import file_diff

        diffs = []
        for path, (old, new) in self.replacements.items():
            if path.endswith(".md"):
                diffs.append(file_diff(path, _shown(old), _shown(new)))
        return "".join(diffs)

    def _load(self, path: str) -> None:
        """Read the file from disk, unless that has been done."""
        if path not in self._stored:
            content = None
            if path not in self.bundle.hidden or _is_bookkeeping(path):
                content = read_bytes(self.bundle.path, path)
            self._stored[path] = content
            self._staged[path] = content


def _is_bookkeeping(path: str) -> bool:
    """Whether the file is an index, a log, git's or in our own folder, and so no concept."""
    name = posixpath.basename(path)
    return path.startswith(f"{OWN_FOLDER}/") or name in RESERVED or name.startswith(".git")


def _shown(content: bytes | None) -> str | None:
    """A file's text for a diff. It is redacted whole, as a hunk may hold only part of a key."""
    if content is None:
        return None
    return redact(content.decode())
