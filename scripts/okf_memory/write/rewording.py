"""The baseline for a concept's new text or refs. A write that mends nothing clears no flag."""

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
from okf_memory.freshness.concept_words import is_small_rewording, statement_of, terms_in
from okf_memory.freshness.states import Freshness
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

    if set(new.concept.refs) != set(before.refs):
        snapshot = write.snapshot(new)
        refs = parse_refs(new.concept.refs)
        kept = [ref for text, ref in refs.items() if text in before.refs]
        is_doubted = any(ref.matches(path) for ref in kept for path, _ in freshness.doubts)
        if snapshot and old and mends_nothing and is_doubted:
            return NewBaseline(_with_old_hashes(snapshot, old, kept), freshness.reason)
        return NewBaseline(snapshot)

    code_spans = "`".join(new_text.split("`")[1::2]).encode(errors="replace")
    quotes_gone = any(has_word(code_spans, name) for name in gone)
    if not (quotes_gone or mends_nothing):
        return NewBaseline(write.snapshot(new))
    if old is None:
        return NewBaseline(None, freshness.reason)
    files = {key: HashChange(was=[], now=min(hashes)) for key, hashes in old.files.items()}
    names = {name: path for name, path in old.names.items() if name in new_text}
    snapshot = Snapshot(new.concept.claims, True, old.commit, files, {**names}, {**old.traces})
    return NewBaseline(snapshot, freshness.reason)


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
