"""Parsed concepts, checked against the files on every refresh."""

import json
import marshal
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice

from okf_memory import limits
from okf_memory.disk.fingerprints import is_settled
from okf_memory.format.concept import Concept, Problem
from okf_memory.format.links import Link, candidate_ids
from okf_memory.progress import with_progress
from okf_memory.store.database import Database, decode
from okf_memory.store.sweep import Sweep

_LOOK_AGAIN = 0
_FILES_AT_ONCE = 500


class ConceptCache:
    def __init__(self, bundle: str) -> None:
        self._bundle = bundle
        self.database = Database(bundle)
        self.memo = self.database
        self._files = Sweep()
        self._untyped: set[str] | None = None

    def refresh(self, files: Sweep) -> None:
        self._files, self._untyped = files, None
        # Asked each time: another process may have cached other text, as across two checkouts.
        if self.database.value("SELECT digest FROM stamps") == files.digest:
            return
        known, stamps = self._stored_stamps(), files.fingerprints
        changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
        changed += known.keys() - stamps.keys()
        if not changed:  # but the files came in another order, or there are none
            self._update([])
        paths = with_progress(sorted(changed), "reading")
        # In parts, so that a first read that is cut off, as a hook's may be, keeps its work.
        for first in paths:
            self._update(chain([first], islice(paths, _FILES_AT_ONCE - 1)))

    def reading(self) -> AbstractContextManager[None]:
        """Within this block the cache cannot change, and many queries share one lock."""
        return self.database.reading()

    def save(self) -> None:
        """Store what was put in the memo."""
        self.database.save()

    @property
    def generation(self) -> int:
        """A number that changes whenever any concept does."""
        query = "SELECT seq FROM sqlite_sequence WHERE name = 'concepts'"
        return self.database.value(query) or 0

    def get(self, concept_id: str) -> Concept | None:
        return next(self._select("id = ? AND is_concept", concept_id), None)

    def get_by_doc(self, doc: int) -> Concept | None:
        """The concept that has this number in the cache."""
        return next(self._select("doc = ?", doc), None)

    def doc_of(self, concept_id: str) -> int:
        """The concept's number in the cache, or 0 if it has none."""
        return self.database.value("SELECT doc FROM concepts WHERE id = ?", concept_id) or 0

    def concepts(self) -> Iterator[Concept]:
        """Every concept, in order of id."""
        return self._select("is_concept ORDER BY id")

    def untyped_files(self) -> Iterator[Concept]:
        """The Markdown files that are not concepts, in order of id."""
        return self._select("NOT is_concept ORDER BY id")

    def of_type(self, type_name: str) -> Iterator[Concept]:
        """The concepts of a type, which is given in lower case."""
        return self._select("type = ?", type_name)

    def guarded_concepts(self) -> list[Concept]:
        """Holds, and every concept that may name a person as its author or reviewer."""
        return list(self._select("governance = 'hold' OR record LIKE '%\"human%'"))

    def _select(self, condition: str, *parameters: object) -> Iterator[Concept]:
        query = f"SELECT record FROM concepts WHERE {condition}"
        rows = self.database.execute(query, parameters).fetchall()
        return (concept_from(record) for (record,) in rows)

    def body(self, concept_id: str) -> str:
        query = "SELECT body FROM bodies JOIN concepts USING (doc) WHERE id = ?"
        return self.database.value(query, concept_id) or ""

    def bodies(self) -> dict[str, str]:
        """Every body by id, at a fraction of the cost of asking for each."""
        return dict(self.database.execute("SELECT id, body FROM concepts JOIN bodies USING (doc)"))

    def ids_named(self, name: str) -> list[str]:
        """Ids whose last part is `name`, in any case."""
        query = "SELECT id FROM concepts WHERE name = ? ORDER BY id"
        return [row[0] for row in self.database.execute(query, [name_of(name)])]

    def types(self) -> list[str]:
        """Every type in use, in lower case."""
        return [row[0] for row in self.database.execute("SELECT DISTINCT type FROM concepts")]

    def has(self, concept_id: str) -> bool:
        # Without a query each, since every link of every hit is resolved through this.
        if self._untyped is None:
            rows = self.database.execute("SELECT id FROM concepts WHERE NOT is_concept")
            self._untyped = {row[0] for row in rows}
        return self._files.has(f"{concept_id}.md") and concept_id not in self._untyped

    def links_naming(self, concept_id: str) -> list[tuple[str, Link]]:
        """Links, with their sources, that may lead to `concept_id`."""
        query = "SELECT source, href, kind, relation, line FROM links WHERE name = ?"
        rows = self.database.execute(query, [name_of(concept_id)])
        return [(source, Link(*link)) for source, *link in rows]

    def hashes(self) -> dict[int, str]:
        """The hash of each concept's file, by doc number."""
        return dict(self.database.execute("SELECT doc, hash FROM concepts WHERE is_concept"))

    def hashes_by_path(self) -> dict[str, str]:
        return dict(self.database.execute("SELECT id || '.md', hash FROM concepts"))

    def bindings(self) -> list[tuple[int, str, list[str]]]:
        """The doc number, tier and refs of each live concept that is bound to code."""
        query = "SELECT doc, governance, refs FROM concepts WHERE live AND refs IS NOT NULL"
        return [(doc, tier, refs.split("\0")) for doc, tier, refs in self.database.execute(query)]

    def _update(self, paths: Iterable[str]) -> None:
        with self.database.writing():
            stored, stamps = self._stored_stamps(), self._files.fingerprints
            for path in paths:
                if stored.get(path) == stamps.get(path):
                    continue  # Another process has seen to it.
                if (stamp := self._reread(path, stamps.get(path))) is None:
                    stored.pop(path, None)
                else:
                    stored[path] = stamp
            digest = self._files.digest if stored == stamps else None
            self.database.execute(
                "REPLACE INTO stamps (rowid, digest, stamps) VALUES (1, ?, ?)",
                (digest, marshal.dumps(stored)),
            )

    def _stored_stamps(self) -> dict[str, int]:
        stored = self.database.value("SELECT stamps FROM stamps")
        try:
            return dict(marshal.loads(stored)) if stored else {}
        except (ValueError, EOFError, TypeError) as error:
            raise sqlite3.DatabaseError("the cached stamps are damaged") from error

    def _reread(self, path: str, swept: int | None) -> int | None:
        """Bring one file's rows up to date. Returns its stamp, or None if it is gone."""
        import hashlib

        concept_id, data, stamp, problem = path.removesuffix(".md"), b"", _LOOK_AGAIN, None
        exists = swept is not None
        try:
            if swept is not None:
                with open(os.path.join(self._bundle, path), "rb") as file:
                    status = os.fstat(file.fileno())
                    stamp = swept if is_settled(status) else _LOOK_AGAIN
                    data = file.read(min(status.st_size + 4096, limits.CONCEPT_BYTES + 1))
        except FileNotFoundError:
            exists = False
        except OSError as error:
            problem = Problem(1, f"it cannot be read ({error.strerror}); check its permissions")
        if not exists:
            self._forget(concept_id)
            self.database.execute("UPDATE sqlite_sequence SET seq = seq + 1")
            return None
        cached_hash = self.database.value("SELECT hash FROM concepts WHERE id = ?", concept_id)
        if problem or cached_hash != hashlib.sha256(data).hexdigest():
            from okf_memory.format.parse import parse_concept

            concept, body = parse_concept(concept_id, data)
            self._forget(concept_id)
            self._store(concept._replace(problem=problem, hash="") if problem else concept, body)
        return stamp

    def _forget(self, concept_id: str) -> None:
        if doc := self.database.value("SELECT doc FROM concepts WHERE id = ?", concept_id):
            for table in ("concepts", "bodies", "links"):
                self.database.execute(f"DELETE FROM {table} WHERE doc = ?", [doc])

    def _store(self, concept: Concept, body: str) -> None:
        execute = self.database.execute
        doc = execute(
            "INSERT INTO concepts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                concept.id,
                name_of(concept.id),
                concept.hash,
                concept.is_concept,
                concept.is_concept and not concept.deprecated,
                concept.governance,
                "\0".join(concept.refs) or None,
                concept.type.casefold(),
                json.dumps(concept),
            ),
        ).lastrowid
        execute("INSERT INTO bodies VALUES (?, ?)", (doc, body))
        for link in concept.links if concept.is_concept else ():
            if target := next(candidate_ids(concept.id, link), None):
                row = doc, name_of(target), concept.id, *link
                execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def name_of(concept_id: str) -> str:
    return concept_id.rpartition("/")[2].casefold()


def concept_from(record: str) -> Concept:
    try:
        concept_id, file_hash, fields, links, claims, wording, problem, cut_short = decode(record)
        return Concept(
            concept_id,
            file_hash,
            fields,
            [Link(*link) for link in links],
            claims,
            wording,
            problem and Problem(*problem),
            cut_short and Problem(*cut_short),
        )
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a cached concept is damaged") from error
