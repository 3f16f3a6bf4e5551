"""What the hooks want to know of a command, apart from its writes."""

import os
import re
from typing import NamedTuple

from okf_memory.shell.git_steps import GitStep
from okf_memory.shell.script import READS_FROM, Step

# Programs that have no option with which to write a file.
_READERS = (
    f"{READS_FROM} [ basename cat cmp cut date diff dirname du echo egrep false grep head jq \
ls nl printf pwd realpath rg sleep stat tail test tr true wc which"
)
SEARCHERS = ("grep", "egrep", "rg", "ag", "ack")
_DETACHERS = ("setsid", "tmux", "screen -", "Start-Job", "Start-Process")
# What may stand around a path in a word: `--file=PATH`, `HEAD:PATH`, `PATH:12` or `PATH::test`.
_AROUND_PATH = "[=:]"
_LONGEST_PATH = 1_000


class Reach(NamedTuple):
    """The ways in which a command may change files. With none of them, it only reads."""

    moves: bool  # it has one of git's moves: see git_steps.py
    stages: bool  # it has another git command that may change the index
    edits: bool  # it has a step that may write anything
    unstashes: bool  # it pops or applies a stash
    revisions: list[str]  # what its merges and cherry-picks bring in


def reach_of(steps: list[Step]) -> Reach:
    moves = stages = edits = unstashes = False
    revisions = []
    for step in steps:
        if step.program == "git":
            git = GitStep(step)
            if git.is_move:
                moves = True
                unstashes = unstashes or git.is_stash("pop", "apply", "branch")
                # These can lose what the same command has stashed.
                edits = edits or git.is_stash("drop", "clear")
                if git.command in ("merge", "cherry-pick"):
                    revisions += [word for word in git.arguments.operands if word.isprintable()]
            elif not git.only_reads:
                stages = True
                edits = edits or not git.only_records
        elif step.words[:3] == ["gh", "pr", "checkout"]:
            moves = True
        elif step.program not in _READERS.split():
            edits = True
    return Reach(moves, stages, edits, unstashes, revisions)


def may_detach(command: str) -> bool:
    """Whether a command may leave a program running. A needless yes costs only a second look."""
    if any(word in command for word in _DETACHERS):
        return True
    for sign in ("&&", ">&", "&>", "|&", "<&"):
        command = command.replace(sign, "")
    return "&" in command


def named_paths(steps: list[Step]) -> list[str]:
    """The files that the steps name, and the folders that they search. All of them exist."""
    paths: dict[str, None] = {}
    for step in steps:
        if step.program == "git":
            step = GitStep(step).step
        # These show no file, and okf shows the rules itself.
        is_okf = step.program == "okf" or any(word.endswith("okf.py") for word in step.words[:2])
        if is_okf or step.program in ("echo", "printf"):
            continue
        for path in _possible_paths(step):
            if os.path.isfile(path) or (step.program in SEARCHERS and _is_named_folder(path, step)):
                paths[os.path.normpath(path)] = None
    return list(paths)


def places_reached(steps: list[Step]) -> set[str]:
    """The folders in which the steps run, and those of all that they name."""
    folders = set()
    for step in steps:
        if step.program == "git":
            step = GitStep(step).step
        for path in [step.path("."), *_possible_paths(step)]:
            if path and os.path.isdir(path):
                folders.add(os.path.realpath(path))
            elif path and os.path.isfile(path):
                folders.add(os.path.dirname(os.path.realpath(path)))
    return folders


def folders_to_come(steps: list[Step]) -> list[str]:
    """The folders that are not there yet, in which a step runs or git adds a worktree."""
    paths: set[str | None] = set()
    for step in steps:
        if step.program == "git":
            git = GitStep(step)
            step = git.step
            if git.command == "worktree":
                paths.update(map(step.path, git.arguments.operands[1:2]))
        paths.add(step.path("."))
    return sorted(os.path.realpath(path) for path in paths if path and not os.path.exists(path))


def _possible_paths(step: Step) -> list[str]:
    words = step.words[1:]
    if "/" in step.words[0] and not os.path.isabs(step.words[0]):  # a script of the project's
        words = step.words
    paths = []
    for word in words:
        if len(word) <= _LONGEST_PATH:
            parts = dict.fromkeys([word, *re.split(_AROUND_PATH, word)])
            paths += [path for part in parts if (path := step.path(part))]
    return paths


def _is_named_folder(path: str, step: Step) -> bool:
    return os.path.isdir(path) and os.path.normpath(path) != os.path.normpath(step.folder)
