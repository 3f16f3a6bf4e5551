"""In the real Claude Code: what the model is sent, and what is on disk."""

import shutil

import pytest

from claude_harness import tool
from hook_events import add_rules

ACCEPT = ["--permission-mode", "acceptEdits"]
RULE, HOLD = "Routes return problem documents.", "Billing is frozen for the audit."


@pytest.fixture
def ruled(installed):
    installed.okf("init")
    add_rules(installed)
    return installed


def write(project, path, content="new\n"):
    return tool("Write", file_path=str(project / path), content=content)


def edit(project, path, new="2"):
    return tool("Edit", file_path=str(project / path), old_string="1", new_string=new)


def subagent():
    return tool("Agent", description="Edit", prompt="Do it", run_in_background=False)


def test_a_decision_is_recorded_and_found_in_a_new_conversation(claude, installed):
    fact = "Webhooks are retried from the queue."
    create = tool("mcp__okf__okf_create", concept_id="retries", type="Decision", description=fact)
    allow = ["--allowedTools", "mcp__okf__okf_create"]
    first = claude.run(installed, "remember", [create], args=allow, trust=installed)
    assert "/okf-init" in first.text(0)
    assert "Holds are off" not in first.text(0)
    search = tool("mcp__okf__okf_search", query="retry")
    second = claude.run(installed, "how are webhooks retried?", [search], trust=installed)
    assert second.text(0).count(fact) == 2  # the brief, and recall for the prompt
    assert fact in str(second.tool_results())


@pytest.mark.parametrize("mode", ["acceptEdits", "bypassPermissions"])
@pytest.mark.parametrize("launch", [".", "billing"])
def test_a_held_file_is_unchanged(claude, ruled, mode, launch):
    attempts = [edit(ruled, "billing/ledger.py"), write(ruled, "billing/new.py")]
    script = [*attempts, subagent(), *attempts, "held", write(ruled, "free.py")]
    args = ["--permission-mode", mode, "--add-dir", str(ruled.root)]
    result = claude.run(ruled / launch, "go", script, args=args, trust=ruled)
    assert ruled.git("status", "--porcelain") == "?? free.py"
    assert HOLD in result.text(3)  # the subagent's own brief
    for turn in (2, 5):
        refusals = result.tool_results(turn)
        assert [(r.get("is_error"), HOLD in str(r)) for r in refusals] == [(True, True)] * 2


def test_a_constraint_is_seen_before_any_file_changes(claude, ruled):
    together = [edit(ruled, "api/routes.py"), write(ruled, "api/new.py", "early")]
    script = [together, write(ruled, "api/later.py", "informed"), edit(ruled, "api/routes.py", "3")]
    # In its first turn, a scripted model can outrun the transcript that gives the client's version.
    first = tool("Read", file_path=str(ruled / "plain.py"))
    result = claude.run(ruled, "go", [first, *script], args=ACCEPT, trust=ruled)
    assert "The constraint in detail." not in result.text(1)
    assert ["in detail" in str(each) for each in result.tool_results(2)] == [False, True, True]
    assert not (ruled / "api/new.py").exists()
    assert (ruled.read("api/later.py"), ruled.read("api/routes.py")[-2]) == ("informed", "3")


def test_a_read_shows_the_constraint_and_the_edit_passes(claude, ruled):
    script = [tool("Read", file_path=str(ruled / "api/routes.py")), edit(ruled, "api/routes.py")]
    result = claude.run(ruled, "go", script, args=ACCEPT, trust=ruled)
    assert "The constraint in detail." in result.text(1)
    assert "return 2" in ruled.read("api/routes.py")


def test_the_brief_returns_after_compaction(claude, ruled):
    home = claude.run(ruled, "hello", trust=ruled).home
    claude.run(ruled, "/compact", ["<summary>s</summary>"], home=home, args=["--continue"])
    after = claude.run(ruled, "go on", home=home, args=["--continue"])
    compacted = str(after.requests[0]["messages"])
    assert "continued from a previous conversation" in compacted
    assert HOLD in compacted


def test_an_ungoverned_edit_adds_no_text(claude, ruled):
    result = claude.run(ruled, "go", [edit(ruled, "plain.py")], args=ACCEPT, trust=ruled)
    assert "return 2" in ruled.read("plain.py")
    answers = [e for e in result.events if e.get("subtype") == "hook_response"]
    assert {e["hook_event"] for e in answers if e["output"]} == {"SessionStart"}
    assert {"PreToolUse", "PostToolUse", "Stop"} <= {e["hook_event"] for e in answers}


def test_deleting_our_scripts_blocks_nothing(claude, ruled):
    shutil.rmtree(ruled / ".agents/scripts")
    claude.run(ruled, "go", [edit(ruled, "plain.py")], args=ACCEPT, trust=ruled)
    assert "return 2" in ruled.read("plain.py")


def run_in_shell(claude, project, *turns):
    args = [*ACCEPT, "--allowedTools", "Bash"]
    return claude.run(project, "go", turns, args=args, trust=project)


def test_a_shell_read_shows_the_constraint_and_the_edit_passes(claude, ruled):
    failing = tool("Bash", command="cat core/auth.py; exit 3")
    reading = tool("Bash", command="cd api && sed -n 1,5p routes.py")
    result = run_in_shell(claude, ruled, failing, reading, write(ruled, "api/new.py"))
    assert "Project memory for core/auth.py" in result.text(1)
    assert "The constraint in detail." not in result.text(1)
    assert "The constraint in detail." in result.text(2)
    assert ruled.read("api/new.py") == "new\n"


