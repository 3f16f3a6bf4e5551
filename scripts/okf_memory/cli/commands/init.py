import os
import sys

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.write.new_bundle import default_place, init_bundle


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--name", help="the heading of the root index")


def run(args: Arguments) -> Reply:
    result = init_bundle(args.bundle or default_place("."), args.name)
    verb = "Initialized OKF v0.2 bundle" if result["created"] else "There is already a bundle"
    if os.path.basename(os.path.abspath(result["bundle"])) not in BUNDLE_NAMES:
        print(
            f"okf: warning: hooks find only a bundle named {', '.join(BUNDLE_NAMES)}, so this "
            "one's holds bind only where a command names it. A link named knowledge will do.",
            file=sys.stderr,
        )
    return Reply(result, f"{verb} in '{result['bundle']}'")
