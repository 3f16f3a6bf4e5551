"""A bundle's parsed files, kept in SQLite so that a command need not parse them again.

A "doc" is the cache's number for one version of one file. cache_update.py brings the cache in
step with the files. A concept or a body is handed out without its secrets, so that nothing which
is cut from it or copied from it can hold one. To change a concept, read its file.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import starmap
from typing import TYPE_CHECKING

from okf_memory.format.concept import Concept, Link, Problem, Tier
from okf_memory.locations import cleared_digests
from okf_memory.store.database import Database, decode_json
from okf_memory.store.fingerprint_table import FingerprintTable
from okf_memory.store.memo import Memo
from okf_memory.store.sweep import Sweep

if TYPE_CHECKING:
    from okf_memory.store.term_table import TermTable

_REF_SEPARATOR = "\0"
_CLEARED_KEY = "cleared"
_MOST_FILES_WITH_SECRETS = 50  # each of their values takes a pass over what is written
_MENTIONS_CHECKS = """instr(record, '"x-okf-checks"')"""  # just as the index `checked` has it
_WITH_BODIES = "concepts JOIN bodies USING (doc)"
_BINDINGS = "SELECT doc, governance, refs FROM concepts WHERE live AND refs IS NOT NULL"

# A live concept's doc, tier and refs. Each edit goes through them all, so it is a plain tuple.
Binding = tuple[int, Tier, list[str]]


class ConceptCache:
    """All that is cached of one bundle: its concepts, its search index and a memo."""

    def __init__(self, bundle: str, variant: str = "") -> None:
        self._bundle = bundle
        self._database = Database(bundle + variant)
        self.memo = Memo(self._database)
        self.fingerprints = FingerprintTable(self._database)
        self._files = Sweep()
        self._untyped_ids: set[str] | None = None
        self._binding_rows: list[tuple[int, Tier, str]] | None = None
        self._redacted: dict[int, tuple[Concept, str]] = {}  # by doc
        self._secret_values: list[str] | None = None
        # Ids, refs and checks are handed out whole. If this is false, none of them had a secret.
        self.has_met_secret = False

    @property
    def terms(self) -> "TermTable":
        """The tables of the search index."""
        from okf_memory.store.term_table import TermTable  # Most hooks do without it.

        return TermTable(self._database)

    def reading(self) -> AbstractContextManager[None]:
        """Within this block the cache cannot change, and many queries share one lock."""
        return self._database.reading()

    def writing(self) -> AbstractContextManager[None]:
        """The changes within this block are stored whole or not at all."""
        return self._database.writing()

    def save(self) -> None:
        """Store what was put in the memo."""
        self.memo.save()

    # Concepts

    @property
    def generation(self) -> int:
        """A number that changes whenever any concept does."""
        query = "SELECT seq FROM sqlite_sequence WHERE name = 'concepts'"
        return self._database.value(query) or 0

    def has(self, concept_id: str) -> bool:
        # This needs no query for each id, since every link of every hit is resolved through it.
        if self._untyped_ids is None:
            query = "SELECT id FROM concepts WHERE NOT is_concept"
            self._untyped_ids = set(self._database.values(query))
        return self._files.has(f"{concept_id}.md") and concept_id not in self._untyped_ids

    def get(self, concept_id: str) -> Concept | None:
        return next(self._select("id = ? AND is_concept", concept_id), None)

    def get_by_doc(self, doc: int) -> Concept | None:
        return next(self._select("doc = ?", doc), None)

    def concepts(self) -> Iterator[Concept]:
        """Every concept, in order of id."""
        return self._select("is_concept ORDER BY id")

    def untyped_files(self) -> Iterator[Concept]:
        """The Markdown files that are not concepts, in order of id."""
        return self._select("NOT is_concept ORDER BY id")

    def undecodable_files(self) -> Iterator[Concept]:
        """The files of which nothing can be read, so that their tier is unknown."""
        return self._select("governance IS NULL ORDER BY id")

    def of_type(self, type_name: str) -> Iterator[Concept]:
        """The concepts of a type, which is given in lower case."""
        return self._select("type = ?", type_name)

    def guarded_concepts(self) -> list[Concept]:
        """Holds, rules with checks, and concepts that may name a person as author or reviewer."""
        condition = f"governance = 'hold' OR record LIKE '%\"human%' OR {_MENTIONS_CHECKS}"
        return list(self._select(condition))

    def checked_concepts(self) -> list[Concept]:
        """The concepts with checks in force, in order of id."""
        concepts = self._select(f"{_MENTIONS_CHECKS} ORDER BY id")
        return [concept for concept in concepts if concept.has_checks]

    def refs_of_checked(self) -> list[list[str]]:
        """The refs of each concept that mentions checks. This is far quicker than decoding them."""
        query = f"SELECT refs FROM concepts WHERE {_MENTIONS_CHECKS} ORDER BY id"
        return [refs.split(_REF_SEPARATOR) for refs in self._database.values(query) if refs]

    def _select(self, condition: str, *parameters: object) -> Iterator[Concept]:
        query = f"SELECT doc, record, has_secret FROM concepts WHERE {condition}"
        return starmap(self._concept_in, self._database.execute(query, parameters).fetchall())

    def _concept_in(self, doc: int, record: str, has_secret: bool) -> Concept:
        if has_secret:
            return self.concept_and_body(doc)[0]
        return concept_from(record)

    # Parts of concepts

    def body(self, concept_id: str) -> str:
        return self._bodies("id = ?", concept_id).get(concept_id, "")

    def bodies(self) -> dict[str, str]:
        """Every body by id, at a fraction of the cost of asking for each."""
        return self._bodies("true")

    def _bodies(self, condition: str, *parameters: object) -> dict[str, str]:
        query = f"SELECT id, doc, body, has_secret FROM {_WITH_BODIES} WHERE {condition}"
        rows = self._database.execute(query, parameters).fetchall()
        bodies = {}
        for concept_id, doc, body, has_secret in rows:
            bodies[concept_id] = self.concept_and_body(doc)[1] if has_secret else body
        return bodies

    def concept_and_body(self, doc: int) -> tuple[Concept, str]:
        if doc in self._redacted:
            return self._redacted[doc]
        query = f"SELECT record, body, head, has_secret FROM {_WITH_BODIES} WHERE doc = ?"
        record, body, head, has_secret = self._database.execute(query, [doc]).fetchone()
        if not has_secret:
            return concept_from(record), body
        # Redacted as it is read, so that a value can be cleared without parsing its file again.
        from okf_memory.secrets.redaction import redact_concept

        self.has_met_secret = True
        self._redacted[doc] = redact_concept(concept_from(record), body, head, self._bundle)
        return self._redacted[doc]

    def secret_values(self) -> list[str]:
        """The secrets in the bundle's files that nobody has cleared."""
        from okf_memory.secrets.redaction import values_in  # only a write asks

        if self._secret_values is None:
            query = f"SELECT record, body, head FROM {_WITH_BODIES} WHERE has_secret LIMIT ?"
            rows = self._database.execute(query, [_MOST_FILES_WITH_SECRETS]).fetchall()
            self._secret_values = []
            for record, body, head in rows:
                texts = (concept_from(record).fields, body, head)
                self._secret_values += values_in(texts, [self._bundle])
        return self._secret_values

    def has_secret(self, path: str) -> bool:
        """Whether something in the file looks like a secret, be it cleared or not."""
        query = "SELECT has_secret FROM concepts WHERE id = ?"
        return bool(self._database.value(query, path.removesuffix(".md")))

    def doc_of(self, concept_id: str) -> int:
        """The concept's doc number, or 0 if it has none."""
        return self._database.value("SELECT doc FROM concepts WHERE id = ?", concept_id) or 0

    def docs(self) -> set[int]:
        """The doc number of every file, whether it is a concept or not."""
        # The index is far smaller than the table, and has the numbers too.
        return set(self._database.values("SELECT doc FROM concepts INDEXED BY concepts_by_name"))

    def ids_named(self, name: str) -> list[str]:
        """The ids whose last part is `name`, in any spelling that `name_of` allows."""
        query = "SELECT id FROM concepts WHERE name = ? ORDER BY id"
        return self._database.values(query, name_of(name))

    def types(self) -> list[str]:
        """Every type in use, in lower case."""
        return self._database.values("SELECT DISTINCT type FROM concepts")

    def links_naming(self, concept_id: str) -> list[tuple[str, Link]]:
        """The links that may lead to `concept_id`, each after the id of the concept that has it."""
        query = (
            "SELECT source, href, kind, relation, line, has_secret "
            "FROM links JOIN concepts USING (doc) WHERE links.name = ?"
        )
        links = []
        for source, *link, has_secret in self._database.execute(query, [name_of(concept_id)]):
            links.append((source, Link._make(link)))
            if has_secret:
                self.has_met_secret = True
        return links

    def link_counts(self) -> dict[str, int]:
        """How many concepts link to each name, as `name_of` spells it."""
        query = "SELECT name, COUNT(DISTINCT doc) FROM links GROUP BY name"
        return dict(self._database.execute(query))

    def hash_of(self, concept_id: str) -> str | None:
        """The hash of the file as it was when it was parsed, or None if it never was."""
        query = "SELECT hash FROM concepts WHERE id = ?"
        file_hash: str | None = self._database.value(query, concept_id)
        return file_hash

    def hashes_by_doc(self) -> dict[int, str]:
        """The hash of each concept's file."""
        return dict(self._database.execute("SELECT doc, hash FROM concepts WHERE is_concept"))

    def hashes_by_path(self) -> dict[str, str]:
        """The hash of each file, whether it is a concept or not."""
        return dict(self._database.execute("SELECT id || '.md', hash FROM concepts"))

    def bindings(self, only_tier: str | None = None) -> list[Binding]:
        """The binding of each live concept that has refs, of any tier or of one."""
        if self._binding_rows is None:
            self._binding_rows = self.checked_binding_rows()
        rows = self._binding_rows
        if only_tier:
            rows = [row for row in rows if row[1] == only_tier]
        return [(doc, tier, refs.split(_REF_SEPARATOR)) for doc, tier, refs in rows]

    def skimmed_refs(self) -> dict[str, list[str]]:
        """By id, the refs that were seen in files which are not parsed yet."""
        self._binding_rows = None  # What is no longer among these must be among the bindings.
        rows = self._database.execute("SELECT id, refs FROM skimmed")
        return {concept_id: refs.split(_REF_SEPARATOR) for concept_id, refs in rows if refs}

    def checked_binding_rows(self) -> list[tuple[int, Tier, str]]:
        """The rows behind `bindings`. Raises if one was lost, which SQLite does not notice."""
        with self.reading():
            rows = self._database.execute(_BINDINGS).fetchall()
            seal = self._database.value("SELECT seal FROM fingerprints")
        if seal is not None and seal != _seal_of(rows):
            raise sqlite3.DatabaseError("the cached bindings are damaged")
        return rows

    # Keeping in step with the files

    def follow(self, files: Sweep) -> None:
        """Take `files` as the ones that exist from now on."""
        self._files = files
        self._untyped_ids = None
        self._binding_rows = None
        self._redacted = {}
        self._secret_values = None

    def follow_clearances(self) -> None:
        """If the cleared values have changed, forget all that was made from redacted text."""
        cleared = cleared_digests(self._bundle)
        if cleared == (self.memo.get(_CLEARED_KEY) or []):
            return
        with self.writing():
            self.terms.clear()
            self.memo.clear()
            self._raise_generation()
            self.memo.put(_CLEARED_KEY, cleared)
            self.memo.save()

    def set_fingerprints(self, by_path: dict[str, int]) -> None:
        """Record which versions of the files are cached, and seal the bindings as they are."""
        seal = _seal_of(self._database.execute(_BINDINGS).fetchall())
        self.fingerprints.store(by_path, self._files, seal)
        self._binding_rows = None

    def put(self, concept: Concept, body: str, head: str) -> None:
        """Store a parsed file under a new doc number, in place of any earlier version.

        `head` is the text above the body. It is kept only if the file has a secret.
        """
        from okf_memory.secrets.redaction import holds_secret  # a warm cache does without

        self._delete_rows(concept.id)
        has_secret = holds_secret((concept.fields, body, head, concept.id))
        doc = self._insert_concept(concept, has_secret)
        row = (doc, body, head if has_secret else "")
        self._database.execute("INSERT INTO bodies VALUES (?, ?, ?)", row)
        if concept.is_concept:
            self._insert_links(doc, concept)

    def put_skimmed(self, concept_id: str, refs: list[str]) -> None:
        """Store the refs of a file that is not parsed."""
        row = (concept_id, _REF_SEPARATOR.join(refs))
        self._database.execute("REPLACE INTO skimmed VALUES (?, ?)", row)

    def remove(self, concept_id: str) -> None:
        self._delete_rows(concept_id)
        self._raise_generation()

    def _raise_generation(self) -> None:
        """It rises by itself only when a row is added."""
        self._database.execute("UPDATE sqlite_sequence SET seq = seq + 1")

    def _delete_rows(self, concept_id: str) -> None:
        self._database.execute("DELETE FROM skimmed WHERE id = ?", [concept_id])
        if doc := self.doc_of(concept_id):
            for table in ("concepts", "bodies", "links"):
                self._database.execute(f"DELETE FROM {table} WHERE doc = ?", [doc])

    def _insert_concept(self, concept: Concept, has_secret: bool) -> int | None:
        is_live = concept.is_concept and not concept.deprecated
        row = (
            concept.id,
            name_of(concept.id),
            concept.hash,
            concept.is_concept,
            is_live,
            None if concept.is_undecodable else concept.governance,
            _REF_SEPARATOR.join(concept.refs) or None,
            concept.type.casefold(),
            json.dumps(concept),
            has_secret,
        )
        statement = "INSERT INTO concepts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._database.execute(statement, row).lastrowid

    def _insert_links(self, doc: int | None, concept: Concept) -> None:
        from okf_memory.format.links import candidate_ids  # unchanged files do without

        for link in concept.links:
            # The ids that a link may mean differ only in their folder, so the first will do.
            target = next(candidate_ids(concept.id, link), None)
            if not target:
                continue
            name = name_of(target)
            row = (doc, name, concept.id, link.href, link.kind, link.relation, link.line)
            self._database.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def concept_from(record: str) -> Concept:
    """The concept that `json.dumps` made `record` of."""
    try:
        *values, slips, is_undecodable, ending = decode_json(record)
        concept_id, file_hash, fields, links, claims, wording, problem, cut_short = values
        if slips:
            slips = map(Problem._make, slips)
        slips = tuple(slips)
        links = [Link._make(link) for link in links]
        if problem:
            problem = Problem._make(problem)
        if cut_short:
            cut_short = Problem._make(cut_short)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a cached concept is damaged") from error
    return Concept(
        concept_id,
        file_hash,
        fields,
        links,
        claims,
        wording,
        problem,
        cut_short,
        slips,
        is_undecodable,
        ending,
    )


def _seal_of(bindings: list[tuple[int, Tier, str]]) -> int:
    """A checksum of the number of bindings, and of all that those of holds say."""
    holds = [row for row in bindings if row[1] == "hold"]
    return zlib.crc32(ascii((len(bindings), holds)).encode())


def name_of(concept_id: str) -> str:
    """The last part of an id in one spelling: "api-tokens" for "decisions/API Tokens"."""
    _, _, name = concept_id.rpartition("/")
    return fold_name(name)


def fold_name(text: str) -> str:
    """`text` in lower case, with hyphens for its spaces and underscores."""
    return text.casefold().replace(" ", "-").replace("_", "-")
