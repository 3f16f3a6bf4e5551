"""Running git."""

import os

from okf_memory.locations import nearest_with

TRACKED_AND_UNTRACKED = "--cached", "--others", "--exclude-standard"  # for ls-files
# Each overrides a setting of the user's that would change what git prints, or make it fail.
_SETTINGS = (
    "color.grep=false",
    "color.ui=false",
    "core.quotePath=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)


def worktree_root(start: str) -> str | None:
    """The root of the worktree that holds `start`, which need not exist yet."""
    return nearest_with(start, ".git")


def common_folder(root: str) -> str:
    """The git folder that all worktrees of a repository share, found without running git."""
    folder = os.path.join(root, ".git")
    if os.path.isfile(folder):
        folder = os.path.join(root, _first_line(folder).removeprefix("gitdir: "))
    if os.path.isfile(pointer := os.path.join(folder, "commondir")):
        folder = os.path.join(folder, _first_line(pointer))
    return os.path.realpath(folder)


def is_linked_worktree(root: str) -> bool:
    """True for what `git worktree add` made; false for a clone or a submodule."""
    pointer = os.path.join(root, ".git")
    return os.path.isfile(pointer) and _first_line(pointer).split("/")[-2:-1] == ["worktrees"]


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline().strip())


def git_bytes(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails. Paths among the arguments are taken literally."""
    import subprocess

    command = ["git", "--no-optional-locks", "--literal-pathspecs"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    try:
        done = subprocess.run([*command, *arguments], cwd=root, input=stdin, capture_output=True)
    except (FileNotFoundError, NotADirectoryError):  # no git, or no such folder
        return None
    return done.stdout if done.returncode == 0 else None


def git(root: str, *arguments: str) -> str | None:
    output = git_bytes(root, *arguments)
    return None if output is None else output.decode(errors="replace").rstrip("\n")


def git_paths(root: str, command: str, *arguments: str) -> list[str]:
    """The NUL-separated fields that a git command prints under -z."""
    output = git_bytes(root, command, "-z", *arguments) or b""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def commit_named(root: str, revision: str) -> str | None:
    return git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def present_files(root: str) -> set[str]:
    """Tracked and untracked files, without those that are ignored or deleted."""
    listed = git_paths(root, "ls-files", *TRACKED_AND_UNTRACKED)
    return {path.rstrip("/") for path in listed} - set(git_paths(root, "ls-files", "--deleted"))


def ignorable(root: str, paths: list[str], *options: str) -> set[str]:
    """Those of `paths` that an ignore rule matches. They need not exist."""
    # check-ignore fails if told that paths are literal, so "./" makes them so.
    asked = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    command = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", *options
    answer = git_bytes(root, *command, stdin=asked) if paths else None
    return {os.fsdecode(path[2:]) for path in (answer or b"").split(b"\0") if path}


def read_blobs(root: str, names: list[str]) -> list[bytes | None]:
    """The content of each `revision:path`, or None where there is no such file."""
    request = b"".join(os.fsencode(name.replace("\n", "?")) + b"\n" for name in names)
    output = git_bytes(root, "cat-file", "--batch", stdin=request) if names else None
    if not output:
        return [None] * len(names)
    blobs: list[bytes | None] = []
    position = 0
    for _ in names:
        start = output.index(b"\n", position) + 1
        *_, kind, size = output[position : start - 1].split(b" ")
        end = start + int(size) if size.isdigit() else start - 1
        blobs.append(output[start:end] if kind == b"blob" and size.isdigit() else None)
        position = end + 1
    return blobs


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
