"""Taking back a confirm whose commit was reverted.

While a confirm is still a pending entry, `git revert` takes it back by removing that entry. After
a fold it is part of the baseline's file, which the revert does not touch. The code is then back at
its former hash, and the concept would be flagged for no reason.
"""

import re

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.baseline_file import Baseline, is_group_key
from okf_memory.format.refs import parse_ref
from okf_memory.git.run import git

# As in `Baseline.former`, this stands for the hash of a file that does not exist.
_NO_FILE = ""
_REVERT_MESSAGE = "This reverts commit (?P<commit>[0-9a-f]{7,64})"


def undo_reverted_confirms(tree: CodeTree, baseline: Baseline) -> None:
    """Give each file whose last confirm was reverted its former hash in `baseline`."""
    for key, former_hashes in baseline.former.items():
        if is_group_key(key):
            continue
        ref = parse_ref(key)
        path, symbol = ref.pattern, ref.symbol
        confirmed_hashes = baseline.files.get(key, set())
        current_hash = tree.hash(path, symbol, confirmed_hashes) or _NO_FILE
        if current_hash in (confirmed_hashes or {_NO_FILE}):
            continue
        current_hash = tree.hash(path, symbol, former_hashes - {_NO_FILE}) or _NO_FILE
        if current_hash not in former_hashes:
            continue
        # The confirm's entry names the hash that it recorded or, for a removed file, replaced.
        if was_confirm_reverted(tree, path, confirmed_hashes or former_hashes):
            baseline.files.pop(key, None)
            if current_hash != _NO_FILE:
                baseline.files[key] = {current_hash}


def was_confirm_reverted(tree: CodeTree, path: str, digests: set[str]) -> bool:
    """Whether the last commit to touch `path` reverts one whose entry has one of `digests`."""
    reverted_diff = _bundle_diff_of_reverted_commit(tree, path)
    return any(digest in reverted_diff for digest in digests)


def _bundle_diff_of_reverted_commit(tree: CodeTree, path: str) -> str:
    """If the last commit to touch `path` is a revert, what the reverted one did to the bundle."""
    message = "".join(tree.ask_git("log", "-1", "--format=%B", "--", path))
    match = re.search(_REVERT_MESSAGE, message)
    if not match:
        return ""
    commit = match["commit"]
    return git(tree.root, "diff-tree", "-p", f"{commit}^", commit, "--", tree.bundle_folder) or ""
