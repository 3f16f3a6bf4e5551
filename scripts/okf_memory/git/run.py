"""Running git and reading what it prints."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import CompletedProcess, Popen

TRACKED_AND_UNTRACKED = ("--cached", "--others", "--exclude-standard")  # for ls-files
WITHOUT_FETCHING = ("-c", "protocol.allow=never")  # a partial clone would fetch what it lacks
# With these, git reads a large file piece by piece, and does not compress what it only hashes.
IN_LITTLE_MEMORY = (
    *("-c", "core.bigFileThreshold=8m", "-c", "pack.compression=0"),
    *("-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m"),
)
_PIECE_BYTES = 2**18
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
        return run_git_with(root, arguments, stdin, environment)

    from okf_memory.git.index_copy import sparing_index

    with sparing_index(_index_file(root), environment) as options:
        return run_git_with(root, options + arguments, stdin, environment)


def _index_file(folder: str) -> str:
    """The index that git uses when it runs in `folder`."""
    from okf_memory.git.worktrees import git_folder

    is_redirected = "GIT_INDEX_FILE" in os.environ or "GIT_DIR" in os.environ  # as in a git hook
    if is_redirected or not os.path.exists(os.path.join(folder, ".git")):
        answer = git_bytes(folder, "rev-parse", "--git-path", "index") or b""
        return os.path.join(folder, os.fsdecode(answer).rstrip("\n"))
    return os.path.join(git_folder(folder), "index")


def run_git_with(
    root: str,
    arguments: tuple[str, ...],
    stdin: bytes,
    environment: dict[str, str],
    timeout: float | None = None,
) -> "CompletedProcess[bytes] | None":
    """Git's finished process, with just this environment, or None if it cannot start.

    With a timeout, after which it raises TimeoutExpired, git runs unattended. It then has a session
    of its own, so it has no terminal to ask at, and finishes its step if we are killed.
    """
    import subprocess  # slow to load, and most searches and hooks never run git

    command = _git_command(arguments)
    if command is None:
        return None
    try:
        process = subprocess.Popen(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=timeout is not None,
        )
    except OSError:  # no such folder, or no git that can be run
        return None
    with process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except BaseException:
            if timeout is None or sys.platform == "win32":
                process.kill()
            else:
                import signal

                os.killpg(process.pid, signal.SIGTERM)  # with ssh, or whatever else it started
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _git_command(arguments: tuple[str, ...]) -> list[str] | None:
    """The words that run git with our settings, or None if there is no git."""
    program = find_git()
    if program is None:
        return None
    command = [program, "--no-optional-locks", "--literal-pathspecs"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    return [*command, *arguments]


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
    if "\0" in revision:  # which no command line can hold
        return None
    return git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def read_blob(root: str, name: str) -> bytes | None:
    """The content of one `revision:path`, or None if there is no such file."""
    [blob] = read_blobs(root, [name])
    return blob


def read_blobs(
    root: str, names: list[str], *, may_fetch: bool = True, largest: int | None = None
) -> list[bytes | None]:
    """The content of each `revision:path`. None if it is missing, or has over `largest` bytes."""
    with closing(BlobReader(root, may_fetch=may_fetch)) as blobs:
        return [blobs.read(name, largest) for name in names]


class BlobReader:
    """Files from git's history, through one process that starts at first need and ends at `close`.

    A partial clone fetches what it lacks, one file at a time, unless it may not.
    """

    def __init__(self, root: str, *, may_fetch: bool = True) -> None:
        self._root = root
        self._arguments: tuple[str, ...] = (*IN_LITTLE_MEMORY, "cat-file", "--batch")
        if not may_fetch:
            self._arguments = (*WITHOUT_FETCHING, *self._arguments)
        self._process: Popen[bytes] | None = None

    def read(self, name: str, largest: int | None = None) -> bytes | None:
        """The content of `revision:path`. None if it is missing, or has over `largest` bytes."""
        size, pieces = self.open(name)
        if size is None:
            return None
        if largest is not None and size > largest:
            self.close()  # quicker than reading past it
            return None
        return b"".join(pieces)

    def open(self, name: str) -> tuple[int | None, Iterator[bytes]]:
        """The size of `revision:path`, None if it is no file, and its pieces. Read them all."""
        # An answer is the line "ID KIND SIZE" followed by the content and a line end, or else a
        # single line such as "NAME missing".
        header = self._ask(name)
        if not header[-1:].isdigit():
            return None, iter(())
        _, kind, size = header.split(b" ")
        pieces = self._pieces(int(size))
        if kind != b"blob":
            list(pieces)
            return None, iter(())
        return int(size), pieces

    def close(self) -> None:
        process = self._process
        self._process = None
        if process:
            with suppress(OSError), process:
                pass  # leaving the block closes its pipes, and waits for it

    __del__ = close

    def _ask(self, name: str) -> bytes:
        """The first line of git's answer, or none if git cannot start or has given up."""
        import subprocess

        header = b""
        with suppress(OSError):
            if self._process is None and (command := _git_command(self._arguments)):
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(
                    command, cwd=self._root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
                )
            if self._process and self._process.stdin and self._process.stdout:
                # Git reads one name from each line, so one with a line end is found missing.
                self._process.stdin.write(os.fsencode(name.replace("\n", "?")) + b"\n")
                self._process.stdin.flush()
                header = self._process.stdout.readline().rstrip()
        if not header:
            self.close()
        return header

    def _pieces(self, size: int) -> Iterator[bytes]:
        assert self._process and self._process.stdout
        for left in range(size, 0, -_PIECE_BYTES):
            yield self._process.stdout.read(min(_PIECE_BYTES, left))
        self._process.stdout.readline()
