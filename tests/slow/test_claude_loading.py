"""What the real Claude Code loads from a repository install, from the plugin, and from both."""

import json

import pytest

from claude_harness import tool
from installing import LOCAL, copy_of_source, install
from okf_memory.clients.claude_code.hook_commands import repository_hooks
from support import Project

COMMANDS = ["okf-check", "okf-init", "okf-memory", "okf-sync"]


@pytest.fixture
def plugin(tmp_path):
    return copy_of_source(tmp_path / "the plugin")


def servers(result):
    return {server["name"]: server["status"] for server in result.init["mcp_servers"]}


def commands(result):
    return sorted(name for name in result.init["slash_commands"] if name.startswith("okf"))


def hook_replies(result):
    return [event for event in result.events if event.get("subtype") == "hook_response"]


def briefs(result):
    return sum(
        reply["hook_event"] == "SessionStart" and "okf-init" in reply["stdout"]
        for reply in hook_replies(result)
    )


@pytest.mark.parametrize("flags", [[], ["--no-symlinks"]])
def test_the_pack_loads_and_reading_needs_no_permission(claude, bare, flags):
    bare.write("CLAUDE.md", "Our own rules.\n")
    bare.okf("bootstrap", *flags)
    bare.okf("create", "decisions/queue", "--title", "Queue", "--desc", "Jobs wait in Postgres.")
    turns = [
        tool("mcp__okf__okf_search", query="queue"),
        tool("mcp__okf__okf_review"),
        tool("Bash", command="ls no-such-file"),
        tool("Bash", command="ls"),
        tool("Agent", description="look", prompt="look", run_in_background=False),
    ]
    result = claude.run(bare, "hello", turns, trust=bare)
    assert commands(result) == COMMANDS
    assert servers(result) == {"okf": "connected"}
    assert result.text(0).count("## Project memory") == 1
    assert "Jobs wait in Postgres." in json.dumps(result.tool_results(1))
    assert "changed_files" in json.dumps(result.tool_results(2))
    assert {(reply["hook_event"], reply["exit_code"]) for reply in hook_replies(result)} == {
        (event, 0) for event in repository_hooks()
    }


def test_a_fresh_clone_launched_from_a_subfolder_gains_its_hooks(claude, installed):
    installed.git("clone", "-q", ".", "../a clone")
    clone = Project(installed.root.parent / "a clone")
    subfolder = clone.write("src/deep/.keep", "").parent
    clone.commit()
    first = claude.run(subfolder, "hello", trust=clone)
    assert servers(first) == {"okf": "connected"} and commands(first) == COMMANDS
    assert (clone / LOCAL).exists() and clone.git("status", "--porcelain") == ""
    assert briefs(claude.run(subfolder, "hello", home=first.home)) == 1


def test_the_plugin_is_valid_and_loads_from_its_marketplace(claude, bare, plugin):
    home = claude.new_home()
    for words in (
        ["validate", "--strict", plugin],
        ["validate", "--strict", plugin / ".claude-plugin/plugin.json"],
        ["marketplace", "add", plugin],
        ["install", "okf-memory@okf-memory"],
    ):
        done = claude.command(bare, "plugin", *words, home=home)
        assert done.returncode == 0, done.stdout + done.stderr
    result = claude.run(bare, "hello", home=home)
    assert commands(result) == [f"okf-memory:{name}" for name in COMMANDS]
    assert servers(result) == {"plugin:okf-memory:okf": "connected"}
    assert briefs(result) == 1
    assert bare.git("status", "--porcelain") == ""


@pytest.mark.parametrize("launched_in", [".", "src"])
def test_the_plugin_stands_aside_for_a_repository_install(claude, bare, plugin, launched_in):
    install(bare)
    bare.write("src/a.py", "")
    result = claude.run(bare / launched_in, "hello", args=["--plugin-dir", plugin], trust=bare)
    assert servers(result) == {"okf": "connected"}
    assert briefs(result) == 1
