"""The end of a turn: capture it, book direct edits, and name the concepts left behind."""

import os

from okf_memory.format.refs import parse_ref
from okf_memory.format.text import one_line
from okf_memory.freshness.assess import freshness_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import ACTOR, Event, Response
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.recall.quoting import quotation
from okf_memory.scopes.capture_setting import captures
from okf_memory.store.discovery import bundles_above
from okf_memory.store.memory import Memory

_MOST_NAMED = 8


def at_stop(event: Event) -> Response:
    conversation = Conversation(event)
    if (prompt := conversation.take("prompt")) is not None:
        Memory(start=event.cwd).run(
            lambda m: _capture(m, prompt, event.text("last_assistant_message"))
        )
    changed: dict[str, str] = dict(conversation.take_all("changed"))
    folders = {event.cwd, *map(os.path.dirname, changed)} if changed else set()
    behind: dict[str, str] = {}
    for bundle in sorted({bundle for folder in folders for bundle in bundles_above(folder)}):
        behind |= Memory(bundle, event.cwd).run(lambda memory: _left_behind(memory, changed))
    if event.payload.get("stop_hook_active"):
        return None
    lines = [line for key, line in behind.items() if conversation.is_first("reminded", key)]
    if not lines:
        return None
    more = f"\nAnd {len(lines) - _MOST_NAMED} more." if len(lines) > _MOST_NAMED else ""
    reason = (
        f"Your changes may have outdated project memory:\n{quotation(lines[:_MOST_NAMED])}{more}\n"
        f"Read each. If it is still true: {okf_command('confirm', 'ID')}. "
        "If not, update it (okf_update). "
        f"For the diffs: {okf_command('sync')}. This reminder comes once."
    )
    return {"decision": "block", "reason": reason}


def _capture(memory: Memory, prompt: str, answer: str) -> None:
    if captures(memory.root):
        from okf_memory.scopes.capture import capture

        capture(memory, prompt, answer, ACTOR)


def _left_behind(memory: Memory, changed: dict[str, str]) -> dict[str, str]:
    bundle = memory.project
    inside = {
        relative_path(p, bundle.path): c for p, c in changed.items() if is_inside(p, bundle.path)
    }
    edited = []
    if inside:
        from okf_memory.write.direct_edits import adopt

        edited = adopt(memory, inside, ACTOR)
        bundle.refresh()
    paths = {relative_path(path, bundle.root) for path in changed if is_inside(path, bundle.root)}

    def was_touched(ref: str) -> bool:
        return any(map(parse_ref(ref).matches, paths))

    concepts = bundle.bound_where(was_touched)
    found = {}
    for concept in [*concepts, *filter(None, map(bundle.get, edited))]:
        freshness = freshness_of(bundle, concept)
        lost = [ref for ref in freshness.lost_refs if "#" not in ref]
        ours = not paths.isdisjoint(freshness.files) or any(map(was_touched, lost))
        if concept.id in edited and concept.problem:
            reason = f"line {concept.problem.line}: {concept.problem.message}"
        elif ours or (concept.id in edited and freshness.reworded):
            reason = f"{freshness.state}: {freshness.reason}"
        else:
            continue
        found[f"{bundle.path} {concept.id}"] = one_line(f"- {concept.id} ({reason})", 400)
    return found
