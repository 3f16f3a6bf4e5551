"""Hook payloads as each of the other clients sends them, and its replies in common terms.

Cursor's are from its docs and from public captures. The others are as the real clients sent them.
"""

import itertools
import json
import uuid
from typing import NamedTuple

_CLOCK = itertools.count(1_800_000_000_000)


class Reply(NamedTuple):
    verdict: str = ""
    reason: str = ""
    context: str = ""
    notice: str = ""


SILENT = Reply()


class Client:
    """One conversation. The methods here are for the clients that are most like Claude Code."""

    name = ""
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")

    def __init__(self, project, flags=None):
        self.project = project
        self.flags = ["--client", self.name] if flags is None else flags
        self.id = uuid.uuid4().hex
        self.batch = next(_CLOCK)

    def start(self):
        return self.send(self.events[0], source="startup")

    def prompt(self, text, **fields):
        return self.send(self.events[1], prompt=text, **fields)

    def stop(self):
        return self.send(self.events[4], **self.stop_fields())

    def before(self, call, together=False):
        """The reply before a call. With `together`, the model sent it along with the last one."""
        if not together:
            self.next_batch()
        self.call_id = uuid.uuid4().hex
        return self.send(self.events[2], **self.tool_fields(*call))

    def after(self, call):
        return self.send(self.events[3], **self.tool_fields(*call, is_done=True))

    def around(self, call):
        """All the context that a call brings."""
        return self.before(call).context + self.after(call).context

    def send(self, event, **fields):
        self.payload = self.envelope(event) | fields
        return self.send_again()

    def send_again(self):
        out = self.project.okf("hook", *self.flags, stdin=json.dumps(self.payload)).out
        reply = {}
        for line in out.splitlines():
            reply |= json.loads(line)
        return self.understand(reply)

    def path(self, name):
        return str(self.project / name)

    def next_batch(self):
        self.batch = next(_CLOCK)

    def envelope(self, event):
        return {"session_id": self.id, "cwd": str(self.project.root), "hook_event_name": event}

    def stop_fields(self):
        return {"stop_hook_active": False}

    def tool_fields(self, tool, arguments, is_done=False):
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": self.call_id}

    def understand(self, reply):
        inner = reply.get("hookSpecificOutput", {})
        verdict = inner.get("permissionDecision") or reply.get("decision", "")
        reason = inner.get("permissionDecisionReason") or reply.get("reason", "")
        context = inner.get("additionalContext", "")
        return Reply(verdict, reason, context, reply.get("systemMessage", ""))


