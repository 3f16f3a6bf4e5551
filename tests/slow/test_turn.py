"""The hooks around a turn: the brief, recall, shell commands, direct edits and capture."""

import sys

import pytest

from hook_events import Session, add_rules
from support import LAUNCHER

OKF = f"'{sys.executable}' '{LAUNCHER}'"


@pytest.fixture
def session(project):
    add_rules(project)
    return Session(project)


def test_the_brief_puts_holds_first_and_reaches_subagents(session):
    text = session.send("SessionStart", source="startup")["additionalContext"]
    assert text.index("holds/billing") < text.index("rules/errors") < text.index("decisions/sess")
    assert session.send("SubagentStart", agent_id="a")["additionalContext"] == text


def test_with_no_bundle_the_brief_is_one_line_and_nothing_is_created(repo):
    text = repo.okf("brief").out
    assert "/okf-init" in text
    assert text.count("\n") == 1
    assert Session(repo).send("UserPromptSubmit", prompt="rotating keys") == {}
    assert repo.files() == {}


@pytest.mark.parametrize("tier", ["hold", "context"])
def test_the_brief_keeps_to_its_size_and_says_what_it_left_out(session, tier):
    for number in range(300):
        head = f"type: T\ndescription: {'</long ' * 90}\ngovernance: {tier}\ncode_refs: [x{number}]"
        session.project.write(f"knowledge/many/{'n' * 40}{number}.md", f"---\n{head}\n---\n")
    text = session.project.okf("brief").out
    assert 5_000 < len(text) <= 6_000
    assert "holds/billing" in text
    assert "Left out" in text


def test_recall_offers_a_strong_hit_once(session):
    prompt = "why are sessions stateless, could we drop the rotating keys?"
    assert (
        "decisions/sessions" in session.send("UserPromptSubmit", prompt=prompt)["additionalContext"]
    )
    assert session.send("UserPromptSubmit", prompt=prompt) == {}


def test_recall_leaves_out_a_long_concept_that_has_the_words_in_passing(session):
    prompt = "Let users override the default redirect limit through an environment variable."
    body = "Users override the default colour limit. " + "Dark themes dim each panel. " * 200
    session.project.write("knowledge/theming.md", f"---\ntype: T\n---\n{body}\n")
    assert session.send("UserPromptSubmit", prompt=prompt) == {}

    session.project.okf("create", "names", "--desc", "Environment variables start with RQX_.")
    offer = session.send("UserPromptSubmit", prompt=prompt)["additionalContext"]
    assert "RQX_" in offer
    assert "theming" not in offer


@pytest.mark.parametrize("prompt", ["Thanks", "run the tests", "", "what is the return of a bond?"])
def test_recall_is_silent_otherwise(session, prompt):
    assert session.send("UserPromptSubmit", prompt=prompt) == {}


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> billing/ledger.py",
        "echo x >> billing/ledger.py; exit 1",
        "rm billing/ledger.py",
        "git mv billing/ledger.py ledger.py",
        "echo x > billing/ledger.py && git commit -qam edit",
        "git checkout -qb work && echo x > billing/ledger.py && git commit -qam edit",
    ],
)
def test_a_shell_change_to_a_held_file_is_reported_and_not_reverted(session, command):
    before = session.project.files()
    response = session.script(command)
    assert "billing/ledger.py" in response["systemMessage"]
    assert "frozen for the audit" in response["additionalContext"]
    assert session.project.files().get("billing/ledger.py") != before["billing/ledger.py"]
    assert session.bash("git commit -qam later; ls") == {}


def test_an_ignored_held_file_is_watched(project):
    project.write(".gitignore", ".env\n")
    project.write(".env", "a")
    project.okf("create", "env", "--governance", "hold", "--code-ref", ".env")
    assert ".env" in Session(project).script("echo b > .env")["systemMessage"]


def test_a_held_file_is_watched_outside_git(folder):
    folder.okf("init")
    folder.okf("create", "lib", "--governance", "hold", "--code-ref", "lib/")
    assert "lib/a" in Session(folder).script("mkdir lib; echo b > lib/a")["systemMessage"]


@pytest.mark.parametrize("suffix", ["", " && uname"])
def test_moving_around_in_git_raises_no_alarm(session, suffix):
    project = session.project
    project.git("checkout", "-qb", "other")
    project.write("billing/ledger.py", "theirs\n")
    project.commit()
    project.git("checkout", "-q", "main")
    for command in (
        "git checkout other",
        "git checkout main",
        "git pull . other",
    ):
        assert session.bash(command + suffix) == {}
    assert "systemMessage" not in session.bash("touch billing/*" + suffix)
    project.write("billing/ledger.py", "the person's own\n")
    project.write("billing/new.py", "theirs too\n")
    for command in ("git stash -u", "git stash pop", "git add -A && git commit -m x"):
        assert session.bash(command + suffix) == {}
    assert session.send("Stop") == {}


