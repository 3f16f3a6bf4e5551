"""Looking for a name or a flag in the code, as a whole word."""

import re
from contextlib import suppress

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.git.worktrees import may_be_sparse

_PIECE_BYTES = 2**20
_MOST_CANDIDATES = 500


def has_word(data: bytes, word: str) -> bool:
    """Whether `data` has `word` on its own: `load` is not in `reload`, nor `--no` in `--no-op`."""
    word_character = rb"\w"
    if word.startswith("--"):
        word_character = rb"[\w-]"
    escaped = re.escape(word.encode())
    nothing_joined_before = rb"(?<!" + word_character + escaped + rb")"
    nothing_joined_after = rb"(?!" + word_character + rb")"
    # The word leads the pattern so that the search can skip ahead to it.
    return bool(re.search(escaped + nothing_joined_before + nothing_joined_after, data))


def file_has_word(tree: CodeTree, path: str, word: str) -> bool:
    """Whether the file at `path` has `word` on its own. False if it cannot be read."""
    if file := tree.open(path):
        with suppress(OSError), file:
            # Each piece is read on to the end of its line, so that no word is cut in two.
            while piece := file.read(_PIECE_BYTES) + file.readline(_PIECE_BYTES):
                if has_word(piece, word):
                    return True
    return False


def files_with_word(tree: CodeTree, word: str) -> list[str]:
    """The repository's files that have `word` on its own."""
    return [path for path in files_with_any_text(tree, [word]) if file_has_word(tree, path, word)]


def files_with_any_text(tree: CodeTree, texts: list[str], folder: str = ".") -> list[str]:
    """The files in `folder` that may have one of `texts`. Outside git, that is any file.

    A search reads every file. After one, only those that it found or that have changed can match.
    """
    if not tree.in_git:
        return tree.files
    from okf_memory.git.blob_changes import changes_between  # few searches come this far

    memo_key = f"search {folder!a} {texts!a}"
    uncommitted = set(filter(tree.is_listed, tree.uncommitted(folder)))
    commit, candidates = tree.memo.get(memo_key) or ("", [])
    if commit and not may_be_sparse(tree.root):
        changed = changes_between(tree.root, commit, tree.head)
        if changed is not None and len(changed) + len(uncommitted) <= _MOST_CANDIDATES:
            return sorted(filter(tree.is_listed, {*candidates, *changed, *uncommitted}))
    patterns = [f"-e{text}" for text in texts]
    paths = tree.ask_git("grep", "--untracked", "-I", "-l", "-F", *patterns, "--", folder)
    is_whole = not (tree.git_fault or may_be_sparse(tree.root))
    if is_whole and len(paths) + len(uncommitted) <= _MOST_CANDIDATES:
        # What is uncommitted now may be put back as it was, and have the text again.
        tree.memo.put(memo_key, [tree.head, sorted({*paths, *uncommitted})])
    return list(filter(tree.is_listed, paths))
