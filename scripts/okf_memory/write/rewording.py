"""The baseline for a concept's new text or refs. A write that mends nothing clears no flag."""

import re
from typing import NamedTuple

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import named_part
from okf_memory.codebase.word_search import has_word
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.format.text import decode_any
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import covers, parse_key
from okf_memory.freshness.compare import is_name_gone
from okf_memory.freshness.concept_words import (
    is_small_rewording,
    specifics_of,
    statement_of,
    terms_in,
    whole_term,
)
from okf_memory.freshness.doubts import doubts_and_causes
from okf_memory.freshness.quoted_names import mentions
from okf_memory.freshness.states import Doubt, Freshness
from okf_memory.freshness.word_traces import lost_words
from okf_memory.write.transaction import Draft, Write

# In place of a hash, for code that the text was never checked against.
_UNCHECKED = "unchecked"


class NewBaseline(NamedTuple):
    snapshot: Snapshot | None
    still_flagged: str = ""  # the reason, if the concept stays flagged


def baseline_for_new_text(write: Write, before: Concept, new: Draft) -> NewBaseline:
    """A baseline of the code as it is, unless the write leaves a flag unanswered."""
    bundle = write.bundle
    tree = bundle.code
    freshness = freshness_of(bundle, before)
    recorded = bundle.ledger.baselines(before.id).get(before.claims)
    old = recorded or baseline_of(bundle, before)[0]
    if old is None:
        return NewBaseline(write.snapshot(new))
    old_text = statement_of(before, bundle.body(before.id))
    new_text = statement_of(new.concept, new.body)
    refs = parse_refs(new.concept.refs)
    gone_names = _gone_names(tree, old, freshness, list(refs.values()))
    still_named = {name: path for name, path in gone_names.items() if mentions(new_text, name)}
    losses = _unmended_losses(tree, old, freshness, old_text, new, gone_names)
    gone = [name for name in gone_names if mentions(old_text, name)] + list(freshness.lost_quotes)
    mends_nothing = False
    if freshness.files and is_small_rewording(old_text, new_text, mends_code_spans=not gone):
        mends_nothing = not _follows_code(tree, old, freshness, old_text, new_text)
        mends_nothing = mends_nothing and all(name in new_text for name in gone)

    if set(new.concept.refs) != set(before.refs):
        snapshot = write.snapshot(new)
        if snapshot is None:
            return NewBaseline(None)
        reason = ""
        kept = [ref for text, ref in refs.items() if text in before.refs]
        if mends_nothing and any(ref.matches(path) for ref in kept for path, _ in freshness.doubts):
            snapshot = _with_old_hashes(snapshot, old, kept)
            reason = freshness.reason
        for path, bearing in losses:
            if any(parse_key(key).pattern == path for key in snapshot.files):
                snapshot = _with_file_unchecked(snapshot, old, freshness, path)
                reason = bearing
        for name, path in still_named.items():
            snapshot = _with_file_unchecked(snapshot, old, freshness, path)
            snapshot.names[name] = path
            reason = f"it names `{name}`, which is gone from the code"
        return _watching_gone_paths(tree, old, new_text, NewBaseline(snapshot, reason))

    code_spans = "`".join(new_text.split("`")[1::2]).encode(errors="replace")
    quotes_gone = any(has_word(code_spans, span) for span in freshness.lost_quotes)
    if not (quotes_gone or still_named or losses or mends_nothing):
        return _watching_gone_paths(tree, old, new_text, NewBaseline(write.snapshot(new)))
    reason = "; ".join(bearing for _, bearing in losses) or freshness.reason
    if recorded is None:
        return NewBaseline(None, reason)
    files = {key: HashChange(was=[], now=min(hashes)) for key, hashes in old.files.items()}
    names = {name: path for name, path in old.names.items() if name in new_text}
    snapshot = Snapshot(new.concept.claims, True, old.commit, files, {**names}, {**old.traces})
    return NewBaseline(snapshot, reason)


