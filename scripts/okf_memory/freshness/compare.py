"""Comparing a concept's baseline with the code as it is now. baselines.py explains the keys."""

from collections.abc import Callable, Iterable
from functools import partial

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash
from okf_memory.codebase.path_kinds import is_source
from okf_memory.codebase.word_search import file_has_word, files_with_word
from okf_memory.format.baseline_file import Baseline, is_group_key
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, folders_above, parse_refs
from okf_memory.freshness.baselines import (
    PRESENT,
    UNSEEN,
    covers,
    file_key,
    folder_key,
    hashes_of,
    is_folder_key,
    parse_key,
)
from okf_memory.freshness.other_bundles import paths_in_other_bundles
from okf_memory.freshness.states import Doubt, Freshness, FreshnessState, is_expired


def compare(
    tree: CodeTree,
    concept: Concept,
    baseline: Baseline,
    reworded: bool,
    body_of: Callable[[str], str],
) -> Freshness:
    """The concept's freshness by `baseline`. `reworded` says that it was made for other text."""
    ref_by_text = parse_refs(concept.refs)
    refs = list(ref_by_text.values())
    keys = _KeyChanges(tree, concept, refs, baseline)
    moves = _find_moves(tree, baseline, keys.missing)
    lost_refs = _lost_refs(ref_by_text, keys)
    gone_refs = [text for text in lost_refs if not _covers_any(ref_by_text[text], moves)]

    gone_names = []
    # A name that seems gone may be in a file that is not checked out.
    if not keys.not_checked_out:
        own_code = refs + [parse_key(key) for key in moves.values()]
        gone_names = _gone_names(tree, baseline, keys.unchanged, own_code)
    if gone_names and tree.git_fault:
        gone_names = []  # the search for them failed
    doubts: list[Doubt] = []
    if gone_names:
        gone_names, doubts = _weigh_gone_names(gone_names, baseline, concept, body_of(concept.id))

    changed_keys = sorted({*keys.edited, *keys.added, *keys.missing})
    changed_files = {parse_key(key).pattern for key in changed_keys}
    changed_files.update(baseline.names[name] for name in gone_names)
    changed_files.update(path for path, _ in doubts)

    state: FreshnessState
    if gone_refs or gone_names:
        state = "broken"
    elif is_expired(concept):
        state = "expired"
    elif changed_files or reworded:
        state = "changed"
    elif keys.present and not keys.not_checked_out:
        state = "fresh"
    else:
        state = "unknown"
    return Freshness(
        state,
        files=tuple(sorted(changed_files)),
        moves=tuple(moves.items()),
        lost_refs=tuple(lost_refs),
        gone_refs=tuple(gone_refs),
        gone_names=tuple(gone_names),
        reworded=reworded,
        keys=tuple(changed_keys),
        removed=tuple(key for key in keys.missing if key not in moves),
        edited_definitions=tuple(sorted(keys.edited & keys.parsed)),
        doubts=tuple(doubts),
    )


class _KeyChanges:
    """The keys that a concept's refs match, in its baseline or now, by what has become of them."""

    def __init__(
        self, tree: CodeTree, concept: Concept, refs: list[Ref], baseline: Baseline
    ) -> None:
        recorded = {key for key in baseline.files if any(covers(ref, key) for ref in refs)}
        recorded = {key for key in recorded if not is_group_key(key)}
        is_rule = concept.governance != "context"

        def files_matching(ref: Ref) -> Iterable[str]:
            if folder_key(ref) in recorded and (is_rule or ref.pattern in baseline.narrowed):
                return tree.some_match(ref)
            return tree.each_match(ref, likely=recorded)

        narrowed_hashes = partial(_narrowed_hashes, tree, baseline)
        hash_of = partial(_hash_against, tree, baseline)
        hashes = hashes_of(concept, files_matching, hash_of, narrowed_hashes)
        # Baselines leave out what git ignores, so that must not count as added.
        new_keys = [key for key in hashes.keys() - recorded if not is_folder_key(key)]
        ignored = _keys_in_ignored_files(tree, new_keys)
        self.added = set(new_keys) - ignored
        self.present = hashes.keys() - ignored

        kept = recorded & self.present
        self.unchanged = {key for key in kept if hashes[key] in baseline.files[key]}
        self.edited = kept - self.unchanged
        self.parsed = {key for key in self.edited if has_token_hash([hashes[key]])}

        absent = recorded - self.present
        self.not_checked_out = _keys_not_checked_out(tree, absent)
        if (absent or self.added) and tree.git_fault:
            # Only git knows which files are ignored, and which are not checked out.
            self.not_checked_out = absent | self.added
            self.added = set()
        self.not_checked_out |= {key for key in recorded if UNSEEN in baseline.files[key]}
        self.edited -= self.not_checked_out
        self._set_pointers_aside(tree, baseline)
        missing = absent - self.not_checked_out  # removed or moved

        memory_keys = paths_in_other_bundles(tree.root, self.added | self.edited | missing, refs)
        self.added -= memory_keys
        self.edited -= memory_keys
        self.missing = sorted(missing - memory_keys)

    def _set_pointers_aside(self, tree: CodeTree, baseline: Baseline) -> None:
        """A file is not edited if git has only swapped it for its LFS pointer, or back."""
        if not self.edited:
            return
        from okf_memory.freshness.lfs_pointers import IS_POINTER, pointer_hash

        for key in sorted(self.edited):
            digest = pointer_hash(tree, parse_key(key).pattern)
            if digest == IS_POINTER:
                self.not_checked_out.add(key)
            if digest == IS_POINTER or digest in baseline.files[key]:
                self.edited.remove(key)


