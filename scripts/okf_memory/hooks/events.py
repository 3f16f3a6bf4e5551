"""A hook's input, and the answers that Claude Code understands."""

import os
from typing import Any

ACTOR = "agent/claude-code"
Response = dict[str, Any] | None


class Event:
    """Other clients run these hooks with payloads of their own, so every field is optional."""

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload
        given = payload.get("tool_input")
        self.input: dict[str, Any] = given if isinstance(given, dict) else {}
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.cwd = self.text("cwd") or os.getcwd()

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def file(self) -> str:
        path = self.input.get("file_path") or self.input.get("notebook_path")
        is_path = isinstance(path, str) and "\0" not in path
        return os.path.join(self.cwd, os.path.expanduser(str(path))) if is_path else ""

    def answer(self, context: str = "", *, to_person: str = "", **fields: str) -> Response:
        specific = {"additionalContext": context, **fields} if context else fields
        response: dict[str, Any] = {"systemMessage": to_person} if to_person else {}
        if specific:
            response["hookSpecificOutput"] = {"hookEventName": self.name, **specific}
        return response or None

    def deny(self, reason: str) -> Response:
        return self.answer(permissionDecision="deny", permissionDecisionReason=reason)

    def ask(self, reason: str, context: str = "") -> Response:
        return self.answer(context, permissionDecision="ask", permissionDecisionReason=reason)
