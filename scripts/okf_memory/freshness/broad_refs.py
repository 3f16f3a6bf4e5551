"""Baselines for a ref that matches too many files to list, such as `**/*.py`.

Such a baseline has a *group key* for each group of file_groups.py. Before a comparison
it is *narrowed*: it gains a plain key for each file that git shows to have changed, and the ref's
folder key, which stands for all the other files.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.pending_entries import HashChange
from okf_memory.format.refs import Ref
from okf_memory.format.text import short_hash
from okf_memory.freshness.baselines import PRESENT, UNSEEN, folder_key, group_key
from okf_memory.freshness.file_groups import MODULUS, SUM_BYTES, FileGroups, Sums, parse_digests
from okf_memory.freshness.merged_groups import all_changes, merged_id_sums
from okf_memory.freshness.reverted_confirms import was_confirm_reverted
from okf_memory.git.blob_changes import BlobChanges
from okf_memory.git.run import WITHOUT_FETCHING, BlobReader, git_bytes
from okf_memory.store.bundle import Bundle

_MOST_FILES_NAMED = 200
_MOST_COMMITS_SEARCHED = 2_000
_MOST_COMMITS_TRIED = 3
# Under the folder key, this says that files have changed which cannot be named.
_ALTERED = "altered"
# The hash of a file that the baseline saw, where its text is in no commit.
_UNKNOWN = "unknown"

# The hash that each changed file had, or "" for a new one. The folder key is among them.
_OldHashes = dict[str, str]
# Gives, by key, all the changes to the baseline. It asks git.
_History = Callable[[], dict[str, list[HashChange]]]


def group_digests(tree: CodeTree, ref: Ref) -> dict[str, str]:
    """The digest of each of the ref's groups in the work tree, by key."""
    groups = FileGroups(tree, ref)
    digests = {}
    for group, id_sum in enumerate(groups.id_sums):
        digests[group_key(ref, group)] = _in_hex(id_sum) + _in_hex(groups.content_sum(group))
    return digests


def group_digests_in_commit(tree: CodeTree, ref: Ref, commit: str) -> dict[str, str]:
    """As `group_digests`, without content sums: those are not needed while git has the commit."""
    id_sums, _ = FileGroups(tree, ref).since(commit) or ([], {})
    return {
        group_key(ref, group): _in_hex(total) + _in_hex(0) for group, total in enumerate(id_sums)
    }


def narrow(bundle: Bundle, baseline: Baseline, ref: Ref, concept_id: str, claims: str) -> None:
    """Add to `baseline` what it takes to compare the broad `ref` file by file."""
    tree = bundle.code
    history = cache(partial(all_changes, bundle, concept_id, claims))
    old_hashes = {folder_key(ref): PRESENT}
    has_files = tree.has(ref)
    if has_files:
        old_hashes = _Comparison(tree, baseline, ref, history).recall_or_find_old_hashes()
    if tree.git_fault:
        old_hashes = {folder_key(ref): UNSEEN}
    elif tree.leaves_out(ref) or (not has_files and _may_lack_files(tree, ref)):
        old_hashes[folder_key(ref)] = UNSEEN
    baseline.narrowed[ref.pattern] = sorted(old_hashes.keys() - {folder_key(ref)})
    for key, digest in old_hashes.items():
        if digest:
            baseline.files.setdefault(key, {digest})
    baseline.files[folder_key(ref)] = {old_hashes[folder_key(ref)]}


def _may_lack_files(tree: CodeTree, ref: Ref) -> bool:
    """Whether a sparse checkout or an empty submodule may leave out files of `ref`."""
    return any(ref.matches(path) or ref.may_match_in(path) for path in tree.not_checked_out)