def _unmended_losses(
    tree: CodeTree,
    old: Baseline,
    freshness: Freshness,
    old_text: str,
    new: Draft,
    gone_names: dict[str, str],
) -> list[Doubt]:
    """The doubts on files that lost a number or name which is in a line that the write leaves."""
    # `freshness` does not look into a file that lost a name or a definition, so ask afresh.
    new_keys = {key: parse_key(key).pattern for key in freshness.removed} | dict(freshness.moves)
    changes = Freshness("changed", keys=freshness.keys, moves=tuple(new_keys.items()))
    doubts, _ = doubts_and_causes(tree, new.concept, new.body, old, changes)
    new_lines = set(statement_of(new.concept, new.body).splitlines())
    untouched = "\n".join(line for line in old_text.splitlines() if line in new_lines)
    specifics = specifics_of(untouched)
    losses = {}
    for path, bearing in [*freshness.doubts, *doubts]:
        words = [word for word in lost_words(bearing) if word not in gone_names]
        if any(specifics[whole_term(word)] for word in words):
            losses[path] = bearing
    return list(losses.items())


def _watching_gone_paths(tree: CodeTree, old: Baseline, text: str, new: NewBaseline) -> NewBaseline:
    """`new`, but still watching each path in `text` that has gone since the `old` baseline."""
    snapshot, reason = new
    if snapshot is None:
        return new
    traces = dict(snapshot.traces)
    for (kind, span), path in old.traces.items():
        if kind != "path" or (kind, span) in traces or tree.is_file(path):
            continue
        # The end of a longer path is another path.
        if re.search(rf"(?<![\w./-]){re.escape(span)}(?![\w/-]|\.\w)", text):
            traces[kind, span] = path
            reason = f"it names `{span}`, which is gone"
    return NewBaseline(snapshot._replace(traces=traces), reason)


def _gone_names(
    tree: CodeTree, old: Baseline, freshness: Freshness, new_refs: list[Ref]
) -> dict[str, str]:
    """The concept's names that have left the code, each with the file that had it."""
    names = {name: path for name, path in old.names.items() if path in freshness.files}
    # A ref's definition is a name of the concept's, even where the text does not quote it.
    for ref in parse_refs(list(freshness.gone_refs)).values():
        if ref.symbol:
            names[re.split(r"::|[.#]", ref.symbol)[-1]] = ref.pattern
    return {name: path for name, path in names.items() if is_name_gone(tree, name, path, new_refs)}


def _with_file_unchecked(
    snapshot: Snapshot, old: Baseline, freshness: Freshness, path: str
) -> Snapshot:
    """`snapshot`, but with the file at `path` as the `old` baseline saw it, under any key."""
    moves = dict(freshness.moves)
    changed_hashes: list[str] = []
    for key in freshness.keys:
        if key in old.files and parse_key(moves.get(key, key)).pattern == path:
            changed_hashes += old.files[key]
    files = dict(snapshot.files)
    for key in files:
        if parse_key(key).pattern == path:
            hashes = old.files.get(key) or changed_hashes or [_UNCHECKED]
            files[key] = HashChange(was=[], now=min(hashes))
    return snapshot._replace(commit=old.commit, files=files, traces=snapshot.traces | old.traces)


def _with_old_hashes(snapshot: Snapshot, old: Baseline, refs: list[Ref]) -> Snapshot:
    """`snapshot`, but with the code of `refs` as the `old` baseline saw it."""
    files = dict(snapshot.files)
    for key, hashes in old.files.items():
        if any(covers(ref, key) for ref in refs):
            files[key] = HashChange(was=[], now=min(hashes))
    return snapshot._replace(commit=old.commit, files=files, traces=snapshot.traces | old.traces)


def _follows_code(
    tree: CodeTree, baseline: Baseline, freshness: Freshness, old_text: str, new_text: str
) -> bool:
    """Whether the text swaps a word that some doubted code has lost for one that it has gained."""
    removed = terms_in(old_text) - terms_in(new_text)
    added = terms_in(new_text) - terms_in(old_text)
    doubted = {path for path, _ in freshness.doubts}
    for key in freshness.keys:
        ref = parse_key(key)
        if ref.pattern not in doubted or not (removed and added):
            continue
        commit = find_baseline_commit(tree, baseline, key)
        old_data = commit and tree.blobs.read(f"{commit}:{ref.pattern}", limits.SOURCE_BYTES)
        old_code = _terms_in_code(tree, ref, old_data or b"")
        new_code = _terms_in_code(tree, ref, tree.read(ref.pattern) or b"")
        if removed & (old_code - new_code) and added & (new_code - old_code):
            return True
    return False


def _terms_in_code(tree: CodeTree, ref: Ref, data: bytes) -> set[str]:
    return terms_in(decode_any(named_part(tree.memo, ref.pattern, data, ref.symbol) or b""))
