"""The files that `git status` overlooks, as they are marked skip-worktree or assume-unchanged."""

import os
import re

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.git.run import git_bytes

# An entry of `git ls-files -v --stage -z` for such a file.
_MARKED_ENTRY = rb"\0[Sa-z] \d+ (\w+) 0\t([^\0]+)"


def marked_files(tree: CodeTree, folders: list[str]) -> dict[str, str]:
    """Those in `folders`, each with its id in git's index."""
    if not folders or not tree.in_git:
        return {}
    memo_key = f"marked files {folders!a}"
    marked: dict[str, str]
    index_mark, marked = tree.memo.get(memo_key) or (None, {})
    if index_mark != tree.index_mark:  # the marks are kept in git's index
        listed = git_bytes(tree.root, "ls-files", "-v", "--stage", "-z", "--", *folders) or b""
        entries = re.findall(_MARKED_ENTRY, b"\0" + listed)
        marked = {os.fsdecode(path): file_id.decode() for file_id, path in entries}
        tree.memo.put(memo_key, [tree.index_mark, marked])
    return marked
