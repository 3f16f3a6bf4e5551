"""What okf needs to know about a client. Each client's module has a class that answers it."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Event, Origin

# JSON that a client sends or keeps, whose shape is not ours to rely on.
JsonObject = dict[str, Any]
# From a folder and a batch's operations, the files that they write. Empty if a person has a say.
FindWrittenFiles = Callable[[str, list[object]], list[str]]


class SettingsEntry(NamedTuple):
    """A value that we put into one of the client's JSON files."""

    file: str  # from the repository root
    keys: list[str]  # the way to the value, such as ["mcpServers", "okf"]
    value: object
    listed: bool = False  # the value is an item of the array at `keys`


class TextAddition(NamedTuple):
    """Lines that we append to one of the client's text files."""

    file: str
    lines: str
    is_in: Callable[[str], bool]  # whether a file's text already does what the lines do


class InstructionFile(NamedTuple):
    """The file from which one client reads a project's instructions."""

    client_name: str
    path: str  # from the project's folder
    target: str  # AGENTS.md, as a symlink at `path` must name it
    can_import: bool = False  # the client loads the files that this one names as `@FILE.md`


class Client(Protocol):
    name: str  # as `--client` takes it
    # How the paths of its settings files begin, if it allows comments in them.
    commented_settings: tuple[str, ...] = ()
    # What `okf agents link` points at AGENTS.md, if the client has such a file.
    instruction_file: InstructionFile | None = None

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        """What its JSON settings need, in the repository at `root`."""
        return []

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        """What its other files need. `with_agents_md` is whether AGENTS.md gets our block."""
        return []

    def own_files(self) -> dict[str, str]:
        """The files that it needs whole, each with its source in the pack."""
        return {}

    def link_to(self, pack_path: str) -> str | None:
        """Where it needs a link to a skill or command in .agents/, if it does not look there."""
        return None

    def is_our_hook(self, settings_item: object) -> bool:
        """Whether an item of an array in its settings runs okf, in whatever wording."""
        return False


class HookClient(Client, Protocol):
    """A client whose hooks we answer."""

    actor: str  # the author of what its agent writes by hand
    mcp_name: str  # as it introduces itself to a server
    # How much quoted text one reply can safely carry. Claude Code cuts it short past 10,000.
    context_characters: int = 8_500
    # Whether hooks/client_limits.py must make up for any of the next three, or `takes_context`.
    has_limits: bool = False
    can_ask: bool = True  # it puts a hook's question to the person, or else refuses the call
    hides_batches: bool = False  # nothing shows which calls the model sent together
    hides_agents: bool = False  # nothing shows a subagent's calls, or a compaction

    def decode(self, payload: JsonObject) -> Event | None:
        """The event in a hook's input, or None if it is of no interest."""

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        """The hook's output for a decision on `payload`, or None if there is nothing to say."""

    def encode_notice(self, notice: str) -> JsonObject | None:
        """A line of output before the reply, if that is how a hook speaks to the person."""
        return None

    def takes_context(self, event: Event) -> bool:
        """Whether context in the reply to this event reaches the model."""
        return True

    def has_own_hooks(self, root: str) -> bool:
        """Whether it finds us in its own settings, beside those of Claude Code."""
        return False

    def event_id(self, payload: JsonObject) -> str:
        """What tells this event from a later one that is otherwise equal, if anything does."""
        return ""

    def answer_own_tool(self, payload: JsonObject, find: FindWrittenFiles) -> JsonObject | None:
        """The output before a call of our MCP tools: where its caller is, and if it may run."""
        return None

    def is_private_project_note(self, root: str, path: str) -> bool:
        """Whether the file is a note on the project, in the memory that the client keeps itself."""
        return False

    def runs_our_hooks(self, root: str, launch_folder: str) -> bool:
        """Whether its settings make it call us, when it is started in `launch_folder`."""

    def skipped_events(self, root: str) -> list[str]:
        """The events whose hook lacks the person's approval, if each needs its own."""
        return []

    def has_skipped_hooks(self, server_start: float) -> bool:
        """Whether a call to the server, which started at that time, shows that no hook runs."""
        return False

    def reports_batches(self, origin: Origin) -> bool:
        """Whether this version of the client is known to send BatchDone."""

    def batch_of(self, origin: Origin) -> str:
        """A text that the calls of one batch share, if it can tell that instead."""
        return ""

    def loads_at_start(self, root: str, source: str) -> str:
        """The path `source`, or that of a likely copy, if a start in `root` loads it. Else ""."""
        return ""

    def loads_at_read(
        self, origin: Origin, root: str, source: str, refs: list[str], read: str
    ) -> str:
        """The same for when the model reads the path `read`, which `refs` match."""
        return ""

    def is_hook_settings(self, path: str) -> bool:
        """Whether this file, in lower case with forward slashes, can switch our hooks off."""

    def is_set_up_at(self, folder: str) -> bool:
        """Whether it may have hooks of ours there, which its settings could then switch off."""
        return True

    def enforcement_in(self, path: str, settings_text: str) -> object:
        """The parts of such a file that decide whether our hooks run, for comparing."""


def imports_agents_md(text: str) -> bool:
    """Whether an instruction file has a line such as `@AGENTS.md`. In code, that is no import."""
    from okf_memory.format.code_blocks import without_code  # every hook loads this module

    return bool(re.search(r"(?<![^\s\ufeff])@(\.\.?/)?AGENTS\.md\b", without_code(text)))
