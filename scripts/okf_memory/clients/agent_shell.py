"""Telling that a coding agent started this process, by what its client sets for each command."""

import os

AGENT_VARIABLES = (
    "AI_AGENT",  # which several clients share
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
)


def is_in_agent_shell() -> bool:
    """An editor's own terminal may have the same variables, so a person may be there still."""
    return any(os.environ.get(name) for name in AGENT_VARIABLES)
