"""The entry point, and the one place where a failure becomes a message and an exit status."""

import importlib
import io
import json
import os
import sys

from okf_memory.cli.catalog import COMMANDS, overview
from okf_memory.cli.parser import Parser, Reply
from okf_memory.errors import CannotRun, OkfError, Refusal
from okf_memory.locations import okf_command


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would add a CR to each line, and so spoil `show --raw` and diffs.
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    wants_json = "--json" in words or "-json" in words
    try:
        return _dispatch(words)
    except OkfError as error:
        return fail(error, wants_json)
    except BrokenPipeError:
        # The reader left early, as `head` does. Keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return fail(CannotRun(f"{cause}. Mend that and run the command again."), wants_json)
    except KeyboardInterrupt:
        return 130
    except Exception:
        import traceback

        traceback.print_exc()
        return fail(CannotRun("This is a bug in okf. Please report the lines above."), wants_json)


def _dispatch(words: list[str]) -> int:
    name, *rest = words or ["help"]
    name = {"--version": "version", "--help": "help", "-help": "help", "-h": "help"}.get(name, name)
    if name == "help":
        if not rest:
            print(overview())
            return 0
        name, rest = rest[0], ["--help"]
    if name not in COMMANDS:
        raise Refusal(f"Unknown command '{name}'. See: {okf_command('--help')}")
    module = "import_" if name == "import" else name
    command = importlib.import_module(f"okf_memory.cli.commands.{module}")
    parser = Parser(name, COMMANDS[name])
    command.add_arguments(parser)
    args = parser.read(rest)
    reply: Reply = command.run(args)
    if args.json and reply.data is not None:
        print(json.dumps(reply.data, ensure_ascii=False, indent=2))
    elif reply.text:
        print(reply.text)
    sys.stdout.flush()
    return reply.status


def fail(error: OkfError, wants_json: bool) -> int:
    if wants_json:
        print(json.dumps(error.as_json(), ensure_ascii=False, indent=2))
    print(f"okf: {error}", file=sys.stderr)
    return error.exit_status
