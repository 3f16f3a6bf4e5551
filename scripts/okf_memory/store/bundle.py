"""A bundle as it is on disk now."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from okf_memory.format.concept import TIERS, Concept
from okf_memory.format.links import Link, candidate_ids
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import relative_path
from okf_memory.store import journal
from okf_memory.store.cache import ConceptCache
from okf_memory.store.sweep import Sweeper

if TYPE_CHECKING:
    from okf_memory.codebase.code_tree import CodeTree
    from okf_memory.store.ledger import Ledger


def resolve_link(
    source_id: str,
    link: Link,
    exists: Callable[[str], bool],
    ids_named: Callable[[str], Iterable[str]],
) -> str | None:
    """The concept that `link` leads to. A wikilink may give just a name that only one has."""
    found = next(filter(exists, candidate_ids(source_id, link)), None)
    if found or link.kind != "wiki":
        return found
    name = link.href.strip().removesuffix(".md").rpartition("/")[2]
    named = list(filter(exists, ids_named(name)))
    return named[0] if len(named) == 1 else None


class Bundle:
    def __init__(self, path: str, scope: str = "project", root: str | None = None) -> None:
        self.path = path
        self.scope = scope  # "project", "user", "local" or "@name"
        self._given_root = root
        self.cache = ConceptCache(path)
        self._sweeper = Sweeper(path, self.cache.database)
        self.refresh()

    def refresh(self) -> None:
        git_root = worktree_root(self._given_root or self.path)
        self.in_git = git_root is not None
        self.root = git_root or self._given_root or os.path.dirname(self.path)  # refs start here
        journal.await_or_undo_write(self.path)
        self.files = self._sweeper.sweep()
        self.cache.refresh(self.files)
        self._ledger: Ledger | None = None
        self._code: CodeTree | None = None

    @property
    def folder(self) -> str:
        """The bundle's path from the repository root."""
        return relative_path(self.path, self.root)

    @property
    def ledger(self) -> "Ledger":
        from okf_memory.store.ledger import Ledger

        self._ledger = self._ledger or Ledger(self.path)
        return self._ledger

    def forget_ledger(self) -> None:
        """A write adds its entries to the ledger before it knows that they will land."""
        self._ledger = None

    @property
    def code(self) -> "CodeTree":
        from okf_memory.codebase.code_tree import CodeTree

        if self._code is None:
            self._code = CodeTree(self.root, self.in_git, self.folder, self.cache.database)
        return self._code

    def address(self, concept_id: str) -> str:
        """The id by which a command reaches this bundle's concept."""
        if self.scope == "project":
            return concept_id
        return f"{self.scope}{'/' if self.scope.startswith('@') else ':'}{concept_id}"

    def get(self, concept_id: str) -> Concept | None:
        return self.cache.get(concept_id)

    def moved_from(self, old_id: str) -> Concept | None:
        concepts = (self.get(new) for new in self.ledger.later_ids(old_id))
        return next(filter(None, concepts), None)

    def concepts(self) -> list[Concept]:
        """Every concept, deprecated ones too, in order of id."""
        return list(self.cache.concepts())

    def other_files(self) -> list[Concept]:
        """Markdown files that have no type."""
        return list(self.cache.untyped_files())

    def body(self, concept_id: str) -> str:
        return self.cache.body(concept_id)

    def bound_where(self, wanted: Callable[[str], bool], tier: str | None = None) -> list[Concept]:
        """Live concepts with a ref that is `wanted`: holds, then constraints, then context."""
        found = [
            concept
            for doc, governance, refs in self.cache.bindings()
            if tier in (None, governance) and any(map(wanted, refs))
            if (concept := self.cache.get_by_doc(doc))
        ]
        return sorted(found, key=lambda concept: (TIERS.index(concept.governance), concept.id))

    def resolve(self, source_id: str, link: Link) -> str | None:
        """The concept that `link` leads to."""
        return resolve_link(source_id, link, self.cache.has, self.cache.ids_named)

    def links_out(self, concept: Concept) -> Iterator[tuple[str, Link]]:
        """Each link to another concept, with that concept's id."""
        for link in concept.links:
            if (target := self.resolve(concept.id, link)) and target != concept.id:
                yield target, link

    def links_in(self, concept_id: str) -> Iterator[tuple[str, Link]]:
        """Each link from another concept, with that concept's id."""
        for source, link in self.cache.links_naming(concept_id):
            if source != concept_id and self.resolve(source, link) == concept_id:
                yield source, link

    def successor(self, concept: Concept) -> Concept | None:
        """The live concept at the end of a deprecated one's `superseded_by` chain."""
        seen = {concept.id}
        while concept.deprecated:
            targets = (t for t, link in self.links_out(concept) if link.kind == "superseded_by")
            following = self.get(next(targets, ""))
            if following is None or following.id in seen:
                return None
            concept = following
            seen.add(concept.id)
        return concept if len(seen) > 1 else None


ScopedConcept = tuple[Bundle, Concept]  # a concept, and the bundle that it is in
