"""`okf init`: create a bundle, or the files that one lacks."""

import os
import sys

from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.locations import okf_command
from okf_memory.store.bundle_place import note_on_place
from okf_memory.store.discovery import find_bundle
from okf_memory.write.new_bundle import default_place, init_bundle


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--name", help="the heading of the root index")
    parser.add_argument(
        "--adopt", action="store_true", help="use the named folder though it has other files"
    )


def run(args: Arguments) -> Reply:
    if args.adopt and not args.bundle:
        example = okf_command("init", BUNDLE_NAMES[0], "--adopt")
        raise Refusal(f"--adopt needs the folder's name, as in: {example}")
    path = args.bundle or default_place(".")
    note = None
    if not args.bundle and find_bundle(".") is None:
        note = note_on_place(path)
    result = init_bundle(path, args.name, adopt=args.adopt)
    if note:
        print(f"okf: {note}", file=sys.stderr)
    bundle = result["bundle"]
    if args.name and "index.md" not in result["created"]:
        print_warning(
            "--name was not used, as there is an index.md already. Edit its heading instead."
        )
    folder_name = os.path.basename(os.path.abspath(bundle))
    if folder_name not in BUNDLE_NAMES and find_bundle(bundle) != os.path.realpath(bundle):
        print_warning(
            f"hooks find only a bundle named {', '.join(BUNDLE_NAMES)}, so this "
            "one's holds bind only where a command names it. A link named knowledge will do."
        )
    if result["created"]:
        return Reply(result, f"Initialized OKF v0.2 bundle in '{bundle}'")
    return Reply(result, f"There is already a bundle in '{bundle}'")
