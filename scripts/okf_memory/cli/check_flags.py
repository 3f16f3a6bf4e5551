"""The flags that give a concept its checks: `--forbid PATTERN --example TEXT`, and the like."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace

from okf_memory.cli.parser import Parser

_FLAGS = {
    "--forbid": ("REGEX", "a check: no governed file may gain a match"),
    "--forbid-code": ("PATTERN", "the same for an ast-grep pattern, such as 'fetch($$$)'"),
    "--require": ("REGEX", "a check: each governed file that changes must match"),
    "--change-with": ("PATH", "a check: a change to governed files must change this too"),
    "--forbid-command": ("REGEX", "a check: no shell command of an agent may match"),
    "--example": ("TEXT", "after each --forbid flag: text that it must catch"),
}


def add_check_flags(parser: Parser) -> None:
    for flag, (metavar, help_text) in _FLAGS.items():
        parser.add_argument(
            flag, dest="checks", action=_AddToChecks, metavar=metavar, help=help_text
        )


class _AddToChecks(Action):
    """Collects the checks in order, so that an example goes with the flag before it."""

    def __call__(
        self, parser: ArgumentParser, args: Namespace, value: object, flag: str | None = None
    ) -> None:
        key = self.option_strings[0].removeprefix("--").replace("-", "_")
        checks = args.checks or []
        if key != "example":
            checks.append({key: value})
        elif checks and key not in checks[-1]:
            checks[-1][key] = value
        else:
            raise ArgumentError(self, "give one, straight after the --forbid flag that it is for")
        args.checks = checks
