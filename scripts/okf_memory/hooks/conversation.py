"""What one conversation has been shown, has been allowed and has changed."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from okf_memory.clients.client import HookClient
from okf_memory.clients.events import Origin
from okf_memory.disk.spelling import stored_real_path
from okf_memory.hooks.note_folder import NoteFolder, file_name_for

if TYPE_CHECKING:
    from okf_memory.store.bundle import ScopedConcept

# How each of our requests to go on ends.
ANSWER_LAST = (
    "This is said once. The user reads only your last message, so end with your full answer to "
    "their request again."
)
_NOTES_OF_A_TURN = (
    "start",
    "steps",
    "allowed-change",
    "copy",
    "in-doubt",
    "checked-edit",
    "before-edit",
)


class Conversation:
    """Every path given to it is a real path."""

    def __init__(self, origin: Origin, client: HookClient) -> None:
        self.client = client
        self.origin = origin
        self._notes = NoteFolder(origin.session)
        # A subagent shares its parent's session, but has seen nothing that the parent was shown.
        self.agent_key = file_name_for(origin.agent)
        self._sent = f"sent-{self.agent_key}"
        self._unread = f"unread-{self.agent_key}"
        # A yes is known only by the call going through, so a question belongs to its call.
        self._asked = f"asked-{file_name_for(origin.call)}"
        self.pages_just_changed: list[str] = []  # the Markdown files that this event has noted
        self.just_made_suspect: list[ScopedConcept] = []  # by the change that this event follows

    @property
    def notes(self) -> NoteFolder:
        """For the modules that keep notes of their own, which most hooks need not load."""
        return self._notes

    @property
    def save_failure(self) -> OSError | None:
        """Why a note of this hook's could not be saved, as on a full disk, if one could not."""
        return self._notes.failure

    # Concepts shown to the model. It can send several tool calls at once, and reads none of the
    # answers until all have run. So a concept is first "sent", and "seen" once that batch is done.

    def note_sent(self, scoped: "ScopedConcept") -> None:
        self.note_told(_version_key(scoped))

    def was_sent(self, scoped: "ScopedConcept") -> bool:
        return self._notes.has(self._sent, _version_key(scoped))

    def was_seen(self, scoped: "ScopedConcept") -> bool:
        return self.has_read(_version_key(scoped))

    def note_told(self, key: str) -> None:
        """As `note_sent`, for anything that has a key."""
        self._notes.put(self._unread, key + self._batch)
        self._notes.put(self._sent, key)

    def is_first_loading(self, concept_key: str) -> bool:
        """Whether the client has yet to load the concept's source, since it last lost context."""
        return self._notes.put_if_new(self._sent, f"loaded {concept_key}")

    def note_briefed(self, versions: list[str]) -> None:
        self._notes.put(self._sent, "brief", versions)

    def briefed_versions(self) -> list[str] | None:
        """How the concepts stood at the last brief, or None if the model has none."""
        versions: list[str] | None = self._notes.get(self._sent, "brief")
        return versions

    def has_read(self, key: str) -> bool:
        if not self._notes.has(self._sent, key):
            return False
        if not self._notes.has(self._unread, key + self._batch):
            return True
        if self._batch:
            return False
        # If the client will never say that the batch is done, sending has to be enough.
        return not (self._notes.has("batches") or self.client.reports_batches(self.origin))

    @cached_property
    def _batch(self) -> str:
        """What is unread in one batch has been read in any other, if the client names them."""
        return self.client.batch_of(self.origin)

    def note_batch_done(self) -> None:
        self._notes.put_if_new("batches")
        self.note_all_seen()

    def note_all_seen(self) -> None:
        self._notes.take_all(self._unread)

    def forget_what_was_shown(self) -> None:
        """For when the model has lost its context. What the person approved still stands."""
        self._notes.take_all(self._sent)
        self._notes.take_all("offered")

    # Things that are said only once. Each of these returns True the first time that it is asked.

    def is_first_offer(self, concept_key: str) -> bool:
        return self._notes.put_if_new("offered", concept_key)

    def is_first_reminder(self, concept_key: str) -> bool:
        return self._notes.put_if_new("reminded", concept_key)

    def is_news(self, subject: str, fault: str) -> bool:
        """As those, but it is True again for another fault, and once the subject was mended."""
        if self._notes.get("fault", subject) == fault:
            return False
        self._notes.put("fault", subject, fault)
        return True

    def note_mended(self, subject: str) -> None:
        if self._notes.has("fault", subject):
            self._notes.take("fault", subject)

    def is_first_failure(self, call: str = "") -> bool:
        return self._notes.put_if_new("warned", call)

    def is_first_turn_back_for(self, cause: str) -> bool:
        return self._notes.put_if_new("undecided", cause)

    # Edits that were turned back, and held files that the person has let the agent change.

    def note_turned_back(self, arguments: str) -> None:
        self._notes.put("turned-back", self.agent_key + arguments)

    def was_turned_back(self, arguments: str) -> bool:
        return self._notes.has("turned-back", self.agent_key + arguments)

    def note_asked(self, path: str) -> None:
        self._notes.put(self._asked, path)

    def withdraw_questions(self) -> None:
        """Those of this event's call, or if it names none, those of all calls without a name."""
        self._notes.take_all(self._asked)

    def approve_if_asked(self, path: str) -> None:
        """Call when an edit has gone through: if the person was asked, they must have agreed."""
        if self._notes.take(self._asked, path):
            self.note_approved(path)

    def can_note_approvals(self) -> bool:
        """They are empty files, which a disk may still take when it refuses other notes."""
        key = str(os.getpid())
        self._notes.put("probe", key)
        return bool(self._notes.take("probe", key))

    def note_approved(self, path: str) -> None:
        self._notes.put("approved", stored_real_path(path))

    def is_approved(self, path: str) -> bool:
        return self._notes.has("approved", stored_real_path(path))

    # What is carried from one event to a later one.

    def note_change(self, path: str, commit: str) -> None:
        """`commit` is where HEAD stood before the change. Only the turn's first is kept."""
        self._notes.put_if_new("changed", path, [path, commit])
        if path.lower().endswith(".md"):
            self.pages_just_changed.append(path)

    def take_changes(self) -> dict[str, str]:
        """Each file changed in this turn, with the commit from before."""
        return dict(self._notes.take_all("changed"))

    def note_taken_away(self, concept_key: str, losses: list[str]) -> None:
        """Add to the refs and names of a concept that this turn removed, which may be none."""
        _, earlier = self._notes.take("taken", concept_key) or (concept_key, [])
        self._notes.put("taken", concept_key, [concept_key, sorted({*earlier, *losses})])

    def take_taken_away(self) -> dict[str, list[str]]:
        return dict(self._notes.take_all("taken"))

    def keep_for_edit(self, path: str, is_free: bool, standings: object) -> None:
        """Keep whether a file has no hold, and how its concepts stand, until it is edited."""
        self._notes.put("before-edit", path, [is_free, standings, self.origin.call])

    def take_for_edit(self, path: str) -> tuple[bool, Any]:
        """What was kept. A file is known to be free only if it was judged for this very call."""
        was_free, standings, call = self._notes.take("before-edit", path) or (False, {}, "")
        return was_free and call == self.origin.call, standings

    def keep_prompt(self, prompt: str) -> None:
        self._notes.put("prompt", value=prompt)

    def take_prompt(self) -> str | None:
        prompt: str | None = self._notes.take("prompt")
        return prompt

    def keep_for_command(self, call: str, records: tuple[object, ...]) -> None:
        """Keep JSON values until the shell command `call` has ended."""
        self._notes.put("before", call, records)

    def take_for_command(self, call: str) -> list[Any]:
        return self._notes.take("before", call) or []

    def remove_old_conversations(self) -> None:
        self._notes.remove_old_conversations()

    # Checks. The texts that they compare are in check_notes.py.

    def is_checked_edit(self, path: str) -> bool:
        return self._notes.has("checked-edit", stored_real_path(path))

    def note_checked_call(self, call: str, offences: list[str], marked: list[str]) -> None:
        """The person is asked about a command: its offences by key, and its marks by rule."""
        self._notes.put("checked-call", call, [offences, marked])

    def approve_checked_call(self, call: str) -> list[str]:
        """Call when a command has run. Returns the rules whose marks the person let it write."""
        offences, marked = self._notes.take("checked-call", call) or ([], [])
        for key in offences:
            self._notes.put("allowed-command", key)
        return list(marked)

    def is_allowed_command(self, offence: str) -> bool:
        return self._notes.has("allowed-command", offence)

    def note_left_running(self, before: object) -> None:
        """Keep how things stood before the turn's first command that may outlast its call."""
        self._notes.put_if_new("left-running", value=before)

    def take_left_running(self) -> Any:
        return self._notes.take("left-running")

    def note_resumed(self, paths: list[str]) -> None:
        self._notes.put("resumed", value=paths)

    def take_changes_before_resuming(self) -> list[str]:
        """The files that the turn had changed when we made it go on, if we did."""
        return self._notes.take("resumed") or []

    def end_turn(self) -> None:
        """Remove what was kept for the turn's checks, and for edits that never went through."""
        for kind in _NOTES_OF_A_TURN:
            self._notes.take_all(kind)


def _version_key(scoped: "ScopedConcept") -> str:
    """It includes the wording, so that a rule is shown again once it is rewritten."""
    bundle, concept = scoped
    return f"{bundle.path} {concept.id} {concept.wording}"
