"""`okf guard`: check a commit or pull request against the rules, or print CODEOWNERS lines."""

import os
import shlex
from pathlib import Path

from okf_memory.cli.annotations import annotations_of, inert_in_log
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.disk.files import read_any_text
from okf_memory.errors import CannotRun
from okf_memory.format.concept import MARK
from okf_memory.format.text import one_line
from okf_memory.git.run import git
from okf_memory.governance.code_owners import code_owners
from okf_memory.governance.default_base import warnings_on_base
from okf_memory.governance.guard import guard
from okf_memory.governance.guard_report import GuardReport, NewVerification, Place, Violation
from okf_memory.governance.guarded_change import GuardedChange, read_change
from okf_memory.locations import okf_command

_APPROVAL_LABEL = "okf-approved"
_LABEL_WIDTH = 9
_REASON_CHARACTERS = 300
_FILE_LIST_CHARACTERS = 400
_MOST_PLACES = 20


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--staged", action="store_true", help="check what is about to be committed")
    mode.add_argument("--base", metavar="REF", help="check the commits since the fork from REF")
    mode.add_argument("--codeowners", action="store_true", help="print CODEOWNERS lines for holds")
    parser.add_argument("--owner", default="@OWNER", help="for --codeowners")
    parser.add_argument(
        "--approve",
        action="append",
        default=[],
        metavar="ID",
        help="let this hold or rule through, or 'all'",
    )


def run(args: Arguments) -> Reply:
    if args.codeowners:
        return _print_code_owners(args)
    if not args.staged and args.base is None:
        raise CannotRun("Say what to check: --staged, or --base REF for the commits since REF.")
    approved = set(args.approve)
    approved.update(os.environ.get("OKF_APPROVE", "").split(","))
    approved.discard("")
    # Without a base, it checks what is staged.
    change = read_change(".", args.base)
    report = guard(change, ".", args.bundle, approved)
    report["warnings"] += warnings_on_base(change.root, args.base)
    for warning in report["warnings"]:
        print_warning(inert_in_log(one_line(warning)))
    lines = _describe_report(report)
    if report["passed"]:
        lines.append("Passed: no hold or check stands in the way.")
    else:
        lines += _advise(report, approved, _how_to_approve(report, change.root, args.staged))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        lines = [*map(inert_in_log, lines), *annotations_of(report)]
    else:
        lines += _note_unchecked_work(change, args.staged)
    return Reply(report, "\n".join(lines), status=int(not report["passed"]))


def _note_unchecked_work(change: GuardedChange, staged: bool) -> list[str]:
    """A line if the verdict could be taken for one on the work tree, and is not."""
    if staged and change.paths:
        return []
    if not git(change.root, "status", "--porcelain", "-unormal"):
        return []
    what = "Uncommitted changes were not checked."
    if staged:
        what = "Nothing is staged, so nothing was checked."
    return [f"{what} To check the work tree too: {okf_command('review')}"]


def _describe_report(report: GuardReport) -> list[str]:
    lines = []
    for violation in report["violations"]:
        lines += _describe_violation(violation)
    for exception in report["new_exceptions"]:
        where = describe_place(exception)
        lines.append(_labelled("marked", f"New exception to {exception['address']}, {where}"))
    for verification in report["new_human_verifications"]:
        lines.append(_describe_verification(verification))
    return lines


def _advise(report: GuardReport, approved: set[str], how_to_approve: str) -> list[str]:
    lines = []
    if unused := _unused_approvals(report, approved):
        lines.append(f"This change breaks no hold or check named {one_line(', '.join(unused))}.")
    opening = "A person must approve this change."
    kinds = {violation["kind"] for violation in report["violations"] if not violation["approved"]}
    if kinds <= {"offence", "not-run", "secret"}:
        opening = "Mend this, or else a person must approve the change."
    places = [place for each in report["violations"] for place in each.get("places", [])]
    if "offence" in kinds and any(place["line"] for place in places):
        lines.append(f"To make a line an exception, give it the comment `{MARK} RULE_ID, why`.")
    lines.append(f"{opening} If you are that person, {how_to_approve}.")
    return lines


def _print_code_owners(args: Arguments) -> Reply:
    owners = on_memory(args, lambda memory: code_owners(memory, args.owner))
    for gap in owners.gaps:
        print_warning(one_line(gap))
    # The lines are appended to a file, whose last line may have no line end.
    return Reply(owners.lines, "\n".join(["", *owners.lines]))


def _describe_violation(violation: Violation) -> list[str]:
    label = "approved" if violation["approved"] else violation["kind"]
    reason = one_line(violation["reason"], _REASON_CHARACTERS)
    files = one_line(", ".join(violation["files"]), _FILE_LIST_CHARACTERS)
    lines = [_labelled(label, f"{one_line(violation['address'])}: {reason}")]
    if "places" not in violation:
        # "This changes held files: a.py"
        return [*lines, _labelled("", f"This {one_line(violation['what'])}: {files}")]
    places = violation["places"]
    lines += [_labelled("", describe_place(place)) for place in places[:_MOST_PLACES]]
    if len(places) > _MOST_PLACES:
        lines.append(_labelled("", f"and {len(places) - _MOST_PLACES:,} more; --json has them all"))
    return lines


def describe_place(place: Place) -> str:
    """For example "at src/a.js:3: breaks forbid `TODO`: // TODO"."""
    where = place["file"]
    if place["line"]:
        where += f":{place['line']}"
    return one_line(f"at {where}: {place['what']}")


def _describe_verification(verification: NewVerification) -> str:
    claim = one_line(f"{verification['concept_id']}: new verification by {verification['by']}")
    return _labelled("review", f"{claim}. Check that they made it.")


def _labelled(label: str, text: str) -> str:
    return label.ljust(_LABEL_WIDTH) + text


def _unused_approvals(report: GuardReport, approved: set[str]) -> list[str]:
    """The approved ids that name no violated hold, and so may be misspelt."""
    violated = {violation["concept_id"] for violation in report["violations"]}
    violated.update(violation["address"] for violation in report["violations"])
    return sorted(approved - violated - {"all"})


def _how_to_approve(report: GuardReport, root: str, staged: bool) -> str:
    if not staged:
        workflows = Path(root, ".github/workflows").glob("*.y*ml")
        if any(_APPROVAL_LABEL in read_any_text(str(file)) for file in workflows):
            return f"label the pull request {_APPROVAL_LABEL}, or pass --approve ID"
        return "pass --approve ID"
    ids = []
    for violation in report["violations"]:
        if not violation["approved"] and violation["address"] not in ids:
            ids.append(violation["address"])
    return f"set OKF_APPROVE={shlex.quote(','.join(ids))} for the command that runs guard"
