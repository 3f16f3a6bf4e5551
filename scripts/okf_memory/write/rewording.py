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
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import covers, parse_key
from okf_memory.freshness.compare import is_name_gone
from okf_memory.freshness.concept_words import (
    is_small_rewording,
    names_in,
    specifics_of,
    statement_of,
    terms_in,
    whole_term,
)
from okf_memory.freshness.states import Freshness
from okf_memory.freshness.word_traces import lost_words
from okf_memory.write.transaction import Draft, Write


class NewBaseline(NamedTuple):
    snapshot: Snapshot | None
    still_flagged: str = ""  # the reason, if the concept stays flagged


def baseline_for_new_text(write: Write, before: Concept, new: Draft) -> NewBaseline:
    """A baseline of the code as it is, unless the write leaves a flag unanswered."""
    bundle = write.bundle
    freshness = freshness_of(bundle, before)
    old = bundle.ledger.baselines(before.id).get(before.claims)
    old_text = statement_of(before, bundle.body(before.id))
    new_text = statement_of(new.concept, new.body)
    gone = [*freshness.gone_names, *freshness.lost_quotes]
    mends_nothing = False
    if freshness.files and is_small_rewording(old_text, new_text, mends_code_spans=not gone):
        mends_nothing = not (old and _follows_code(bundle.code, old, freshness, old_text, new_text))
        mends_nothing = mends_nothing and all(name in new_text for name in gone)
    mends_nothing = mends_nothing or _keeps_lost_value(freshness, old_text, new_text)

    if set(new.concept.refs) != set(before.refs):
        snapshot = write.snapshot(new)
        if not (snapshot and old):
            return NewBaseline(snapshot)
        reason = ""
        refs = parse_refs(new.concept.refs)
        kept = [ref for text, ref in refs.items() if text in before.refs]
        is_doubted = any(ref.matches(path) for ref in kept for path, _ in freshness.doubts)
        if mends_nothing and is_doubted:
            snapshot = _with_old_hashes(snapshot, old, kept)
            reason = freshness.reason
        if names := _gone_names_in(new_text, bundle.code, old, freshness, list(refs.values())):
            snapshot = _with_gone_names(snapshot, names)
            reason = f"it names `{min(names)}`, which is gone from the code"
        return _watching_gone_paths(bundle.code, old, new_text, NewBaseline(snapshot, reason))

    code_spans = "`".join(new_text.split("`")[1::2])
    quotes_gone = any(_has_word(code_spans, span) for span in freshness.lost_quotes)
    names_gone = any(_has_word(new_text, name) for name in freshness.gone_names)
    if not (quotes_gone or names_gone or mends_nothing):
        return _watching_gone_paths(bundle.code, old, new_text, NewBaseline(write.snapshot(new)))
    if old is None:
        return NewBaseline(None, freshness.reason)
    files = {key: HashChange(was=[], now=min(hashes)) for key, hashes in old.files.items()}
    names = {name: path for name, path in old.names.items() if name in new_text}
    snapshot = Snapshot(new.concept.claims, True, old.commit, files, {**names}, {**old.traces})
    return NewBaseline(snapshot, freshness.reason)


def _has_word(text: str, word: str) -> bool:
    return has_word(text.encode(errors="replace"), word)


def _keeps_lost_value(freshness: Freshness, old_text: str, new_text: str) -> bool:
    """Whether a line that the write leaves as it was has a number or name that the code lost."""
    new_lines = set(new_text.splitlines())
    untouched = "\n".join(line for line in old_text.splitlines() if line in new_lines)
    specifics = specifics_of(untouched)
    lost = [word for _, bearing in freshness.doubts for word in lost_words(bearing)]
    return any(specifics[whole_term(word)] for word in lost)


def _watching_gone_paths(
    tree: CodeTree, old: Baseline | None, text: str, new: NewBaseline
) -> NewBaseline:
    """`new`, but still watching each path in `text` that has gone since the `old` baseline."""
    snapshot, reason = new
    if not (old and snapshot):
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


def _gone_names_in(
    text: str, tree: CodeTree, old: Baseline, freshness: Freshness, new_refs: list[Ref]
) -> dict[str, str]:
    """The names in `text` that have left the code, each with the file that had it."""
    gone = {name: old.names[name] for name in freshness.gone_names if _has_word(text, name)}
    # A ref's definition is a name of the concept's, even where the text does not quote it.
    for ref in parse_refs(list(freshness.gone_refs)).values():
        name = re.split(r"::|[.#]", ref.symbol)[-1]
        if name in names_in(text) and is_name_gone(tree, name, ref.pattern, new_refs):
            gone[name] = ref.pattern
    return gone


def _with_gone_names(snapshot: Snapshot, names: dict[str, str]) -> Snapshot:
    """`snapshot`, but still watching `names`. Their files are left out, as not yet checked."""
    files = {key: change for key, change in snapshot.files.items() if key not in names.values()}
    return snapshot._replace(files=files, names={**snapshot.names, **names})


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