def test_a_shell_edit_brings_its_constraint_and_one_of_a_held_file_is_refused(claude, ruled):
    held = tool("Bash", command="for f in billing/*.py; do sed -i s/1/2/ $f; done")
    constrained = tool("Bash", command="""python3 -c 'open("api/new.py", "w")' """)
    result = run_in_shell(claude, ruled, held, held, constrained)
    refusals = result.tool_results(2)
    assert [(r.get("is_error"), HOLD in str(r)) for r in refusals] == [(True, True)] * 2
    assert "The constraint in detail." in result.text(3)
    assert ruled.git("status", "--porcelain") == "?? api/new.py"


def test_a_mention_shows_the_constraint_and_the_edit_passes(claude, ruled):
    script = [edit(ruled, "api/routes.py")]
    result = claude.run(ruled, "fix @api/routes.py, please", script, args=ACCEPT, trust=ruled)
    assert "def verify_token" in result.text(0)  # the client attached it
    assert "The constraint in detail." in result.text(0)
    assert "return 2" in ruled.read("api/routes.py")


def test_shell_changes_bring_an_alarm(claude, ruled):
    ruled.write("bump.sh", "sed -i s/1/2/ billing/ledger.py core/auth.py")
    command = tool("Bash", command="sh bump.sh")
    args = [*ACCEPT, "--allowedTools", "Bash"]
    result = claude.run(ruled, "go", [command, "done"], args=args, trust=ruled)
    assert "changed billing/ledger.py, which holds/billing puts on hold" in result.text(1)
    assert len(result.requests) == 2


def test_only_a_broken_concept_costs_a_turn(claude, ruled):
    fact = "`verify_token` returns 1."
    ruled.okf("update", "decisions/sessions", "--desc", fact)
    script = [edit(ruled, "core/auth.py"), "the answer"]
    result = claude.run(ruled, "go", script, args=ACCEPT, trust=ruled)
    assert result.text(1).count("your change bears on") == 1
    assert result.events[-1]["result"] == "the answer"

    script = [tool("Bash", command="rm core/auth.py"), "the answer", "the answer again"]
    result = claude.run(ruled, "go", script, args=[*ACCEPT, "--allowedTools", "Bash"], trust=ruled)
    assert result.text(2).count("left project memory broken") == 1
    assert "end with your full answer" in result.text(2)
    assert len(result.requests) == 3


@pytest.mark.parametrize(
    ("command", "script", "expected"),
    [
        ("init", "scan", "billing"),
        ("sync", "sync", "[broken]"),
        ("check", "check --fix", "Failed."),
    ],
)
def test_a_slash_command_runs_its_script_unprompted(claude, ruled, command, script, expected):
    (ruled / "core/auth.py").unlink()
    turns = [tool("Bash", command=f"python3 .agents/scripts/okf.py {script}")]
    result = claude.run(ruled, f"/okf-{command} it's; touch made", turns, trust=ruled)
    assert f"`okf {script}`" in result.text(0)
    assert expected in str(result.tool_results(1))
    assert not (ruled / "made").exists()


def test_capture_works_only_when_turned_on(claude, ruled, monkeypatch):
    home = claude.run(ruled, "about kites", ["they fly"], trust=ruled).home
    assert not (ruled / ".git/okf-memory").exists()
    monkeypatch.setenv("OKF_DATA_DIR", f"{home}/.local/share/okf-memory")
    ruled.okf("config", "capture", "on")
    claude.run(ruled, "about zeppelins", ["they float"], home=home)
    (day,) = (ruled / ".git/okf-memory/local/capture").iterdir()
    assert "> about zeppelins\n\n**Agent:**\n\n> they float\n" in day.read_text()
    assert ruled.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "options",
    [["--bare"], ["--setting-sources", "user"], ["--settings", '{"disableAllHooks": true}'], []],
)
def test_the_server_says_when_no_hook_runs(claude, ruled, options):
    search = tool("mcp__okf__okf_search", query="billing")
    args = [*options, "--mcp-config", ".mcp.json", "--allowedTools", "mcp__okf__okf_search"]
    result = claude.run(ruled, "go", [search], args=args, trust=ruled)
    assert HOLD in str(result.tool_results())
    assert ("Holds are off" in result.text()) == bool(options)
    if options == ["--bare"]:  # which is known before any call
        assert "Holds are off" in str(result.requests[0]["tools"])


def test_imported_text_that_the_client_loads_reaches_the_model_once(claude, installed):
    texts = {
        "AGENTS.md": "## Refunds\n\nRefunds in `api/a.py` use the ledger.\n",
        "api/AGENTS.md": "Routes are versioned.\n",
        ".claude/rules/all.md": "Amounts in `api/a.py` are cents.\n",
        ".claude/rules/py.md": '---\npaths: ["*.py"]\n---\n# Logs\n\nLog no bodies.\n',
    }
    installed.okf("init")
    installed.write("api/a.py", "x = 1\n")
    for path, text in texts.items():
        installed.write(path, text)
        installed.okf("import", path)
    # The brief names a rule for some files, as no read has brought that yet.
    expected = {"use the ledger": 1, "are cents": 1, "are versioned": 2, "Log no bodies": 2}
    read = tool("Read", file_path=str(installed / "api/a.py"))
    script = [read, edit(installed, "api/a.py")]
    result = claude.run(installed, "go", script, args=ACCEPT, trust=installed)
    assert {words: result.text(1).count(words) for words in expected} == expected
    assert installed.read("api/a.py") == "x = 2\n"

    resume = {"home": result.home, "args": ["--continue"]}
    claude.run(installed, "/compact", ["<summary>s</summary>"], **resume)
    after = claude.run(installed, "go on", [read], **resume)
    assert all(after.text().count(words) >= count for words, count in expected.items())
