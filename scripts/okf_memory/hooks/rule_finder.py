"""Finding the concepts of many files at once, as a command or a prompt needs.

Each bundle is opened once, and its refs are filed by folder, so that thousands of files need not
each be matched against every ref.
"""

import os
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from okf_memory.format.refs import Ref, any_ref_matches, folders_above, parse_refs
from okf_memory.governance.rules_for_path import (
    refs_of_hold,
    renamed_refs,
    repository_paths,
    tier_rank,
)
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.file_rules import to_show_at_read
from okf_memory.hooks.governed_file import CarriedHolds, GovernedFile, bundles_for_file
from okf_memory.locations import fold_name, is_inside, relative_path
from okf_memory.store.bundle import RULES_ONLY, Bundle, ScopedConcept
from okf_memory.store.database import retry_without_cache
from okf_memory.store.memory import Memory
from okf_memory.store.scope_folders import user_bundle

T = TypeVar("T")
_RefsByPlace = dict[str, list[tuple[Ref, T]]]  # each with what stands for its concept


class BundleRefs:
    """The refs of one bundle's live concepts."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.held: list[Ref] = []
        self.binding: list[Ref] = []  # those of holds and of constraints
        self.all: list[Ref] = []
        self.checked: list[Ref] = []  # those of rules with checks, and what `change_with` names
        self._by_place: _RefsByPlace[int] = {}  # with the cache's number for the concept
        self._skimmed_by_place: _RefsByPlace[str] = {}  # with its id
        package = bundle.package
        for concept_id, texts in bundle.skimmed_refs().items():
            refs = {ref.in_package(package) for ref in parse_refs(texts).values()}
            self.all += refs
            _file_by_place(self._skimmed_by_place, refs, concept_id)
        checked = bundle.cache.checked_concepts()
        moved = {rule.id: refs for rule in checked if (refs := renamed_refs(bundle, rule))}
        for doc, tier, texts in bundle.cache.bindings():
            refs = {ref.in_package(package) for ref in parse_refs(texts).values()}
            if moved and tier == "constraint" and (constraint := bundle.cache.get_by_doc(doc)):
                refs.update(moved.get(constraint.id, ()))
            if tier == "hold" and (hold := bundle.cache.get_by_doc(doc)):
                refs = refs_of_hold(bundle.root, bundle, hold)
                self.held += refs
            if tier != "context":
                self.binding += refs
            self.all += refs
            _file_by_place(self._by_place, refs, doc)
        for rule in checked:
            from okf_memory.format.checks import checks_of  # few bundles have any

            texts = [each.pattern for each in checks_of(rule) if each.kind == "change_with"]
            self.checked += [ref.in_package(package) for ref in parse_refs(rule.refs).values()]
            self.checked += [*moved.get(rule.id, ()), *parse_refs(texts).values()]

    def docs_for(self, path: str) -> Iterator[int]:
        """The cache's number for each concept that is bound to a path from the root."""
        yield from _owners_for(self._by_place, path)
        skimmed = list(_owners_for(self._skimmed_by_place, path))
        self.bundle.parse_skimmed([each for each in skimmed if not self.bundle.cache.doc_of(each)])
        for concept in filter(None, map(self.bundle.get, skimmed)):
            if not concept.deprecated and any_ref_matches(concept.refs, [path]):
                yield self.bundle.cache.doc_of(concept.id)

    def reach_into(self, folder: str, refs: list[Ref]) -> bool:
        """Whether one of `refs` may match a file in `folder`, which is a real path."""
        name = self.path_from_root(folder)
        return name is not None and any(ref.matches(name) or ref.may_match_in(name) for ref in refs)

    def path_from_root(self, real_path: str) -> str | None:
        if not is_inside(real_path, self.bundle.root):
            return None
        return relative_path(real_path, self.bundle.root)


def _file_by_place(by_place: _RefsByPlace[T], refs: set[Ref], owner: T) -> None:
    for ref in refs:
        by_place.setdefault(fold_name(ref.fixed_folder), []).append((ref, owner))


