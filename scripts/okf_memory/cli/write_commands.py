"""What the writing commands share: their flags, the question to a person, and the reply."""

import os
import sys
from collections.abc import Sequence

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.errors import NoBundle, Refusal
from okf_memory.format.text import one_line
from okf_memory.governance.authority import NeedsPerson
from okf_memory.locations import nearest_folder_with
from okf_memory.requests.writes import CreateRequest, WriteRequest
from okf_memory.store.discovery import advice_if_elsewhere
from okf_memory.store.memory import Memory
from okf_memory.write.batch import AWAITS_FOLD, Outcome, perform
from okf_memory.write.results import WriteResult
from okf_memory.write.transaction import Author, WriteOptions

_PAST_TENSE = {
    "update": "Updated",
    "deprecate": "Deprecated",
    "confirm": "Confirmed",
    "verify": "Verified",
}


def add_write_flags(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--actor", help="who is writing (default: agent/cli)")
    parser.add_argument("--no-log", action="store_true", help="add no log line")
    parser.add_argument("--dry-run", action="store_true", help="show the diff and write nothing")


def add_no_index_flag(parser: Parser) -> None:
    parser.add_argument("--no-index", action="store_true", help="add no index entry")


def author_from(args: Arguments) -> Author:
    if args.actor:
        return Author(args.actor)
    return Author()


def options_from(args: Arguments, *, no_index: bool = False) -> WriteOptions:
    """The options that the shared flags give. `no_index` is for the commands with that flag."""
    if args.no_log and args.change_note:
        print_warning("--change-note goes in the log line, which --no-log leaves out.")
    return WriteOptions(dry_run=args.dry_run, logs=not args.no_log, lists=not no_index)


def write_one(
    args: Arguments, request: WriteRequest, author: Author, options: WriteOptions
) -> Reply:
    """Perform one request, and say what it did."""
    outcome = perform_or_ask(args, [request], author, options)
    [result] = outcome.results
    data = {"status": "success", **result, "pending": outcome.pending}
    del data["op"]  # only a batch needs to say which kind of write each was
    if options.dry_run:
        return Reply({**data, "dry_run": True, "diff": outcome.diff}, dry_run_text(outcome))
    lines = [f"{_describe_result(result)} in '{outcome.bundle}'"]
    if "warning" in result:
        lines.append(result["warning"])
    if "checks" in result:
        lines.append(result["checks"])
    if outcome.pending:
        lines.append(AWAITS_FOLD)
    return Reply(data, "\n".join(lines))


def reply_for_several(outcome: Outcome, options: WriteOptions) -> Reply:
    data = {"status": "success", "results": outcome.results, "pending": outcome.pending}
    if options.dry_run:
        return Reply({**data, "dry_run": True, "diff": outcome.diff}, dry_run_text(outcome))
    lines = [f"Applied {len(outcome.results)} operation(s) in '{outcome.bundle}'"]
    lines += [_result_line(result) for result in outcome.results]
    if outcome.pending:
        lines.append(AWAITS_FOLD)
    return Reply(data, "\n".join(lines))


def _result_line(result: WriteResult) -> str:
    """One operation's line, such as "  relate    a -> b", followed by its warning."""
    line = f"  {result['op']:<10}{result['concept_id']}"
    if result["op"] == "relate":
        line += f" -> {result['target']}"
    if "warning" in result:
        line += f"  {result['warning']}"
    if "checks" in result:
        line += f"  {result['checks']}"
    return line.rstrip()


def dry_run_text(outcome: Outcome) -> str:
    return f"{outcome.diff}Dry run: nothing was written."


def perform_or_ask(
    args: Arguments, requests: Sequence[WriteRequest], author: Author, options: WriteOptions
) -> Outcome:
    """Perform the requests, asking the person at the terminal for what an agent may not do."""
    try:
        return _perform_or_start_bundle(args, requests, author, options)
    except NeedsPerson as need:
        if not is_at_terminal():
            raise
        require_yes(f"This {need.what}. Go ahead?")
    person = Author(author.actor, is_person=True)
    return _perform_or_start_bundle(args, requests, person, options)


def _perform_or_start_bundle(
    args: Arguments, requests: Sequence[WriteRequest], author: Author, options: WriteOptions
) -> Outcome:
    """Perform the requests. Where the pack is installed, the first concept starts the bundle."""

    def perform_in(memory: Memory) -> Outcome:
        return perform(memory, requests, author, options)

    try:
        return on_memory(args, perform_in)
    except NoBundle:
        creates = any(isinstance(request, CreateRequest) for request in requests)
        root = nearest_folder_with(os.path.realpath("."), LAUNCHER, ".git") or "."
        is_installed = os.path.isfile(os.path.join(root, LAUNCHER))
        if args.bundle or not creates or not is_installed or advice_if_elsewhere("."):
            raise
    # These are needed only once in a repository's life.
    from okf_memory.store.bundle_place import note_on_place
    from okf_memory.write.first_write import init_bundle_for
    from okf_memory.write.new_bundle import default_place
    from okf_memory.write.unmade_bundle import run_in_unmade_bundle

    place = default_place(".")
    if options.dry_run:
        return run_in_unmade_bundle(place, ".", perform_in)
    init_bundle_for(requests, author, place, ".")
    if note := note_on_place(place):
        print(f"okf: {note}", file=sys.stderr)
    return on_memory(args, perform_in)


def is_at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def require_yes(question: str) -> None:
    """Ask the person at the terminal, and refuse unless they agree."""
    if not says_yes(question):
        raise Refusal("Nothing was written.")


def says_yes(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _describe_result(result: WriteResult) -> str:
    """What a write did, such as "Updated concept 'a.md'"."""
    path = result["path"]
    if result.get("changed") is False:
        return f"Nothing to change in '{path}'"
    if result["op"] == "create":
        return f"Created concept '{path}' ({one_line(result['title'])})"
    if result["op"] == "relate":
        sentence = f"Linked '{result['source']}' -> '{result['target']}'"
        if "rel" in result:
            sentence += f" as {result['rel']}"
        return sentence
    if result["op"] == "move":
        repaired = len(result["repaired"])
        return (
            f"Moved '{result['from']}' -> '{result['concept_id']}' and repaired {repaired} file(s)"
        )
    return f"{_PAST_TENSE[result['op']]} concept '{path}'"
