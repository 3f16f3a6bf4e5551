"""`okf config`: show or set the options that only the user may choose."""

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.scopes.capture_setting import is_capturing, set_capture
from okf_memory.search.semantic.model_choice import choose_model, chosen_model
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
    if args.value is not None:
        _set_option(root, args.option, args.value)
    options = {
        "capture": "on" if is_capturing(root) else "off",
        "semantic": chosen_model() or "off",
    }
    lines = [f"{name}: {value}" for name, value in options.items()]
    return Reply(options, "\n".join(lines))


def _set_option(root: str, option: str, value: str) -> None:
    if option == "semantic":
        choose_model(Memory(), value)
    elif value in ("on", "off"):
        set_capture(root, value == "on")
    else:
        raise Refusal(f"capture is on or off, not '{value}'.")
