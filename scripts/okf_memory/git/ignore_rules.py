"""What git ignores, and making it ignore a file."""

import os

from okf_memory.git.run import TRACKED_AND_UNTRACKED, git, git_bytes, git_paths


def present_files(root: str) -> set[str]:
    """Tracked and untracked files, without those that are ignored or deleted."""
    listed = git_paths(root, "ls-files", *TRACKED_AND_UNTRACKED)
    return {path.rstrip("/") for path in listed} - set(git_paths(root, "ls-files", "--deleted"))


def ignored_paths(root: str, paths: list[str], *options: str) -> set[str]:
    """Those of `paths` that an ignore rule matches. They need not exist."""
    # check-ignore fails if told that paths are literal, so "./" makes them so.
    asked = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    command = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", *options
    answer = git_bytes(root, *command, stdin=asked) if paths else None
    return {os.fsdecode(path[2:]) for path in (answer or b"").split(b"\0") if path}


def hide_from_git(root: str, path: str) -> None:
    """Have this clone ignore the untracked file `path`, if nothing does yet."""
    if not git_paths(root, "ls-files", "--others", "--exclude-standard", "--", path):
        return
    if exclude := git(root, "rev-parse", "--git-path", "info/exclude"):
        exclude = os.path.join(root, exclude)
        os.makedirs(os.path.dirname(exclude), exist_ok=True)
        literal = "".join(f"\\{sign}" if sign in "*?[\\" else sign for sign in path)
        with open(exclude, "ab") as file:
            file.write(os.fsencode(f"\n**/{literal}\n"))
