"""A sync is never how the last copy of a note is lost."""

import json
import re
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
    if loss not in ("deleted", "restored whole", "restored without its position"):
        here = desktop.notes()
        assert "--bring-back" in desktop.okf("hub", "sync", status=1).err
        assert desktop.notes() == here
        desktop.okf("hub", "sync", "--bring-back")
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
    assert "log.md" in desktop.okf("hub", "sync", status=1).err
    desktop.okf("hub", "sync", "--bring-back")
    [copy] = settle(laptop, desktop)["conflicts"]
    assert "1st" in laptop.note("editor") and b"3rd" in laptop.notes()[copy]


@pytest.mark.parametrize("answer", ["--send-losses", "--bring-back"])
@pytest.mark.parametrize("loss", ["most", "many", "old versions", "a note and its entry"])
def test_a_large_loss_waits_for_the_persons_word(laptop, desktop, remote, loss, answer):
    for number in range(9):
        laptop.create(f"n{number}", "--no-log")
    laptop.sync()
    old = laptop.note("n0")
    laptop.update("n0", "--body", "New.", "--no-log")
    laptop.sync()
    desktop.sync()
    before, tip = laptop.notes(), remote.tip
    removed = {"most": "*.md", "many": "n[1-4].md", "old versions": "n1.md"}.get(loss, "editor.md")
    for file in laptop.scope.glob(removed):
        if file.name != "log.md":
            file.unlink()
    if loss == "old versions":
        laptop.write("data/user/n0.md", old)
    if loss == "a note and its entry":
        laptop.write("data/user/log.md", re.sub(r".*editor.*\n", "", laptop.note("log")))
    after = laptop.notes()
    for action in ("sync", "push", "pull"):
        assert f"hub sync {answer}" in laptop.okf("hub", action, status=1).err
    assert (laptop.notes(), remote.tip) == (after, tip)
    assert laptop.json("hub", "sync", answer)["conflicts"] == {}
    desktop.sync()
    expected = {"--send-losses": after, "--bring-back": before}[answer]
    assert laptop.notes() == desktop.notes() == expected


@pytest.mark.parametrize("loss", ["one note", "a folder", "an old version", "a note's text"])
def test_bring_back_undoes_a_small_loss_too(laptop, desktop, remote, loss):
    old = laptop.note("editor")
    laptop.create("a")
    laptop.reword("editor", "First", "1st")
    settle(laptop, desktop)
    before, tip = laptop.notes(), remote.tip
    if loss == "one note":
        (laptop.scope / "a.md").unlink()
    elif loss == "a folder":
        shutil.rmtree(laptop.scope / "tools")
    elif loss == "an old version":
        laptop.write("data/user/editor.md", old)
    else:
        laptop.write("data/user/editor.md", "Oops.\n")
    report = laptop.json("hub", "sync", "--bring-back")
    assert report["deleted"] == []
    assert laptop.notes()["editor.md"] == before["editor.md"]
    if loss == "a note's text":
        [copy] = report["conflicts"]
        assert laptop.notes()[copy] == b"Oops.\n"
    else:
        assert (laptop.notes(), remote.tip) == (before, tip)


@pytest.mark.parametrize("lost", [1, 4])
@pytest.mark.parametrize("by_hand", [False, True])
def test_bring_back_keeps_an_unsent_move(laptop, desktop, lost, by_hand):
    for number in range(4):
        laptop.create(f"n{number}")
    laptop.create("linking", body="See [it](tools/shell.md) and [[tools/shell]].")
    laptop.okf("relate", "user:editor", "user:tools/shell", "--desc", "Runs it.")
    laptop.update("tools/shell", "--body", "See [the editor](../editor.md).")
    settle(laptop, desktop)
    if by_hand:
        (laptop.scope / "tools/shell.md").rename(laptop.scope / "zsh.md")
    else:
        laptop.okf("move", "user:tools/shell", "user:zsh")
    moved = laptop.notes()
    for number in range(lost):
        (laptop.scope / f"n{number}.md").unlink()
    report = laptop.json("hub", "sync", "--bring-back")
    assert (report["conflicts"], report["warnings"]) == ({}, [])
    desktop.sync()
    assert laptop.notes() == desktop.notes() == moved


@pytest.mark.parametrize("editor", ["laptop", "desktop"])
def test_bring_back_keeps_both_names_of_a_note_that_was_moved_and_edited(laptop, desktop, editor):
    laptop.okf("move", "user:editor", "user:vim")
    if editor == "laptop":
        laptop.reword("vim", "First", "1st")
    else:
        desktop.reword("editor", "First", "1st")
        desktop.sync()
    (laptop.scope / "tools/shell.md").unlink()
    warnings = laptop.okf("hub", "sync", "--bring-back").err
    assert "editor.md was moved to vim.md" in warnings and "both stay" in warnings
    settle(laptop, desktop)
    texts = desktop.note("editor") + desktop.note("vim")
    assert "First" in texts and "1st" in texts


def test_a_wipe_of_a_few_notes_that_have_no_log_is_not_sent(laptop):
    (laptop.scope / "log.md").unlink()
    laptop.okf("hub", "sync", "--send-losses")
    subprocess.run(LOSSES["emptied"], shell=True, cwd=laptop.scope, check=True)
    laptop.create("fresh")
    assert "editor.md, tools/shell.md" in laptop.okf("hub", "sync", status=1).err


def test_replacing_in_all_files_moving_all_and_undoing_one_edit_are_sent(laptop):
    for file in laptop.scope.rglob("*.md"):
        file.write_text(file.read_text().replace("About", "On").replace("Documented", "Wrote"))
    assert laptop.sync()["sent"] == ["editor.md", "tools/shell.md"]
    laptop.write("data/user/editor.md", laptop.note("editor").replace("On", "About"))
    assert laptop.sync()["sent"] == ["editor.md"]
    laptop.okf("move", "user:editor", "user:a")
    (laptop.scope / "tools").rename(laptop.scope / "b")
    assert laptop.sync()["sent"] == ["a.md", "b/shell.md"]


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
    laptop.okf("hub", "sync", "--send-losses")
    desktop.reword("editor", "First", "1st")
    remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    result = desktop.okf("hub", "sync", *flags, status=2)
    for words in ("git push failed", "Removed 1 file(s): tools/shell.md", "kept in", "so it stays"):
        assert words in result.err
    if flags:
        report = json.loads(result.out)
        assert (report["status"], report["unsent"]) == ("error", ["editor.md"])
