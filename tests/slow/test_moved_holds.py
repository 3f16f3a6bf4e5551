"""A hold follows its folder or file through a rename."""

import subprocess

import pytest

from hook_events import Session


def hold(project, refs):
    text = f"---\ntype: Rule\ndescription: Frozen.\ngovernance: hold\ncode_refs: {refs}\n---\n"
    project.write("knowledge/h.md", text)
    project.commit("hold")


@pytest.fixture
def sources(project):
    for path in ("src/billing/tax.py", "src/billing/dev/try.py", "src/other/own.py"):
        project.write(path, f"name = '{path}'\n")
    project.write(".gitignore", "__pycache__/\n")
    project.commit()
    return project


def asks(project, path):
    return Session(project).edit(path).get("permissionDecision") == "ask"


def guard_stops(project, path):
    project.write(path, "changed = True\n")
    project.git("add", "-A")
    status = project.okf("guard", "--staged", status=None).status
    project.git("reset", "--hard")
    return status == 1


@pytest.mark.parametrize(
    "refs",
    [
        '[src/billing/, "!src/billing/dev"]',
        "[src/billing/*.py]",
        "[src/billing/tax.py]",
        '["src/{billing,tax}/", "!src/{billing,tax}/dev"]',
    ],
)
def test_it_follows_at_each_stage_of_a_rename(sources, refs):
    hold(sources, refs)
    (sources / "src/billing").rename(sources / "src/payments")
    for step in (["status"], ["add", "-A"], ["commit", "-m", "rename"]):
        sources.git(*step)
        assert asks(sources, "src/payments/tax.py"), step
        assert not asks(sources, "src/payments/dev/try.py"), step
    assert guard_stops(sources, "src/payments/tax.py")
    assert not guard_stops(sources, "src/payments/dev/try.py")


def test_it_follows_through_a_rewrite_more_renames_and_leftovers(sources):
    hold(sources, "[src/billing/]")
    sources.git("mv", "src/billing", "src/payments")
    sources.commit()
    sources.write("src/payments/tax.py", "all_new = 1\n")
    sources.commit()
    sources.git("mv", "src", "lib")
    sources.commit()
    sources.write("src/billing/dev/__pycache__/try.pyc", "")
    assert asks(sources, "lib/payments/new.py")
    assert guard_stops(sources, "lib/payments/tax.py")
    assert not asks(sources, "lib/other/own.py")
    sources.git("mv", "lib/payments", "money")
    assert asks(sources, "money/tax.py")


@pytest.mark.parametrize("leftover", ["t.o", "notes.txt"])
def test_a_file_that_git_does_not_track_keeps_no_folder_alive(sources, leftover):
    sources.write(".gitignore", "*.o\n")
    hold(sources, "[src/billing/]")
    assert not asks(sources, "src/payments/tax.py")
    (sources / "src/billing").rename(sources / "src/payments")
    sources.write(f"src/billing/{leftover}", "left\n")
    for step in (["status"], ["add", "-A", "--", ":!*.txt"], ["commit", "-m", "rename"]):
        sources.git(*step)
        assert asks(sources, "src/payments/tax.py"), step


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_it_still_follows_once_the_hold_itself_has_moved(sources, is_rewritten):
    hold(sources, '[src/billing/, "!src/billing/dev"]')
    sources.git("mv", "src/billing", "src/payments")
    sources.commit()
    if is_rewritten:
        sources.okf("update", "h", "--body", "The audit goes on.\n" * 50)
    sources.okf("move", "h", "holds/pay")
    sources.git("add", "-A")
    if not is_rewritten:
        sources.okf("guard", "--staged")
    sources.commit()
    assert asks(sources, "src/payments/tax.py")
    assert not asks(sources, "src/payments/dev/try.py")
    assert guard_stops(sources, "src/payments/tax.py")


def test_a_folder_whose_name_starts_like_an_exclusion_is_not_dropped(sources):
    sources.write("!archive/a", "old\n")
    hold(sources, '["!archive/", src/billing/]')
    refused = sources.okf("update", "h", "--code-ref", "src/billing/", status=None)
    assert "drops !archive/" in refused.err


def test_a_folder_that_takes_in_held_files_is_not_held(sources):
    hold(sources, "[src/billing/]")
    sources.git("mv", "src/billing/tax.py", "src/billing/dev", "src/other")
    sources.commit()
    assert asks(sources, "src/other/tax.py")
    assert not asks(sources, "src/other/own.py")


def test_a_hold_written_after_a_rename_means_the_old_place(sources):
    sources.git("mv", "src/billing", "src/payments")
    sources.commit()
    hold(sources, "[src/billing/]")
    assert not asks(sources, "src/payments/tax.py")
    assert not guard_stops(sources, "src/payments/tax.py")


@pytest.mark.parametrize("refs", ["[src/billing/]", "[src/to_come/]"])
def test_an_ordinary_edit_starts_no_process(sources, refs, monkeypatch):
    hold(sources, refs)
    assert not asks(sources, "src/other/own.py")
    monkeypatch.delattr(subprocess, "Popen")
    assert Session(sources).edit("src/other/own.py") == {}
