"""What the other clients' hooks have in common: each is Claude Code's, under other names.

So a client lists its names. Its payloads are put in Claude Code's terms, and decoded as those are.
"""

import json
import os
import re
from typing import Any

from okf_memory.clients import events
from okf_memory.clients.claude_code.payloads import decode_event, encode_reply, origin_of, text_at
from okf_memory.clients.client import HookClient, JsonObject, SettingsEntry
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Event, FileChange, Origin
from okf_memory.disk.files import read_any_text, read_limited
from okf_memory.format.text import BOM, NOT_UTF8, decode_utf8
from okf_memory.locations import nearest_folder_with, plain_path

# Claude Code has no tools like these two.
PATCH = "Patch"
DELETE = "Delete"


class AdaptedClient(HookClient):
    has_limits = True
    can_ask = False

    title: str  # its name in a sentence
    signs: tuple[str, ...]  # files and folders which show that a repository is used with it
    trust_step = ""  # what a person must do before it runs a project's hooks
    hides_trust = False  # no file of its own shows whether they have
    hooks_file: str  # from the repository root
    # The JSON files of which it reads nothing if they have a byte order mark or a trailing comma.
    strict_settings: tuple[str, ...] = ()
    switched_off = "(?!)"  # the pattern of a JSON setting that turns hooks off, if it has one
    # Its own names, each with Claude Code's. An argument that is not listed has the same name.
    event_names: dict[str, str]
    tool_names: dict[str, str]
    argument_names: dict[str, str]
    read_event = "PreToolUse"  # the one of a read's two hooks that can bring the model context

    def hook_item(self, event: str) -> JsonObject:
        """What we add to its list of hooks for the event that Claude Code calls `event`."""
        raise NotImplementedError

    def hook_entries(self) -> list[SettingsEntry]:
        entries = []
        for own_name, event in self.event_names.items():
            item = self.hook_item(event)
            entries.append(SettingsEntry(self.hooks_file, ["hooks", own_name], item, listed=True))
        return entries

    def tools_to_hook(self, event: str) -> list[str]:
        """Its tools about which we need this event. There are none for an event without tools."""
        if event not in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
            return []
        tools = self.tool_names.items()
        return [own for own, tool in tools if tool != "Read" or event == self.read_event]

    def reply_if_not_started(self, event: str) -> JsonObject | None:
        """What a hook's shell command prints if it cannot run okf."""
        from okf_memory.clients.hook_lines import NOT_STARTED, unenforced

        if event != "SessionStart":
            return None
        warning = unenforced(NOT_STARTED)
        return self.encode({"hook_event_name": event}, Decision(context=warning, notice=warning))

    def is_our_hook(self, settings_item: object) -> bool:
        return f"hook --client {self.name}" in json.dumps(settings_item)

    def has_own_hooks(self, root: str) -> bool:
        return self.is_in_hooks_file(root) and not self.why_unreadable(root, self.hooks_file)

    def is_in_hooks_file(self, root: str) -> bool:
        """Whether that file names our hook, even if the client cannot read it."""
        return self.is_our_hook(read_any_text(os.path.join(root, self.hooks_file)))

    def why_unreadable(self, root: str, name: str) -> str | None:
        """The cause and the fix, if this is one of its strict settings and it cannot read it."""
        if name not in self.strict_settings:
            return None
        text, bad_line = decode_utf8(read_limited(os.path.join(root, name), name) or b"")
        if bad_line:
            return NOT_UTF8
        if not text.removeprefix(BOM).strip():
            return None  # the installer fills it
        try:
            self._parse_settings(name, text)
        except json.JSONDecodeError as error:
            from okf_memory.format.json_faults import describe_fault

            return describe_fault(error)
        return None

    def _parse_settings(self, name: str, text: str) -> Any:
        """One of its JSON files in the repository, read as strictly as the client reads it."""
        from okf_memory.format.commented_json import blank_comments, parse

        comments = name.startswith(self.commented_settings)
        if name not in self.strict_settings:
            return parse(text, comments)
        if comments:
            text = blank_comments(text)
        return json.loads(text)

    def runs_our_hooks(self, root: str, launch_folder: str) -> bool:
        return self.has_own_hooks(root) and not self.why_hooks_are_off(root, launch_folder)

    def why_hooks_are_off(self, root: str, launch_folder: str) -> tuple[str, str] | None:
        """The cause and the fix, if it would not run hooks that are registered."""
        return None

    def trusts(self, root: str) -> bool:
        """Whether the person has trusted the folder, as far as its settings show."""
        return True

    def why_block_is_unread(self, root: str, block_end: int) -> tuple[str, str] | None:
        """The cause and the fix, if it would not read AGENTS.md up to that byte."""
        return None

    def is_hook_settings(self, path: str) -> bool:
        return path.endswith(f"/{self.hooks_file}")

    def is_set_up_at(self, folder: str) -> bool:
        root = nearest_folder_with(folder, self.hooks_file)
        return root is not None and self.is_in_hooks_file(root)

    def enforcement_in(self, path: str, settings_text: str) -> object:
        from okf_memory.format.commented_json import parse

        try:
            if path.endswith(self.hooks_file):
                # A comment or a comma would cost us our hooks, if the client allows none there.
                settings = self._parse_settings(self.hooks_file, settings_text or "{}")
            else:
                settings = parse(settings_text or "{}", comments=True)
            ours = []
            for event, items in settings.get("hooks", {}).items():
                if self.is_our_hook(items):
                    ours += [(event, item) for item in items if self.is_our_hook(item)]
        except (ValueError, AttributeError):
            return settings_text  # it is broken, or is code: then any change counts
        is_off = bool(re.search(self.switched_off, json.dumps(settings)))
        return [sorted(ours, key=repr), is_off, bool(ours) and settings.get("version")]

    def reports_batches(self, origin: Origin) -> bool:
        return False

    def decode(self, payload: JsonObject) -> Event | None:
        payload = self.in_claude_terms(payload)
        origin = self.origin_of(payload)
        event = payload["hook_event_name"]
        tool = payload["tool_name"]
        if event == "PreCompact":
            return events.Start(origin, lost_context=True)
        # An agent wrote a subagent's prompt, and the end of a subagent is not that of the turn.
        if origin.agent and event in ("UserPromptSubmit", "Stop"):
            return None
        if tool == "Read" and event != self.read_event:
            return None
        if tool == "Read":
            payload["hook_event_name"] = "PreToolUse"
        if tool == "Bash" and os.name == "nt":
            payload["tool_name"] = "PowerShell"
        if tool in (PATCH, DELETE) or "patch" in payload["tool_input"]:
            return _decode_patch_or_deletion(event, payload["tool_input"], origin)
        return decode_event(payload, origin)

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        if decision.verdict == "resume":
            return {"decision": "block", "reason": decision.reason}
        return encode_reply(payload, decision)

    def in_claude_terms(self, payload: JsonObject) -> JsonObject:
        """A copy of the payload, with Claude Code's names for its event, tool and arguments."""
        event = text_at(payload, "hook_event_name")
        tool = text_at(payload, "tool_name")
        tool = self.tool_names.get(tool, tool)
        arguments = {}
        for name, value in _as_object(payload.get("tool_input")).items():
            arguments[self.argument_names.get(name, name)] = value
        if tool not in ("Edit", "Write", PATCH):
            arguments.pop("patch", None)
        renamed = {"tool_name": tool, "tool_input": arguments}
        return {**payload, **renamed, "hook_event_name": self.event_names.get(event, event)}

    def origin_of(self, payload: JsonObject) -> Origin:
        """Who sent a payload that is in Claude Code's terms."""
        origin = origin_of(payload)
        cwd = origin.cwd
        # A command may name the folder in which it is to run.
        folder = text_at(payload["tool_input"], "cwd")
        if folder and "\0" not in folder:
            cwd = os.path.normpath(os.path.join(cwd, plain_path(folder)))
        return origin._replace(cwd=cwd, launch_folder=origin.launch_folder or os.getcwd())


