from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.errors import Refusal
from okf_memory.graph import rendering
from okf_memory.graph.questions import answer, whole_graph
from okf_memory.graph.statistics import statistics
from okf_memory.requests.reports import GraphRequest

_FORMATS = {"text": rendering.as_text, "mermaid": rendering.as_mermaid, "dot": rendering.as_dot}
# Mermaid refuses a diagram that is too large.
_MERMAID_EDGES = 500


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, GraphRequest)
    parser.add_bundle()
    parser.add_argument("--format", choices=list(_FORMATS), default="text")
    for name in ("mermaid", "dot"):
        shortcut = f"the same as --format {name}"
        parser.add_argument(
            f"--{name}", action="store_const", const=name, dest="format", help=shortcut
        )


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "subject")
    given = {
        key: value for key in GraphRequest._fields if (value := getattr(args, key)) is not None
    }
    if args.subject:
        request = request_from(args, GraphRequest)
        found = on_memory(args, lambda memory: answer(memory, request))
        return Reply(found, _FORMATS[args.format](found))
    usable = {"subject"} if args.format == "text" else {"subject", "rel", "limit"}
    if unusable := sorted(given.keys() - usable):
        raise Refusal(f"--{unusable[0]} narrows a question. Name a concept or a path to ask about.")
    if args.format == "text":
        counts = on_memory(args, statistics)
        return Reply(counts, rendering.statistics_text(counts))
    limit = given.get("limit", _MERMAID_EDGES if args.format == "mermaid" else None)
    found = on_memory(args, lambda memory: whole_graph(memory, args.rel or "", limit))
    return Reply(found, _FORMATS[args.format](found))
