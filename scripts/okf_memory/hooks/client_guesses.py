"""Working out what a client's payloads leave out: who makes a call, and what the model has read."""

import os

from okf_memory.clients.events import BatchDone, Edit, Event, Shell, Start
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.note_folder import NoteFolder, file_name_for


def with_guessed_agent(event: Event) -> Event:
    """The event as from the agent that last called the model.

    An agent is known by the first message that it sends. So a subagent is a new one, and so is the
    main agent after compaction: neither has seen any rule.
    """
    notes = NoteFolder(event.origin.session)
    if isinstance(event, Start):
        notes.take("main-agent")
        notes.take("latest-agent")
    if isinstance(event, BatchDone) and event.first_message:
        caller = file_name_for(event.first_message)
        notes.put_if_new("main-agent", value=caller)
        if notes.get("latest-agent") != caller:
            notes.put("latest-agent", value=caller)
    agent = notes.get("latest-agent")
    if agent is None or agent == notes.get("main-agent"):
        return event
    return event._replace(origin=event.origin._replace(agent=agent))


def guess_whether_batch_is_done(event: Edit | Shell, conversation: Conversation) -> None:
    """The model has read a refusal once it tries that file or command again, and not before."""
    refused = conversation.notes.get_all("awaiting-retry")
    subjects = set(_subjects_of(event))
    if not refused or any(subjects.intersection(each) for each in refused):
        conversation.notes.take_all("awaiting-retry")
        conversation.note_all_seen()


def await_retry(event: Edit | Shell, conversation: Conversation) -> None:
    subjects = _subjects_of(event)
    conversation.notes.put("awaiting-retry", repr(subjects), subjects)


def _subjects_of(event: Edit | Shell) -> list[str]:
    if isinstance(event, Shell):
        return [event.command]
    return [os.path.realpath(change.path) for change in event.changes]
