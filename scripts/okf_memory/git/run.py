"""Running git and reading what it prints."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import CompletedProcess

TRACKED_AND_UNTRACKED = ("--cached", "--others", "--exclude-standard")  # for ls-files
WITHOUT_FETCHING = ("-c", "protocol.allow=never")  # a partial clone would fetch what it lacks
_PROGRAM = "git.exe" if os.name == "nt" else "git"
# Each overrides a setting of the user's that would change what git prints, or make it fail.
_SETTINGS = (
    "color.grep=false",
    "color.ui=false",
    "core.quotePath=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)


def find_git() -> str | None:
    """The git on PATH, if there is one.

    Given just the name, Windows would first try the working folder, which is the repository.
    So would `shutil.which`.
    """
    for folder in os.get_exec_path():
        program = os.path.join(folder, _PROGRAM)
        if os.path.isabs(program) and os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    return None


def run_git(root: str, *arguments: str, stdin: bytes = b"") -> "CompletedProcess[bytes] | None":
    """Git's finished process, or None if it cannot start. Paths are taken literally.

    A command that only reads never rewrites the index, nor takes its lock.
    """
    environment = {**os.environ, "LANGUAGE": "en"}  # faults.py reads its messages
    if "diff" not in arguments:
        return _run(root, arguments, stdin, environment)

    from okf_memory.git.index_copy import sparing_index

    with sparing_index(_index_file(root), environment) as options:
        return _run(root, options + arguments, stdin, environment)


def _index_file(folder: str) -> str:
    """The index that git uses when it runs in `folder`."""
    from okf_memory.git.worktrees import git_folder

    is_redirected = "GIT_INDEX_FILE" in os.environ or "GIT_DIR" in os.environ  # as in a git hook
    if is_redirected or not os.path.exists(os.path.join(folder, ".git")):
        answer = git_bytes(folder, "rev-parse", "--git-path", "index") or b""
        return os.path.join(folder, os.fsdecode(answer).rstrip("\n"))
    return os.path.join(git_folder(folder), "index")


def _run(
    root: str, arguments: tuple[str, ...], stdin: bytes, environment: dict[str, str]
) -> "CompletedProcess[bytes] | None":
    import subprocess  # slow to load, and most searches and hooks never run git

    program = find_git()
    if program is None:
        return None
    command = [program, "--no-optional-locks", "--literal-pathspecs"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    command += arguments
    try:
        return subprocess.run(command, cwd=root, input=stdin, capture_output=True, env=environment)
    except OSError:  # no such folder, or no git that can be run
        return None


def git_bytes(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails."""
    process = run_git(root, *arguments, stdin=stdin)
    if process is None or process.returncode != 0:
        return None
    return process.stdout


def git(root: str, *arguments: str) -> str | None:
    """What git prints, as text without its last line end, or None if it fails."""
    output = git_bytes(root, *arguments)
    if output is None:
        return None
    return output.decode(errors="replace").rstrip("\n")


def git_paths(root: str, command: str, *arguments: str) -> list[str]:
    """The fields, usually paths, that a git command prints under -z. Empty if it fails."""
    output = git_bytes(root, command, "-z", *arguments)
    if output is None:
        return []
    return split_fields(output)


def split_fields(output: bytes) -> list[str]:
    """The fields of output that git has separated with NUL bytes."""
    return list(filter(None, os.fsdecode(output).split("\0")))


def resolve_commit(root: str, revision: str) -> str | None:
    """The full id of the commit that `revision` names, or None if it names none."""
    return git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def read_blob(root: str, name: str) -> bytes | None:
    """The content of one `revision:path`, or None if there is no such file."""
    [blob] = read_blobs(root, [name])
    return blob


def read_blobs(root: str, names: list[str], *, may_fetch: bool = True) -> list[bytes | None]:
    """The content of each `revision:path`, or None where there is no such file.

    A partial clone fetches what it lacks, one file at a time, unless it may not.
    """
    if not names:
        return []
    # Git reads one name from each line, so one with a line end is spoilt and found missing.
    lines = [os.fsencode(name.replace("\n", "?")) + b"\n" for name in names]
    command = ["cat-file", "--batch"]
    if not may_fetch:
        command = [*WITHOUT_FETCHING, *command]
    output = git_bytes(root, *command, stdin=b"".join(lines))
    if not output:
        return [None] * len(names)
    return _split_blobs(output, len(names))


def _split_blobs(output: bytes, count: int) -> list[bytes | None]:
    """The `count` answers of `git cat-file --batch`, with None for each that is not a file.

    An answer is the line "ID KIND SIZE" followed by the content and a line end, or else a single
    line such as "NAME missing".
    """
    blobs: list[bytes | None] = []
    position = 0
    for _ in range(count):
        header_end = output.index(b"\n", position)
        header = output[position:header_end]
        position = header_end + 1
        blob = None
        if header[-1:].isdigit():
            _, kind, size = header.split(b" ")
            content_end = position + int(size)
            if kind == b"blob":
                blob = output[position:content_end]
            position = content_end + 1
        blobs.append(blob)
    return blobs
