"""Shared by the installer's tests."""

import json
import os
import shutil
import subprocess
import sys

from support import ROOT

LAUNCHER = ".agents/scripts/okf.py"
SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"


def install(project, *flags, **options):
    return project.okf("bootstrap", "--pack-only", *flags, **options)


def settings(project, path=SHARED):
    return json.loads(project.read(path).removeprefix("\ufeff"))


def tree(project):
    """Every file, link and folder, git's own aside."""
    found = {}
    for path in project.root.rglob("*"):
        name = path.relative_to(project.root).as_posix()
        if name.split("/")[0] != ".git":
            is_link = path.is_symlink()
            found[name] = os.readlink(path) if is_link else path.is_dir() or path.read_bytes()
    return found


def copy_of_source(folder):
    """What a release of this project holds, to edit or to build from."""
    for name in ("scripts", "skills", "commands", "templates", ".claude-plugin"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install.py", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def run(*command, cwd=None, status=0, stdin="", **env):
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in env.items()}},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


def python(*arguments, **options):
    return run(sys.executable, *arguments, **options)
