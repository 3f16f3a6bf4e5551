"""Where a client cannot ask, a question is a refusal, and the person answers it with a message.

The message is `okf allow NAME` and nothing else, so a pasted refusal allows nothing. It counts only
as a prompt of the main conversation, which no agent writes. NAME is a held file, or else a code.
"""

import os
import re
from collections.abc import Callable

from okf_memory.clients.decision import Decision, combine
from okf_memory.clients.events import Edit, Prompt, Shell
from okf_memory.format.text import first_few, one_line
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.note_folder import file_name_for
from okf_memory.locations import nearest_folder_with, relative_path

# People copy the marks around it too, and phones add a capital and a full stop.
_PHRASE = r"""(?is)[`"'“]*okf\s+allow\b\s*(.{0,1000}?)[`"'”’.]*"""
_AMONG_OTHER_WORDS = r"""(?i)\bokf allow [`"'“]*([\w./@+-]{0,200}\w)"""
_MARKS = "`\"'“”‘’"
_BETWEEN_NAMES = r",?\s+(?:and\s+)?"
_PLAIN_NAME = r"[\w./@+-]{1,200}"
_MOST_NAMED = 3
_MOST_CONFIRMED = 10
_CODE_LENGTH = 6


def put_to_person(question: Decision, event: Edit | Shell, conversation: Conversation) -> Decision:
    """The answer to a call that needs the person, which passes if they have allowed it."""
    code = _code_for(question, event)
    if conversation.notes.take("allowed-once", code):
        return question._replace(verdict="proceed", reason="")
    names = names_to_type(question.held, event.origin.cwd)
    for name, path in zip(names, question.held, strict=False):
        conversation.notes.put("refused", name, [path])
    conversation.notes.put("refused", code, question.held)
    name = " ".join(names) or code
    conversation.notes.put("refused-code", code)  # an empty note fits on a full disk too
    if conversation.client.can_ask:  # though only in its own terminal interface
        hint = f"If no question appears, the user can allow it with this message: okf allow {name}"
        return question._replace(reason=f"{question.reason}\n{hint}")
    _withdraw_question(event, conversation)
    reason = (
        f"Not done yet. {question.reason}\n"
        "This client cannot ask the user, so ask in your answer. To allow it, they send this as a "
        f"message of its own, and you then try the same again: okf allow {name}\n"
        "Only their message counts: running it as a command does nothing."
    )
    notice = f"okf refused a change that needs you. To allow it, send: okf allow {name}"
    return Decision("deny", reason, question.context, f"{question.notice}\n{notice}".strip())


def answer_prompt(
    event: Prompt, conversation: Conversation, decide: Callable[[Prompt], Decision]
) -> Decision:
    """Note what the prompt allows, and say so. Any other prompt is left to `decide`."""
    cwd = event.origin.cwd
    phrase = re.fullmatch(_PHRASE, event.text.strip())
    if phrase is None:
        for name in re.findall(_AMONG_OTHER_WORDS, event.text):
            if conversation.notes.has("refused", name) or _files_named(name, cwd):
                return combine(_nothing_allowed("the message has other words too"), decide(event))
        return decide(event)
    names = [phrase[1].strip(_MARKS)]
    if not _files_named(names[0], cwd):  # one name may have spaces
        names = [name.strip(_MARKS) for name in re.split(_BETWEEN_NAMES, phrase[1])]
    files = {
        name: conversation.notes.get("refused", name) or _files_named(name, cwd) for name in names
    }
    for name, paths in files.items():
        if paths or conversation.notes.has("refused-code", name):
            continue
        if name and os.path.isdir(os.path.join(_root_of(cwd), name)):
            return _nothing_allowed(f"`{name}` is a folder, and files are allowed one by one")
        return _nothing_allowed(f"`{name}` is no file")
    for name, paths in files.items():
        _allow(name, paths, conversation)
    if conversation.save_failure:
        outcome = f"okf could not note that, so nothing was allowed: {conversation.save_failure}"
        return Decision(context=outcome, notice=outcome)
    allowed = [path for paths in files.values() for path in paths]
    covered = [one_line(relative_path(path, _root_of(cwd))) for path in allowed]
    what = first_few(covered, _MOST_CONFIRMED) or "the refused call, once"
    outcome = f"okf: the user has allowed {what}. Make the change again, if it was refused."
    # A resumed conversation may have lost the files' rules, which would turn that change back.
    rules = decide(event._replace(text="", mentions=allowed))
    return combine(Decision(context=outcome, notice=f"okf: allowed {what}"), rules)


def _nothing_allowed(cause: str) -> Decision:
    outcome = (
        f"okf: nothing was allowed, as {cause}. The whole message must be `okf allow` with paths, "
        "or with the code of a refusal in this conversation."
    )
    return Decision(context=outcome, notice=outcome)


def _allow(name: str, paths: list[str], conversation: Conversation) -> None:
    """Held files stay allowed. The code of any other call lets it pass once."""
    for path in paths:
        conversation.note_approved(path)
    if not paths:
        conversation.notes.put("allowed-once", name)


def _files_named(name: str, cwd: str) -> list[str]:
    """The file, if it exists: a person may allow it before any refusal."""
    for folder in (_root_of(cwd), cwd):
        path = os.path.join(folder, name.removeprefix("@"))
        if os.path.isfile(path):
            return [os.path.realpath(path)]
    return []


def names_to_type(paths: tuple[str, ...], cwd: str) -> list[str]:
    """The files as a person can type them, or none if they are many or have odd names."""
    root = _root_of(cwd)
    names = [relative_path(path, root) for path in paths if path.startswith(root + os.sep)]
    is_plain = all(re.fullmatch(_PLAIN_NAME, name) for name in names)
    if is_plain and len(names) == len(paths) <= _MOST_NAMED:
        return names
    return []


def _root_of(cwd: str) -> str:
    folder = os.path.realpath(cwd)
    return nearest_folder_with(folder, ".git") or folder


def _code_for(question: Decision, event: Edit | Shell) -> str:
    """The same for the same question about the same call, and unknown to other conversations."""
    if isinstance(event, Shell):
        call = event.command
    else:
        call = event.arguments
    return file_name_for(f"{event.origin.session} {question.reason} {call}")[:_CODE_LENGTH]


def _withdraw_question(event: Edit | Shell, conversation: Conversation) -> None:
    """A call that ends after a question counts as approved. This one was put to nobody."""
    conversation.withdraw_questions()
    if isinstance(event, Shell):
        conversation.take_for_command(event.call)
        conversation.notes.take("checked-call", event.call)
