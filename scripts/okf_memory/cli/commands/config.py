from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.scopes.capture_setting import captures, set_capture
from okf_memory.search.semantic import model_choice
from okf_memory.store.memory import Memory


def add_arguments(parser: Parser) -> None:
    parser.add_argument("option", nargs="?", choices=["capture", "semantic"])
    parser.add_argument("value", nargs="?", help="on or off; leave it out to see the options")
    parser.epilog = (
        "capture: keep each prompt and final answer of this repository in the local scope\n"
        "semantic: search by meaning too; on downloads a 23 MB model, or name a model or folder"
    )


def run(args: Arguments) -> Reply:
    root = Memory().run(lambda memory: memory.root)
    if args.option == "capture" and args.value is not None:
        if args.value not in ("on", "off"):
            raise Refusal(f"capture is on or off, not '{args.value}'.")
        set_capture(root, args.value == "on")
    if args.option == "semantic" and args.value is not None:
        model_choice.choose(args.value)
        Memory().run(model_choice.embed_ahead)
    options = {
        "capture": "on" if captures(root) else "off",
        "semantic": model_choice.chosen() or "off",
    }
    return Reply(options, "\n".join(f"{name}: {value}" for name, value in options.items()))
