import os

import pytest
from hypothesis import settings

from snapshots import built_once
from support import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("OKF_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def isolated_user(tmp_path_factory, monkeypatch):
    """Keep tests away from the real user's cache, data and git settings."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "CLAUDE"))]:
        monkeypatch.delenv(name)
    user = tmp_path_factory.mktemp("user")
    (user / "gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        # Each of these would slow every commit.
        "[maintenance]\nauto = false\n[core]\nfsync = none\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(user / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "claude"))
    monkeypatch.setenv("OKF_DATA_DIR", str(user / "data"))


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """tests/slow/test_power_cuts.py checks the flushes, in a process of its own."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    return Project(tmp_path / "project")


@pytest.fixture
def repo(folder):
    """An empty git repository."""
    folder.git("init", "-q")
    return folder


@pytest.fixture
def project(repo):
    """A git repository with an empty, committed bundle."""
    start_bundle(repo)
    return repo


@built_once
def start_bundle(repo):
    repo.okf("init")
    repo.commit("start")