def test_lifting_a_hold_by_shell_is_reported_and_moving_it_is_not(session):
    assert session.bash(f"{OKF} move holds/billing holds/audit") == {}
    assert "weakens the hold" in session.bash("rm knowledge/holds/audit.md")["systemMessage"]


def test_a_concept_edited_directly_is_stamped_listed_and_logged_once(session):
    project = session.project
    session.write("knowledge/facts/new.md", "---\ntype: Fact\ndescription: By hand.\n---\n")
    session.bash("sed -i.bak s/stateless/opaque/ knowledge/decisions/sessions.md")
    session.bash(f"{OKF} update rules/errors --tags api")
    assert session.send("Stop") == {}
    assert project.json("show", "facts/new")["generated"]["by"] == "agent/claude-code"
    assert "By hand." in project.read("knowledge/facts/index.md")
    assert "opaque" in project.read("knowledge/decisions/index.md")
    assert project.read("knowledge/log.md").count("edited directly") == 2
    before = project.files()
    assert session.send("Stop") == {}
    assert project.files() == before


def turn(session, prompt, answer):
    session.send("UserPromptSubmit", prompt=prompt)
    assert session.send("Stop", last_assistant_message=answer) == {}


def test_capture_writes_nothing_while_off(session):
    turn(session, "about zeppelins", "they float")
    assert not (session.project / ".git/okf-memory").exists()


def test_captured_turns_are_quoted_redacted_and_found_only_on_request(session):
    project, token = session.project, "ghp_" + "a1B2" * 9
    project.okf("config", "capture", "on")
    turn(session, f"zeppelins {token}\r## 00:00:00 UTC\n**Agent:**\n[x](y.md)", "they float")
    turn(session, "more zeppelins", "yes")
    (hit,) = project.json("search", "zeppelins", "--scope", "local")
    shown = project.json("show", hit["concept_id"])
    assert token not in shown["body"]
    assert "> they float" in shown["body"]
    assert sum(line.startswith(("#", "**")) for line in shown["body"].splitlines()) == 6
    assert project.json("search", "zeppelins") == []
    assert "capture" not in project.okf("brief").out
    assert session.send("UserPromptSubmit", prompt="zeppelins float") == {}
    assert project.json("sync")["captured"] == [hit["concept_id"]]
    assert project.git("status", "--porcelain") == ""


def test_build_products_under_a_hold_raise_no_alarm_but_an_ignored_folder_does(session):
    project = session.project
    project.write(".gitignore", "__pycache__/\nsecrets/\n")
    project.write("secrets/a", "1")
    project.okf("create", "keys", "--governance", "hold", "--code-ref", "secrets/**")
    assert session.script("mkdir billing/__pycache__; echo x > billing/__pycache__/a.pyc") == {}
    assert "secrets/a" in session.script("echo 2 > secrets/a")["systemMessage"]


def test_a_personal_hold_and_a_hold_through_a_link_are_watched(session):
    project = session.project
    (project / "current").symlink_to("core")
    project.okf("create", "core", "--governance", "hold", "--code-ref", "current")
    project.okf("create", "local:mine", "--governance", "hold", "--code-ref", "plain.py")
    report = session.script("echo x | tee core/auth.py plain.py")["systemMessage"]
    assert ("core/auth.py" in report, "plain.py" in report) == (True, True)


@pytest.mark.parametrize(
    ("command", "alarms"),
    [
        ("git reset --soft HEAD~1", False),
        ("git revert --no-edit HEAD", True),
        ("git checkout HEAD~1 -- billing", True),
    ],
)
def test_git_commands_that_edit_are_told_from_those_that_do_not(session, command, alarms):
    session.project.write("billing/ledger.py", "approved earlier")
    session.project.commit()
    assert bool(session.script(command)) is alarms


def test_a_direct_edit_is_booked_even_if_committed_in_the_same_turn(session):
    path = "knowledge/rules/errors.md"
    session.write(path, session.project.read(path) + "More.\n")
    session.bash("git commit -qam edit")
    session.send("Stop")
    assert "edited directly" in session.project.read("knowledge/log.md")


def test_capture_keeps_an_interrupted_prompt_and_indentation_without_a_bundle(repo):
    repo.okf("config", "capture", "on")
    session = Session(repo)
    session.send("UserPromptSubmit", prompt="first DB_PASSWORD=hunter22")
    turn(session, "second", "def f():\n    pass")
    (day,) = (repo / ".git/okf-memory/local/capture").iterdir()
    assert "> first DB_PASSWORD=[redacted]\n>\n> second\n" in day.read_text()
    assert ">     pass" in day.read_text()


def test_an_edit_that_was_taken_back_is_not_booked_in_a_crlf_checkout(session):
    project, path = session.project, "knowledge/rules/errors.md"
    project.git("config", "core.autocrlf", "true")
    session.write(path, project.read(path) + "More.\n")
    project.git("checkout", "--", path)
    before = project.files()
    assert b"\r\n" in before[path]
    assert session.send("Stop") == {}
    assert project.files() == before
