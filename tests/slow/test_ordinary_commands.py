"""Everyday commands, really run in a repository with holds: none is asked about or is an alarm."""

import os
import sys
from pathlib import Path

import pytest

from hook_events import Session, add_rules
from support import Project

LEDGER = "".join(f"# line {number}\n" for number in range(40))
MAKEFILE = """\
all:
\tmkdir -p build && python3 -m compileall -q billing && cp billing/tax.py build/
test:
\tpython3 -m unittest -q
clean:
\trm -rf build billing/__pycache__
"""
TEST = "import unittest, billing.tax\nclass T(unittest.TestCase):\n    def test(self): pass\n"
# Each branch of the remote: the file that it changes, the old text and the new.
BRANCHES = {
    "feature": ("billing/ledger.py", "line 10", "feature"),
    "second": ("billing/ledger.py", "line 20", "second"),
    "third": ("deps.lock", "1", "3"),
    "billing": ("db/migrations/001.sql", "a", "b"),
    "clash-a": ("billing/tax.py", "5", "6"),
    "clash-b": ("billing/tax.py", "5", "7"),
    "lifted": ("knowledge/holds/billing.md", "governance: hold", "governance: context"),
    "main": ("billing/ledger.py", "line 30", "main"),
}


@pytest.fixture
def clone(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("GIT_EDITOR", "true")
    add_rules(project)
    project.write(".gitignore", "__pycache__/\nbuild/\nnode_modules/\n")
    project.write("Makefile", MAKEFILE)
    project.write("test_tax.py", TEST)
    project.write("billing/ledger.py", LEDGER)
    project.write("billing/tax.py", "rate = 5\n")
    project.write("deps.lock", "a 1\n")
    project.write("db/migrations/001.sql", "select a;\n")
    for name, ref in (("locks", "**/*.lock"), ("migrations", "db/migrations/")):
        project.okf("create", f"holds/{name}", "--governance", "hold", "--code-ref", ref)
    start = project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    for branch, (path, old, new) in BRANCHES.items():
        project.git("checkout", "-qB", branch, start)
        project.write(path, project.read(path).replace(old, new))
        project.commit(branch)
    clone = Project(tmp_path / "clone")
    clone.git("fetch", "-q")
    return clone


def faults_in(commands_file, project):
    """The number of commands, and those that were asked about, were an alarm, or went wrong."""
    count = 0
    faults = {}
    session = Session(project)
    for line in Path(commands_file).read_text().splitlines():
        if line == "PERSON":
            project.write("billing/ledger.py", "# mine\n" + project.read("billing/ledger.py"))
        elif line and not line.startswith("#"):
            count += 1
            command = line.removeprefix("! ").replace("\\n", "\n")
            before = session.before(command)
            after = session.run(command)
            if before or "systemMessage" in after:
                faults[line] = before or after["systemMessage"]
            elif bool(session.ran.returncode) != line.startswith("! "):
                faults[line] = session.ran
    return count, faults


def test_no_ordinary_command_is_asked_about_or_raises_an_alarm(clone):
    count, faults = faults_in(Path(__file__).with_name("ordinary_commands.txt"), clone)
    assert faults == {}
    assert count >= 200
    # The holds were in force all along.
    assert "holds/billing" in Session(clone).script("rm billing/tax.py")["systemMessage"]
