"""What it takes to record a fact in the real Claude Code, and what a resume is given."""

import json
import re

from claude_harness import tool
from installing import copy_of_source

ACCEPT = ["--permission-mode", "acceptEdits"]


def create(concept_id):
    return tool("mcp__okf__okf_create", concept_id=concept_id, description="Jobs wait in Postgres.")


def test_one_call_records_where_edits_are_accepted(claude, installed):
    rules = {"permissions": {"ask": ["mcp__okf__okf_update"]}}
    installed.write(".claude/settings.local.json", json.dumps(rules))
    home = claude.new_home()
    note = f"{home}/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(installed.root))}/memory/a.md"
    turns = [
        create("queue"),
        create("user:queue"),
        tool("mcp__okf__okf_update", concept_id="queue", description="Jobs wait in Redis."),
        tool("Write", file_path=note, content="---\nname: a\nmetadata:\n  type: project\n---\nA\n"),
    ]
    result = claude.run(installed, "remember", turns, args=ACCEPT, trust=installed, home=home)
    loaded = {each["name"] for each in result.requests[0]["tools"]}
    assert {"mcp__okf__okf_create", "mcp__okf__okf_update", "mcp__okf__okf_batch"} <= loaded
    asked = ["haven't granted" in str(each) for each in result.tool_results()]
    assert asked == [False, True, True, False]
    assert "Postgres" in installed.read("knowledge/queue.md")
    assert result.text().count("never see that note") == 1


def test_the_default_mode_still_asks(claude, installed):
    args = ["--permission-mode", "default"]
    result = claude.run(installed, "remember", [create("queue")], args=args, trust=installed)
    assert "haven't granted" in str(result.tool_results())
    assert not (installed / "knowledge").exists()


def test_an_agent_that_cannot_edit_is_asked(claude, installed):
    explore = {"subagent_type": "Explore", "description": "look", "prompt": "go"}
    turns = [tool("Agent", **explore, run_in_background=False), create("queue")]
    result = claude.run(installed, "look", turns, args=ACCEPT, trust=installed)
    assert "haven't granted" in str(result.tool_results(2))
    args = [*ACCEPT, "--disallowedTools", "Edit", "Write"]
    result = claude.run(installed, "remember", [create("queue")], args=args, trust=installed)
    assert "haven't granted" in str(result.tool_results())
    assert not (installed / "knowledge").exists()


def test_the_plugin_records_in_one_call_too(claude, bare, tmp_path):
    args = [*ACCEPT, "--plugin-dir", copy_of_source(tmp_path / "plugin")]
    turn = create("queue") | {"name": "mcp__plugin_okf-memory_okf__okf_create"}
    result = claude.run(bare, "remember", [turn], args=args, trust=bare)
    assert (bare / "knowledge/queue.md").exists(), result.tool_results()


def test_a_resume_keeps_its_brief_and_gets_only_the_news(claude, installed):
    installed.okf("init")
    installed.okf("create", "queue", "--desc", "Jobs wait in Postgres.")
    first = claude.run(installed, "hello", trust=installed)
    installed.okf("create", "clock", "--desc", "The clock drifts.")
    text = claude.run(installed, "again", home=first.home, args=["--continue"]).text(0)
    assert text.count("Jobs wait in Postgres.") == text.count("The clock drifts.") == 1
