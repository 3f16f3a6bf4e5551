"""Real folders and real git for tests."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from okf_memory.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = ROOT / "scripts" / "okf.py"
DATA = Path(os.environ.get("OKF_TEST_DATA", ROOT.parent / "shared" / "data"))


def public_data(*parts):
    path = DATA.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"no public data at {path}; set OKF_TEST_DATA")
    return path


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    """A folder to run okf and git in."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def okf(self, *words, status=0, stdin="", cwd="."):
        """Run okf in this process. Pass status=None to accept any exit status."""
        out, err = io.StringIO(), io.StringIO()
        with (
            chdir(self.root / cwd),
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        ):
            result = Result(main([str(word) for word in words]), out.getvalue(), err.getvalue())
        assert status in (None, result.status), result
        return result

    def json(self, *words, **options):
        return self.okf(words[0], "--json", *words[1:], **options).json

    def spawn(self, *words, **options):
        """Start okf as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, LAUNCHER, *words]
        return subprocess.Popen(command, cwd=self.root, **{**pipes, **options})

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def git(self, *words, check=True):
        done = subprocess.run(["git", *words], cwd=self.root, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def copy_bundle(self, name, to="knowledge"):
        """A writable copy of one of the public bundles."""
        target = self.root / to
        shutil.copytree(public_data("bundles", name), target, copy_function=shutil.copyfile)
        for folder in [target, *target.rglob("*/")]:
            folder.chmod(0o755)
        return target

    def files(self):
        """Every file's bytes, git's own and the bundle's untracked work folder aside."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        named = {path.relative_to(self.root).as_posix(): path for path in paths}
        return {
            name: path.read_bytes()
            for name, path in named.items()
            if not name.startswith(".git/") and ".okf-memory/work/" not in name
        }
