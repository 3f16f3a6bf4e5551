"""A repository with one hold, hooks run as Claude Code runs them, and ways to damage either."""

import json
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

from okf_memory.clients.claude_code.hook_commands import repository_hooks
from okf_memory.store.database import file_for
from support import LAUNCHER, ROOT, Project

HELD = "billing/ledger.py"
HOLD_FILE = "knowledge/holds/billing.md"
HOLD = """---
type: Decision
description: Billing is frozen.
governance: hold
code_refs: [billing/]
---
Until the audit ends.
"""


class Scene(ExitStack):
    """Each hook is a process of its own, started by the command that is in the settings."""

    def __init__(self, folder, seed=0):
        super().__init__()
        self.folder = Path(folder)
        self.random = random.Random(seed)
        self.project = Project(self.folder / "project")
        self.session = uuid.uuid4().hex
        self.env = {**os.environ, "OKF_PYTHON": sys.executable, "TMPDIR": str(self.folder)}
        self.most_file_bytes = resource.RLIM_INFINITY
        self.wrapper = []
        self.project.git("init", "-q")
        for path in (HELD, "plain.py", "docs/guide.txt"):
            self.project.write(path, "x = 1\n")
        self.project.write(HOLD_FILE, HOLD)
        self.project.write("knowledge/index.md", '---\nokf_version: "0.2"\n---\n')
        self.project.commit()
        self.launcher = self.project / ".agents/scripts/okf.py"
        self.launcher.parent.mkdir(parents=True)
        self.launcher.symlink_to(LAUNCHER)

    def run(self, *command, stdin=""):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (self.most_file_bytes,) * 2)

        options = {"cwd": self.project.root, "env": self.env, "preexec_fn": limit_files}
        command = [*self.wrapper, *command]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, **options)

    def okf(self, *words):
        done = self.run(sys.executable, self.launcher, *words)
        return done.stdout + done.stderr

    def send(self, name, **fields):
        event = {"session_id": self.session, "cwd": str(self.project.root), "hook_event_name": name}
        [hook] = repository_hooks()[name]["hooks"]
        done = self.run("/bin/sh", "-c", hook["command"], stdin=json.dumps(event | fields))
        assert done.returncode == 0, done.stderr
        reply = json.loads(done.stdout or "{}")
        return reply.pop("hookSpecificOutput", {}) | reply

    def edit(self, path=HELD, event="PreToolUse"):
        return self.send(event, tool_name="Edit", tool_input={"file_path": path})

    def bash(self, command):
        """All that is said before and after the command."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        call["tool_use_id"] = uuid.uuid4().hex
        before = self.send("PreToolUse", **call)
        subprocess.run(command, shell=True, cwd=self.project.root, check=True)
        return before | self.send("PostToolUse", **call)

    def warm_cache(self):
        """The bundle's cache file, filled and trusted."""
        for file in (self.project / "knowledge").rglob("*.md"):
            os.utime(file, (1e9, 1e9))
        self.project.okf("search", "billing")
        return Path(file_for(os.path.realpath(self.project / "knowledge")))

    def use_own_cache(self):
        self.env["OKF_CACHE_DIR"] = str(self.folder / "cache")
        return self.folder / "cache"

    def install_archive(self):
        self.launcher.unlink()
        subprocess.run([sys.executable, ROOT / "install.py", self.project.root], check=True)
        return self.launcher.with_name("okf-memory.tar.gz")

    def obey_permissions(self):
        if os.geteuid() == 0:
            self.wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]

    def forbid(self, path, mode=0):
        self.obey_permissions()
        self.callback(path.chmod, 0o700)
        path.chmod(mode)

    def replace_git(self, script):
        tools = Project(self.folder / "tools")
        tools.write("git", f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.env["PATH"] = f"{tools.root}:{self.env['PATH']}"


# The hold's file


def respell(scene):
    slips = [
        ("governance: hold", "Governance: HOLD"),
        ("governance: hold", "governence: on hold"),
        ("code_refs", "code-refs"),
        ("---\ntype", "# Billing\n\n---\ntype"),
        ("Billing is frozen.", "Frozen: ask first"),
        ("type: Decision", "<<<<<<< ours\ntype: Decision\n=======\ntype: Fact\n>>>>>>> theirs"),
        ("\n", "\r\n"),
    ]
    scene.project.write(HOLD_FILE, HOLD.replace(*scene.random.choice(slips)))


def reencode(scene):
    encoding = scene.random.choice(["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
    scene.project.write(HOLD_FILE, HOLD.replace("audit", "révision").encode(encoding))


def capitalise_ending(scene):
    (scene.project / HOLD_FILE).rename(scene.project / "knowledge/holds/billing.MD")


def scramble_hold(scene):
    scene.project.write(HOLD_FILE, b"\0\xff" + scene.random.randbytes(300))


def forbid_hold(scene):
    place = scene.random.choice([HOLD_FILE, "knowledge/holds"])
    scene.forbid(scene.project / place)


def forbid_bundle(scene):
    scene.forbid(scene.project / "knowledge", scene.random.choice([0, 0o100, 0o400]))


# The cache


def truncate_cache(scene):
    file = scene.warm_cache()
    os.truncate(file, scene.random.randrange(file.stat().st_size))


def garble_cache(scene):
    file = scene.warm_cache()
    with file.open("r+b") as stream:
        stream.seek(scene.random.randrange(0, file.stat().st_size, 4096))
        stream.write(scene.random.choice([bytes(4096), scene.random.randbytes(4096)]))


def alter_rows(scene):
    statements = [
        "DELETE FROM concepts",
        "DELETE FROM bodies",
        "DELETE FROM fingerprints",
        "DROP TABLE bodies",
        "UPDATE concepts SET governance = 'context'",
        "UPDATE concepts SET refs = 'elsewhere/'",
        "UPDATE concepts SET record = '[]'",
        "UPDATE memo SET value = '7'",
    ]
    with closing(sqlite3.connect(scene.warm_cache(), isolation_level=None)) as connection:
        connection.execute(scene.random.choice(statements))


def put_folder_for_cache(scene):
    file = scene.warm_cache()
    file.unlink()
    file.mkdir()


def make_cache_read_only(scene):
    scene.forbid(scene.warm_cache(), 0o400)
    scene.project.write(HOLD_FILE, f"{HOLD}Or longer.\n")


def lock_cache(scene):
    connection = scene.enter_context(closing(sqlite3.connect(scene.warm_cache())))
    connection.execute("BEGIN EXCLUSIVE")


def cut_bytecode(scene):
    cache = scene.use_own_cache()
    scene.env.pop("PYTHONDONTWRITEBYTECODE", None)
    scene.edit()
    module = scene.random.choice(["launch", "dispatch", "file_rules", "rule_messages", "memory"])
    [file] = cache.glob(f"bytecode/**/okf_memory/**/{module}.*.pyc")
    os.truncate(file, 100)


def cut_unpacked_program(scene):
    scene.install_archive()
    cache = scene.use_own_cache()
    scene.okf("version")
    module = scene.random.choice(["dispatch", "file_rules", "memory", "locations"])
    [file] = cache.glob(f"programs/**/{module}.py")
    os.truncate(file, 30)


# The packages and the program


def break_package(scene):
    scene.use_own_cache()  # or it may start from that of another test, and need no parser
    shadows = Project(scene.folder / "shadows")
    shadows.write("yaml.py", scene.random.choice(["", "raise ImportError('cut short')", "def ("]))
    scene.env["PYTHONPATH"] = str(shadows.root)


def remove_packages(scene):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scene.folder / "venv"])
    scene.use_own_cache()
    scene.env |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "UV_NO_CACHE": "1", "PIP_FIND_LINKS": ""}
    scene.env["OKF_PYTHON"] = str(scene.folder / "venv/bin/python")


