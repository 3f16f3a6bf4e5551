"""The hooks' policy, driven by events that no client's JSON is behind."""

import uuid

import pytest

from hook_events import add_rules
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.decision import SILENCE
from okf_memory.clients.events import Edit, EditDone, FileChange, Origin
from okf_memory.hooks.dispatch import decide


@pytest.fixture
def origin(project, monkeypatch):
    add_rules(project)
    monkeypatch.chdir(project.root)
    return Origin(uuid.uuid4().hex, agent="", cwd=str(project.root), transcript="")


def edit(origin, *paths, effect=None):
    changes = [FileChange(f"{origin.cwd}/{path}", effect) for path in paths]
    return decide(Edit(origin, changes, arguments=" ".join(paths)), CLAUDE_CODE)


def test_an_edit_of_several_files_shows_each_rule_once(origin):
    paths = "plain.py", "api/routes.py", "api/new.py"
    first = edit(origin, *paths)
    assert first.verdict == "deny"
    assert "api/routes.py, api/new.py are governed" in first.reason
    assert first.reason.count("rules/errors") == 1
    assert edit(origin, *paths) == SILENCE


def test_an_edit_of_several_files_asks_about_each_held_one_until_it_is_approved(origin):
    paths = "billing/ledger.py", "plain.py", "billing/new.py"
    first = edit(origin, *paths)
    assert first.verdict == "ask"
    assert "billing/ledger.py is on hold" in first.reason
    assert "more held files: billing/new.py" in first.reason
    decide(EditDone(origin, [f"{origin.cwd}/billing/ledger.py"]), CLAUDE_CODE)
    second = edit(origin, *paths)
    assert "billing/ledger.py" not in second.reason
    assert "billing/new.py is on hold" in second.reason


def test_a_secret_in_any_file_of_an_edit_denies_the_whole(origin):
    token = "ghp_" + "a1B2" * 9
    decision = edit(origin, "billing/ledger.py", "knowledge/new.md", effect=token)
    assert decision.verdict == "deny"
    assert "would hold a GitHub token" in decision.reason
