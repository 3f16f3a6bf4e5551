"""Reading a command line for the Make targets and package scripts that it asks for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMENT_OR_QUOTED_TEXT = r"""(?:^|\s)#.*|"[^"]*"|'[^']*'"""
_BETWEEN_COMMANDS = r"&&|\|\||[;|]"
# What may stand before the program: "$ CI=1 ".
_PROMPT_AND_VARIABLES = r"^\s*(?:\$ )?(?:\w+=\S*\s+)*"
# An option whose value would otherwise be taken for a target: "-C docs".
_OPTION_WITH_VALUE = r"\s(?:-C|-f|-F|--filter|--prefix|--dir|--cwd|--workspace)\s+\S+"
# A real name, as opposed to a placeholder such as <target> or $NAME.
_NAME = r"\w[\w:./-]*"

# "make sure that ..." and "make a copy" are English, and so is any long run of words.
_ENGLISH_AFTER_MAKE = ("sure", "a", "the", "it")
_MOST_TARGETS = 4

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
# All but npm also take their own commands and any installed program in place of a script. So for
# them a name counts only if it has a colon, as test:unit does, or is one of the usual few.
_SURELY_A_SCRIPT = r"\w[\w-]*:[\w:-]*\w|build|dev|lint|test|typecheck|format"


class BuildCall(NamedTuple):
    program: str  # "make", or a package manager
    name: str  # the target or script


def build_calls_in(command_line: str) -> Iterator[BuildCall]:
    """Each target or script asked for. `make lint && npm run build` gives two."""
    command_line = re.sub(_COMMENT_OR_QUOTED_TEXT, "", command_line)
    for command in re.split(_BETWEEN_COMMANDS, command_line):
        words = _words_without_options(command)
        if not words:
            continue
        program, *arguments = words
        # Neither a variable (CC=clang) nor an option's number (-j 4) is a name.
        arguments = [word for word in arguments if "=" not in word and not word.isdigit()]
        if not arguments:
            continue
        if program == "make":
            names = _make_targets(arguments)
        else:
            names = _package_scripts(program, arguments)
        for name in names:
            if re.fullmatch(_NAME, name):
                yield BuildCall(program, name)


def _words_without_options(command: str) -> list[str]:
    command = re.sub(_PROMPT_AND_VARIABLES, "", command)
    command = re.sub(_OPTION_WITH_VALUE, "", command)
    return [word for word in command.split() if not word.startswith("-")]


def _make_targets(arguments: list[str]) -> list[str]:
    if arguments[0] in _ENGLISH_AFTER_MAKE or len(arguments) > _MOST_TARGETS:
        return []
    return arguments


def _package_scripts(program: str, arguments: list[str]) -> list[str]:
    """The one script that `program` is surely asked to run, or none."""
    if program not in _PACKAGE_MANAGERS:
        return []
    subcommand, *rest = arguments
    if subcommand in ("run", "run-script") and rest:
        script = rest[0]
    elif program in ("pnpm", "yarn") or (program == "npm" and subcommand == "test"):
        script = subcommand  # these need no `run`
    else:
        return []
    if program == "npm" or re.fullmatch(_SURELY_A_SCRIPT, script):
        return [script]
    return []
