"""Finding the commit that holds a file as a baseline saw it.

That need not be the baseline's own commit: the code may have been uncommitted at the time, or
history may have been rewritten since.
"""

from functools import partial

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.codebase.definitions import definition_hash
from okf_memory.format.baseline_file import Baseline
from okf_memory.freshness.baselines import is_folder_key, parse_key
from okf_memory.git.run import git

_MOST_COMMITS_TRIED = 30


def find_baseline_commit(tree: CodeTree, baseline: Baseline, key: str) -> str:
    """A commit in which `key` is as the baseline saw it, or failing that the baseline's own.

    For a folder key, it is the last commit that had the folder. Empty if no commit is known.
    """
    if not tree.in_git:
        return baseline.commit
    if is_folder_key(key):
        commit = _last_commit_with_folder(tree, parse_key(key).fixed_folder)
    else:
        commit = _commit_with_recorded_hash(tree, baseline, key)
    return commit or baseline.commit


def _last_commit_with_folder(tree: CodeTree, folder: str) -> str | None:
    if git(tree.root, "ls-tree", "HEAD", folder):
        return tree.head
    # The last commit to touch the folder removed it, so that commit's first parent has it.
    parents = git(tree.root, "log", "-1", "--format=%P", "--", folder)
    if not parents:
        return None
    first_parent, _, _ = parents.partition(" ")
    return first_parent


def _commit_with_recorded_hash(tree: CodeTree, baseline: Baseline, key: str) -> str | None:
    """The baseline's own commit if it will do, or else one of the file's recent commits."""
    if baseline.commit and _first_that_matches(tree, baseline, key, [baseline.commit]):
        return baseline.commit
    path = parse_key(key).pattern
    recent = git(tree.root, "log", "-n", str(_MOST_COMMITS_TRIED), "--format=%H", "--", path) or ""
    return _first_that_matches(tree, baseline, key, recent.split())


def _first_that_matches(
    tree: CodeTree, baseline: Baseline, key: str, commits: list[str]
) -> str | None:
    """The first of `commits` in which `key` has a hash that the baseline recorded."""
    ref = parse_key(key)
    path, symbol = ref.pattern, ref.symbol
    recorded_hashes = baseline.files.get(key, set())
    for commit in commits:
        name = f"{commit}:{path}"
        digest = committed_digest(tree.blobs, name)
        if digest and symbol:
            read = partial(tree.blobs.read, name)
            digest = definition_hash(tree.memo, path, symbol, recorded_hashes, digest, read)
        if digest in recorded_hashes:
            return commit
    return None
