"""argparse with the Go tool's habits: `-flag` for `--flag`, and flags anywhere."""

import argparse
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from okf_memory.errors import CannotRun, Refusal
from okf_memory.locations import okf_command

Arguments = argparse.Namespace

# Of a repeated flag, the last value counts. Whoever repeats one of these means both values.
_INSTEAD_OF_REPEATING = {
    "--tags": "Separate the tags with commas",
    "--filter": "Separate the conditions with commas",
    "--for-path": "Search for each path in turn",
}

# okf speaks only English, and looking for translations of argparse's words takes a fortieth of a
# search's time. There is no public way to switch that off.
argparse._ = str  # type: ignore[attr-defined]


class Reply(NamedTuple):
    """A command's result: `data` for --json, and `text` otherwise."""

    data: object
    text: str
    status: int = 0
    is_redacted: bool = False  # all of it comes from the cache, and so need not be scanned again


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
        """Accept the bundle as `args.bundle`. Call this after adding the other positionals."""
        self.add_argument("last", nargs="?", metavar="BUNDLE", help="default: found from here up")
        self.add_argument("--bundle", metavar="BUNDLE", help="the bundle, as a flag")

    def read(self, words: Sequence[str]) -> Arguments:
        """Parse a command's words, with its flags moved ahead of its positionals."""
        flags, positionals = self._separate(words)
        self._refuse_repeats(flags)
        if positionals:
            args = self.parse_args([*flags, "--", *positionals])
        else:
            args = self.parse_args(flags)
        if "last" in args:
            if args.bundle and args.last and args.bundle != args.last:
                self.error(f"Name the bundle once, not as '{args.last}' and '{args.bundle}'")
            args.bundle = args.bundle or args.last
        return args

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}. See: {okf_command(self.command, '--help')}")

    def _separate(self, words: Sequence[str]) -> tuple[list[str], list[str]]:
        """The flags, each as one word such as `--limit=5`, and the positionals."""
        flags = []
        positionals: list[str] = []
        remaining = iter(words)
        for word in remaining:
            if word == "--":
                positionals.extend(remaining)
                break
            name, equals, value = word.partition("=")
            flag = _with_two_dashes(name)
            action = self._option_string_actions.get(flag)
            if action is None:
                self._refuse_if_meant_as_flag(word, name)
                positionals.append(word)
            elif action.nargs is None and not equals:
                # It takes the next word. They are joined, so that a value may start with a dash.
                following = next(remaining, None)
                if following is not None:
                    flag += f"={following}"
                flags.append(flag)
            else:
                flags.append(flag + equals + value)
        return flags, positionals

    def _refuse_repeats(self, flags: list[str]) -> None:
        for name, advice in _INSTEAD_OF_REPEATING.items():
            values = {flag for flag in flags if flag.startswith(f"{name}=")}
            if len(values) > 1:
                self.error(f"Give {name} only once. {advice}")

    def _refuse_if_meant_as_flag(self, word: str, name: str) -> None:
        if word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in word:
            raise CannotRun(
                f"Unknown flag {name}. Put -- before it if it is text, "
                f"or see: {okf_command(self.command, '--help')}"
            )


def _with_two_dashes(name: str) -> str:
    """`--limit` for `-limit`. A word with no dash stays as it is, and so does `-h`."""
    if name == "-h" or not name.startswith("-"):
        return name
    return "--" + name.lstrip("-")
