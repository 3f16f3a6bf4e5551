"""What a hook tells us, in terms that belong to no client. Every path is absolute."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Origin(NamedTuple):
    """Who sent an event, and from where."""

    session: str
    agent: str  # a subagent's id; empty for the main agent
    cwd: str
    transcript: str  # the client's file for the conversation, if it names one
    launch_folder: str = ""  # where the conversation was started, if the client says
    step: str = ""  # what the client needs to tell which of the model's responses made a call
    call: str = ""  # the same before and after one tool call, if the client names its calls


class Start(NamedTuple):
    """A conversation begins or resumes."""

    origin: Origin
    lost_context: bool  # it was compacted or cleared, so the model has forgotten what we showed
    is_resumed: bool = False  # the model has all that it was shown before


class SubagentStart(NamedTuple):
    origin: Origin


class Prompt(NamedTuple):
    origin: Origin
    text: str
    mentions: list[str]  # what may be files that the client attaches, with no Read event


class Read(NamedTuple):
    """The agent is about to read a file."""

    origin: Origin
    path: str


class FileChange(NamedTuple):
    """What an edit does to one file."""

    path: str
    # The whole new text, or the way from the old text to it. None if the client does not say.
    effect: str | Callable[[str], str | None] | None
    removes: bool = False  # the file is deleted or moved away
    moved_from: str = ""

    def text_after(self, text: str) -> str | None:
        """The file's text after this change, or None if that cannot be told.

        `text` has line feeds for line ends, and is empty for a new file.
        """
        if callable(self.effect):
            return self.effect(text)
        return self.effect


class Edit(NamedTuple):
    """The agent is about to change one or more files in a single call."""

    origin: Origin
    changes: list[FileChange]
    arguments: str  # the call's arguments as text, by which a retry of the same call is known


class EditDone(NamedTuple):
    origin: Origin
    paths: list[str]


class Shell(NamedTuple):
    """The agent is about to run a command."""

    origin: Origin
    command: str
    call: str  # the same in the ShellDone that follows
    dialect: Literal["bash", "powershell"] = "bash"
    is_in_background: bool = False  # ShellDone then comes as soon as it has started


class ShellDone(NamedTuple):
    """A command has ended, with or without success."""

    origin: Origin
    call: str


class BatchDone(NamedTuple):
    """The tool calls that the model sent together have all run, and it will read the answers."""

    origin: Origin
    first_message: str = ""  # of those that the model is sent next, if the client says


class Stop(NamedTuple):
    """The agent means to end its turn."""

    origin: Origin
    answer: str  # its last message
    was_resumed: bool  # a hook has already made it go on once in this turn


Event = (
    Start | SubagentStart | Prompt | Read | Edit | EditDone | Shell | ShellDone | BatchDone | Stop
)
