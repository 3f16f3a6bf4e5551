"""What git ignores, and making it ignore a file."""

import os

from okf_memory.git.run import TRACKED_AND_UNTRACKED, git, git_bytes, git_paths, split_fields

_SPECIAL_IN_PATTERNS = "*?[\\"


def present_files(root: str) -> set[str]:
    """The tracked and untracked files, without those that are ignored or deleted."""
    listed = git_paths(root, "ls-files", *TRACKED_AND_UNTRACKED)
    deleted = git_paths(root, "ls-files", "--deleted")
    # Git lists a repository that is nested in this one as "folder/".
    return {path.rstrip("/") for path in listed} - set(deleted)


def ignored_paths(root: str, paths: list[str], *options: str) -> set[str]:
    """Those of `paths` that an ignore rule matches. They need not exist.

    The `options` are passed on to `git check-ignore`.
    """
    if not paths:
        return set()
    # check-ignore fails if told that paths are literal, so "./" makes them so.
    question = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    command = ["--no-literal-pathspecs", "check-ignore", "-z", "--stdin", *options]
    answer = git_bytes(root, *command, stdin=question) or b""
    return {path.removeprefix("./") for path in split_fields(answer)}


def hide_from_git(root: str, path: str) -> None:
    """Have this clone ignore the untracked file `path`, if nothing does yet."""
    shows_as_untracked = git_paths(root, "ls-files", "--others", "--exclude-standard", "--", path)
    if not shows_as_untracked:
        return
    exclude_file = git(root, "rev-parse", "--git-path", "info/exclude")
    if not exclude_file:
        return
    exclude_file = os.path.join(root, exclude_file)
    os.makedirs(os.path.dirname(exclude_file), exist_ok=True)
    with open(exclude_file, "ab") as file:
        file.write(os.fsencode(f"\n**/{_escape_pattern(path)}\n"))
        file.flush()
        os.fsync(file.fileno())


def _escape_pattern(path: str) -> str:
    """`path` with a backslash before each character that an ignore rule would read as a glob."""
    pattern = ""
    for character in path:
        if character in _SPECIAL_IN_PATTERNS:
            pattern += "\\"
        pattern += character
    return pattern
