"""The flags with which `create` and `update` describe a concept."""

from typing import Any

from okf_memory.cli.parser import Arguments, Parser
from okf_memory.cli.write_commands import read_input
from okf_memory.errors import Refusal
from okf_memory.format.yaml_nodes import YamlError, parse_yaml, plain_value


def add_field_flags(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="such as decisions/rate-limiting, or user:ID")
    parser.add_argument("--type", help="such as Decision, Convention or Runbook (default: Fact)")
    parser.add_argument("--title")
    parser.add_argument("--desc", "--description", help="one sentence that states the fact")
    body = parser.add_mutually_exclusive_group()
    body.add_argument("--body", help="Markdown; replaces all but the Related Concepts section")
    body.add_argument("--body-file", metavar="FILE", help="the body from a file, or - for stdin")
    parser.add_argument("--tags", metavar="A,B")
    parser.add_argument("--status", help="draft, stable or deprecated")
    parser.add_argument("--governance", metavar="TIER", help="hold, constraint or context")
    parser.add_argument(
        "--code-ref",
        action="append",
        metavar="PATH",
        help="a file, folder, glob or file.py#name; repeat it to give the whole list",
    )
    parser.add_argument("--stale-after", metavar="WHEN", help="a date, or a duration such as 90d")
    parser.add_argument("--set", action="append", default=[], metavar="K=V", help="any other key")
    parser.add_argument("--no-index", action="store_true", help="add no index entry")


def field_request(args: Arguments) -> dict[str, Any]:
    return {
        "concept_id": args.id,
        "type": args.type,
        "title": args.title,
        "description": args.desc,
        "body": read_input(args.body_file) if args.body_file else args.body,
        "tags": None if args.tags is None else args.tags.split(","),
        "status": args.status,
        "governance": args.governance,
        "code_refs": args.code_ref,
        "stale_after": args.stale_after,
        "set": dict(map(_assignment, args.set)),
    }


def _assignment(text: str) -> tuple[str, object]:
    """The value is text, but for a plain number, true, false, or a list such as [a, b]."""
    key, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"--set takes KEY=VALUE, and '{text}' has no '='.")
    if value.startswith("[") and not value.startswith("[[") and key not in ("title", "description"):
        try:
            if (root := parse_yaml(value)) and isinstance(root.value, list):
                return key, root.value
        except YamlError:
            pass
    scalar = plain_value(value)
    return key, value if scalar is None else scalar
