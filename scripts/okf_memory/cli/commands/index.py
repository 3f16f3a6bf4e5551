"""`okf index`: fold the pending entries, and repair the generated files."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import first_few
from okf_memory.locations import okf_command
from okf_memory.store.settings import SETTINGS
from okf_memory.write.fold_command import IndexResult, fold_or_repair

_MOST_FILES_NAMED = 20


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    parser.add_argument("--reword", action="store_true", help="replace entries worded by hand too")


def run(args: Arguments) -> Reply:
    result = on_memory(
        args, lambda memory: fold_or_repair(memory, check=args.check, reword=args.reword)
    )
    status = 0
    if result["up_to_date"]:
        lines = ["Nothing to do."]
    elif args.check:
        lines = [_describe_work_to_do(result, args)]
        status = 1
    else:
        lines = [_describe_work_done(result)]
    if result["changed"]:
        lines.append("  " + first_few(result["changed"], _MOST_FILES_NAMED, "\n  "))
    if not result["folds_here"]:
        lines.append(
            f"Only the default branch folds, so {result['pending']} write(s) wait for the merge. "
            f'If this is that branch, name it as "default_branch" in {SETTINGS}.'
        )
    return Reply(result, "\n".join(lines), status)


def _describe_work_to_do(result: IndexResult, args: Arguments) -> str:
    """What `--check` found, and the same command without that flag."""
    words = ["index"]
    if args.bundle:
        words.append(args.bundle)
    if args.reword:
        words.append("--reword")
    files = len(result["changed"])
    return f"Out of date: {result['folded']} pending, {files} file(s). Run: {okf_command(*words)}"


def _describe_work_done(result: IndexResult) -> str:
    folded = result["folded"]
    files = len(result["changed"])
    if not folded:
        return f"Changed {files} file(s)."
    entries = "entry" if folded == 1 else "entries"
    return f"Folded {folded} pending {entries} and changed {files} file(s)."
