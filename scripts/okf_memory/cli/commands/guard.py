import os
import shlex

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.governance.code_owners import code_owners
from okf_memory.governance.guard import guard


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--staged", action="store_true", help="check what is about to be committed")
    mode.add_argument("--base", metavar="REF", help="check the commits since the fork from REF")
    mode.add_argument("--codeowners", action="store_true", help="print CODEOWNERS lines for holds")
    parser.add_argument("--owner", default="@OWNER", help="for --codeowners")
    parser.add_argument(
        "--approve", action="append", default=[], metavar="ID", help="a hold, or all"
    )


def run(args: Arguments) -> Reply:
    if args.codeowners:
        owners = on_memory(args, lambda memory: code_owners(memory, args.owner))
        return Reply(owners, "\n".join(owners))
    approved = {*args.approve, *os.environ.get("OKF_APPROVE", "").split(",")}
    report = guard(".", args.bundle, args.base, approved)
    lines = []
    for found in report["violations"]:
        label = "approved" if found["approved"] else "hold"
        lines.append(f"{label:<9}{found['concept_id']}: {one_line(found['reason'], 300)}")
        lines.append(f"{'':<9}This {found['what']}: {one_line(', '.join(found['files']), 400)}")
    for review in report["new_human_verifications"]:
        claim = f"{review['concept_id']}: new verification by {review['by']}"
        lines.append(f"review   {one_line(claim)}. Check that they made it.")
    if report["passed"]:
        lines.append("No hold stands in the way.")
    else:
        named = {found["concept_id"] for found in report["violations"]}
        if unknown := sorted(approved - named - {"", "all"}):
            lines.append(f"This change meets no hold named {one_line(', '.join(unknown))}.")
        ids = ",".join({v["concept_id"]: None for v in report["violations"] if not v["approved"]})
        how = (
            f"set OKF_APPROVE={shlex.quote(ids)} for the command that runs guard"
            if args.staged
            else "label the pull request okf-approved, or pass --approve ID"
        )
        lines.append(f"A person must approve this change. If you are that person, {how}.")
    return Reply(report, "\n".join(lines), int(not report["passed"]))
