"""`okf hub`: sync the user scope, encrypted, through a git remote."""

import os
import re
import stat
import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from okf_memory import dependencies
from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import is_at_terminal, require_yes
from okf_memory.clients.agent_shell import is_in_agent_shell
from okf_memory.errors import Refusal
from okf_memory.format.text import decode_any, first_few
from okf_memory.governance.authority import NeedsPerson
from okf_memory.hub.mirror import without_credentials
from okf_memory.hub.state import (
    KEY,
    PRIVATE_FILE,
    hold_hub_lock,
    hub_path,
    required_key,
    required_state,
)
from okf_memory.locations import okf_command
from okf_memory.store.scope_folders import user_bundle

if TYPE_CHECKING:
    from okf_memory.hub.sync import SyncReport

_KEY_FILE_BYTES = 65_536
_PATHS_SHOWN = 5


def add_arguments(parser: Parser) -> None:
    parser.add_argument("action", choices=["init", "key", "sync", "push", "pull"])
    parser.add_argument("url", nargs="?", metavar="URL", help="for init: a git remote")
    parser.add_argument("--key-file", metavar="FILE", help="for init: the hub's key; - is stdin")
    parser.add_argument(
        "--recover", action="store_true", help="for init: accept a remote that lacks changes"
    )
    add_answer = partial(parser.add_argument, dest="losses", action="store_const")
    add_answer("--send-losses", const="send", help="for sync: send even a large removal")
    add_answer("--bring-back", const="undo", help="for sync: undo any unsent removal")
    parser.epilog = (
        "init: start a hub in an empty repository, or join one with its key\n"
        "key: print the key\n"
        "sync: pull, then push\n"
        "pull: merge the hub's changes into your user scope\n"
        "push: send your changes, unless the hub has newer ones"
    )


def run(args: Arguments) -> Reply:
    see_help = f"See: {okf_command('hub', '--help')}"
    if args.losses and args.action != "sync":
        raise Refusal(f"Only sync takes --send-losses or --bring-back. {see_help}")
    if args.action == "init":
        if not args.url or re.search(KEY, args.url):
            raise Refusal(f"init needs the URL of a git remote, and any key in a file. {see_help}")
        return _init(args)
    if args.url or args.key_file or args.recover:
        raise Refusal(f"{args.action} takes no URL, --key-file or --recover. {see_help}")
    if args.action == "key":
        key = required_key()
        _refuse_agent("prints the key to all your personal notes")
        _make_output_private()
        return Reply({"key": key}, key, is_redacted=True)
    return _sync(args)


def _init(args: Arguments) -> Reply:
    _refuse_agent(f"sends your personal notes to {without_credentials(args.url)}")
    dependencies.provide(dependencies.HUB)
    from okf_memory.hub.joining import join, key_in  # which needs pyrage

    key = None
    if args.key_file is not None:
        key = key_in(_read_key_file(args.key_file))
    with hold_hub_lock():
        report = join(args.url, key, recovers=args.recover)
    advice = (
        f"The key is in {hub_path('key')}. If you lose it, you lose the hub's copy of your notes: "
        f"nobody can decrypt it.\nKeep the key somewhere safe too: {okf_command('hub', 'key')}"
    )
    is_brought = key and os.path.isfile(args.key_file)
    if is_brought and not os.path.samefile(args.key_file, hub_path("key")):
        advice += f"\nThis machine no longer needs {args.key_file}: delete it."
    return _reply(report, advice)


def _sync(args: Arguments) -> Reply:
    required_state()  # before anything is installed or made
    dependencies.provide(dependencies.HUB)
    from okf_memory.hub.sync import Session  # which needs pyrage

    with hold_hub_lock():
        session = Session(required_state(), required_key(), args.losses)
        hub = session.fetch()
        report = session.exchange(hub, pulls=args.action != "push", pushes=args.action != "pull")
    return _reply(report)


def _refuse_agent(what: str) -> None:
    """A script may do this, but in an agent's shell it takes a person's word."""
    if not is_in_agent_shell():
        return
    if not is_at_terminal():
        raise NeedsPerson(what)
    require_yes(f"This {what}. Go ahead?")


def _make_output_private() -> None:
    """For `okf hub key > FILE`, which the shell has made readable by anyone."""
    with suppress(OSError):
        output = sys.stdout.fileno()
        if sys.platform != "win32" and stat.S_ISREG(os.fstat(output).st_mode):
            os.fchmod(output, PRIVATE_FILE)


def _read_key_file(path: str) -> str:
    """The file's text, which is UTF-16 if Windows PowerShell saved it."""
    if path == "-":
        return decode_any(sys.stdin.buffer.read(_KEY_FILE_BYTES))
    try:
        with open(path, "rb") as file:
            return decode_any(file.read(_KEY_FILE_BYTES))
    except OSError as error:
        # Its name is not repeated, as the key itself may have been given in its place.
        raise Refusal(
            f"Cannot read the key file: {error.strerror}. Give the path of a file with the key."
        ) from None


def _reply(report: "SyncReport", advice: str = "") -> Reply:
    for warning in report.warnings:
        print_warning(warning)
    lines = []
    groups = {
        "Received": report.received,
        "Removed": report.removed,
        "Sent": report.sent,
        "Deleted from the hub": report.deleted,
        "Yet to send": report.unsent,
    }
    for label, paths in groups.items():
        if paths:
            lines.append(f"{label} {len(paths)} file(s): {first_few(paths, _PATHS_SHOWN)}")
    if not lines:
        lines.append("No note changed.")
    for folder in report.kept_in:
        lines.append(f"The earlier text of what was changed or removed here is kept in {folder}")
    for copy, original in report.conflicts.items():
        lines.append(_conflict_advice(copy, original))
    data = {"status": "success", **report._asdict()}
    del data["failure"]
    if report.commit:
        lines.append(f"The hub is at {report.commit[:12]}.")
    if advice:
        data["advice"] = advice
        lines.append(advice)
    if failure := report.failure:
        del data["status"]
        raise type(failure)("\n".join([str(failure), *lines]), **data)
    return Reply(data, "\n".join(lines))


def _conflict_advice(copy: str, original: str) -> str:
    step = f"delete {os.path.join(user_bundle(), copy)}"
    if copy.endswith(".md"):
        copy_id, original_id = (f"user:{path.removesuffix('.md')}" for path in (copy, original))
        step = f"run: {okf_command('deprecate', copy_id, '--by', original_id)}"
    return (
        f"Conflict: {original} has the text that reached the hub first, and {copy} the other. "
        f"Put what you want in the first, then {step}"
    )