def _hash_against(tree: CodeTree, baseline: Baseline, path: str, symbol: str) -> str | None:
    return tree.hash(path, symbol, baseline.files.get(file_key(path, symbol), ()))


def _narrowed_hashes(tree: CodeTree, baseline: Baseline, ref: Ref) -> dict[str, str] | None:
    """For a broad ref, the hashes of the files that may have changed, and its folder key."""
    if ref.pattern not in baseline.narrowed:
        return None
    hashes = {folder_key(ref): PRESENT}
    for path in [*baseline.narrowed[ref.pattern], *filter(ref.matches, baseline.files)]:
        if digest := tree.hash(path):
            hashes[path] = digest
    return hashes


def _keys_in_ignored_files(tree: CodeTree, keys: list[str]) -> set[str]:
    path_by_key = {key: parse_key(key).pattern for key in keys}
    ignored_paths = tree.ignored(list(path_by_key.values()))
    return {key for key, path in path_by_key.items() if path in ignored_paths}


def _keys_not_checked_out(tree: CodeTree, absent: set[str]) -> set[str]:
    """Those `absent` keys that a sparse checkout or an empty submodule accounts for."""
    if not absent:
        return set()
    left_out = set(tree.not_checked_out)
    partly_left_out = set()
    for path in left_out:
        partly_left_out.update(folders_above(path))
    keys = set()
    for key in absent:
        path = parse_key(key).fixed_folder
        is_in_empty_submodule = any(folder in left_out for folder in folders_above(path))
        if path in left_out or path in partly_left_out or is_in_empty_submodule:
            keys.add(key)
    return keys


def _find_moves(tree: CodeTree, baseline: Baseline, missing: list[str]) -> dict[str, str]:
    if not missing:
        return {}
    from okf_memory.freshness.moved_files import find_moves  # large, and seldom needed

    return find_moves(tree, baseline, missing)


def _lost_refs(ref_by_text: dict[str, Ref], keys: _KeyChanges) -> list[str]:
    """The refs, as written, that matched something in the baseline and match nothing now."""
    lost = []
    for text, ref in ref_by_text.items():
        if _covers_any(ref, keys.missing) and not _covers_any(ref, keys.present):
            lost.append(text)
    return lost


def _covers_any(ref: Ref, keys: Iterable[str]) -> bool:
    return any(covers(ref, key) for key in keys)


def _gone_names(
    tree: CodeTree, baseline: Baseline, unchanged: set[str], own_code: list[Ref]
) -> list[str]:
    """The quoted names that have left the code, sorted."""
    gone = []
    for name, path in sorted(baseline.names.items()):
        if path not in unchanged and is_name_gone(tree, name, path, own_code):
            gone.append(name)
    return gone


def _weigh_gone_names(
    names: list[str], baseline: Baseline, concept: Concept, body: str
) -> tuple[list[str], list[Doubt]]:
    """The `names` that the concept quotes, which break it, and a doubt for each other mention."""
    from okf_memory.freshness.quoted_names import mentions, names_quoted_by  # seldom needed

    quoted = names_quoted_by(concept, body)
    doubts = []
    for name in names:
        if name not in quoted and mentions(f"{concept.description}\n{body}", name):
            doubts.append((baseline.names[name], f"`{name}` is gone from the code"))
    return [name for name in names if name in quoted], doubts


def is_name_gone(tree: CodeTree, name: str, old_path: str, own_code: list[Ref]) -> bool:
    """Whether `name` is neither in the file that had it, nor anywhere else in the code.

    Tests and docs count only if they are among the concept's `own_code`.
    """
    if file_has_word(tree, old_path, name):
        return False
    for path in files_with_word(tree, name):
        if is_source(path) or any(ref.matches(path) for ref in own_code):
            return False
    return True
