"""The holds that a conversation started under hold in a worktree whose branch lacks them."""

import pytest

from hook_events import Session
from support import Project

HELD = "p/billing/ledger.py"
HOLD = "---\ntype: Rule\ngovernance: hold\ndescription: Frozen.\ncode_refs: [p/billing/]\n---\n"
FILE = "knowledge/freeze.md"


@pytest.fixture
def start(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    repo.write(HELD, "x = 1\n")
    repo.commit()
    return repo


def add_worktree(repo, path=".claude/worktrees/w"):
    repo.write(".git/info/exclude", ".claude/\n")
    repo.git("worktree", "add", "-q", "-b", "w", path)
    return Project((repo / path).resolve())


def is_held(tree):
    return Session(tree).edit(HELD).get("permissionDecision") == "ask"


@pytest.mark.parametrize(
    ("bundle", "is_shared", "place"),
    [
        ("knowledge", True, ".claude/worktrees/w"),
        ("knowledge", False, "../beside"),
        ("p/knowledge", False, ".claude/worktrees/w"),
    ],
)
def test_a_hold_that_the_branch_lacks_still_holds(start, bundle, is_shared, place):
    if is_shared:
        start.okf("init", bundle)
        start.commit()
    tree = add_worktree(start, place)
    start.okf("init", bundle)
    start.write(f"{bundle}/freeze.md", HOLD)
    start.commit()
    session = Session(tree)
    assert "Frozen." in session.edit(HELD)["permissionDecisionReason"]
    assert session.before(f"echo x >> {HELD}")["permissionDecision"] == "ask"
    assert "puts on hold" in session.script(f"echo x >> {HELD}")["systemMessage"]
    assert session.edit("plain.py") == {} and session.bash("echo x > plain.py") == {}
    start.write(f"{bundle}/freeze.md", HOLD.replace("hold", "context"))
    assert not is_held(tree)


def test_a_hold_that_was_widened_since_the_fork_holds_as_it_is_now(start):
    start.okf("init")
    start.write(FILE, HOLD.replace("p/billing/", "other/"))
    start.commit()
    tree = add_worktree(start)
    start.write(FILE, HOLD)
    assert is_held(tree)


def test_a_worktree_follows_its_own_lifted_copy(start):
    start.okf("init")
    start.write(FILE, HOLD)
    start.commit()
    tree = add_worktree(start)
    assert Session(tree).edit(HELD)["permissionDecisionReason"].count("Frozen.") == 1
    tree.write(FILE, HOLD.replace("type:", "status: deprecated\ntype:"))
    assert not is_held(tree)
    (tree / FILE).unlink()
    tree.commit()
    assert not is_held(tree)


def test_another_clone_is_left_alone(start):
    start.git("clone", "-q", ".", "../clone")
    start.okf("init")
    start.write(FILE, HOLD)
    assert not is_held(Project((start / "../clone").resolve()))