def settings_match(file: str, pattern: str) -> bool:
    """Whether a file of settings has the pattern. It may have comments, so it is not parsed."""
    without_comments = re.sub(r"(?ms)^[ \t]*(//[^\n]*|/\*.*?\*/)", "", read_any_text(file))
    return bool(re.search(pattern, without_comments))


def read_commented_settings(file: str) -> JsonObject:
    """The settings in a JSON file that may have comments. It has none if it is invalid."""
    from okf_memory.format.commented_json import parse

    try:
        return dict(parse(read_any_text(file), comments=True))
    except (ValueError, TypeError):
        return {}


def _as_object(arguments: object) -> JsonObject:
    """A call's arguments, which may come as JSON in a string. Any other string is a patch."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except ValueError:
            return {"patch": arguments}
    if isinstance(arguments, str):
        return {"patch": arguments}
    if isinstance(arguments, dict):
        return arguments
    return {}


def _decode_patch_or_deletion(event: str, arguments: JsonObject, origin: Origin) -> Event | None:
    from okf_memory.clients.patches import changes_in_patch

    changes = changes_in_patch(text_at(arguments, "patch"), origin.cwd)
    deleted = text_at(arguments, "file_path")
    if deleted and "\0" not in deleted and "patch" not in arguments:
        changes = [FileChange(os.path.join(origin.cwd, plain_path(deleted)), "", removes=True)]
    if changes and event == "PreToolUse":
        return events.Edit(origin, changes, json.dumps(arguments))
    if changes and event == "PostToolUse":
        return events.EditDone(origin, [change.path for change in changes])
    return None