class _Comparison:
    """A broad ref's groups in a baseline, set against the work tree."""

    def __init__(self, tree: CodeTree, baseline: Baseline, ref: Ref, history: _History) -> None:
        self._tree = tree
        self._history = history
        self._baseline = baseline
        self._ref = ref
        self._groups = FileGroups(tree, ref)
        # The groups whose ids have changed, each with the sums that would count as unchanged.
        self._in_doubt: dict[int, list[Sums]] = {}
        for group, id_sum in enumerate(self._groups.id_sums):
            accepted = _accepted_sums(baseline, group_key(ref, group))
            if id_sum not in dict(accepted):
                self._in_doubt[group] = accepted
            elif content_sum := dict(accepted)[id_sum]:
                # So that a write in a new clone need not read the groups that are unchanged.
                self._groups.note_content_sum(group, content_sum)

    def recall_or_find_old_hashes(self) -> _OldHashes:
        if not self._in_doubt:
            return {folder_key(self._ref): PRESENT}
        memo_key = f"narrowed {self._ref!a} {self._baseline.commit!a}"
        inputs = short_hash(str([self._tree.head, self._groups.id_sums, self._in_doubt]))
        old_hashes: _OldHashes
        remembered_inputs, old_hashes = self._tree.memo.get(memo_key) or ("", {})
        if remembered_inputs != inputs:
            old_hashes = self._find_old_hashes()
            if old_hashes[folder_key(self._ref)] != UNSEEN and not self._tree.git_fault:
                self._tree.memo.put(memo_key, [inputs, old_hashes])
        return old_hashes

    def _find_old_hashes(self) -> _OldHashes:
        changes = self._take_changes_that_git_knows()
        self._drop_reverted(changes)
        old_hashes, is_cut_short = self._read_old_hashes(changes)
        if self._in_doubt and _may_lack_files(self._tree, self._ref):
            return old_hashes | {folder_key(self._ref): UNSEEN}
        # Of the groups that are left, only the content can tell, and reading one takes a while.
        # Those with uncommitted files come first, as these files are the likely cause.
        for path in self._groups.uncommitted:
            group = self._groups.group_of(path)
            has_room = len(old_hashes) < _MOST_FILES_NAMED
            if has_room and group in self._in_doubt and self._has_other_content(group):
                old_hashes[path] = _UNKNOWN
        named_groups = set(map(self._groups.group_of, old_hashes))
        other_groups = self._in_doubt.keys() - named_groups
        if is_cut_short or any(map(self._has_other_content, other_groups)):
            return old_hashes | {folder_key(self._ref): _ALTERED}
        return old_hashes | {folder_key(self._ref): PRESENT}

    def _has_other_content(self, group: int) -> bool:
        accepted = {content_sum for _, content_sum in self._in_doubt[group]}
        return self._groups.content_sum(group) not in accepted

    def _take_changes_that_git_knows(self) -> BlobChanges:
        """The changes in each group that some commit has as it was. It is then not in doubt."""
        known: BlobChanges = {}
        for commit in self._likely_commits():
            id_sums, changes = self._groups.since(commit) or ([], {})
            found = set()
            for group, id_sum in enumerate(id_sums):
                if group in self._in_doubt and self._is_accepted(group, id_sum):
                    found.add(group)
                    del self._in_doubt[group]
            known |= {
                path: ids for path, ids in changes.items() if self._groups.group_of(path) in found
            }
            if not self._in_doubt:
                break
        return known

    def _is_accepted(self, group: int, id_sum: int) -> bool:
        """Whether the baseline has the sum, or a merge of what was confirmed leads to it."""
        if id_sum in dict(self._in_doubt[group]):
            return True
        key = group_key(self._ref, group)
        recorded = self._baseline.files.get(key, set())
        if len(recorded) < 2 and ("changed-file", key) not in self._baseline.changes:
            return False  # no two sides have confirmed it
        return id_sum in merged_id_sums(recorded, self._history().get(key, []))

    def _likely_commits(self) -> Iterator[str]:
        """HEAD, the baseline's commit, and those that brought the baseline into the bundle."""
        if not self._tree.head:
            return
        yield self._tree.head
        if self._baseline.commit not in ("", self._tree.head):
            yield self._baseline.commit
        id_sums = [_in_hex(id_sum) for id_sum, _ in chain(*self._in_doubt.values())]
        if not id_sums:
            return
        root = self._tree.root
        recent = git_bytes(root, "rev-list", "--reverse", "-n", str(_MOST_COMMITS_SEARCHED), "HEAD")
        search = ["diff-tree", "--stdin", "--root", "-r", "-s", "-G", "|".join(id_sums)]
        search += ["--", self._tree.bundle_folder]
        found = git_bytes(root, *WITHOUT_FETCHING, *search, stdin=recent or b"") or b""
        yield from found.decode().split()[:_MOST_COMMITS_TRIED]

    def _drop_reverted(self, changes: BlobChanges) -> None:
        """Take out the changes that undo a confirm, by a revert of its commit."""
        for path in list(changes)[:_MOST_FILES_NAMED]:
            group = self._groups.group_of(path)
            key = group_key(self._ref, group)
            former_sums = dict(parse_digests(self._baseline.former.get(key, set())))
            is_as_before = self._groups.id_sums[group] in former_sums
            if is_as_before and was_confirm_reverted(self._tree, path, self._baseline.files[key]):
                del changes[path]

    def _read_old_hashes(self, changes: BlobChanges) -> tuple[_OldHashes, bool]:
        """The old hashes of the files whose content differs, and whether some went unread."""
        paths = sorted(changes, key=lambda path: path not in self._groups.uncommitted)
        old_hashes: _OldHashes = {}
        with closing(BlobReader(self._tree.root, may_fetch=False)) as blobs:
            for path in paths:
                if len(old_hashes) >= _MOST_FILES_NAMED:
                    return old_hashes, True
                old_id, _ = changes[path]
                old_hash = old_id and (committed_digest(blobs, old_id) or _UNKNOWN)
                if old_hash != (self._tree.hash(path) or ""):
                    old_hashes[path] = old_hash
        return old_hashes, False


def _accepted_sums(baseline: Baseline, key: str) -> list[Sums]:
    """The sums recorded for a group and, if branches confirmed it apart, those of their merge."""
    recorded = parse_digests(baseline.files.get(key, set()))
    accepted = list(recorded)
    if len(recorded) > 1:
        for id_sum, content_sum in parse_digests(baseline.former.get(key, set())):
            merged_ids = id_sum + sum(each - id_sum for each, _ in recorded)
            merged_content = content_sum + sum(each - content_sum for _, each in recorded)
            accepted.append((merged_ids % MODULUS, merged_content % MODULUS))
    return accepted


def _in_hex(total: int) -> str:
    return total.to_bytes(SUM_BYTES).hex()
