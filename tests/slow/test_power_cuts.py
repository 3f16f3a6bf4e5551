"""What a command has changed is on the disk when it ends, in an order that can be recovered.

strace lists the system calls, and `Disk` tracks what a power cut could still take back.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from recording import create
from support import LAUNCHER

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

NAMING_CALLS = ("rename", "unlink", "mkdir", "rmdir", "symlink")
# What only an unfinished write needs.
MAY_BE_LOST = r"/work/(lock|written|\.gitignore|\d+\.old)"


class Disk:
    def __init__(self):
        self.unflushed_files = set()
        self.unflushed_folders = set()
        self.flushes = Counter()
        self.steps = []

    def replay(self, call, paths):
        path = paths[-1]
        if call == "write":
            self.unflushed_files.add(path)
        elif call == "fsync":
            self.unflushed_files.discard(path)
            self.unflushed_folders.discard(path)
            self.flushes[path] += 1
        else:
            self.change_name(call, paths[0], path)

    def change_name(self, call, source, path):
        folder = os.path.dirname(path)
        if call.startswith("rename"):
            assert source not in self.unflushed_files, f"{path} may be empty"
        if path.endswith("/work/journal"):
            assert not self.unflushed_files
            assert self.unflushed_folders <= {folder}, "the journal went before the files landed"
            self.steps.append(call[:6])
        elif self.steps[-1:] == ["rename"]:
            is_journal_safe = not any(name.endswith("/work") for name in self.unflushed_folders)
            assert is_journal_safe, f"{path} changed before the journal was on the disk"
        self.unflushed_folders.discard(path)  # if it is a folder that has been removed
        self.unflushed_folders.add(folder)


def traced(project, *words):
    """Run okf, and check that nothing under the project's or the user's data is left unflushed."""
    trace = project.root.with_name("trace")
    watched = (str(project.root), os.path.dirname(os.environ["OKF_DATA_DIR"]))
    strace = ["strace", "-yz", "-s0", "-o", trace, "-e", "trace=%file,write,fsync"]
    subprocess.run([*strace, sys.executable, LAUNCHER, *words], cwd=project.root, check=True)
    disk = Disk()
    for call, arguments in re.findall(r"(?m)^(\w+)\((.*)\) += ", trace.read_text()):
        if call in ("write", "fsync"):
            paths = re.findall(r"<(.*?)>", arguments)
        elif call.startswith(NAMING_CALLS):
            paths = [str(project / path) for path in re.findall(r'"(.*?)"', arguments)]
        else:
            continue
        if paths[-1].startswith(watched) and not re.search(MAY_BE_LOST, paths[-1]):
            disk.replay(call, paths)
    assert disk.flushes
    assert disk.unflushed_files | disk.unflushed_folders == set()
    return disk


@pytest.mark.parametrize(
    "command",
    [
        "create new/deep/b --code-ref x.py",
        "move old/a new/b",
        "update old/a --desc Changed",
        "create user:b",
        "create local:b",
    ],
)
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_write(project, command, branch):
    project.write("x.py", "")
    create(project, "old/a", "--code-ref", "x.py")
    project.git("checkout", "-qB", branch)
    disk = traced(project, *command.split())
    assert disk.steps == ["rename", "unlink"]
    if ":" not in command:
        repeated = [path for path, count in disk.flushes.items() if count > 1]
        assert repeated == [str(project / "knowledge/.okf-memory/work")]


def test_the_other_writers(repo):
    for command in [
        "init",
        "agents init",
        "agents link",
        "config capture on",
        "view",
        "bootstrap",
        "bootstrap --uninstall",
        "bootstrap new/app",
    ]:
        traced(repo, *command.split())


def test_undoing_an_interrupted_write(project):
    project.write("knowledge/.okf-memory/work/1.new", "never landed")
    project.write("knowledge/new/a.md", "")
    steps = '[["new/a.md", null, "e3b0c44298fc1c14"], ["b.md", null, "0000000000000000"]]'
    project.write("knowledge/.okf-memory/work/journal", f'{{"format": 1, "steps": {steps}}}')
    assert traced(project, "create", "c").steps == ["unlink", "rename", "unlink"]
    assert not (project / "knowledge/new").exists()
