from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.specs.progress_report import report_text, spec_report, without_done


def add_arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="one spec or task (default: all open)")
    parser.add_bundle()
    parser.add_argument("--all", action="store_true", help="list what is done too")


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "id")
    report = on_memory(args, lambda memory: spec_report(memory, args.id))
    return Reply(report, report_text(report if args.all or args.id else without_done(report)))
