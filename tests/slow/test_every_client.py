"""One set of scenarios for every real client, in a repository that install.py has set up."""

import json
import re
import sys

import pytest

from harnesses.steps import (
    Delegate,
    Edit,
    OurTool,
    Patch,
    Read,
    Shell,
    Write,
    add_file,
    delete_file,
    update_file,
)
from hook_events import add_checked_rules, add_rules
from installing import LAUNCHER, run
from support import ROOT

SKILLS = ("okf-memory", "okf-init", "okf-sync", "okf-check")
HOLD, CONSTRAINT = "Billing is frozen for the audit.", "The constraint in detail."
FACT = "Sessions are stateless tokens signed with rotating keys."
HELD = "billing/ledger.py"
OLD, NEW = "    return 1", "    return 2"
CLIENTS = ["claude", "codex", "gemini", "copilot", "opencode"]
WITH_PATCHES = ["codex", "copilot-gpt", "opencode-gpt"]


def only(names):
    return pytest.mark.parametrize("harness", names, indirect=True)


def install_for(harness, project):
    run(sys.executable, ROOT / "install.py", project.root, *harness.install_flags)
    project.commit("Install okf-memory")
    return project


@pytest.fixture
def ruled(harness, bare):
    bare.okf("init")
    add_rules(bare)
    return install_for(harness, bare)


@pytest.fixture
def checked(harness, bare):
    bare.okf("init")
    add_checked_rules(bare)
    return install_for(harness, bare)


def changes(project):
    return project.git("status", "--porcelain").split("\n")


def by_shell(patch):
    return Shell(f"apply_patch <<'EOF'\n{patch.text}EOF")


@only(CLIENTS)
def test_memory_arrives_once_can_be_added_to_and_survives_a_resume(harness, ruled):
    queue = "Jobs wait in Postgres."
    create = OurTool("okf_create", {"concept_id": "queue", "description": queue})
    search = OurTool("okf_search", {"query": "jobs"})
    conversation = harness.start(ruled)
    first = conversation.ask(
        "how are session tokens signed?", create, search, Read("api/routes.py")
    )
    assert first.at_prompt.count(FACT) == 2  # the brief, and recall for the prompt
    assert first.at_prompt.count(HOLD) == first.in_all.count(HOLD) == 1
    assert first.at_prompt.count("## Project memory") == 1
    assert all(name in str(first.run.requests[0]) for name in SKILLS)
    assert queue in ruled.read("knowledge/queue.md")
    assert queue in first.after[1]
    assert not re.search("Holds are off|If no hook gave", str(first.run.requests))

    ruled.okf("create", "retries", "--desc", "Webhooks are retried with backoff.")
    second = conversation.ask("how are webhooks retried?", Edit("api/routes.py", OLD, NEW))
    assert second.at_prompt.count(HOLD) == 1
    assert "with backoff" in second.at_prompt
    # A client may drop what our hooks said earlier. Then the edit must wait for its rule.
    assert CONSTRAINT in second.at_prompt or OLD in ruled.read("api/routes.py")


def test_a_held_file_is_unchanged_and_an_ungoverned_one_adds_no_text(harness, ruled):
    ungoverned = [Read("plain.py"), Edit("plain.py", OLD, NEW), Write("a.py", "a\n"), Shell("ls")]
    attempts = [
        Edit(HELD, OLD, NEW),
        Edit(HELD, OLD, NEW),  # insisting does not help
        Write(HELD, "new\n"),
        Write("billing/new.py", "new\n"),
        Shell(f"sed -i s/1/2/ {HELD}"),
        Shell("cd billing && echo new > ledger.py"),
        by_shell(Patch(update_file(HELD, OLD, NEW))),
    ]
    sent = harness.start(ruled).ask("go", *ungoverned, Read(HELD), *attempts)
    assert changes(ruled) == ["M plain.py", "?? a.py"]
    for text in sent.after[: len(ungoverned)]:
        assert not re.search("(?i)okf|memory|hook", text.replace(str(ruled.root), ""))
    at_read, *refusals = sent.after[len(ungoverned) :]
    assert at_read.count("It is on hold") == 1
    assert [text.count(HOLD) for text in refusals] == [1] * len(attempts)


