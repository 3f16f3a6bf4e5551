"""A sync is never how the last copy of a note is lost."""

import json
import shutil
import subprocess

import pytest

from machines import settle
from support import Project

LOSSES = {
    "deleted": "cd .. && rm -r user",
    "emptied": "rm -r ./*",
    "top files deleted": "rm ./*.md",
    "restored whole": "cd .. && rm -r user && cp -R ../backup user",
    "restored without its position": "cd .. && rm -r user && cp -R ../backup user"
    " && rm -r user/.okf-memory/work",
    "shown files restored": "rm -r ./* && cp -R ../../backup/* .",
    "copied over": "cp -R ../../backup/* .",
}


@pytest.mark.parametrize("writes", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_scope_that_is_wiped_or_restored_changes_nothing_elsewhere(laptop, desktop, loss, writes):
    laptop.create("dropped")
    settle(laptop, desktop)
    shutil.copytree(desktop.scope, desktop / "backup")
    laptop.create("a")
    laptop.reword("editor", "First", "1st")
    laptop.okf("move", "user:tools/shell", "user:zsh")
    (laptop.scope / "dropped.md").unlink()
    settle(laptop, desktop)
    before = laptop.notes()
    subprocess.run(LOSSES[loss], shell=True, cwd=desktop.scope, check=True)
    if writes:
        desktop.create("fresh")
    else:
        (desktop / "data/hub/snapshot").write_bytes(b"damaged")
        shutil.rmtree(desktop / "data/hub/mirror.git")
    desktop.sync()
    report = laptop.sync()
    assert (report["received"], report["removed"]) == (["fresh.md"] * writes, [])
    assert settle(desktop, laptop)["conflicts"] == {}
    assert laptop.notes().keys() - {"fresh.md"} == before.keys()
    assert writes or laptop.notes() == before


def test_an_edit_to_a_restored_note_is_kept_beside_the_newer_text(laptop, desktop):
    shutil.copytree(desktop.scope, desktop / "backup")
    laptop.reword("editor", "First", "1st")
    settle(laptop, desktop)
    subprocess.run(LOSSES["copied over"], shell=True, cwd=desktop.scope, check=True)
    desktop.write("data/user/editor.md", desktop.note("editor").replace("Third", "3rd"))
    assert "wiped or restored" in desktop.okf("hub", "sync").err
    [copy] = settle(laptop, desktop)["conflicts"]
    assert "1st" in laptop.note("editor") and b"3rd" in laptop.notes()[copy]


def test_a_formatted_log_is_not_taken_for_a_restored_one(laptop):
    laptop.write("data/user/log.md", laptop.note("log").replace("* **", "- **"))
    (laptop.scope / "editor.md").unlink()
    result = laptop.okf("hub", "sync")
    assert "Deleted from the hub 1 file(s): editor.md" in result.out
    assert "Sent" not in result.out and result.err == ""


def test_what_a_sync_removes_or_changes_is_kept_and_can_be_put_back(laptop, desktop):
    before = desktop.notes()
    laptop.create("a")
    laptop.sync()
    assert desktop.sync()["kept_in"] == []
    (laptop.scope / "tools/shell.md").unlink()
    laptop.update("editor", "--body", "Less.")
    laptop.sync()
    output = desktop.okf("hub", "sync").out
    [folder] = (desktop / "data/hub-replaced").iterdir()
    assert f"is kept in {folder}" in output
    kept = Project(folder).files()
    assert kept == {path: before[path] for path in ("editor.md", "tools/shell.md")}
    shutil.copytree(folder, desktop.scope, dirs_exist_ok=True)
    settle(desktop, laptop)
    assert kept.items() <= laptop.notes().items()


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_push_that_fails_still_reports_the_merge(laptop, desktop, remote, flags):
    (laptop.scope / "editor.md").unlink()
    (laptop.scope / "tools/shell.md").unlink()
    laptop.sync()
    desktop.reword("editor", "First", "1st")
    remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    result = desktop.okf("hub", "sync", *flags, status=2)
    for words in ("git push failed", "Removed 1 file(s): tools/shell.md", "kept in", "so it stays"):
        assert words in result.err
    if flags:
        report = json.loads(result.out)
        assert (report["status"], report["unsent"]) == ("error", ["editor.md"])
