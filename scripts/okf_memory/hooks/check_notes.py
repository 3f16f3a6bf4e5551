"""What the hooks remember for the sake of checks. Subagents share it with their parent.

Conversation.end_turn removes what is kept for one turn. Every path is a real path, and every text
is as `read_state` in checked_files.py gives it.
"""

from okf_memory.checks.engine import ChangedFile
from okf_memory.checks.rules import CheckedRule, Offence
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.own_steps import OwnSteps


class CheckNotes:
    def __init__(self, conversation: Conversation) -> None:
        self._notes = conversation.notes
        self._call = conversation.origin.call
        self.steps = OwnSteps(conversation)

    def note_allowed_change(self, change: ChangedFile) -> None:
        self._notes.put("allowed-change", repr(change), change)

    def allowed_changes(self) -> list[ChangedFile]:
        return [ChangedFile(*fields) for fields in self._notes.get_all("allowed-change")]

    def keep_for_edit(self, foreseen: ChangedFile, is_asked: bool) -> None:
        self._notes.put("checked-edit", foreseen.path, [foreseen, is_asked, self._call])

    def take_for_edit(self, path: str) -> tuple[ChangedFile, bool] | None:
        """What an edit was to do, and whether the person was asked about it."""
        kept = self._notes.take("checked-edit", path)
        if kept is None:
            return None
        fields, was_asked, call = kept
        return ChangedFile(*fields), was_asked and call == self._call

    def keep_copy(self, path: str, digest: str, text: str | None) -> None:
        self._notes.put("copy", f"{path} {digest}", text)

    def has_copy(self, path: str, digest: str) -> bool:
        return self._notes.has("copy", f"{path} {digest}")

    def copy_of(self, path: str, digest: str) -> str | None:
        text: str | None = self._notes.get("copy", f"{path} {digest}")
        return text

    def note_in_doubt(self, rule: CheckedRule) -> None:
        """Have the rule's `forbid` and `forbid_code` checks run again at the end of the turn."""
        self._notes.put("in-doubt", rule.concept_id)

    def is_in_doubt(self, rule: CheckedRule) -> bool:
        return self._notes.has("in-doubt", rule.concept_id)


def key_of(offence: Offence) -> str:
    """What an offence is known by when the agent tries it again."""
    return repr((offence.rule.concept_id, offence.check.pattern, offence.path, offence.text))