def cut_archive(scene):
    os.truncate(scene.install_archive(), 1000)


# Git


def remove_git(scene):
    scene.env["PATH"] = str(scene.folder)


def age_git(scene):
    scene.replace_git('case "$*" in *--version) echo git version 2.14.1;; *) exit 129;; esac')


def disown_repository(scene):
    scene.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"


def corrupt_index(scene):
    scene.project.write(".git/index", scene.random.randbytes(200))


def lock_index(scene):
    scene.project.write(".git/index.lock", "")


def leave_out_hold(scene):
    patterns = [
        ["--cone", "billing"],
        ["--cone", "--sparse-index", "billing"],
        ["--cone", "billing", "knowledge/other"],
        ["--no-cone", "/*", "!/knowledge/"],
        ["--no-cone", "/*", "!billing.md"],
    ]
    scene.project.git("sparse-checkout", "set", *scene.random.choice(patterns))


def leave_out_hold_and_lose_it(scene):
    blob = scene.project.git("rev-parse", f"HEAD:{HOLD_FILE}")
    leave_out_hold(scene)
    (scene.project / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()


# The disk


def fill_disk(scene):
    """No file can grow, in the cache or among the temporary files."""
    scene.most_file_bytes = 0
    scene.env["PYTHONDONTWRITEBYTECODE"] = "1"  # or Python leaves empty files in the shared cache


def leave_nowhere_to_write(scene):
    fill_disk(scene)
    scene.use_own_cache().touch()


def remove_cache_midway(scene):
    cache = scene.use_own_cache()
    scene.edit()
    shutil.rmtree(cache)


GIT_FAULTS = [remove_git, age_git, disown_repository, corrupt_index]
QUICK_DAMAGE = [
    *[respell, reencode, capitalise_ending, scramble_hold, forbid_hold, forbid_bundle],
    *[truncate_cache, garble_cache, alter_rows, put_folder_for_cache, make_cache_read_only],
    *[break_package, *GIT_FAULTS, lock_index, leave_out_hold, leave_out_hold_and_lose_it],
    fill_disk,
]
SLOW_DAMAGE = [
    *[lock_cache, cut_bytecode, cut_unpacked_program, remove_packages, cut_archive],
    *[leave_nowhere_to_write, remove_cache_midway],
]


def assert_never_silent(scene):
    """The first edit is asked about or turned back. The next is asked about, or has a warning."""
    first = scene.edit()
    assert first.get("permissionDecision") in ("ask", "deny"), first
    second = scene.edit()
    assert second.get("permissionDecision") != "deny", second
    if second.get("permissionDecision") != "ask":
        assert "enforced" in second["additionalContext"] and "enforced" in second["systemMessage"]
