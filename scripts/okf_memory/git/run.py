"""Running git."""

import os

TRACKED_AND_UNTRACKED = "--cached", "--others", "--exclude-standard"  # for ls-files
# Each overrides a setting of the user's that would change what git prints, or make it fail.
_SETTINGS = (
    "color.grep=false",
    "color.ui=false",
    "core.quotePath=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)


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


def resolve_commit(root: str, revision: str) -> str | None:
    return git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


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