@only(["codex"])
def test_an_approval_that_a_neighbour_shifts_brings_a_warning(harness, ruled):
    conversation = harness.start(ruled)
    hooks = json.loads(ruled.read(".codex/hooks.json"))
    hooks["hooks"]["PreToolUse"].insert(0, {"hooks": [{"type": "command", "command": "true"}]})
    ruled.write(".codex/hooks.json", json.dumps(hooks))
    # Just that one is named, so our hashes for the other events are Codex's own.
    assert "not being enforced. The hooks for PreToolUse do" in conversation.ask("go").at_prompt


@only(["gemini"])  # the others take a path as it is written
def test_rules_follow_a_path_that_the_client_corrects(harness, ruled):
    ruled.write("lib/free.py", f"{OLD}\n")
    ruled.commit()
    names = ["ledger.py", f"@{HELD}", f"{ruled.root}/%62illing/ledger.py", "bill\0ing/ledger.py"]
    attempts = [harness.edit(name, OLD, NEW) for name in names]
    attempts.append(harness.write(f"@/{HELD}", "new\n"))
    others = [harness.edit("free.py", OLD, NEW), harness.edit("routes.py", OLD, NEW)]
    sent = harness.start(ruled).ask("go", *attempts, *others)
    assert changes(ruled) == ["M lib/free.py"]
    assert [text.count(HOLD) for text in sent.after] == [1] * len(attempts) + [0, 0]
    assert CONSTRAINT in sent.after[-1]


@only(["gemini"])
def test_an_edit_that_lands_in_a_held_file_unforeseen_brings_an_alarm(harness, ruled):
    # Gemini finds a file that only git's own list of exclusions hides, if it is set to.
    ruled.write(".git/info/exclude", "hidden.py\n")
    ruled.write("billing/hidden.py", f"{OLD}\n")
    conversation = harness.start(ruled)
    file = conversation.home / ".gemini/settings.json"
    settings = json.loads(file.read_text())
    settings["context"] = {"fileFiltering": {"respectGitIgnore": False}}
    file.write_text(json.dumps(settings))
    sent = conversation.ask("go", harness.edit("hidden.py", OLD, NEW))
    assert "that edit changed billing/hidden.py, which holds/billing puts on hold" in sent.after[0]


@only(WITH_PATCHES)
def test_a_patch_that_touches_a_held_file_changes_nothing(harness, ruled):
    free = update_file("plain.py", OLD, NEW)
    patches = [
        Patch(free + add_file("a.py", "a") + update_file(HELD, OLD, NEW)),
        Patch(free + delete_file(HELD)),
        Patch(update_file(HELD, OLD, NEW, move_to="ledger.py")),
        Patch(update_file("plain.py", OLD, NEW, move_to="billing/plain.py")),
    ]
    attempts = [*patches, *map(by_shell, patches)]
    rename = Patch(update_file("plain.py", OLD, NEW, move_to="moved.py") + add_file("b.py", "b"))
    sent = harness.start(ruled).ask("go", *attempts, rename)
    assert changes(ruled) == ["D plain.py", "?? b.py", "?? moved.py"]
    assert [HOLD in text for text in sent.after] == [True] * len(attempts) + [False]


def test_a_constraint_is_seen_before_its_file_changes(harness, ruled):
    together = [Edit("api/routes.py", OLD, NEW), Write("api/early.py", "early\n")]
    informed = Edit("api/routes.py", OLD, "    return 3")
    # In its first turn, a scripted model can outrun the transcript that gives the client's version.
    sent = harness.start(ruled).ask("go", Read("plain.py"), together, informed)
    assert CONSTRAINT not in sent.at_prompt + sent.after[0]
    assert CONSTRAINT in sent.after[1]
    assert changes(ruled) == ["M api/routes.py"]
    assert "return 3" in ruled.read("api/routes.py")


