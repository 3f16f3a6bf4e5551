"""What a git command does to the files of the worktree.

A "move" is a checkout, switch, pull, stash, merge, rebase or the like. It changes files, but brings
in only what someone has already committed or stashed.
"""

import os
from itertools import pairwise

from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import plain_path
from okf_memory.shell.arguments import UNKNOWN, Arguments, after_options
from okf_memory.shell.expansion import expand
from okf_memory.shell.script import Step

_GLOBAL_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree")
_OPTIONS = "-b -B --orphan --source -m --message"
_MOVES = "checkout switch pull stash merge rebase cherry-pick sparse-checkout"
_READERS = "blame branch cat-file describe diff fetch grep log ls-files ls-tree merge-base reflog \
remote rev-list rev-parse shortlog show status tag"
# They change no file themselves, though a git hook that they run may.
_RECORDERS = "add commit push"


class GitStep:
    def __init__(self, step: Step) -> None:
        rest = after_options(step.words[1:], _GLOBAL_OPTIONS)
        options = step.words[1 : len(step.words) - len(rest)]
        folder = step.folder
        for option, value in pairwise(options):
            if option == "-C":
                folder = os.path.join(folder, plain_path(value))
        if any(option.startswith(("--git-dir", "--work-tree")) for option in options):
            folder = UNKNOWN
        self.step = Step(folder, rest or [""])
        self.command = self.step.words[0]
        with_value = _OPTIONS
        if self.command in ("checkout", "restore"):  # where -m means "merge"
            with_value = "-b -B --orphan --source -s --conflict"
        self.arguments = Arguments(rest[1:], with_value)

    @property
    def only_reads(self) -> bool:
        return self.command in _READERS.split() and not self.arguments.has("--output")

    @property
    def only_records(self) -> bool:
        return self.command in _RECORDERS.split()

    @property
    def is_move(self) -> bool:
        if self.command == "submodule":
            return self.arguments.operands[:1] == ["update"]
        if self.command == "reset":  # without --hard it changes no file, but moves HEAD
            return not self.arguments.has("--hard")
        if self.command == "bisect":
            return "run" not in self.arguments.operands
        if self.command not in _MOVES.split():
            return False
        if self.command == "rebase":
            return not self.arguments.has("-x", "--exec")
        _, pathspecs = self._restored_pathspecs()
        return not pathspecs and not self.arguments.has("-p", "--patch", "--pathspec-from-file")

    def is_stash(self, *actions: str) -> bool:
        """Whether it is `git stash` with one of these actions."""
        return self.command == "stash" and next(iter(self.arguments.operands), "") in actions

    def restored(self) -> tuple[str, list[str]]:
        """The revision from which it overwrites files, and those files or their folders."""
        revision, pathspecs = self._restored_pathspecs()
        return revision, self.paths(pathspecs)

    def paths(self, pathspecs: list[str]) -> list[str]:
        """The paths that pathspecs name. None, if one of them excludes something."""
        if UNKNOWN in self.step.folder:
            return []
        paths = []
        for pathspec in pathspecs:
            if pathspec.startswith(":/"):
                root = worktree_root(os.path.normpath(self.step.folder)) or self.step.folder
                pathspec = os.path.join(root, pathspec.removeprefix(":/"))
            elif pathspec.startswith(":"):
                return []
            for word in expand(pathspec, self.step.folder):
                if path := self.step.path(word):
                    paths.append(path)
        return paths

    def _restored_pathspecs(self) -> tuple[str, list[str]]:
        arguments = self.arguments
        if self.command == "restore":
            if arguments.has("--staged", "-S") and not arguments.has("--worktree", "-W"):
                return "", []
            default = ""
            if arguments.has("--staged", "-S"):
                default = "HEAD"
            return next(iter(arguments.values("--source", "-s")), default), arguments.operands
        if self.command == "checkout":
            revision, pathspecs = self._checked_out()
            if pathspecs:
                return revision, pathspecs
        is_forced = arguments.has("-f", "--force", "--discard-changes")
        if self.command in ("checkout", "switch") and is_forced:
            return "HEAD", [":/"]
        if self.command == "reset" and arguments.has("--hard"):
            return next(iter(arguments.operands), "HEAD"), [":/"]
        return "", []

    def _checked_out(self) -> tuple[str, list[str]]:
        """The revision and the pathspecs of `git checkout [REVISION] [--] [PATHSPEC...]`."""
        operands = self.arguments.operands
        if not operands or self.arguments.has("-b", "-B", "--orphan"):
            return "", []
        after_dashes = self.arguments.after_dashes
        if after_dashes is not None and len(after_dashes) == len(operands):
            return "", operands
        if after_dashes is None and self._is_pathspec(operands[0]):
            return "", operands
        return operands[0], operands[1:]

    def _is_pathspec(self, word: str) -> bool:
        """Whether git takes the first operand of a checkout for a path. A branch comes first."""
        if not any(map(os.path.lexists, self.paths([word]))):
            return False
        from okf_memory.git.run import git, resolve_commit

        if resolve_commit(self.step.folder, word):
            return False
        return not git(self.step.folder, "for-each-ref", f"refs/remotes/*/{word}")