class Codex(Client):
    name = "codex"

    def read(self, name):
        return self.shell(f"sed -n 1,200p {name}")

    def write(self, name, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self.patch(f"*** Add File: {name}\n{lines}")

    def edit(self, name, old, new):
        return self.patch(f"*** Update File: {name}\n@@\n-{old}\n+{new}\n")

    def patch(self, sections):
        return "apply_patch", {"command": f"*** Begin Patch\n{sections}*** End Patch\n"}

    def shell(self, command):
        return "Bash", {"command": command}

    def next_batch(self):
        self.record("function_call_output", uuid.uuid4().hex)

    def tool_fields(self, tool, arguments, is_done=False):
        self.record("function_call_output" if is_done else "function_call", self.call_id)
        return super().tool_fields(tool, arguments) | {"transcript_path": str(self.transcript)}

    @property
    def transcript(self):
        return self.project.root.parent / f"rollout-{self.id}.jsonl"

    def record(self, kind, call_id):
        item = {"type": "response_item", "payload": {"type": kind, "id": "1", "call_id": call_id}}
        with self.transcript.open("a") as file:
            print(json.dumps(item, separators=(",", ":")), file=file)


class Gemini(Client):
    name = "gemini"
    events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")
    first_message = "The person's prompt"

    def read(self, name):
        return "read_file", {"file_path": name}

    def write(self, name, text):
        return "write_file", {"file_path": name, "content": text}

    def edit(self, name, old, new):
        return "replace", {"file_path": name, "old_string": old, "new_string": new}

    def shell(self, command, **more):
        return "run_shell_command", {"command": command, **more}

    def next_batch(self):
        messages = [{"role": "user", "content": self.first_message}]
        self.send("BeforeModel", llm_request={"messages": messages})

    def tool_fields(self, tool, arguments, is_done=False):
        return {"tool_name": tool, "tool_input": arguments}

    def understand(self, reply):
        assert "permissionDecision" not in reply.get("hookSpecificOutput", {})
        if self.payload["hook_event_name"] == "BeforeTool":
            reply.pop("hookSpecificOutput", None)
        return super().understand(reply)


class Copilot(Client):
    name = "copilot"

    def read(self, name):
        return "view", {"path": self.path(name)}

    def write(self, name, text):
        return "create", {"path": self.path(name), "file_text": text}

    def edit(self, name, old, new):
        return "edit", {"path": self.path(name), "old_str": old, "new_str": new}

    def patch(self, sections):
        return "apply_patch", f"*** Begin Patch\n{sections}*** End Patch\n"

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def envelope(self, event):
        time = self.batch if event == "PreToolUse" else next(_CLOCK)
        return {"sessionId": self.id, "timestamp": time, "cwd": str(self.project.root)}

    def stop_fields(self):
        return {"stopReason": "end_turn", "stop_hook_active": False}

    def tool_fields(self, tool, arguments, is_done=False):
        fields = {"toolName": tool, "toolArgs": arguments}
        if is_done:
            fields["toolResult"] = {"resultType": "success", "textResultForLlm": ""}
        return fields

    def understand(self, reply):
        verdict = reply.get("permissionDecision") or reply.get("decision", "")
        reason = reply.get("permissionDecisionReason") or reply.get("reason", "")
        return Reply(verdict, reason, reply.get("additionalContext", ""), reply.get("message", ""))


class CopilotByClaudeHooks(Copilot):
    """It sends Claude Code's envelope and tool names, with its own arguments."""

    def envelope(self, event):
        time = str(super().envelope(event)["timestamp"])
        return Client.envelope(self, event) | {"timestamp": time}

    def tool_fields(self, tool, arguments, is_done=False):
        names = {"view": "Read", "create": "Write", "bash": "Bash"}
        return {"tool_name": names.get(tool, "Edit"), "tool_input": arguments}


class OpenCode(Client):
    """As our plugin passes its events on."""

    name = "opencode"

    def read(self, name):
        return "read", {"filePath": self.path(name)}

    def write(self, name, text):
        return "write", {"filePath": self.path(name), "content": text}

    def edit(self, name, old, new):
        return "edit", {"filePath": self.path(name), "oldString": old, "newString": new}

    def patch(self, sections):
        return "apply_patch", {"patchText": f"*** Begin Patch\n{sections}*** End Patch\n"}

    def shell(self, command, **more):
        return "bash", {"command": command, **more}

    def next_batch(self):
        self.send("PostToolBatch")


class Cursor(Client):
    name = "cursor"
    events = ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop")

    def read(self, name):
        return "Read", {"file_path": self.path(name)}

    def write(self, name, text):
        return "Write", {"file_path": self.path(name), "content": text}

    def edit(self, name, old, new):
        return self.write(name, self.project.read(name).replace(old, new))

    def shell(self, command, **more):
        return "Shell", {"command": command, **more}

    def envelope(self, event):
        return {
            "conversation_id": self.id,
            "generation_id": uuid.uuid4().hex,
            "hook_event_name": event,
            "cursor_version": "3.11.25",
            "workspace_roots": [str(self.project.root)],
            "transcript_path": None,
        }

    def stop_fields(self):
        return {"status": "completed", "loop_count": 0}

    def understand(self, reply):
        if "followup_message" in reply:
            return Reply("block", reply["followup_message"])
        if self.payload["hook_event_name"] in ("preToolUse", "beforeSubmitPrompt"):
            assert "additional_context" not in reply
        texts = ("permission", "agent_message", "additional_context", "user_message")
        return Reply(*(reply.get(key, "") for key in texts))


CLIENTS = {client.name: client for client in (Codex, Gemini, Copilot, OpenCode, Cursor)}
