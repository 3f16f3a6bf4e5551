import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from claude_harness import Claude
from harnesses.registry import HARNESSES
from machines import Machine, Remote
from programs import from_pypi
from sandbox import SYSTEM_PATH
from support import ROOT, Project


@pytest.fixture(scope="session")
def scratch():
    """A folder that, unlike pytest's own, an unprivileged client can reach."""
    with tempfile.TemporaryDirectory(prefix="okf-clients-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def own_cache(isolated_user, monkeypatch, tmp_path):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "empty cache"))


@pytest.fixture(scope="session")
def uv():
    return from_pypi("uv", "0.14.0")


@pytest.fixture(scope="session")
def client_packages(scratch):
    """Our packages for the python3 that clients find, since they have no network to fetch them."""
    python = shutil.which("python3", path=SYSTEM_PATH)
    provide = "import okf_memory.dependencies as d; d.provide(d.CORE); d.provide(d.CODE_PARSER)"
    cache = scratch / "cache"
    (cache / "packages").mkdir(parents=True)
    env = {**os.environ, "OKF_CACHE_DIR": str(cache)}
    subprocess.run([python, "-B", "-s", "-c", provide], cwd=ROOT / "scripts", env=env, check=True)
    return cache / "packages"


@pytest.fixture(scope="session")
def client_home(scratch, client_packages):
    """Makes a new home folder, empty but for those packages."""

    def new_home():
        home = Path(tempfile.mkdtemp(dir=scratch))
        cache = home / ".cache" / "okf-memory"
        cache.mkdir(parents=True)
        (cache / "packages").symlink_to(client_packages)
        return str(home)

    return new_home


@pytest.fixture(scope="session")
def claude(client_home):
    """The real Claude Code. See claude_harness.py."""
    return Claude(client_home)


@pytest.fixture(params=HARNESSES)
def harness(request, client_home, scratch):
    """Each real client in turn. See harnesses/."""

    def new_home():
        home = Path(client_home())
        # Unpacking and compiling our program anew would cost about as much as the client does.
        for name in ("programs", "bytecode"):
            (scratch / name).mkdir(exist_ok=True)
            (home / ".cache/okf-memory" / name).symlink_to(scratch / name)
        return home

    return HARNESSES[request.param](new_home)


@pytest.fixture
def bare(scratch):
    """An empty git repository, with a space in its path, that any client can reach."""
    parent = Path(tempfile.mkdtemp(dir=scratch))
    parent.chmod(0o755)
    repository = Project(parent / "my project")
    repository.git("init", "-q")
    return repository


@pytest.fixture
def installed(bare):
    """A repository after install.py and a commit. It has no bundle yet."""
    done = subprocess.run([sys.executable, ROOT / "install.py", bare.root], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    bare.commit("Install okf-memory")
    return bare


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "remote.git")


@pytest.fixture
def laptop(tmp_path, remote):
    """A machine that has started a hub, with the notes user:editor and user:tools/shell."""
    machine = Machine(tmp_path / "laptop")
    machine.create("editor", "--tags", "one")
    machine.create("tools/shell")
    machine.okf("hub", "init", remote.root)
    return machine


@pytest.fixture
def desktop(tmp_path, remote, laptop):
    """A machine that has joined that hub."""
    machine = Machine(tmp_path / "desktop")
    machine.join(remote, laptop)
    return machine
