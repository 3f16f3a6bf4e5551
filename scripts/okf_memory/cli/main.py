"""The entry point, and the one place where a failure becomes a message and an exit status."""

import importlib
import json
import os
import sys

from okf_memory.cli.catalog import COMMANDS, overview
from okf_memory.cli.output import guard_output, stop_redacting_stdout
from okf_memory.cli.parser import Parser, Reply
from okf_memory.errors import CannotRun, OkfError, Refusal
from okf_memory.locations import OPENED_BUNDLES, okf_command

_ALIASES = {"--version": "version", "--help": "help", "-help": "help", "-h": "help"}
_INTERRUPTED = 130  # as a shell reports Ctrl-C


def main(words: list[str] | None = None) -> int:
    """Run the command that `words` give, by default the process's own, and return its status."""
    if words is None:
        words = sys.argv[1:]
    guard_output()
    OPENED_BUNDLES.clear()
    wants_json = "--json" in words or "-json" in words
    try:
        return _run_command(words)
    except OkfError as error:
        return report_failure(error, wants_json)
    except BrokenPipeError:
        # The reader left early, as `head` does. Keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        cause = str(error)
        if error.filename:
            cause = f"{error.filename}: {error.strerror}"
        failure = CannotRun(f"{cause}. Mend that and run the command again.")
        return report_failure(failure, wants_json)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        import traceback  # slow to import

        traceback.print_exc()
        failure = CannotRun("This is a bug in okf. Please report the lines above.")
        return report_failure(failure, wants_json)


def report_failure(error: OkfError, wants_json: bool) -> int:
    """Print an expected failure, and return its exit status."""
    if wants_json:
        _print_json(error.as_json())
    print(f"okf: {error}", file=sys.stderr)
    return error.exit_status


def _run_command(words: list[str]) -> int:
    name, *rest = words or ["help"]
    name = _ALIASES.get(name, name)
    if name == "help" and not rest:
        print(overview())
        return 0
    if name == "help":
        name = rest[0]
        rest = ["--help"]
    if name not in COMMANDS:
        raise Refusal(f"Unknown command '{name}'. See: {okf_command('--help')}")

    # `import` is a keyword, so no module can have that name.
    module = "import_" if name == "import" else name
    command = importlib.import_module(f"okf_memory.cli.commands.{module}")
    parser = Parser(name, COMMANDS[name])
    command.add_arguments(parser)
    args = parser.read(rest)
    reply: Reply = command.run(args)
    if reply.is_redacted:
        stop_redacting_stdout()
    if args.json and reply.data is not None:
        _print_json(reply.data, reply.is_redacted)
    elif reply.text:
        print(reply.text)
    sys.stdout.flush()
    return reply.status


def _print_json(data: object, is_redacted: bool = False) -> None:
    if not is_redacted:
        from okf_memory.secrets.redaction import redact_data  # a search does without

        data = redact_data(data)
    stop_redacting_stdout()
    print(json.dumps(data, ensure_ascii=False, indent=2))
