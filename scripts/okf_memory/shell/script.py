"""A command line as a list of steps, each one program with its arguments and its folder."""

import os
import re
from itertools import pairwise
from typing import Literal, NamedTuple

from okf_memory.locations import plain_path
from okf_memory.shell.arguments import UNKNOWN, program_name, without_wrappers

Dialect = Literal["bash", "powershell"]

# A redirect is a step of its own, with one of these in place of a program.
WRITES_TO = ">"
READS_FROM = "<"
SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_MAKE_NO_FOLDER = ("[", "test", "cat", "echo", "ls", "pwd", "true")
_MOST_STEPS = 5_000
# With nothing that a shell would expand or act on, the spaces alone separate the words.
_PLAIN_WORDS = r"[\w./-]+(?: [\w ./:=@%+-]*)?"


class Step(NamedTuple):
    folder: str
    words: list[str]  # as the program gets them, with UNKNOWN for what only running would tell

    @property
    def program(self) -> str:
        return program_name(self.words[0])

    def path(self, word: str) -> str | None:
        """The absolute path that a word names, or None if that cannot be told."""
        path = os.path.join(self.folder, plain_path(word))
        if not word or UNKNOWN in path:
            return None
        return path


class Script:
    """Collects the steps that a reader finds, and follows the shell's folder and variables."""

    def __init__(self, folder: str) -> None:
        self.steps: list[Step] = []
        self.folder = folder
        self.variables: dict[str, str] = {}
        self._previous_folder = UNKNOWN
        self._pushed_folders: list[str] = []

    def read(self, command: str, dialect: Dialect) -> None:
        """Add the steps of `command`. Each reader is loaded only for a command that needs it."""
        if dialect == "powershell":
            from okf_memory.shell.powershell import read_powershell

            read_powershell(command, self)
        elif re.fullmatch(_PLAIN_WORDS, command):
            self.run(command.split())
        else:
            from okf_memory.shell.bash import read_bash

            read_bash(command, self)

    def read_in_subshell(self, command: str, dialect: Dialect) -> None:
        folder = self.folder
        self.read(command, dialect)
        self.folder = folder

    def run(self, words: list[str]) -> None:
        """Add one program's step, or the steps of the script that it is given."""
        if len(self.steps) > _MOST_STEPS:
            raise RecursionError
        words = without_wrappers(words)
        if not words or words == [WRITES_TO, "/dev/null"]:
            return
        program = program_name(words[0])
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, words[1:])
        elif program in ("read", "unset", "mapfile"):
            self.variables.update(dict.fromkeys(words[1:], UNKNOWN))
        elif program == "eval":
            self.read(" ".join(words[1:]), "bash")
        elif program in SHELLS and (inner := _word_after(r"-[a-z]*c[a-z]*", words)):
            self.read_in_subshell(inner, "bash")
        elif program in ("pwsh", "powershell") and (inner := _word_after("(?i)-c(ommand)?", words)):
            self.read_in_subshell(inner, "powershell")
        else:
            self.steps.append(Step(self.folder, words))

    def undo_failed_cd(self) -> None:
        """Call after a statement. Go back, if no step can have made the folder that it entered."""
        if UNKNOWN in self.folder or os.path.isdir(self.folder):
            return
        for step in self.steps:
            if step.program in ("exit", "return"):  # as in `cd build || exit`
                return
            if step.folder != self.folder and step.program not in _MAKE_NO_FOLDER:
                return
        if os.path.isdir(self._previous_folder):
            self.folder = self._previous_folder

    def value_of(self, variable: str) -> str:
        if variable == "PWD":
            return self.folder
        return self.variables.get(variable, os.environ.get(variable, UNKNOWN))

    def _change_folder(self, program: str, arguments: list[str]) -> None:
        operands = [word for word in arguments if word not in ("-L", "-P", "--")]
        if program == "popd":
            target = UNKNOWN
            if self._pushed_folders:
                target = self._pushed_folders.pop()
        elif operands == ["-"]:
            target = self._previous_folder
        elif operands:
            target = operands[0]
        else:
            target = os.path.expanduser("~")
        if program == "pushd":
            self._pushed_folders.append(self.folder)
        self._previous_folder = self.folder
        self.folder = os.path.join(self.folder, plain_path(target))
        if UNKNOWN not in self.folder:
            self.folder = os.path.normpath(self.folder)


def read_steps(command: str, dialect: Dialect, folder: str) -> list[Step]:
    """The steps of a command that starts in `folder`. What cannot be read is an UNKNOWN step."""
    script = Script(folder)
    try:
        script.read(command, dialect)
    except RecursionError:  # it is nested too deeply, or loops too often
        script.steps.append(Step(folder, [UNKNOWN]))
    return script.steps


def _word_after(option: str, words: list[str]) -> str | None:
    for word, following in pairwise(words):
        if re.fullmatch(option, word):
            return following
    return None
