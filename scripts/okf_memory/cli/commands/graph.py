from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.graph import rendering
from okf_memory.graph.questions import DIRECTIONS, Question, answer, whole_graph
from okf_memory.graph.statistics import statistics

_FORMATS = {"text": rendering.as_text, "mermaid": rendering.as_mermaid, "dot": rendering.as_dot}
# Mermaid refuses a diagram that is too large.
_MERMAID_EDGES = 500


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "subject", nargs="?", metavar="ID|PATH", help="default: statistics, or a diagram of all"
    )
    parser.add_bundle()
    parser.add_argument("--rel", help="only this relation, such as depends_on")
    parser.add_argument("--type", help="only concepts of this type, or a subclass of it")
    parser.add_argument("--direction", choices=DIRECTIONS, help="default in: what points at it")
    parser.add_argument("--depth", type=int, help="the longest chain to follow (default 8)")
    parser.add_argument("--limit", type=int, help="the most edges to give (default 50)")
    parser.add_argument("--format", choices=list(_FORMATS), default="text")
    for name in ("mermaid", "dot"):
        shortcut = f"the same as --format {name}"
        parser.add_argument(
            f"--{name}", action="store_const", const=name, dest="format", help=shortcut
        )


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "subject")
    given = {key: value for key in Question._fields if (value := getattr(args, key)) is not None}
    if args.subject:
        found = on_memory(args, lambda memory: answer(memory, Question(**given)))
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
