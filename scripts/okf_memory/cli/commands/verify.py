import getpass
import re
import sys

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.write_commands import add_write_flags, ask, at_terminal, write_one
from okf_memory.format.trust import claims_human
from okf_memory.git.run import git
from okf_memory.governance.authority import NeedsPerson
from okf_memory.recall.show import show
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import VerifyRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, VerifyRequest)
    add_write_flags(parser)
    parser.epilog = (
        "The actor defaults to human:<your git e-mail>. Only that kind needs a terminal."
    )


def run(args: Arguments) -> Reply:
    request = request_from(args, VerifyRequest)
    args.actor = args.actor or f"human:{git('.', 'config', 'user.email') or getpass.getuser()}"
    if claims_human(args.actor):
        if not at_terminal():
            raise NeedsPerson("records a human review")
        concept = on_memory(args, lambda memory: show(memory, ShowRequest(request.concept_id)))
        # Control codes could hide text from the reviewer.
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", concept["raw_content"]), file=sys.stderr)
        ask(f"Record that {args.actor} has reviewed this text?")
        args.is_person = True
        request = request._replace(expected_hash=request.expected_hash or concept["hash"])
    return write_one(args, request, lambda result: f"Verified concept '{result['path']}'")
