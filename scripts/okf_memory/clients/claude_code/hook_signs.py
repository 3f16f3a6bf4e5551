"""What a process that Claude Code started can see of whether it runs hooks at all.

Options such as --setting-sources and --settings leave no sign in the environment. So the hook
before each of our MCP tools leaves a mark, and the server looks for it when it is called.
"""

import os
import sys
from contextlib import suppress

from okf_memory.clients.claude_code.settings_layers import read_settings
from okf_memory.locations import cache_folder

_OPTION_BY_VARIABLE = {"CLAUDE_CODE_SIMPLE": "--bare", "CLAUDE_CODE_SAFE_MODE": "--safe-mode"}
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_MANAGED_KEYS = ("disableAllHooks", "allowManagedHooksOnly")


def why_no_hook_runs() -> tuple[str, str] | None:
    """The cause and the fix, if hooks are off whatever the project's settings say."""
    for variable, option in _OPTION_BY_VARIABLE.items():
        if os.environ.get(variable, "").lower() in ("1", "true", "yes", "on"):
            return f"{option} runs no hooks", f"Start claude without {option} or {variable}."
    managed = managed_settings_file()
    settings = read_settings(managed)
    for key in _MANAGED_KEYS:
        # The organisation's own hooks may include ours.
        if settings.get(key) is True and (key == "disableAllHooks" or "okf" not in str(settings)):
            return f"{key} is set in {managed}", "Ask your administrator to allow okf's hooks."
    return None


def mark_tool_call() -> None:
    """Note that a hook has run before a call of one of our tools."""
    with suppress(OSError):
        os.makedirs(os.path.dirname(_mark_file()), mode=0o700, exist_ok=True)
        open(_mark_file(), "wb").close()


def was_called_without_hook(server_start: float) -> bool:
    """Whether Claude Code has called the server, which started then, without running our hook."""
    if "CLAUDE_CODE_SESSION_ID" not in os.environ:
        return False
    try:
        return os.path.getmtime(_mark_file()) < server_start - 2  # FAT's clock is that coarse
    except OSError:
        # A mark that cannot be made proves nothing.
        mark_tool_call()
        return os.path.exists(_mark_file())


def _mark_file() -> str:
    return os.path.join(cache_folder(), "tool-call-hooked")


def managed_settings_file() -> str:
    folder = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    return f"{folder}/managed-settings.json"
