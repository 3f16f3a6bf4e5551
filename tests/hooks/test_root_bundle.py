"""A repository that is itself the bundle."""

import pytest

from hook_events import Session

HOLD = "---\ntype: Rule\ngovernance: hold\ncode_refs: [src/, README.md]\n---\nFrozen.\n"


@pytest.fixture
def session(repo):
    repo.write("index.md", '---\nokf_version: "0.1"\n---\n# Knowledge\n')
    repo.write("concepts/freeze.md", HOLD)
    for path in ("src/a.py", "free.py", "README.md", "NOTES.md"):
        repo.write(path, "a = 1\n")
    repo.commit()
    return Session(repo)


def test_its_holds_hold(repo, session):
    assert session.edit("free.py") == {}
    assert session.edit("src/a.py")["permissionDecision"] == "ask"
    assert session.edit("concepts/freeze.md", "hold", "context")["permissionDecision"] == "ask"
    assert session.before("rm src/a.py")["permissionDecision"] == "ask"
    for path in ("src/new.py", "README.md"):
        assert "puts on hold" in session.script(f"echo 2 > {path}")["systemMessage"]
    assert "concepts/freeze" in session.script("rm concepts/freeze.md")["systemMessage"]


def test_guard_keeps_its_holds_though_the_change_removes_the_index(repo, session):
    repo.write("src/a.py", "a = 2\n")
    repo.git("add", "src")
    assert "concepts/freeze" in repo.okf("guard", "--staged", status=None).out
    repo.git("rm", "index.md")
    assert "concepts/freeze" in repo.okf("guard", "--staged", status=None).out


def test_other_files_are_not_booked_as_concepts(repo, session):
    session.write("free.py", "a = 2\n")
    session.write("NOTES.md", "Other words.\n")
    assert session.send("Stop") == {}
    assert repo.git("status", "--short").split() == ["M", "NOTES.md", "M", "free.py"]


def test_an_install_does_not_displace_it(repo, session):
    repo.okf("bootstrap", str(repo.root))
    assert session.edit("src/a.py")["permissionDecision"] == "ask"
    assert "*.md" in (repo / ".prettierignore").read_text().split()
