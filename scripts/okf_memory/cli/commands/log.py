"""`okf log`: print what happened to the bundle or to a concept, or add a note to that."""

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.history.log_event import LogEvent
from okf_memory.history.timeline import timeline
from okf_memory.requests.log_requests import LogRequest
from okf_memory.write.batch import AWAITS_FOLD
from okf_memory.write.log_note import add_note

_TEXT_WIDTH = 400


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, LogRequest)
    parser.add_bundle()
    parser.add_argument("--add", metavar="TEXT", help="record something that happened")
    parser.add_argument("--actor", default="agent/cli", help="who is adding it")


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "concept_id")
    if args.add is not None:
        return _record_note(args)
    request = request_from(args, LogRequest)
    events = on_memory(args, lambda memory: timeline(memory, request))
    lines = [_event_line(event) for event in events]
    if len(events) == request.limit:
        lines.append("There may be more: raise --limit.")
    return Reply(events, "\n".join(lines) or "No log entries found.")


def _record_note(args: Arguments) -> Reply:
    result = on_memory(args, lambda memory: add_note(memory, args.concept_id, args.add, args.actor))
    if result["pending"]:
        return Reply(result, f"Noted. {AWAITS_FOLD}")
    return Reply(result, "Logged.")


def _event_line(event: LogEvent) -> str:
    line = f"{event['at']:<20}  {event['op']:<12}  {one_line(event['text'], _TEXT_WIDTH)}"
    if event["actor"]:
        line += f"  ({one_line(event['actor'])})"
    return line