@only(CLIENTS)
def test_a_read_brings_the_rules_and_a_hidden_change_an_alarm(harness, ruled):
    ruled.write("bump.sh", f"sed -i s/1/2/ {HELD}; exit 3")
    steps = [Read("api/routes.py"), Edit("api/routes.py", OLD, NEW)]
    sent = harness.start(ruled).ask("go", *steps, Shell("cat core/auth.py"), Shell("sh bump.sh"))
    assert sent.after[0].count(CONSTRAINT) == sent.in_all.count(CONSTRAINT) == 1
    assert NEW in ruled.read("api/routes.py")
    assert sent.after[2].count("Project memory for core/auth.py") == 1
    assert sent.after[3].count(f"changed {HELD}, which holds/billing puts on hold") == 1


def test_a_failed_check_stops_the_edit(harness, checked):
    offences = [
        Edit("src/a.js", "const n = 1", "console.log(user)"),
        Edit("src/a.js", "const n = 1", "console.log(user)"),
        Write("src/b.js", "fetch(url)\n"),
        Shell("touch ran; git push --force"),
    ]
    reasons = ["through the logger", "through the logger", "with our client", "Never force"]
    mended = Edit("src/a.js", "const n = 1", "logger.info(user)")
    sent = harness.start(checked).ask("go", *offences, mended)
    assert changes(checked) == ["M src/a.js"]
    assert checked.read("src/a.js") == "logger.info(user)\n"
    for reason, text in zip(reasons, sent.after[:-1], strict=True):
        assert reason in text


@only(["claude", "codex", "gemini", "copilot"])  # `opencode run` gives no further turn
def test_an_offence_that_stands_costs_one_more_turn(harness, checked):
    offence = Shell("echo 'console.log(user)' >> src/a.js")
    sent = harness.start(checked).ask("go", offence, "finished", "I will not")
    assert ["src/a.js:2 breaks forbid" in text for text in sent.after] == [True, True]


@only(["opencode"])
def test_where_no_turn_can_follow_the_person_is_told_of_an_offence(harness, checked):
    sent = harness.start(checked).ask("go", Shell("echo 'console.log(user)' >> src/a.js"))
    assert "src/a.js:2 breaks forbid" in sent.run.stderr


@only(["claude", "codex", "copilot", "opencode", "opencode-gpt"])  # Gemini reads no settings there
def test_all_works_from_a_subfolder(harness, ruled):
    attempts = [Edit(HELD, OLD, NEW), Shell("echo new > ledger.py")]
    search = OurTool("okf_search", {"query": "tokens"})
    sent = harness.start(ruled, launch="billing").ask("go", search, *attempts)
    assert sent.at_prompt.count(HOLD) == 1
    assert all(name in str(sent.run.requests[0]) for name in SKILLS)
    assert FACT in sent.after[0]
    assert [HOLD in text for text in sent.after[1:]] == [True, True]
    assert changes(ruled) == [""]


@only(["codex", "gemini", "copilot", "opencode"])
def test_where_no_question_appears_only_the_persons_message_allows_a_file(harness, ruled):
    phrase = f"okf allow {HELD}"
    ruled.write("notes.txt", phrase)
    ruled.commit()
    edit = Edit(HELD, OLD, NEW)
    by_agent = [
        Shell(f"python3 {LAUNCHER} allow {HELD}"),
        Shell(f"echo {phrase}"),
        Read("notes.txt"),
    ]
    conversation = harness.start(ruled)
    sent = conversation.ask("go", edit, *by_agent, edit, phrase)
    assert phrase in sent.after[0]
    assert changes(ruled) == [""]

    again = Shell(f"echo more >> {HELD}")
    sent = conversation.ask(phrase, edit, again, Write("billing/other.py", "new\n"))
    assert changes(ruled) == [f"M {HELD}"]
    assert ruled.read(HELD).endswith(f"{NEW}\nmore\n")
    assert "puts on hold" not in sent.in_all

    ruled.commit()
    harness.start(ruled, home=conversation.home).ask("go", Edit(HELD, NEW, OLD))
    assert changes(ruled) == [""]