def _owners_for(by_place: _RefsByPlace[T], path: str) -> Iterator[T]:
    folded = fold_name(path)
    for place in {".", *folders_above(folded), folded}:
        for ref, owner in by_place.get(place, []):
            if ref.matches(path):
                yield owner


class RuleFinder:
    def __init__(self, cwd: str, launch_folder: str) -> None:
        self.cwd = cwd
        self.carried = CarriedHolds(launch_folder)
        self._by_bundle: dict[str | None, list[BundleRefs]] = {}
        self._by_folder: dict[str, list[BundleRefs]] = {}
        self._concepts: dict[tuple[str, int], ScopedConcept] = {}

    def refs_in(self, folder: str) -> list[BundleRefs]:
        """The refs of every bundle, of any scope, that bears on the files in `folder`."""
        if folder not in self._by_folder:
            path = os.path.join(folder, "any")
            bundles = bundles_for_file(path, self.cwd) + self.carried.bundles_for(path)
            found = []
            for bundle in bundles:
                found += self.open(bundle)
            # The user's own rules apply in a repository that has no bundle, too.
            if not bundles and os.path.isdir(user_bundle()):
                found = self.open(None)
            self._by_folder[folder] = found
        return self._by_folder[folder]

    def open(self, bundle_path: str | None) -> list[BundleRefs]:
        """The refs of a project's bundle, and then those of the other scopes."""
        if bundle_path not in self._by_bundle:
            memory = Memory(bundle_path, self.cwd, found=True, deadline=RULES_ONLY)
            bundles = memory.run(Memory.bundles)
            self._by_bundle[bundle_path] = [BundleRefs(bundle) for bundle in bundles]
        return self._by_bundle[bundle_path]

    def opened(self) -> list[Bundle]:
        return [refs.bundle for refs in chain.from_iterable(self._by_bundle.values())]

    def governing(self, path: str) -> GovernedFile:
        """The concepts of a file or folder, by any name that its links give it."""
        folders = {os.path.dirname(os.path.normpath(path)), os.path.dirname(os.path.realpath(path))}
        found: list[ScopedConcept] = []
        for folder in folders:
            for refs in self.refs_in(folder):
                for name in repository_paths(refs.bundle.root, self.cwd, path):
                    found += self._concepts_at(refs, name)
        return _governed_file(path, found)

    def governing_real_path(self, path: str) -> GovernedFile:
        """The same, far sooner, for a path with no link on the way, such as one that git lists."""
        found: list[ScopedConcept] = []
        for refs in self.refs_in(os.path.dirname(path)):
            if name := refs.path_from_root(path):
                found += self._concepts_at(refs, name)
        return _governed_file(path, found)

    def _concepts_at(self, refs: BundleRefs, path: str) -> Iterator[ScopedConcept]:
        bundle = refs.bundle
        for doc in refs.docs_for(path):
            key = (bundle.path, doc)
            if key not in self._concepts and (concept := bundle.cache.get_by_doc(doc)):
                bundle.prefix_for_any_folder(self.cwd)
                self._concepts[key] = (bundle, concept)
            if key in self._concepts:
                yield self._concepts[key]


def with_rule_finder(cwd: str, launch_folder: str, action: Callable[[RuleFinder], T]) -> T:
    """Call `action` on the bundles as they are now, and again if a cache proves damaged."""

    def attempt() -> T:
        finder = RuleFinder(cwd, launch_folder)
        result = action(finder)
        for bundle in finder.opened():
            bundle.cache.save()
        return result

    return retry_without_cache(attempt)


def quote_rules(files: list[GovernedFile], conversation: Conversation, beside: str) -> str:
    """What a read of these files would show, in a reply that also has the text `beside`."""
    files = to_show_at_read(files, conversation)
    if not files:
        return ""
    from okf_memory.hooks import rule_messages  # it loads the freshness code

    return rule_messages.at_read(files, conversation, beside)


def _governed_file(path: str, found: list[ScopedConcept]) -> GovernedFile:
    unique = {(bundle.path, concept.id): (bundle, concept) for bundle, concept in found}
    by_id = [unique[key] for key in sorted(unique)]
    return GovernedFile(path, sorted(by_id, key=tier_rank))
