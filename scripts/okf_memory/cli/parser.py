"""argparse with the Go tool's habits: `-flag` for `--flag`, and flags anywhere."""

import argparse
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from okf_memory.errors import CannotRun, Refusal
from okf_memory.locations import okf_command

Arguments = argparse.Namespace
# Our messages are in English, and looking for a translation of its own costs argparse 2 ms.
vars(argparse)["_"] = lambda message: message


class Reply(NamedTuple):
    """A command's result: `data` for --json, `text` otherwise."""

    data: Any
    text: str
    status: int = 0


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, summary: str) -> None:
        super().__init__(
            prog=f"okf {command}",
            description=f"{summary[0].upper()}{summary[1:]}.",
            allow_abbrev=False,
            # A fixed width spares argparse from importing shutil on every call.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
        )
        self.command = command
        self.add_argument("--json", action="store_true", help="print JSON")

    def add_bundle(self) -> None:
        """Accept the bundle as `args.bundle`. Call this after the other positionals."""
        self.add_argument("last", nargs="?", metavar="BUNDLE", help="default: found from here up")
        self.add_argument("--bundle", metavar="BUNDLE", help="the bundle, as a flag")

    def read(self, words: Sequence[str]) -> Arguments:
        flags: list[str] = []
        positionals: list[str] = []
        remaining = iter(words)
        for word in remaining:
            name, equals, value = word.partition("=")
            flag = name if name == "-h" else "--" + name.lstrip("-")
            action = self._option_string_actions.get(flag) if word.startswith("-") else None
            if word == "--":
                positionals.extend(remaining)
            elif action and action.nargs is None and not equals:
                # Joined, so that a value may itself start with a dash.
                following = next(remaining, None)
                flags.append(flag if following is None else f"{flag}={following}")
            elif action:
                flags.append(flag + equals + value)
            elif word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in word:
                raise CannotRun(
                    f"Unknown flag {name}. Put -- before it if it is text, "
                    f"or see: {okf_command(self.command, '--help')}"
                )
            else:
                positionals.append(word)
        args = self.parse_args([*flags, "--", *positionals] if positionals else flags)
        if "last" in args:
            args.bundle = args.bundle or args.last
        return args

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}. See: {okf_command(self.command, '--help')}")
