import json

from okf_memory.cli.input_files import read_input
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, dry_run_text, perform_for_caller
from okf_memory.errors import Refusal
from okf_memory.requests.advice import answering
from okf_memory.requests.batches import read_operations
from okf_memory.requests.json_arguments import json_fields
from okf_memory.requests.writes import WRITE_REQUESTS
from okf_memory.write.batch import AWAITS_FOLD


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON list of operations, or - for stdin")
    add_write_flags(parser)
    parser.add_argument("--change-note", metavar="WHY", help="the reason, for the log")
    parser.epilog = "\n".join(
        [
            'Example: [{"op": "create", "concept_id": "decisions/a", "description": "..."}]',
            *(
                f"  {op}: {', '.join(field.key for field in json_fields(request_type))}"
                for op, request_type in WRITE_REQUESTS.items()
            ),
        ]
    )


def run(args: Arguments) -> Reply:
    try:
        content = json.loads(read_input(args.file))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{args.file} is not JSON: {error}. Give a list of operations.") from None
    operations = content.get("operations", [content]) if isinstance(content, dict) else content
    if not isinstance(operations, list):
        raise Refusal(f"{args.file} must hold a list of operations.")
    note = {"change_note": args.change_note}
    requests = read_operations([note | op if isinstance(op, dict) else op for op in operations])
    with answering("batch file"):
        outcome = perform_for_caller(args, requests)
    data = {"status": "success", "results": outcome.results, "pending": outcome.pending}
    if args.dry_run:
        return Reply({**data, "dry_run": True, "diff": outcome.diff}, dry_run_text(outcome))
    lines = [f"Applied {len(operations)} operation(s) in '{outcome.bundle}'"]
    lines += [
        f"  {r['op']:<10}{r['concept_id']}{' -> ' + r['target'] if 'target' in r else ''}"
        f"  {r.get('warning', '')}".rstrip()
        for r in outcome.results
    ]
    if outcome.pending:
        lines.append(AWAITS_FOLD)
    return Reply(data, "\n".join(lines))
