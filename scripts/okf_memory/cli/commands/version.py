"""`okf version`."""

from okf_memory import __version__
from okf_memory.cli.parser import Arguments, Parser, Reply


def add_arguments(parser: Parser) -> None:
    """There are none."""


def run(args: Arguments) -> Reply:
    data = {"version": __version__, "okf_version": "0.2"}
    return Reply(data, f"okf version v{__version__} (OKF v0.2 specification)")
