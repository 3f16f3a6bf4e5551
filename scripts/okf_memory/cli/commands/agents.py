"""`okf agents`: lint, start and link an AGENTS.md."""

import os

from okf_memory.agents_md.agents_file import AGENTS_MD, default_lint_root, default_root
from okf_memory.agents_md.init_file import InitAction, init
from okf_memory.agents_md.linking import LinkResult, LinkStatus, link, link_statuses
from okf_memory.agents_md.lint.lint_report import LintEntry, LintReport, lint, lint_with_links
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.errors import Refusal
from okf_memory.locations import display_path, okf_command
from okf_memory.requests.agents import AgentsRequest, LintOptions
from okf_memory.requests.declaration import fields_of

# The fields of the request that each action takes.
_FIELDS_BY_ACTION = {
    "lint": LintOptions._fields,
    "init": ("domain", "name", "force"),
    "link": ("check", "force"),
    "check": LintOptions._fields,
}
_INIT_OUTCOMES: dict[InitAction, str] = {
    "created": "Created {path}.",
    "added": "Added the managed block to {path}. Its other text is as it was.",
    "replaced": "Replaced the managed block of {path}. The old file is {backup}.",
    "unchanged": "{path} already has the managed block.",
}
_PATH_COLUMN_WIDTH = 32


def add_arguments(parser: Parser) -> None:
    parser.epilog = (
        "lint   find dead paths, imports, links and commands, repeats and bloat\n"
        "init   create AGENTS.md, or add the managed block to it\n"
        "link   point CLAUDE.md, .cursorrules, .windsurfrules and Copilot's file at it\n"
        "check  lint, and verify the links that exist (for CI)"
    )
    parser.add_argument("action", choices=list(_FIELDS_BY_ACTION))
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="the project's folder; for lint, also a file"
    )
    parser.add_argument(
        "--root", metavar="FOLDER", help="the project's folder (default: found from here up)"
    )
    add_request_flags(parser, AgentsRequest)


def run(args: Arguments) -> Reply:
    request = request_from(args, AgentsRequest)
    _refuse_bad_flags(args)
    path = _chosen_path(args)
    if args.action == "lint":
        return _lint_reply(lint(path, request.lint))
    _refuse_file_as_folder(path, args.action)
    if args.action == "check":
        return _lint_reply(lint_with_links(path, request.lint))
    if args.action == "init":
        return _run_init(path, request)
    if request.check:
        return _run_link_check(path)
    return _run_link(path, request)


def _refuse_bad_flags(args: Arguments) -> None:
    """Refuse a flag that belongs to another action, and a budget below one token."""
    for field in fields_of(AgentsRequest):
        value = getattr(args, field.name)
        if value is None:
            continue
        flag = field.flags[0]
        if field.name not in _FIELDS_BY_ACTION[args.action]:
            help_command = okf_command("agents", "--help")
            raise Refusal(f"'agents {args.action}' takes no {flag}. See: {help_command}")
        if field.name in ("budget", "file_budget") and value < 1:
            raise Refusal(f"{flag} is {value}. Give a number of tokens above 0.")


def _refuse_file_as_folder(path: str, action: str) -> None:
    """Refuse a file where the project's folder is wanted, and an AGENTS.md that is yet to be."""
    if os.path.isdir(path):
        return
    if os.path.lexists(path) or os.path.basename(path) == AGENTS_MD:
        raise Refusal(
            f"{display_path(path)} is not a folder. Give 'agents {action}' the project's folder, "
            f"such as: {display_path(os.path.dirname(path))}"
        )


def _chosen_path(args: Arguments) -> str:
    """The absolute path to work on: PATH as read from --root, or either alone, or the default."""
    if args.path:
        return os.path.abspath(os.path.join(args.root or "", args.path))
    if args.action in ("lint", "check"):
        return os.path.abspath(args.root or default_lint_root())
    return os.path.abspath(args.root or default_root())


def _run_init(root: str, request: AgentsRequest) -> Reply:
    result = init(root, request)
    text = _INIT_OUTCOMES[result["action"]].format_map(result)
    if not os.path.exists(os.path.join(root, LAUNCHER)):
        text += f"\nThe block needs the pack. To install it, run: {okf_command('bootstrap', root)}"
    return Reply(result, text)


def _run_link(root: str, request: AgentsRequest) -> Reply:
    results = link(root, force=request.force)
    text = "\n".join(_result_line(result) for result in results)
    failed = any("error" in result for result in results)
    return Reply(results, text, status=int(failed))


def _run_link_check(root: str) -> Reply:
    statuses = link_statuses(root)
    text = "\n".join(_status_line(status) for status in statuses)
    failed = not all(status["is_valid"] for status in statuses)
    return Reply(statuses, text, status=int(failed))


def _lint_reply(report: LintReport) -> Reply:
    lines = []
    for finding in report["findings"]:
        lines += _finding_lines(finding)
    lines += [_status_line(status) for status in report.get("links", [])]
    verdict = "Passed." if report["passed"] else "Failed."
    lines.append(
        f"{report['path']}: about {report['token_stats']['total_tokens']:,} tokens; "
        f"{report['error_count']} error(s), {report['warn_count']} warning(s). {verdict}"
    )
    return Reply(report, "\n".join(lines), status=int(not report["passed"]))


def _finding_lines(finding: LintEntry) -> list[str]:
    label = "ERROR" if finding["severity"] == "error" else "WARN"
    lines = [f"[{label}] {finding['rule_id']} (line {finding['line']}): {finding['message']}"]
    if "snippet" in finding:
        lines.append(f"       > {finding['snippet']}")
    return lines


def _result_line(result: LinkResult) -> str:
    if "error" in result:
        return _link_line(result["path"], f"not linked. {result['error']}")
    if result["created"]:
        return _link_line(result["path"], "linked now")
    return _link_line(result["path"], "linked")


def _status_line(status: LinkStatus) -> str:
    if status["is_valid"]:
        return _link_line(status["tool_path"], "linked")
    return _link_line(status["tool_path"], f"not linked. {status['error_message']}")


def _link_line(path: str, state: str) -> str:
    return f"{path:<{_PATH_COLUMN_WIDTH}} {state}"