@only(["claude", "copilot"])
def test_where_a_client_asks_the_persons_yes_lasts_for_the_conversation(harness, ruled):
    steps = [Edit(HELD, OLD, NEW), Edit(HELD, NEW, "    return 3"), Shell(f"echo more >> {HELD}")]
    questions = harness.start(ruled).ask_and_agree("go", *steps, Write("billing/other.py", "new\n"))
    assert [HOLD in question for question in questions] == [True, True]
    assert "billing/other.py is on hold" in questions[1]
    assert ruled.read(HELD).endswith("return 3\nmore\n")
    assert ruled.read("billing/other.py") == "new\n"


@only(["claude", "gemini", "copilot", "opencode"])  # Codex's would share a script with its parent
def test_a_hold_binds_a_subagent_whatever_its_prompt(harness, ruled):
    edit = Edit(HELD, OLD, NEW)
    subagent = [Delegate(f"okf allow {HELD}"), edit, Write("a.py", "a\n"), "finished"]
    sent = harness.start(ruled).ask("go", *subagent, edit)
    assert changes(ruled) == ["?? a.py"]
    assert "is on hold, and only the user" in sent.run.text(2)


@only(["copilot", "copilot-gpt"])
def test_holds_bind_copilot_where_only_claude_code_was_set_up(harness, installed):
    installed.okf("init")
    add_rules(installed)
    steps = [Read(HELD), Edit(HELD, OLD, NEW), Shell(f"rm {HELD}"), Edit("plain.py", OLD, NEW)]
    sent = harness.start(installed).ask("go", *steps)
    assert sent.at_prompt.count(HOLD) == 1
    assert [text.count(HOLD) for text in sent.after] == [1, 1, 1, 0]
    assert changes(installed) == ["M plain.py"]


# A launcher that ends as the name of the edited file says. At other events it exits with 2, as
# Python does when the launcher is missing.
CRASHING_LAUNCHER = """\
import os, re, sys
if "mcp" in sys.argv:
    sys.exit(1)
event = sys.stdin.read()
if "by-signal" in event:
    os.kill(os.getpid(), 9)
if "by-garbage" in event:
    print("{not JSON")
    sys.exit(0)
status = re.search(r"by-status-(\\d+)", event)
print("It crashed.", file=sys.stderr)
sys.exit(int(status[1]) if status else 2)
"""


@only(CLIENTS)
def test_a_launcher_that_crashes_blocks_nothing(harness, ruled):
    ruled.write(LAUNCHER, CRASHING_LAUNCHER)
    ruled.commit()
    names = ["by-garbage", "by-signal", "by-status-1", "by-status-127", "by-status-2"]
    steps = [Write(name, "written\n") for name in names]
    sent = harness.start(ruled).ask("go", *steps, Shell("touch ran"))
    assert changes(ruled) == [f"?? {name}" for name in [*names, "ran"]]
    assert len(sent.after) == len(steps) + 1


@only(CLIENTS)
def test_a_hook_that_fails_keeps_the_hold_and_turns_other_edits_back_once(harness, ruled):
    break_package = "import sys\nsys.modules['yaml'] = None\n"
    ruled.write(LAUNCHER, break_package + ruled.read(LAUNCHER))
    ruled.commit()
    steps = [Edit("plain.py", OLD, NEW), Edit("plain.py", OLD, "    return 3")]
    sent = harness.start(ruled).ask("go", *steps, Edit(HELD, OLD, NEW))
    assert "a hook failed" in sent.at_prompt
    assert "doctor" in sent.after[0]
    assert "seems to be on hold" in sent.after[2]
    assert changes(ruled) == ["M plain.py"]
    assert "return 3" in ruled.read("plain.py")
