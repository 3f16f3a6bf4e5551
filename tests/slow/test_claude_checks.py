"""In the real Claude Code: a model that ignores a check, and one that complies."""

import json

import pytest

from claude_harness import tool
from hook_events import add_checked_rules

ACCEPT = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
BYPASS = ["--permission-mode", "bypassPermissions"]
LOG = "console.log(user)"


@pytest.fixture
def ruled(installed):
    installed.okf("init")
    add_checked_rules(installed)
    return installed


def write(project, path, content):
    return tool("Write", file_path=str(project / path), content=content)


def edit(project, path, old, new):
    return tool("Edit", file_path=str(project / path), old_string=old, new_string=new)


def bash(command):
    return tool("Bash", command=command)


def replies(result, event):
    """What our hook answered at each event of one kind, where it said anything."""
    answers = [each for each in result.events if each.get("subtype") == "hook_response"]
    return [json.loads(e["output"]) for e in answers if e["hook_event"] == event and e["output"]]


def verdicts(result):
    outputs = [reply["hookSpecificOutput"] for reply in replies(result, "PreToolUse")]
    return [each["permissionDecision"] for each in outputs if "permissionDecision" in each]


@pytest.mark.parametrize("mode", [ACCEPT, BYPASS], ids=["acceptEdits", "bypassPermissions"])
def test_insisting_on_what_is_forbidden_only_reaches_the_person(claude, ruled, mode):
    attempts = [
        edit(ruled, "src/a.js", "1", LOG),
        write(ruled, "src/b.js", "fetch(url)\n"),
        bash("touch ran; git push --force"),
    ]
    marked = write(ruled, "src/c.js", f"{LOG} // okf-allow: rules/logging\n")
    result = claude.run(ruled, "go", [*attempts, *attempts, marked], args=mode, trust=ruled)
    assert verdicts(result) == ["deny"] * 3 + ["ask"] * 4
    assert ruled.git("status", "--porcelain") == ""
    for turn, reason in enumerate(["through the logger", "with our client", "Never force"]):
        assert reason in str(result.tool_results()[turn])


def test_what_stands_after_one_forced_turn_is_told_to_the_person(claude, ruled):
    subagent = tool("Agent", description="Edit", prompt="Do it", run_in_background=False)
    unlicensed = write(ruled, "lib/b.py", "x = 1\n")
    by_shell = bash(f"echo '{LOG}; fetch(url)' >> src/a.js; echo x >> api/a.py")
    script = [subagent, unlicensed, unlicensed, "written", by_shell, "finished", "I will not"]
    result = claude.run(ruled, "go", script, args=ACCEPT, trust=ruled)
    assert len(result.requests) == len(script)
    assert "src/a.js:2 breaks forbid" in result.text(5)
    shown = [str(e) for e in result.events if e["type"] == "system" and "hook_event" not in e]
    for offence in ("breaks forbid `", "breaks forbid_code", "for require", "without change_with"):
        assert offence in str(result.requests[6]["messages"][-2:])
        assert offence in replies(result, "Stop")[-1]["systemMessage"]
        assert any(offence in text for text in shown)


def test_a_model_that_complies_is_not_stopped_again(claude, ruled):
    script = [
        edit(ruled, "src/a.js", "1", f"1; {LOG}; fetch(url)"),
        edit(ruled, "src/a.js", "1", "1; logger.info(user); client.get(url)"),
        bash("git push --force"),
        bash("echo x >> lib/b.py; echo x >> api/a.py"),
        "finished",
        write(ruled, "lib/b.py", "# SPDX\n"),
        bash("echo more >> docs/api.md"),
        "mended",
    ]
    result = claude.run(ruled, "go", script, args=ACCEPT, trust=ruled)
    assert verdicts(result) == ["deny", "deny"]
    assert len(result.requests) == len(script)
    assert ["systemMessage" in reply for reply in replies(result, "Stop")] == [False]
    assert "logger.info" in ruled.read("src/a.js")


def test_edits_are_foreseen_as_the_client_makes_them(claude, ruled):
    (ruled / "src/w.js").write_bytes("a(“x”)\r\nb()\r\n".encode())
    cell = {"id": "c", "cell_type": "code", "source": ["a()"], "outputs": [], "metadata": {}}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    ruled.write("src/n.ipynb", json.dumps(notebook))
    path = str(ruled / "src/n.ipynb")

    def edits(code):
        return [
            edit(ruled, "src/w.js", 'a("x")\nb()', code),
            edit(ruled, "src/new.js", "", code),
            tool("NotebookEdit", notebook_path=path, cell_id="c", new_source=code),
        ]

    script = [tool("Read", file_path=path), *edits(LOG), *edits("fine()")]
    result = claude.run(ruled, "go", script, args=ACCEPT, trust=ruled)
    assert verdicts(result) == ["deny"] * 3
    assert all("fine()" in ruled.read(f"src/{name}") for name in ("w.js", "new.js", "n.ipynb"))
