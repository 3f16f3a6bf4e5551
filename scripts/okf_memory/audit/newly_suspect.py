"""The concepts that are suspect now, and were not where a change began."""

from collections.abc import Iterator
from functools import cached_property

from okf_memory import limits
from okf_memory.codebase.definitions import hash_in_version
from okf_memory.codebase.path_kinds import is_source
from okf_memory.codebase.word_search import has_word
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import IMPORT_KEY, Concept
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baselines import parse_key
from okf_memory.freshness.doubts import doubts_and_causes
from okf_memory.freshness.quoted_spans import count_in, witness_of
from okf_memory.freshness.snapshots import wait_for_parser
from okf_memory.freshness.states import Freshness, is_expired
from okf_memory.governance.guarded_change import GuardedChange
from okf_memory.governance.touched_rules import ChangedPaths
from okf_memory.progress import with_progress
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import baseline_path


class NewSuspects:
    """Sets one bundle's concepts against a change that ends in the work tree."""

    def __init__(self, change: GuardedChange, changed: ChangedPaths, bundle: Bundle) -> None:
        self._change = change
        self._changed = changed
        self._bundle = bundle
        self._tree = bundle.code

    def find(self) -> Iterator[tuple[Concept, Freshness]]:
        watched = [concept for concept in self._bundle.concepts() if concept.is_watched]
        for concept in with_progress(watched, "checking"):
            if concept.deprecated or is_expired(concept) or not self._may_be_reached(concept):
                continue
            wait_for_parser(concept)
            freshness = freshness_of(self._bundle, concept)
            if freshness.suspect and self._is_new(concept, freshness):
                yield concept, freshness

    def _may_be_reached(self, concept: Concept) -> bool:
        """Whether the change may bear on the concept. This reads no code."""
        for ref in parse_refs(concept.refs).values():
            if self._changed.matching(ref):
                return True
        # It may rest on other files: one that it quotes or came from, or where its code moved to.
        baselines = self._bundle.ledger.baselines(concept.id).values()
        return IMPORT_KEY in concept.fields or any(map(self._reaches_further, baselines))

    def _reaches_further(self, baseline: Baseline) -> bool:
        paths = [path for (kind, _), path in baseline.traces.items() if kind == "path"]
        if any(path in self._changed for path in paths):
            return True
        files = [parse_key(key).pattern for key in baseline.files if not key.endswith("/")]
        return not all(map(self._tree.is_file, files))

    def _is_new(self, concept: Concept, freshness: Freshness) -> bool:
        """Whether every reason to suspect the concept came with the change."""
        baseline, _ = baseline_of(self._bundle, concept)
        if baseline is None:
            return False
        if self._was_checked_meanwhile(concept):
            return any(path in self._changed for path in freshness.files)
        gone_refs = parse_refs(list(freshness.gone_refs)).values()
        return (
            all(map(self._had_ref, gone_refs))
            and all(self._had_name(baseline, name) for name in freshness.gone_names)
            and all(self._had_quote(baseline, span) for span in freshness.lost_quotes)
            and not self._had_doubts(concept, baseline, freshness)
        )

    def _was_checked_meanwhile(self, concept: Concept) -> bool:
        """Whether the change made the baseline, which then says nothing of earlier code."""
        file = self._from_root(concept.path)
        was_added = file in self._changed and self._read_old(file) is None
        was_moved = len(self._bundle.ledger.ids_of(concept.id)) > 1
        if (was_added and not was_moved) or concept.id in self._with_new_snapshots:
            return True
        return not was_added and self._from_root(baseline_path(concept.id)) in self._changed

    @cached_property
    def _with_new_snapshots(self) -> set[str]:
        ids = set()
        for path, entry in self._bundle.ledger.files.items():
            if entry.snapshot and self._from_root(path) in self._changed:
                ids.add(entry.concept)
        return ids

    def _had_ref(self, ref: Ref) -> bool:
        for path in self._changed.matching(ref):
            if not ref.symbol:
                return True  # it matches nothing now, so the change removed this file
            old = self._read_old(path)
            if old is not None and hash_in_version(self._tree.memo, path, old, ref.symbol):
                return True
        return False

    def _had_name(self, baseline: Baseline, name: str) -> bool:
        if has_word(self._read_old(baseline.names[name]) or b"", name):
            return True
        # It may have left the file in which the baseline saw it long before it left the code.
        return any(has_word(old, name) for old in self._old_sources)

    @cached_property
    def _old_sources(self) -> list[bytes]:
        paths = filter(self._tree.is_listed, self._change.paths)
        return [self._read_old(path) or b"" for path in paths if is_source(path)]

    def _had_quote(self, baseline: Baseline, span: str) -> bool:
        if path := baseline.traces.get(("path", span)):
            return path in self._changed and self._read_old(path) is not None
        witness = witness_of(baseline.traces["quote", span])
        uses_then = count_in(self._read_old(witness.path) or b"", span)
        return 2 * uses_then > witness.uses

    def _had_doubts(self, concept: Concept, baseline: Baseline, freshness: Freshness) -> bool:
        # Weighing words is slow, and needless where the change began with the code as checked.
        doubted = {path for path, _ in freshness.doubts}
        keys = [key for key in freshness.keys if parse_key(key).pattern in doubted]
        if len(keys) >= len(doubted) and all(self._was_as_checked(baseline, key) for key in keys):
            return False
        body = self._bundle.body(concept.id)
        _, causes = doubts_and_causes(self._tree, concept, body, baseline, freshness)
        for cause in causes:
            if cause.path not in self._changed:
                return True
            old = self._read_old(cause.path) or self._read_old(cause.old_path or cause.path)
            if cause.is_in(old):
                return True
        return False

    def _was_as_checked(self, baseline: Baseline, key: str) -> bool:
        ref = parse_key(key)
        recorded = baseline.files.get(key, set())
        old = self._read_old(ref.pattern)
        if old is None:
            return False
        return hash_in_version(self._tree.memo, ref.pattern, old, ref.symbol, recorded) in recorded

    def _read_old(self, path: str) -> bytes | None:
        return self._tree.blobs.read(f"{self._change.before}:{path}", limits.SOURCE_BYTES)

    def _from_root(self, path: str) -> str:
        return f"{self._bundle.folder}/{path}".removeprefix("./")
