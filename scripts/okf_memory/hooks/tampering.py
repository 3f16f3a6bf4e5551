"""Edits that would do by hand what the write path refuses."""

import json
import os
from typing import Any

from okf_memory.disk.files import read_any_text
from okf_memory.format.concept import RESERVED
from okf_memory.hooks.events import Event
from okf_memory.locations import is_inside, relative_path


def objections(event: Event, bundles: list[str]) -> tuple[str, list[str]]:
    """A reason to refuse the edit outright, and the questions that it raises for the person."""
    real = os.path.realpath(event.file)
    spellings = {path.replace(os.sep, "/").lower() for path in (real, os.path.normpath(event.file))}
    if any("/.agents/scripts/okf" in path for path in spellings):
        return "", ["This edits okf's own scripts, which enforce holds."]
    names = ("/.claude/settings.json", "/.claude/settings.local.json")
    if any(path.endswith(names) for path in spellings):
        before = read_any_text(real)
        same = _enforcement(before) == _enforcement(_edited(event, before))
        return "", [] if same else ["This changes the hook settings that enforce okf's holds."]
    for bundle in bundles:
        if is_inside(real, bundle) and real.lower().endswith(".md"):
            return _about_concept(event, real, relative_path(real, bundle))
    return "", []


def _about_concept(event: Event, real: str, path: str) -> tuple[str, list[str]]:
    from okf_memory.format.parse import parse_concept
    from okf_memory.governance.authority import change_needing_person
    from okf_memory.governance.secrets import find_secrets
    from okf_memory.recall.quoting import escape_tags

    old = read_any_text(real)
    new = _edited(event, old)
    for secret in find_secrets(new or ""):
        if new and new[secret.start : secret.end] not in old:
            return (
                f"Line {secret.line} would put {secret.kind} into memory. Say where it is kept.",
                [],
            )
    if os.path.basename(path) in RESERVED:
        return "", []
    before, after = (
        parse_concept(path[:-3], text.encode(errors="replace"))[0] for text in (old, new or "")
    )
    if new is None:
        # The client matches text more loosely than we do, so the result is unknown.
        is_risky = before.holds or "human" in json.dumps(event.input)
        return "", [f"This edits {path}, and may change a hold or a review."] if is_risky else []
    what = change_needing_person(before, after)
    return "", [escape_tags(f"This {what}, which only the user may do.")] if what else []


def _edited(event: Event, text: str) -> str | None:
    """The file's text after the edit, or None if that cannot be told."""
    if isinstance(content := event.input.get("content"), str):
        return content
    edits = event.input.get("edits")
    for edit in edits if isinstance(edits, list) else [event.input]:
        if not isinstance(edit, dict):
            return None
        old, new = edit.get("old_string"), edit.get("new_string")
        if not (isinstance(old, str) and isinstance(new, str) and old in text):
            return None
        text = text.replace(old, new, -1 if edit.get("replace_all") else 1)
    return text


def _enforcement(text: str | None) -> list[Any] | None:
    """The parts of a settings file that decide whether our hooks run."""
    from okf_memory.install.local_hooks import our_hooks

    if text is None:
        return None
    try:
        settings = json.loads(text or "{}")
        variables = {k: v for k, v in settings.get("env", {}).items() if k.startswith("OKF_")}
        plugins = {k: v for k, v in settings.get("enabledPlugins", {}).items() if "okf-memory" in k}
    except (ValueError, AttributeError):
        return None
    return [our_hooks(settings), bool(settings.get("disableAllHooks")), variables, plugins]
