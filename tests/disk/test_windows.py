"""Windows habits that can be staged on any system."""

import io
import ntpath
import os
import sqlite3
import weakref
from contextlib import chdir, closing, redirect_stdout
from types import SimpleNamespace

import pytest

from hook_events import Session, add_rules
from okf_memory import locations
from okf_memory.cli.main import main
from okf_memory.disk import files
from okf_memory.importing.machine_paths import without_machine_paths
from okf_memory.store.database import Database


@pytest.fixture
def windows_paths(monkeypatch):
    monkeypatch.setattr(locations, "os", SimpleNamespace(name="nt", sep="\\", path=ntpath))


def test_a_bundle_on_another_drive_has_a_name(windows_paths):
    assert locations.relative_path(r"D:\shop\knowledge", r"D:\shop") == "knowledge"
    assert locations.relative_path(r"C:\data\user", r"D:\shop") == "C:/data/user"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("decisions/a", "decisions/a"),
        ("two words", '"two words"'),
        (r"C:\My Work", r'"C:\My Work"'),
        ("$(date) a", "'$(date) a'"),
        ("folder\\", "'folder\\'"),
    ],
)
def test_a_printed_command_takes_double_quotes_where_they_are_safe(windows_paths, word, quoted):
    assert locations.command_line(r"C:\bin\okf.exe", word) == f"C:/bin/okf.exe {quoted}"


@pytest.mark.parametrize(
    ("path", "plain"),
    [
        (r"\\?\C:\shop\a.py", r"C:\shop\a.py"),
        ("//./c:/shop", r"c:\shop"),
        (r"\\?\UNC\server\share\a.py", r"\\server\share\a.py"),
        ("/c/shop/a.py", r"c:\shop\a.py"),
        (r"\\server\share\a.py", r"\\server\share\a.py"),
        ("c/a.py", r"c\a.py"),
    ],
)
def test_a_path_is_read_in_its_plain_form(windows_paths, path, plain):
    assert locations.plain_path(path) == plain


def test_raw_output_keeps_its_line_ends(project):
    content = b"---\r\ntype: Fact\r\n---\r\n"
    project.write("knowledge/a.md", content)
    console = io.TextIOWrapper(io.BytesIO(), newline="\r\n")
    with chdir(project.root), redirect_stdout(console):
        main(["show", "a", "--raw"])
    assert console.buffer.getvalue() == content


def test_a_write_waits_for_a_reader_of_the_log(project, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, os.replace

    def replace_unless_open(source, target):
        if target.endswith("log.md") and refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(files, "_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", replace_unless_open)
    project.okf("create", "a")
    assert not refusals
    assert "`a.md`" in project.read("knowledge/log.md")


def test_a_damaged_cache_is_closed_before_it_is_deleted(project, tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cache"))
    project.okf("search", "walrus")
    (path,) = (tmp_path / "cache/bundles").iterdir()
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("DROP TABLE postings")
    opened, start, remove = weakref.WeakSet(), Database.__init__, os.remove

    def remove_unless_open(file):
        if opened:
            raise PermissionError(13, "The file is being used by another process")
        remove(file)

    monkeypatch.setattr(Database, "__init__", lambda self, at: opened.add(self) or start(self, at))
    monkeypatch.setattr(os, "remove", remove_unless_open)
    project.okf("search", "walrus")
    assert not path.exists()


def test_a_write_and_a_hook_wait_for_a_scanner_that_opens_every_file(project, monkeypatch):
    add_rules(project)
    scanned = set()

    def refusing_once(change):
        def change_unless_open(*paths):
            if os.path.exists(paths[0]) and paths not in scanned:
                scanned.add(paths)
                raise PermissionError(13, "The file is being used by another process")
            change(*paths)

        return change_unless_open

    monkeypatch.setattr(files, "_PAUSES", (0,))
    monkeypatch.setattr(os, "replace", refusing_once(os.replace))
    monkeypatch.setattr(os, "remove", refusing_once(os.remove))
    project.okf("create", "a")
    session = Session(project)
    assert session.edit("billing/ledger.py")["permissionDecision"] == "ask"
    assert session.write("billing/ledger.py", "2") == {}
    assert session.edit("billing/ledger.py") == {}


def test_a_link_that_the_system_only_claims_to_make_counts_as_none(repo, monkeypatch):
    monkeypatch.setattr(os, "symlink", lambda *arguments: None)
    repo.okf("bootstrap", ".")
    assert (repo / ".claude/skills/okf-memory/SKILL.md").is_file()
    repo.okf("agents", "link", status=None)
    assert repo.read("CLAUDE.md") == "@AGENTS.md\n"


@pytest.mark.parametrize(
    "name", ["con", "a/NUL.txt", "aux .a", "CONIN$", "conout$/a", "com¹", "GIT~1/a"]
)
def test_no_id_is_a_name_that_windows_reserves(project, name):
    assert "on every system" in project.okf("create", name, status=1).err


@pytest.mark.parametrize(
    "home",
    [
        r"C:\Users\ann",
        r"c:\users\Ann",
        r"C:\\Users\\ann",
        "C:/Users/ann",
        "/c/Users/ann",
        "file:///C:/Users/ann",
    ],
)
def test_an_import_drops_the_users_name_however_a_path_is_written(home, monkeypatch):
    text = f"See {home}/shop/a.py and {home}/b.txt."
    root = r"C:\Users\ann\shop"
    assert without_machine_paths(text, "/srv/x", any_home=True) == "See ~/shop/a.py and ~/b.txt."
    monkeypatch.setattr(os.path, "expanduser", lambda _: r"C:\Users\ann")
    assert without_machine_paths(text, root, any_home=False) == "See a.py and ~/b.txt."
