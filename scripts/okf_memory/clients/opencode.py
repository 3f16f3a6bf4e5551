"""OpenCode. Its hooks are plugins, so templates/opencode-plugin.js passes its events on to us."""

import os

from okf_memory.clients.adapted_client import PATCH, AdaptedClient
from okf_memory.clients.client import SettingsEntry
from okf_memory.clients.events import EditDone, Event, Origin, Prompt, Read, ShellDone, Start
from okf_memory.clients.server_command import SERVER_ARGUMENTS


class OpenCode(AdaptedClient):
    name = "opencode"
    title = "OpenCode"
    actor = "agent/opencode"
    mcp_name = "opencode"
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    commented_settings = ("opencode.",)
    hooks_file = ".opencode/plugins/okf.js"
    event_names = {}  # the plugin uses Claude Code's
    tool_names = {
        "read": "Read",
        "write": "Write",
        "edit": "Edit",
        "apply_patch": PATCH,
        "patch": PATCH,
        "bash": "Bash",
    }
    argument_names = {
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "replaceAll": "replace_all",
        "patchText": "patch",
        "workdir": "cwd",
    }
    read_event = "PostToolUse"

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        file = "opencode.json"
        if os.path.exists(os.path.join(root, "opencode.jsonc")):
            file = "opencode.jsonc"
        server = {"type": "local", "command": ["python3", *SERVER_ARGUMENTS]}
        # Without this key, OpenCode would add it at its first start and leave the file changed.
        schema = SettingsEntry(file, ["$schema"], "https://opencode.ai/config.json")
        return [schema, SettingsEntry(file, ["mcp", "okf"], server)]

    def own_files(self) -> dict[str, str]:
        return {self.hooks_file: "templates/opencode-plugin.js"}

    def why_hooks_are_off(self, root: str, launch_folder: str) -> tuple[str, str] | None:
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return "--pure loads no plugins", "Start opencode without --pure or OPENCODE_PURE."
        return None

    def reports_batches(self, origin: Origin) -> bool:
        return True

    def takes_context(self, event: Event) -> bool:
        return isinstance(event, Start | Prompt | Read | EditDone | ShellDone)


CLIENT = OpenCode()
