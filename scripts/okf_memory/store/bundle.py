"""A bundle as it is on disk now: its concepts, and the links between them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from okf_memory.disk.spelling import stored_path
from okf_memory.format.concept import TIERS, Concept, Link
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import OPENED_BUNDLES, is_inside, relative_path
from okf_memory.store.bundle_signs import JOURNAL
from okf_memory.store.cache import ConceptCache
from okf_memory.store.discovery import find_bundle, package_of, place_in_repository
from okf_memory.store.sweep import UNREADABLE, Sweeper

if TYPE_CHECKING:
    from okf_memory.codebase.code_tree import CodeTree
    from okf_memory.codebase.git_view import GitAnswers
    from okf_memory.store.cache_update import CacheUpdate
    from okf_memory.store.ledger import Ledger

# A deadline is the process's CPU time after which only the files that may be rules are parsed.
NO_DEADLINE = float("inf")
RULES_ONLY = 0.0
_SHORT_WAIT_SECONDS = 1.5


def deadline_soon() -> float:
    """A deadline for a hook that has a use for every concept, but must not keep people waiting."""
    return time.process_time() + _SHORT_WAIT_SECONDS


def resolve_link(
    source_id: str,
    link: Link,
    exists: Callable[[str], bool],
    ids_named: Callable[[str], Iterable[str]],
) -> str | None:
    """The id of the concept that a link in `source_id` leads to, or None if it is broken.

    A wikilink may give just a name, such as [[api-tokens]], if only one concept has that name.
    Only a title, such as [[API Tokens]], may spell it otherwise: [[api_tokens]] may be code.
    """
    from okf_memory.format.links import candidate_ids, is_title  # a hook follows no link

    for candidate in candidate_ids(source_id, link):
        if exists(candidate):
            return candidate
    if link.kind != "wiki":
        return None
    _, _, name = link.href.strip().removesuffix(".md").rpartition("/")
    namesakes = [concept_id for concept_id in ids_named(name) if exists(concept_id)]
    if len(namesakes) > 1 or not is_title(link.href):
        ending = f"/{name}".casefold()
        namesakes = [each for each in namesakes if f"/{each}".casefold().endswith(ending)]
    if len(namesakes) == 1:
        return namesakes[0]
    return None


class Bundle:
    """One bundle, whose concepts come from its cache. `refresh` checks that against the files."""

    def __init__(
        self,
        path: str,
        scope: str = "project",
        root: str | None = None,
        deadline: float = NO_DEADLINE,
        *,
        is_for_guest: bool = False,
    ) -> None:
        self.path = path
        OPENED_BUNDLES.add(path)
        self.scope = scope  # "project", "user", "local" or "@name"
        # For a project's bundle that plain ids do not lead to: its folder, as in "p/knowledge:a".
        self.prefix = ""
        self.is_named = False  # by the user, which makes it the whole project's wherever it lies
        self.is_for_guest = is_for_guest  # see Memory
        self.hidden: set[str] = set()  # the paths of the files that are kept from that guest
        self._given_root = root
        self._deadline = deadline
        self._place = place_in_repository(path)
        self.cache = self._whole_cache = ConceptCache(path)
        self._sweeper = Sweeper(path, self.cache.memo)
        # A search leaves its scorer here for the next one, so that it is dropped with the bundle.
        self.latest_scorer: object = None
        self.refresh()

    def refresh(self) -> None:
        """Catch up with the files, and forget what was known of the bookkeeping and the code."""
        git_root = worktree_root(self._given_root or self._place)
        self.in_git = git_root is not None
        self.root = git_root or self._given_root or os.path.dirname(self.path)  # refs start here
        if os.path.exists(os.path.join(self.path, JOURNAL)):
            from okf_memory.store.journal import await_or_undo_write  # few reads need it

            await_or_undo_write(self.path)
        self._folder: str | None = None
        self.cache = self._whole_cache
        self.cache.follow_clearances()
        self.files = self._sweeper.sweep()
        self.cache.follow(self.files)
        if not self._is_cached_enough():
            self._cache_update(self._deadline).update_all()
            self._note_far_rules()
        # In a partial bundle, skimmed concepts are found only by id or by ref.
        self.is_partial = False
        if self._is_past_deadline():
            self.is_partial = not self.cache.fingerprints.has_parsed(self.files)
        self._ledger: Ledger | None = None
        self._code: CodeTree | None = None
        self.git_answers: dict[str, GitAnswers] = {}  # by root; a Memory's bundles share them
        if self.is_for_guest:
            self._leave_out_ignored()

    def _leave_out_ignored(self) -> None:
        from okf_memory.store.ignored_files import hidden_files

        hidden = hidden_files(self)
        self._code = None  # it must be made with the answers that a Memory's bundles share
        if hidden or self.hidden:
            self.latest_scorer = None
        self.hidden = hidden
        if hidden:
            self.files = self.files.without(hidden)
            # The host's own commands keep the hidden files in the whole cache.
            self.cache = ConceptCache(self.path, " for guests")
            self.cache.follow(self.files)
            if not self._is_cached_enough():
                self._cache_update(self._deadline).update_all()

    def _is_past_deadline(self) -> bool:
        return time.process_time() >= self._deadline

    def _is_cached_enough(self) -> bool:
        if self._is_past_deadline():
            return self.cache.fingerprints.has_parsed_or_skimmed(self.files)
        return self.cache.fingerprints.has_parsed(self.files)

    def _cache_update(self, deadline: float) -> "CacheUpdate":
        from okf_memory.store.cache_update import CacheUpdate  # loads hashlib

        return CacheUpdate(self.cache, self.path, self.files.fingerprints, deadline)

    def _note_far_rules(self) -> None:
        if self.scope == "project" and (package := package_of(self.folder)):
            from okf_memory.store.far_rules import note_far_rules

            note_far_rules(self.root, self.folder, package, self.cache)

    @property
    def package(self) -> str:
        """The folder, from the root, of the package whose bundle this is. Empty for any other."""
        if self.scope != "project" or self.is_named:
            return ""
        return package_of(self.folder)

    @property
    def folder(self) -> str:
        """The bundle's path from the repository root, spelled as the disk and git list it."""
        if self._folder is None:
            self._folder = stored_path(self.root, relative_path(self._place, self.root))
        return self._folder

    @property
    def ledger(self) -> "Ledger":
        """The bundle's bookkeeping, which is read on first use."""
        if self._ledger is None:
            # A hook for an ungoverned edit does without this and the formats that it loads.
            from okf_memory.store.ledger import Ledger

            self._ledger = Ledger(self.path)
        return self._ledger

    def forget_ledger(self) -> None:
        """Have the ledger read afresh: a write adds entries to it that may then fail to land."""
        self._ledger = None

    @property
    def code(self) -> "CodeTree":
        """The files of the repository, which refs are matched against."""
        if self._code is None:
            # A hook for an ungoverned edit does without this and the git modules that it loads.
            from okf_memory.codebase.code_tree import CodeTree

            tree_type = CodeTree
            if self.is_for_guest:
                from okf_memory.codebase.guest_tree import GuestTree

                tree_type = GuestTree
            self._code = tree_type(
                self.root, self.in_git, self.folder, self.cache.memo, self.git_answers
            )
        return self._code

    @property
    def git_fault(self) -> str:
        """Why git failed when it was asked about the code, if it did."""
        if self._code is None:
            return ""
        return self._code.known_git_fault

    def address(self, concept_id: str) -> str:
        """How a command names a concept of this bundle: "a", "user:a" or "@team/a"."""
        if self.prefix:
            return f"{self.prefix}:{concept_id}"
        if self.scope == "project":
            return concept_id
        if self.scope.startswith("@"):
            return f"{self.scope}/{concept_id}"
        return f"{self.scope}:{concept_id}"

    def prefix_for_any_folder(self, start: str) -> None:
        """Make addresses that work from anywhere in the worktree of the folder `start`.

        An agent's shell and its MCP server may be in different packages. Ids stay plain only if
        they lead to this bundle both from `start` and from the root.
        """
        root = worktree_root(os.path.realpath(start))
        if self.scope != "project" or root is None or not is_inside(self.path, root):
            return
        if self.path != find_bundle(root) or self.path != find_bundle(start):
            self.prefix = relative_path(self.path, root)

    def shown_path(self, path: str) -> str:
        """How a result names a file of this bundle: from the bundle, or from the root."""
        if self.prefix:
            return f"{self.prefix}/{path}"
        return path

    def get(self, concept_id: str) -> Concept | None:
        concept = self.cache.get(concept_id)
        if concept is None and self.is_partial and self.cache.has(concept_id):
            self.parse_skimmed([concept_id])
            return self.cache.get(concept_id)
        return concept

    def skimmed_refs(self) -> dict[str, list[str]]:
        """The refs of the concepts that the cache has no bindings for yet, by id."""
        if not self.is_partial:
            return {}
        return self.cache.skimmed_refs()

    def parse_skimmed(self, concept_ids: list[str]) -> None:
        if concept_ids:
            self._cache_update(NO_DEADLINE).update_files(f"{each}.md" for each in concept_ids)

    def moved_from(self, old_id: str) -> Concept | None:
        """The concept that once had the id `old_id`, if it has moved and still exists."""
        for new_id in self.ledger.later_ids(old_id):
            if concept := self.get(new_id):
                return concept
        return None

    def concepts(self) -> list[Concept]:
        """Every concept, deprecated ones too, in order of id."""
        return list(self.cache.concepts())

    def untyped_files(self) -> list[Concept]:
        """The Markdown files that have no type."""
        return list(self.cache.untyped_files())

    def undecodable(self) -> list[str]:
        """A sentence on each file or folder that may have a hold which cannot be read."""
        faults = {}
        for concept in self.cache.undecodable_files():
            assert concept.problem
            faults[concept.path] = concept.problem.message
        for path, reason in self.files.skipped.items():
            if reason.startswith(UNREADABLE):
                faults[path] = f"it {reason}; check its permissions"
        return [f"{self.folder}/{path}: {fault}." for path, fault in faults.items()]

    def body(self, concept_id: str) -> str:
        return self.cache.body(concept_id)

    def concepts_with_ref(
        self, wanted: Callable[[list[str]], bool], tier: str | None = None
    ) -> list[Concept]:
        """The live concepts whose refs are `wanted`: holds, then constraints, then context."""
        if tier is None:
            self.parse_skimmed([each for each, refs in self.skimmed_refs().items() if wanted(refs)])
        found = []
        for doc, _, refs in self.cache.bindings(tier):
            if not wanted(refs):
                continue
            if concept := self.cache.get_by_doc(doc):
                found.append(concept)
        return sorted(found, key=lambda concept: (TIERS.index(concept.governance), concept.id))

    def holds(self) -> list[Concept]:
        """The live holds that govern any code."""
        return self.concepts_with_ref(any, "hold")

    def resolve(self, source_id: str, link: Link) -> str | None:
        """The id of the concept that a link in `source_id` leads to, or None if it is broken."""
        return resolve_link(source_id, link, self.cache.has, self.cache.ids_named)

    def links_out(self, concept: Concept) -> Iterator[tuple[str, Link]]:
        """Each link to another concept, after that concept's id."""
        for link in concept.links:
            target = self.resolve(concept.id, link)
            if target and target != concept.id:
                yield target, link

    def links_in(self, concept_id: str) -> Iterator[tuple[str, Link]]:
        """Each link from another concept, after that concept's id."""
        for source, link in self.cache.links_naming(concept_id):
            if source != concept_id and self.resolve(source, link) == concept_id:
                yield source, link

    def successor(self, concept: Concept) -> Concept | None:
        """The live concept at the end of a deprecated one's `superseded_by` chain, if any."""
        if not concept.deprecated:
            return None
        seen = set()
        while concept.deprecated:
            seen.add(concept.id)
            replacement = self._superseded_by(concept)
            if replacement is None or replacement.id in seen:
                return None
            concept = replacement
        return concept

    def _superseded_by(self, concept: Concept) -> Concept | None:
        for target, link in self.links_out(concept):
            if link.kind == "superseded_by":
                return self.get(target)
        return None


ScopedConcept = tuple[Bundle, Concept]  # a concept, and the bundle that it is in
