"""What the writing commands share: their flags, the question to a person, and the reply."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.governance.authority import NeedsPerson
from okf_memory.requests.writes import WriteRequest
from okf_memory.write.batch import AWAITS_FOLD, Outcome, perform
from okf_memory.write.transaction import Author, WriteOptions


def add_write_flags(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--actor", help="who is writing (default: agent/cli)")
    parser.add_argument("--no-log", action="store_true", help="add no log line")
    parser.add_argument("--dry-run", action="store_true", help="show the diff and write nothing")


def add_no_index_flag(parser: Parser) -> None:
    parser.add_argument("--no-index", action="store_true", help="add no index entry")


def write_one(
    args: Arguments, request: WriteRequest, sentence: Callable[[dict[str, Any]], str]
) -> Reply:
    """Perform one request. `sentence` words its result."""
    outcome = perform_for_caller(args, [request])
    result = {key: value for key, value in outcome.results[0].items() if key != "op"}
    data = {"status": "success", **result, "pending": outcome.pending}
    if args.dry_run:
        return Reply({**data, "dry_run": True, "diff": outcome.diff}, dry_run_text(outcome))
    unchanged = result.get("changed") is False
    said = f"Nothing to change in '{result['path']}'" if unchanged else sentence(result)
    lines = [f"{said} in '{outcome.bundle}'"]
    lines += filter(None, [result.get("warning"), AWAITS_FOLD if outcome.pending else None])
    return Reply(data, "\n".join(lines))


def dry_run_text(outcome: Outcome) -> str:
    return f"{outcome.diff}Dry run: nothing was written."


def perform_for_caller(args: Arguments, requests: Sequence[WriteRequest]) -> Outcome:
    """Perform the requests, asking the person at the terminal for what an agent may not do."""

    def attempt(is_person: bool) -> Outcome:
        author = Author(args.actor or Author().actor, is_person)
        lists = not getattr(args, "no_index", False)
        options = WriteOptions(dry_run=args.dry_run, logs=not args.no_log, lists=lists)
        return on_memory(args, lambda m: perform(m, requests, author, options))

    try:
        return attempt(getattr(args, "is_person", False))
    except NeedsPerson as need:
        if not at_terminal():
            raise
        ask(f"This {need.what}. Go ahead?")
        return attempt(True)


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> None:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was written.")
