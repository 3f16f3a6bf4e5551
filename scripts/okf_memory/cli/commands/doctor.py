"""`okf doctor`: check the installation."""

import os

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import CannotRun
from okf_memory.install.doctor import examine


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="DIR", help="where the agent is launched"
    )


def run(args: Arguments) -> Reply:
    if not os.path.isdir(args.folder):
        raise CannotRun(f"There is no folder '{args.folder}'. Name your repository's folder.")
    diagnoses = examine(os.path.realpath(args.folder))
    lines = []
    for diagnosis in diagnoses:
        lines.append(f"{diagnosis.state:<6}{diagnosis.part:<14}{diagnosis.detail}")
        if diagnosis.fix:
            lines.append(f"{'':<20}{diagnosis.fix}")
    has_failure = any(diagnosis.state == "fail" for diagnosis in diagnoses)
    data = {"healthy": not has_failure, "findings": [each._asdict() for each in diagnoses]}
    return Reply(data, "\n".join(lines), int(has_failure))
