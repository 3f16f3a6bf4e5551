"""The constraints and decisions whose code a change touches, as its base has them."""

from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.codebase.definitions import hash_in_version
from okf_memory.codebase.listing import Listing
from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.git.blob_changes import changes_between
from okf_memory.governance.guard import read_concepts
from okf_memory.governance.guarded_change import GuardedChange
from okf_memory.store.bundle import Bundle

_DECISION_TYPES = ("decision", "adr")


class TouchedRule(NamedTuple):
    concept: Concept
    files: list[str]
    is_named: bool  # a ref names one of the files, and not just a folder above it


class ChangedPaths:
    """The files of a change, which many refs can be set against quickly."""

    def __init__(self, change: GuardedChange) -> None:
        self._root = change.root
        self._listing = Listing(change.paths)
        self._matches: dict[Ref, list[str]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._listing

    def matching(self, ref: Ref) -> list[str]:
        if ref not in self._matches:
            paths: list[str] = []
            for spelling in ref_spellings(self._root, ref):
                paths += self._listing.matching(spelling)
                if spelling.pattern in self and spelling.matches(spelling.pattern):
                    paths.append(spelling.pattern)
            self._matches[ref] = paths
        return self._matches[ref]


def concepts_at_base(change: GuardedChange, folder: str, on_disk: list[Concept]) -> list[Concept]:
    """The concepts of the bundle `folder` at the base. Only those that differ now are parsed."""
    since_fork = changes_between(change.root, change.before, change.holds_from) or {}
    differing = {*change.paths, *since_fork}
    prefix = f"{folder}/".removeprefix("./")
    unchanged = [concept for concept in on_disk if prefix + concept.path not in differing]
    return unchanged + read_concepts(change.root, change.holds_from, folder, sorted(differing))


def touched_rules(
    change: GuardedChange, changed: ChangedPaths, bundle: Bundle, concepts: list[Concept]
) -> Iterator[TouchedRule]:
    """Those of the bundle's `concepts` that are rules or decisions on files that have changed."""
    for concept in concepts:
        is_rule = concept.governance != "context"
        if concept.deprecated or not (is_rule or _is_decision(concept)):
            continue
        files: set[str] = set()
        is_named = False
        for ref in parse_refs(concept.refs).values():
            paths = changed.matching(ref.in_package(bundle.package))
            # A rule on a definition governs its whole file.
            if ref.symbol and not is_rule:
                paths = [path for path in paths if _differs(change, bundle, path, ref.symbol)]
            files.update(paths)
            is_named = is_named or ref.pattern in paths
        if code := sorted(filter(bundle.code.is_listed, files)):
            yield TouchedRule(concept, code, is_named)


def _is_decision(concept: Concept) -> bool:
    return concept.type.lower() in _DECISION_TYPES or concept.id.startswith("decisions/")


def _differs(change: GuardedChange, bundle: Bundle, path: str, symbol: str) -> bool:
    """Whether the change adds, edits or removes that definition."""
    tree = bundle.code
    old_file = tree.blobs.read(f"{change.before}:{path}")
    if old_file is None:
        return True
    old_hash = hash_in_version(tree.memo, path, old_file, symbol)
    if old_hash is None:
        return tree.hash(path, symbol) is not None
    return tree.hash(path, symbol, [old_hash]) != old_hash
