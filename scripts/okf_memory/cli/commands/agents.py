import os

from okf_memory.agents_md import setup
from okf_memory.agents_md.setup import Result
from okf_memory.agents_md.token_budget import BLOCK_TOKENS, FILE_TOKENS
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.errors import Refusal
from okf_memory.locations import okf_command

_FLAGS = {
    "lint": ("strict", "budget", "file_budget"),
    "init": ("domain", "name", "force"),
    "link": ("check", "force"),
    "check": ("strict", "budget", "file_budget"),
}
_INIT_OUTCOMES = {
    "created": "Created {path}.",
    "added": "Added the managed block to {path}. Its other text is as it was.",
    "replaced": "Replaced the managed block of {path}. The old file is {backup}.",
    "unchanged": "{path} already has the managed block.",
}


def add_arguments(parser: Parser) -> None:
    parser.epilog = (
        "lint   find dead paths, links and commands, repeats and bloat\n"
        "init   create AGENTS.md, or add the managed block to it\n"
        "link   point CLAUDE.md, .cursorrules, .windsurfrules and Copilot's file at it\n"
        "check  lint, and verify the links that exist (for CI)"
    )
    add = parser.add_argument
    add("action", choices=list(_FLAGS))
    add("path", nargs="?", metavar="PATH", help="the project's folder; for lint, also a file")
    add("--root", metavar="FOLDER", help="the project's folder (default: found from here up)")
    add("--strict", action="store_true", help="lint, check: warnings fail too")
    add(
        "--budget",
        type=int,
        metavar="N",
        help=f"tokens for the block ({BLOCK_TOKENS}), or for a file with none",
    )
    add("--file-budget", type=int, metavar="N", help=f"tokens for the whole file ({FILE_TOKENS})")
    add("--domain", choices=list(setup.DOMAIN_RULES), help="init: a new file's first rules")
    add("--name", help="init: the project's name in a new file")
    add("--check", action="store_true", help="link: report, and change nothing")
    add(
        "--force",
        action="store_true",
        help="init: replace the block; link: repoint symlinks, add an import to CLAUDE.md",
    )


def run(args: Arguments) -> Reply:
    given = {flag: getattr(args, flag) for flags in _FLAGS.values() for flag in flags}
    options = {
        flag: value for flag, value in given.items() if value is not None and value is not False
    }
    for flag, value in options.items():
        name = "--" + flag.replace("_", "-")
        if flag not in _FLAGS[args.action]:
            raise Refusal(
                f"'agents {args.action}' takes no {name}. See: {okf_command('agents', '--help')}"
            )
        if flag.endswith("budget") and value < 1:
            raise Refusal(f"{name} is {value}. Give a number of tokens above 0.")
    root = os.path.abspath(args.root or setup.default_root())
    if args.path:
        root = os.path.abspath(os.path.join(args.root or "", args.path))
    if args.action == "init":
        return _init(root, setup.init(root, **options))
    if args.action == "link":
        return _link(setup.link_statuses(root) if args.check else setup.link(root, **options))
    report = (setup.lint if args.action == "lint" else setup.check)(root, **options)
    return Reply(report, render_report(report), 0 if report["passed"] else 1)


def render_report(report: Result) -> str:
    """The text for a result of `agents.lint` or `agents.check`."""
    lines = []
    for finding in report["findings"]:
        label = "ERROR" if finding["severity"] == "error" else "WARN"
        lines.append(
            f"[{label}] {finding['rule_id']} (line {finding['line']}): {finding['message']}"
        )
        if "snippet" in finding:
            lines.append(f"       > {finding['snippet']}")
    lines += map(_link_line, report.get("links", []))
    lines.append(
        f"{report['path']}: about {report['token_stats']['total_tokens']:,} tokens; "
        f"{report['error_count']} error(s), {report['warn_count']} warning(s). "
        + ("Passed." if report["passed"] else "Failed.")
    )
    return "\n".join(lines)


def _init(root: str, result: Result) -> Reply:
    text = _INIT_OUTCOMES[result["action"]].format(**result)
    if not os.path.exists(os.path.join(root, LAUNCHER)):
        text += f"\nThe block needs the pack. To install it, run: {okf_command('bootstrap', root)}"
    return Reply(result, text)


def _link(links: list[Result]) -> Reply:
    failed = any("error" in link or "error_message" in link for link in links)
    return Reply(links, "\n".join(map(_link_line, links)), int(failed))


def _link_line(link: Result) -> str:
    problem = link.get("error") or link.get("error_message")
    state = (
        f"not linked. {problem}" if problem else "linked now" if link.get("created") else "linked"
    )
    return f"{link.get('path') or link['tool_path']:<32} {state}"
