"""The forms of a shell command in which `forbid_command` looks for its pattern."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from okf_memory.shell.arguments import UNKNOWN, program_name, without_wrappers
from okf_memory.shell.git_steps import GitStep
from okf_memory.shell.script import Dialect, Script, Step

_HERE_DOCUMENT = (
    r"(?ms)(?<!<)<<-?[ \t]*['\"\\]?(?P<end>[A-Za-z_]\w*+)['\"]?(?P<rest>[^\n]*+)"
    r"(?P<body>.*?)(?:^[ \t]*(?P=end)$|\Z)"
)
_TOKEN = (
    r"(?s)(?P<comment>\#[^\n]*)|(?P<operator>[;&|()\n]+)|(?P<redirect>[<>]+&?)"
    r"""|(?>[^\s;&|()<>'"\\]|\\.|'[^']*+'?|"(?>[^"\\]|\\.)*+"?)++"""
)
_PATCHERS = ("apply_patch", "applypatch", "patch")
_PRINTERS = ("echo", "printf", "write-host", "write-output")
# Programs that print, search for or store their arguments, and never act on them.
_QUOTERS = (*_PRINTERS, "grep", "egrep", "rg", "ag", "okf", "apply_patch", "applypatch")
# Programs that keep or post text: a here-document, or the value of a message option.
_KEEPERS = ("git", "gh", "glab", "hg", "jj", "svn", "cat", "tee", *_PATCHERS)
_PIPE_TO_ACT_ON = rf"\|(?!\s*({'|'.join(_PATCHERS)}|git apply)\b)"
_MESSAGE_OPTION = r"-[a-z]*m|-S|--(message|body|title|notes|description|grep)"
_NO_TEXT = "…"


class CommandForms(NamedTuple):
    """The first two lack text that is only quoted, such as a commit's message."""

    simple: list[str]  # each simple command, both as it was typed and as it would run
    whole: str  # with its pipes and other operators
    quoting: list[str]  # the simple commands such as `echo`, with all their text
    as_typed: list[str]  # every simple command, and the whole, with all their text


class _Recorder(Script):
    """Keeps the words of every simple command, with wrappers such as `sudo`."""

    def __init__(self) -> None:
        super().__init__(UNKNOWN)  # with no folder, no glob is expanded
        self.commands: list[list[str]] = []

    def run(self, words: list[str]) -> None:
        self.commands.append(words)
        super().run(words)

    def value_of(self, variable: str) -> str:
        # A value from the environment may be a secret, and an offence is quoted.
        return self.variables.get(variable, f"${variable}")


def forms_of(command: str, dialect: Dialect) -> CommandForms:
    typed, whole = _read_as_typed(command)
    recorder = _Recorder()
    with suppress(RecursionError):  # it is too deep or long to follow, but has been read as typed
        recorder.read(command, dialect)
    commands = [*typed, *recorder.commands]
    commands += [_in_plain_form(words) for words in commands]
    quoting = [_in_plain_form(words) for words in commands if _program_of(words) in _QUOTERS]
    simple = _as_texts(map(_without_quoted_text, commands))
    return CommandForms(simple, whole, _as_texts(quoting), [*_as_texts(commands), command])


def _as_texts(commands: Iterable[list[str]]) -> list[str]:
    texts = [" ".join(words).replace(UNKNOWN, _NO_TEXT) for words in commands if words]
    return list(dict.fromkeys(texts))


def _read_as_typed(command: str) -> tuple[list[list[str]], str]:
    """The words of each statement with their quotes, and all of them with their operators."""
    command = re.sub(_HERE_DOCUMENT, _without_kept_text, command.replace("\\\n", " "))
    statements: list[list[str]] = [[]]
    whole = []
    for token in re.finditer(_TOKEN, f"{command}\n"):
        if token["operator"]:
            whole += [*_without_quoted_text(statements[-1]), token[0]]
            statements.append([])
        elif not token["comment"]:
            statements[-1].append(token[0])
    return statements, " ".join(whole).replace(" \n ", "\n").strip()


def _without_kept_text(document: re.Match[str]) -> str:
    """A here-document's first line, and its body too if a program such as psql acts on that."""
    line_start = document.string.rfind("\n", 0, document.start()) + 1
    *_, statement = re.split(r"[;&|(]", document.string[line_start : document.start()])
    is_kept = _program_of(statement.split()) in (*_KEEPERS, "okf")
    if is_kept and not re.search(_PIPE_TO_ACT_ON, document["rest"]):
        return document["rest"]
    return f"{document['rest']}{document['body']}"


def _without_quoted_text(words: list[str]) -> list[str]:
    program = _program_of(words)
    arguments_start = len(words) - len(_without_prefixes(words)) + 1
    kept = words[:arguments_start]
    for position in range(arguments_start, len(words)):
        word = words[position]
        previous = words[position - 1]
        option, equals, _ = word.partition("=")
        if word.startswith(("<", ">")) or previous[:1] in ("<", ">"):
            kept.append(word)
        elif program in _QUOTERS or (program in _KEEPERS and _takes_message(previous, word)):
            kept.append(_NO_TEXT)
        elif program in _KEEPERS and equals and re.fullmatch(_MESSAGE_OPTION, option):
            kept.append(f"{option}={_NO_TEXT}")
        else:
            kept.append(word)
    return kept


def _takes_message(option: str, value: str) -> bool:
    """One plain word may be no message: `git branch -m main` renames a branch."""
    is_text = len(value.split()) > 1
    return is_text and bool(re.fullmatch(f"{_MESSAGE_OPTION}|-[bt]", option))


def _program_of(words: list[str]) -> str:
    words = _without_prefixes(words)
    if not words:
        return ""
    if any(word.strip("'\"").endswith("okf.py") for word in words[:2]):
        return "okf"
    if words[:2] == ["git", "grep"]:
        return "grep"
    return program_name(words[0]).lower()


def _without_prefixes(words: list[str]) -> list[str]:
    """The words from the program on, without keywords, assignments and wrappers."""
    for position, word in enumerate(words):
        if not re.fullmatch(r"(?s)[!{]|do|then|else|if|while|\w+=.*", word):
            return without_wrappers(words[position:])
    return []


def _in_plain_form(words: list[str]) -> list[str]:
    """`git push`, for `sudo /usr/bin/git -C app push`."""
    words = _without_prefixes(words)
    if not words:
        return []
    program = program_name(words[0])
    if program == "git":
        return [program, *GitStep(Step(UNKNOWN, words)).step.words]
    return [program, *words[1:]]
