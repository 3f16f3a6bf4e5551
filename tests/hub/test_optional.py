"""The hub is an extra: it costs the rest nothing, and an agent does not set it up."""

import json
import subprocess

import pytest

from okf_memory.clients.agent_shell import AGENT_VARIABLES
from okf_memory.hub.state import HubState, hold_hub_lock, save_key, save_state

KEY = "AGE-SECRET-KEY-1" + "Q" * 58
SEARCH = {"name": "okf_search", "arguments": {"query": "editor"}}


@pytest.fixture(autouse=True)
def hub():
    with hold_hub_lock():
        save_key(KEY)
        save_state(HubState("remote.git"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["search", "editor"], {}),
        (["hook"], {"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}),
        (["mcp"], {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": SEARCH}),
    ],
)
def test_search_hooks_and_the_server_load_none_of_it(project, monkeypatch, words, message):
    project.okf("create", "user:editor", "--desc", "Uses helix.")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    process = project.spawn(*words, stdin=subprocess.PIPE)
    output, imports = process.communicate(json.dumps({"cwd": str(project.root), **message}) + "\n")
    assert "editor" in output and "okf_memory.store" in imports
    assert "pyrage" not in imports and "okf_memory.hub" not in imports


@pytest.mark.parametrize("variable", AGENT_VARIABLES)
def test_in_an_agents_shell_key_and_init_need_a_person(folder, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    for words in (["key"], ["init", "other.git"]):
        result = folder.okf("hub", *words, status=1)
        assert "needs a person" in result.err and result.out == ""

    monkeypatch.setattr("okf_memory.cli.commands.hub.is_at_terminal", lambda: True)
    assert folder.okf("hub", "key", stdin="\n", status=1).out == ""
    assert folder.okf("hub", "key", stdin="y\n").out == f"{KEY}\n"
