"""`git revert` takes a confirm back by removing its pending entry. After a fold, this does."""

import re

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import parse_ref
from okf_memory.git.run import git


def undo_reverted_confirms(tree: CodeTree, baseline: Baseline) -> None:
    for key, former in baseline.former.items():
        path, symbol = parse_ref(key)
        now, confirmed = tree.hash(path, symbol) or "", baseline.files.get(key, set())
        is_as_before = now in former and now not in (confirmed or {""})
        if is_as_before and any(
            h in _reverted_bookkeeping(tree, path) for h in confirmed or former
        ):
            baseline.files.pop(key, None)
            baseline.files |= {key: {now}} if now else {}


def _reverted_bookkeeping(tree: CodeTree, path: str) -> str:
    """If the last commit to touch `path` is a revert, what the reverted one did to the bundle."""
    message = "".join(tree.ask("log", "-1", "--format=%B", "--", path))
    reverted = re.search("This reverts commit ([0-9a-f]{7,64})", message)
    if not reverted:
        return ""
    commit = reverted[1]
    return git(tree.root, "diff-tree", "-p", f"{commit}^", commit, "--", tree.bundle_folder) or ""
