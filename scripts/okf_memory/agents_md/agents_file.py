"""Finding, reading and writing an AGENTS.md and the files beside it, all within the project."""

import os

from okf_memory import limits
from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.disk.durable import save_file
from okf_memory.errors import Refusal
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import display_path, is_inside, nearest_folder_with, okf_command

AGENTS_MD = "AGENTS.md"


def default_root() -> str:
    """The nearest folder with an AGENTS.md in this worktree, or else its root.

    Outside git, it is the current folder.
    """
    here = os.getcwd()
    if not worktree_root(here):
        return here
    return nearest_folder_with(here, AGENTS_MD, ".git") or here


def default_lint_root() -> str:
    """Like `default_root`, but without an AGENTS.md there, the nearest folder with a CLAUDE.md."""
    root = default_root()
    if os.path.lexists(os.path.join(root, AGENTS_MD)) or not worktree_root(root):
        return root
    return nearest_folder_with(os.getcwd(), *CLAUDE_MD_FILES, ".git") or root


def instructions_in(folder: str) -> str:
    """The folder's AGENTS.md or, if it has only a file of Claude Code's, that one."""
    for name in (AGENTS_MD, *CLAUDE_MD_FILES):
        if os.path.lexists(os.path.join(folder, name)):
            return os.path.join(folder, name)
    return os.path.join(folder, AGENTS_MD)


def agents_command(root: str, *words: str) -> str:
    """The command line of `okf agents` with `words`, for the project in the folder `root`."""
    return okf_command("agents", *words, "--root", display_path(root))


def read_instructions(file: str) -> str:
    """The exact text of `file`, with its line ends. Refuses one that is missing or unfit."""
    shown = display_path(file)
    if not os.path.isfile(file):
        command = agents_command(os.path.dirname(os.path.abspath(file)), "init")
        raise Refusal(f"There is no file {shown}. To start an AGENTS.md, run: {command}")
    size = os.path.getsize(file)
    limits.enforce(f"The size of {shown}", size, limits.CONCEPT_BYTES, "Shorten the file.")
    try:
        with open(file, encoding="utf-8", newline="") as stream:
            return stream.read()
    except UnicodeDecodeError:
        raise Refusal(f"{shown} is not UTF-8. Save it as UTF-8 and try again.") from None


def write_instructions(file: str, text: str, root: str) -> None:
    """Replace the text of `file` or, if it is a symlink, of the file that it leads to."""
    save_file(real_path_in_project(file, root), text.encode())


def real_path_in_project(path: str, root: str) -> str:
    """`path` with its symlinks followed. Refuses if that leaves the repository around `root`."""
    real_path = os.path.realpath(path)
    real_root = os.path.realpath(root)
    project = worktree_root(real_root) or real_root
    if not is_inside(real_path, project):
        raise Refusal(
            f"{display_path(path)} leads out of the project, to {real_path}. Remove that symlink."
        )
    return real_path
