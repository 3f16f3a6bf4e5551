from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.locations import okf_command
from okf_memory.scopes import shared_bundles
from okf_memory.scopes.listing import list_scopes
from okf_memory.store.memory import Memory


def add_arguments(parser: Parser) -> None:
    parser.add_argument("action", nargs="?", choices=["add", "fetch", "allow", "remove"])
    parser.add_argument("name", nargs="?", metavar="NAME", help="of a shared bundle")
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="for add: a folder or git URL")
    parser.add_bundle()
    parser.add_argument(
        "--commit", metavar="REV", help="for add: the revision to pin (default: HEAD)"
    )
    parser.add_argument("--folder", help="for add: where in SOURCE the bundle is")
    parser.epilog = (
        "With no action, lists the scopes. allow: let okf read a folder outside the repository."
    )


def run(args: Arguments) -> Reply:
    name = (args.name or "").removeprefix("@")
    if (args.action in ("allow", "remove") and not name) or (
        args.action == "add" and not args.source
    ):
        raise Refusal(f"{args.action} needs more arguments. See: {okf_command('scopes', '--help')}")

    def act(memory: Memory) -> None:
        if args.action == "add":
            shared_bundles.add_shared(memory, name, args.source, args.commit, args.folder)
        elif args.action == "fetch":
            shared_bundles.fetch_shared(memory, name)
        elif args.action == "allow":
            shared_bundles.allow_shared(memory, name)
        elif args.action == "remove":
            shared_bundles.remove_shared(memory, name)

    on_memory(args, act)
    rows = on_memory(args, list_scopes)
    return Reply(
        rows, "\n".join(f"{r['scope']:<12}{r['concepts']:>6} concept(s)  {r['path']}" for r in rows)
    )
