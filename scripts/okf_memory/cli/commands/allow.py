"""`okf allow`: let a person clear values that only look like secrets."""

import argparse
import os
from collections.abc import Iterator

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.output import print_unredacted
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import is_at_terminal, says_yes
from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.format.text import line_end, line_start, one_line, short_hash
from okf_memory.governance.authority import NeedsPerson
from okf_memory.locations import CLEARED, display_path
from okf_memory.secrets.finding import find_secrets
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import PERSONAL_SCOPES, Memory
from okf_memory.write.transaction import Author, open_write

_LINE_WIDTH = 300
_FILE_TEXT = "A person found that the value with this digest is no secret.\n"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("held", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--text", help="a line that a write was refused for")
    parser.add_argument("--scope", default="project", help="project (default), user or local")
    parser.add_bundle()
    parser.epilog = "Asks about each apparent secret in the bundle, or in --text. Needs a terminal."


def run(args: Arguments) -> Reply:
    if args.held:
        raise Refusal(
            "Nothing was allowed. To allow a change that a hook refused, the user sends "
            f"`okf allow {' '.join(args.held)}` to the agent, as a message in that conversation. "
            "As a command, okf allow clears false alarms about secrets, and takes no file."
        )
    if not is_at_terminal():
        raise NeedsPerson("declares that a value is no secret")
    return on_memory(args, lambda memory: _reply(memory, args.scope, args.text))


def _reply(memory: Memory, scope: str, given_text: str | None) -> Reply:
    digests = _ask_and_clear(memory, scope, given_text)
    if not digests:
        return Reply({"cleared": []}, "Nothing was cleared.")
    text = f"Cleared {len(digests)} value(s)."
    if scope not in PERSONAL_SCOPES:
        folder = display_path(os.path.join(memory.bundle(scope).path, CLEARED))
        text += f" Commit {folder}/ to share that."
    return Reply({"cleared": digests}, text)


def _ask_and_clear(memory: Memory, scope: str, given_text: str | None) -> list[str]:
    """Ask about each value once, and record the digests of those that the person clears."""
    bundle = memory.bundle(scope)
    answers: dict[str, bool] = {}
    for place, text in _texts_in(bundle, given_text):
        for kind, line, start, end in find_secrets(text, [bundle.path]):
            digest = short_hash(text[start:end])
            if digest not in answers:
                shown = one_line(text[line_start(text, start) : line_end(text, start)], _LINE_WIDTH)
                value = one_line(text[start:end], _LINE_WIDTH)
                print_unredacted(f"{place}:{line}: {shown}\n  '{value}' looks like {kind}.")
                answers[digest] = says_yes("Is it safe for everyone with this repository to read?")
    digests = [digest for digest, is_cleared in answers.items() if is_cleared]
    if digests:
        with open_write(memory, bundle, Author(is_person=True)) as write:
            for digest in digests:
                write.put(f"{CLEARED}/{digest}", _FILE_TEXT)
    return digests


def _texts_in(bundle: Bundle, given_text: str | None) -> Iterator[tuple[str, str]]:
    if given_text is not None:
        yield "--text", given_text
        return
    for path in sorted([*bundle.files.fingerprints, *bundle.files.reserved]):
        yield path, read_text(bundle.path, path)
