"""Which concepts the model has seen.

A model can send several tool calls at once, and reads none of the answers until all have run. So
what we show counts as seen only after the client says that the batch has ended.
"""

import os
import re

from okf_memory.format.concept import Concept
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import Event, Response
from okf_memory.store.bundle import Bundle

_ENDS_BATCHES_SINCE = (2, 1, 358)


class Shown:
    def __init__(self, event: Event) -> None:
        self._event = event
        self._conversation = Conversation(event)
        self._sent = f"sent-{self._conversation.agent}"
        self._unread = f"unread-{self._conversation.agent}"

    def was_sent(self, bundle: Bundle, concept: Concept) -> bool:
        return self._conversation.has(self._sent, _key(bundle, concept))

    def was_seen(self, bundle: Bundle, concept: Concept) -> bool:
        unread = self._conversation.has(self._unread, _key(bundle, concept))
        return self.was_sent(bundle, concept) and not (unread and self._client_ends_batches())

    def send(self, bundle: Bundle, concept: Concept) -> None:
        self._conversation.note(self._unread, _key(bundle, concept))
        self._conversation.note(self._sent, _key(bundle, concept))

    def end_batch(self) -> None:
        self._conversation.take_all(self._unread)

    def forget(self) -> None:
        self._conversation.take_all(self._sent)

    def _client_ends_batches(self) -> bool:
        if self._conversation.has("batches"):
            return True
        if not os.path.isfile(path := self._event.text("transcript_path")):
            return False
        with open(path, "rb") as file:
            version = re.search(rb'"version":"(\d+)\.(\d+)\.(\d+)', file.read(2**20))
        return bool(version and tuple(map(int, version.groups())) >= _ENDS_BATCHES_SINCE)


def after_batch(event: Event) -> Response:
    Conversation(event).is_first("batches")
    Shown(event).end_batch()
    return None


def _key(bundle: Bundle, concept: Concept) -> str:
    return f"{bundle.path} {concept.id} {concept.wording}"
