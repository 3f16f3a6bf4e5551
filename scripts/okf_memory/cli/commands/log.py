from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.history.timeline import history
from okf_memory.write.batch import AWAITS_FOLD
from okf_memory.write.log_note import add_note


def add_arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="only this concept, with its commits")
    parser.add_bundle()
    parser.add_argument("--query", help="rank the entries by these words")
    parser.add_argument("--add", metavar="TEXT", help="record something that happened")
    parser.add_argument("--actor", default="agent/cli", help="who is adding it")
    parser.add_argument("--limit", type=int, default=50, help="default 50")


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "id")
    if args.add is not None:
        result = on_memory(args, lambda memory: add_note(memory, args.id, args.add, args.actor))
        return Reply(result, f"Noted. {AWAITS_FOLD}" if result["pending"] else "Logged.")
    events = on_memory(
        args, lambda memory: history(memory, args.id, args.query, max(args.limit, 1))
    )
    lines = [
        f"{event['at']:<20}  {event['op']:<12}  {one_line(event['text'], 400)}"
        + (f"  ({one_line(event['actor'])})" if event["actor"] else "")
        for event in events
    ]
    if len(events) == args.limit:
        lines.append("There may be more: raise --limit.")
    return Reply(events, "\n".join(lines) or "No log entries found.")
