"""What a hook answers when it has failed. See "When a hook cannot decide" in docs/governance.md.

This must work without our packages, the cache or git.
"""

import os
import shutil
import sys
from contextlib import suppress

from okf_memory.clients import events
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Event
from okf_memory.errors import OkfError
from okf_memory.format.text import first_few, one_line
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.rough_holds import RoughHolds
from okf_memory.hooks.undecided import turn_back_once
from okf_memory.locations import cache_folder, display_path, is_inside, okf_command, pack_folder

_HOLDS_OFF = "holds are not being enforced in full"
_CAUSE_WIDTH = 300
_MOST_NAMED = 3


def answer_after_failure(event: Event, conversation: Conversation, error: Exception) -> Decision:
    """Ask, turn back or warn, by what can still be read. Where no hold can apply, say little."""
    cause = _describe(error)
    if isinstance(error, EOFError | ImportError | SyntaxError) or "marshal" in str(error):
        _discard_cached_program(error)
    return combine(_answer_for_holds(event, conversation, cause), _warn_of_checks(event, cause))


def _warn_of_checks(event: Event, cause: str) -> Decision:
    """Name the rules whose checks the hook would have run."""
    folders = [event.origin.cwd]
    if isinstance(event, events.Edit):
        folders += [os.path.dirname(change.path) for change in event.changes]
    elif not isinstance(event, events.EditDone | events.Shell | events.ShellDone | events.Stop):
        return SILENCE
    rules = RoughHolds(*folders).checked
    if not rules:
        return SILENCE
    warning = f"okf: a hook failed, so the checks of {_names(sorted(rules))} did not run. {cause}"
    if isinstance(event, events.Stop):
        return Decision(notice=warning)
    return Decision(context=warning, notice=warning)


def _answer_for_holds(event: Event, conversation: Conversation, cause: str) -> Decision:
    warning = f"okf: a hook failed, so {_HOLDS_OFF}. {cause}"
    is_first = conversation.is_first_failure()
    if isinstance(event, events.Start):
        return Decision(context=warning, notice=warning)
    if isinstance(event, events.Edit):
        return _answer_edit(event, conversation, cause)
    if isinstance(event, events.Shell) and (question := _ask_first(event, conversation, cause)):
        return question
    if isinstance(event, events.Shell | events.ShellDone):
        # One command gets one warning, whichever of its two hooks fails.
        is_first = conversation.is_first_failure(event.call)
        warning = f"okf: what this command changes is not checked against the holds. {cause}"
    if not (is_first and RoughHolds(event.origin.cwd).places):
        return SILENCE
    if isinstance(event, events.Stop):
        return Decision(notice=warning)  # context for the model would force another turn
    return Decision(context=warning, notice=warning)


def _answer_edit(event: events.Edit, conversation: Conversation, cause: str) -> Decision:
    cause = f"A hook failed, so {_HOLDS_OFF}. {cause}"
    places = set()
    questions = []
    held = []
    for change in event.changes:
        path = os.path.realpath(change.path)
        holds = RoughHolds(event.origin.cwd, os.path.dirname(path))
        places.update(holds.places)
        naming = holds.that_name(path)
        if naming and not conversation.is_approved(path):
            conversation.note_asked(path)
            questions.append(_seems_held(path, naming))
            held.append(path)
    if questions:
        return _ask(questions, held, cause)
    if not places:
        return SILENCE
    return turn_back_once(cause, "", _names(sorted(places)), conversation)


def _ask_first(event: events.Shell, conversation: Conversation, cause: str) -> Decision | None:
    """The question about a command's plain writes to files that seem held, if there are any."""
    try:
        from okf_memory.hooks.shell_commands import note_question
        from okf_memory.shell.script import read_steps
        from okf_memory.shell.writes import plain_writes

        writes = plain_writes(read_steps(event.command, event.dialect, event.origin.cwd))
    except Exception:  # reading the command may be the very thing that failed
        return None
    paths = sorted({os.path.realpath(write.path) for write in writes})
    if not paths:
        return None
    holds = RoughHolds(event.origin.cwd, *{os.path.dirname(path) for path in paths})
    held = [path for path in paths if holds.that_name(path) and not conversation.is_approved(path)]
    if not held:
        return None
    note_question(event, held, conversation)
    questions = [_seems_held(path, holds.that_name(path)) for path in held[:_MOST_NAMED]]
    if others := held[_MOST_NAMED:]:
        questions.append(f"So do {_names(others)}.")
    return _ask(questions, held, f"A hook failed, so {_HOLDS_OFF}. {cause}")


def _seems_held(path: str, holds: list[str]) -> str:
    return f"{_names([path])} seems to be on hold: see {_names(holds)}."


def _ask(questions: list[str], held: list[str], cause: str) -> Decision:
    warning = f"okf: {cause}"
    question = " ".join([*questions, "Only the user can allow a change to it.", cause])
    return Decision("ask", question, context=warning, notice=warning, held=tuple(held))


def _names(paths: list[str]) -> str:
    names = paths
    with suppress(OSError):  # the working folder may be gone
        names = [display_path(path) for path in paths]
    return first_few([one_line(name, _CAUSE_WIDTH) for name in names], _MOST_NAMED)


def _describe(error: Exception) -> str:
    """The cause and the fix."""
    if isinstance(error, OkfError):
        return str(error)
    cause = repr(error)
    if isinstance(error, OSError):
        cause = str(error)
    return f"{one_line(cause, _CAUSE_WIDTH)}. Run: {okf_command('doctor')}"


def _discard_cached_program(error: Exception) -> None:
    """A module would not load, as when a full disk cut it short. Have the next start remake it."""
    if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith("okf_memory"):
        return  # a package, which is not ours to unpack
    if sys.pycache_prefix and os.path.basename(sys.pycache_prefix) == "bytecode":
        shutil.rmtree(sys.pycache_prefix, ignore_errors=True)
    if is_inside(pack_folder(), os.path.abspath(os.path.join(cache_folder(), "programs"))):
        # Without this file, the launcher unpacks the archive again.
        with suppress(OSError):
            os.remove(os.path.join(pack_folder(), "scripts", "okf_memory", "launch.py"))
