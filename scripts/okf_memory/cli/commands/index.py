from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import first_few
from okf_memory.locations import okf_command
from okf_memory.store.settings import SETTINGS
from okf_memory.write.fold_command import index

_MOST_NAMED = 20


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    parser.add_argument("--reword", action="store_true", help="replace entries worded by hand too")


def run(args: Arguments) -> Reply:
    result = on_memory(args, lambda memory: index(memory, check=args.check, reword=args.reword))
    folded, changed = result["folded"], result["changed"]
    if result["up_to_date"]:
        lines = ["Nothing to do."]
    elif args.check:
        command = okf_command("index", *filter(None, [args.bundle, args.reword and "--reword"]))
        lines = [f"Out of date: {folded} pending, {len(changed)} file(s). Run: {command}"]
    else:
        entries = "entry" if folded == 1 else "entries"
        done = f"Folded {folded} pending {entries} and changed" if folded else "Changed"
        lines = [f"{done} {len(changed)} file(s)."]
    if changed:
        lines.append("  " + first_few(changed, _MOST_NAMED, "\n  "))
    if not result["folds_here"]:
        lines.append(
            f"Only the default branch folds, so {result['pending']} entries wait for the merge. "
            f'If this is that branch, name it as "default_branch" in {SETTINGS}.'
        )
    return Reply(result, "\n".join(lines), int(args.check and not result["up_to_date"]))
