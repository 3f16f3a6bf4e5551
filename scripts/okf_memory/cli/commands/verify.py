"""`okf verify`: record a review of a concept. A person's review is given at a terminal."""

import getpass
import sys

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.write_commands import (
    add_write_flags,
    is_at_terminal,
    options_from,
    require_yes,
    write_one,
)
from okf_memory.format.trust import claims_human
from okf_memory.git.run import git
from okf_memory.governance.authority import NeedsPerson
from okf_memory.recall.show import show
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import VerifyRequest
from okf_memory.write.transaction import Author


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, VerifyRequest)
    add_write_flags(parser)
    parser.epilog = (
        "The actor defaults to human:<your git e-mail>. Only that kind needs a terminal."
    )


def run(args: Arguments) -> Reply:
    request = request_from(args, VerifyRequest)
    options = options_from(args)
    actor = args.actor or _current_person()
    if not claims_human(actor):
        return write_one(args, request, Author(actor), options)
    reviewed_hash = _ask_for_review(args, request.concept_id, actor)
    if not request.expected_hash:
        # The file may change while the person reads.
        request = request._replace(expected_hash=reviewed_hash)
    return write_one(args, request, Author(actor, is_person=True), options)


def _current_person() -> str:
    """The actor for whoever runs the command, such as human:name@example.com."""
    name = git(".", "config", "user.email") or getpass.getuser()
    return f"human:{name}"


def _ask_for_review(args: Arguments, concept_id: str, actor: str) -> str:
    """Show the concept to the person, and once they agree return the hash of what they saw."""
    if not is_at_terminal():
        raise NeedsPerson("records a human review")
    concept = on_memory(args, lambda memory: show(memory, ShowRequest(concept_id)))
    print(concept["raw_content"], file=sys.stderr)
    require_yes(f"Record that {actor} has reviewed this text?")
    return concept["hash"]
