"""Working out a concept's new refs and baseline, once the files that it is bound to have moved."""

from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash
from okf_memory.format.baseline_file import Baseline, is_group_key
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import is_exclusion, parse_ref, ref_for_path
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baselines import covers, folder_key
from okf_memory.freshness.moved_files import moved_folder
from okf_memory.store.bundle import Bundle

# The new key of each file that moved, by its old one. A key is how a baseline names a file
# ("src/a.py"), a definition ("src/a.py#run") or a governed folder ("src/").
_Moves = dict[str, str]


class FollowedRefs(NamedTuple):
    refs: list[str]  # all of the concept's refs, as they should now be
    snapshot: Snapshot  # carries the baseline's hashes to the new places


def follow_moved_files(bundle: Bundle, concept: Concept) -> FollowedRefs | None:
    """The concept's refs, pointed at their files' new places. None if no ref would change."""
    freshness = freshness_of(bundle, concept)
    if not freshness.moves or not freshness.lost_refs:
        return None
    baseline, claims = baseline_of(bundle, concept)
    assert baseline  # there are no moves without one
    moves = dict(freshness.moves)
    refs = []
    for text in concept.refs:
        new_refs = []
        if text in freshness.lost_refs:
            new_refs = _replace_lost_ref(bundle.code, baseline, text, moves)
        # Dropping a ref of a hold or a check is for a person, even when nothing is there now.
        if concept.holds or concept.has_checks or not new_refs:
            refs.append(text)
        refs += [ref_for_path(new_ref) for new_ref in new_refs]
        refs += _moved_exclusions(concept, text, new_refs)
    if refs == concept.refs:
        return None
    snapshot = _snapshot_after_moves(baseline, claims, moves)
    _record_new_file_hashes(bundle.code, baseline, snapshot, moves)
    return FollowedRefs(list(dict.fromkeys(refs)), snapshot)


def _record_new_file_hashes(
    code: CodeTree, baseline: Baseline, snapshot: Snapshot, moves: _Moves
) -> None:
    """Keep each unchanged definition's hash beside its new file's, which then needs no parsing."""
    for key in moves.values():
        ref = parse_ref(key)
        carried = snapshot.files[key].now or ""
        if has_token_hash([carried]) and code.hash(ref.pattern, ref.symbol, [carried]) == carried:
            digest = code.hash(ref.pattern, ref.symbol) or ""
            if has_token_hash([digest]):
                snapshot.files[key] = HashChange(was=[], now=digest)
                for kind in ("words", "definition"):
                    snapshot.traces[kind, carried] = None
                    snapshot.traces[kind, digest] = baseline.traces.get((kind, carried))


def _replace_lost_ref(code: CodeTree, baseline: Baseline, text: str, moves: _Moves) -> list[str]:
    """The refs that take the place of the ref `text`, or none if none of its files moved.

    If its whole folder moved, `moves` gains the files that were deleted on the way.
    """
    ref = parse_ref(text)
    own_moves = {old: new for old, new in moves.items() if covers(ref, old)}
    if not own_moves:
        return []
    new_keys = sorted(own_moves.values())
    if folder_key(ref) in own_moves:
        # The baseline knows the folder itself. The new ref ends in a slash only if the old one did.
        governed_folder = own_moves[folder_key(ref)].removesuffix("/")
        for key in filter(is_group_key, baseline.files):
            if covers(ref, key):
                moves[key] = governed_folder + key.removeprefix(ref.pattern)
        if text.endswith("/"):
            governed_folder += "/"
        return [governed_folder]
    left_behind = [key for key in baseline.files if covers(ref, key) and key not in own_moves]
    old_folder = ref.fixed_folder
    new_folder = moved_folder(code, old_folder, own_moves)
    if not new_folder:
        return new_keys + left_behind
    # These go under the new ref too, so that what was deleted on the way still raises its flag.
    for key in left_behind:
        moves[key] = new_folder + key.removeprefix(old_folder)
    return [new_folder + text.removeprefix("./").removeprefix(old_folder)]


def _moved_exclusions(concept: Concept, old_text: str, new_texts: list[str]) -> list[str]:
    """The exclusions inside the folder of `old_text`, as they read where that folder went."""
    if len(new_texts) != 1:
        return []
    old_folder = parse_ref(old_text).fixed_folder
    new_folder = parse_ref(new_texts[0]).fixed_folder
    moved = []
    for text in filter(is_exclusion, concept.refs):
        pattern = parse_ref(text.removeprefix("!")).pattern
        if pattern.startswith(f"{old_folder}/"):
            moved.append(f"!{new_folder}{pattern.removeprefix(old_folder)}")
    return moved


def _snapshot_after_moves(baseline: Baseline, claims: str, moves: _Moves) -> Snapshot:
    """The change that files the baseline's hashes and quoted names under their new keys."""
    files = {key: HashChange(was=[], now=min(hashes)) for key, hashes in baseline.files.items()}
    for old, new in moves.items():
        files[new] = files[old]
        files[old] = HashChange(was=sorted(baseline.files[old]), now=None)
    names: dict[str, str | None] = {}
    for name, path in baseline.names.items():
        new_key = moves.get(path, path)
        names[name] = parse_ref(new_key).pattern
    return Snapshot(
        claims, replaces=False, commit=baseline.commit, files=files, names=names, traces={}
    )
