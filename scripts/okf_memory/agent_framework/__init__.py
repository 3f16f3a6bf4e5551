"""A project's memory for agents built on Microsoft Agent Framework. See docs/agent-framework.md."""

from importlib.util import find_spec

if find_spec("agent_framework") is None:
    raise ModuleNotFoundError(
        "okf_memory.agent_framework needs Microsoft Agent Framework. "
        "Install it: python -m pip install agent-framework-core",
        name="agent_framework",
    )

from okf_memory.agent_framework.provider import OkfMemory

__all__ = ["OkfMemory"]
