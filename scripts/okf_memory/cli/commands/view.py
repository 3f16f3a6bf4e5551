"""`okf view`: write the bundle as one HTML page."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.viewer.page import DEFAULT_NAME, write_view


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--out", default=DEFAULT_NAME, metavar="FILE", help="default: %(default)s")
    parser.add_argument(
        "--scope",
        default="project",
        help="project (default), all, user, local, shared or @name, or several with commas",
    )


def run(args: Arguments) -> Reply:
    page = on_memory(args, lambda memory: write_view(memory, args.out, args.scope))
    counts = f"{page['concept_count']:,} concept(s), {page['needs_review']:,} to review"
    text = f"Wrote {page['path']}: {counts}. Open it in a browser."
    if page["private"]:
        text += "\nIt holds your personal concepts: do not commit or share it."
    return Reply(page, text)
