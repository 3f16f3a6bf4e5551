"""A hub under kills, races and writes in the middle of a sync, and as its history grows."""

import itertools
import multiprocessing
import os
import shutil
import signal
import sys

import pytest

from machines import Machine, settle
from okf_memory.hub.mirror import Mirror


def is_killed(machine, words, step):
    """Run okf in a child, which dies before its `step`th run of git or change to its files."""
    steps = itertools.count()

    def watch(event, arguments):
        is_change = event in ("os.rename", "os.remove") and "/data/" in str(arguments[0])
        is_staged = str(arguments[0]).endswith(".old")  # clearing these is one step
        is_step = event == "subprocess.Popen" or (is_change and not is_staged)
        if is_step and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def child():
        sys.addaudithook(watch)
        machine.okf(*words)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def killed_at_each_step(machine, *words):
    """Yields after each kill. Every machine and the remote are put back before the next."""
    world = machine.root.parent
    saved = shutil.copytree(world, f"{world}-saved")
    for step in itertools.count():
        if not is_killed(machine, words, step):
            assert step > 8
            return
        yield
        shutil.rmtree(world)
        shutil.copytree(saved, world)


def test_a_sync_that_is_killed_at_any_step_loses_and_repeats_nothing(laptop, desktop):
    laptop.reword("editor", "First", "1st")
    laptop.create("theirs")
    laptop.sync()
    desktop.reword("editor", "Third", "3rd")
    desktop.create("short-lived")
    for _ in killed_at_each_step(desktop, "hub", "sync"):
        # Work goes on, on top of whatever the kill has left.
        desktop.okf("show", "user:editor")
        desktop.reword("editor", "3rd", "Last")
        (desktop.scope / "short-lived.md").unlink()
        laptop.sync()
        laptop.reword("editor", "1st", "Top")
        assert settle(laptop, desktop)["conflicts"] == {}
        assert "Top line.\nSecond line.\nLast line.\n" in laptop.note("editor")
        assert "theirs.md" in desktop.notes() and "short-lived.md" not in laptop.notes()
        assert len(laptop.log()) == 8


@pytest.mark.parametrize("joins", [False, True])
def test_an_init_that_is_killed_at_any_step_can_be_run_again(laptop, remote, tmp_path, joins):
    machine = Machine(tmp_path / "new")
    machine.create("mine")
    words = ["hub", "init", remote.root]
    if joins:
        words += ["--key-file", laptop / "data/hub/key"]
    else:
        remote.empty()
    for _ in killed_at_each_step(machine, *words):
        assert machine.json(*words)["conflicts"] == {}
        assert remote.git("rev-list", "--count", "okf-hub") == str(1 + joins)
        assert len(machine.log()) == 1 + 2 * joins


@pytest.mark.parametrize("hook", ["pre-receive", "update", "post-receive"])
def test_a_remote_that_is_killed_during_a_push(laptop, desktop, remote, hook):
    remote.write(f"hooks/{hook}", '#!/bin/sh\nrm "$0"\nkill -9 $PPID\n').chmod(0o755)
    laptop.create("a")
    assert (laptop.okf("hub", "sync", status=None).status == 0) == (hook == "post-receive")
    laptop.reword("a", "First", "1st")
    desktop.create("b")
    assert settle(desktop, laptop)["conflicts"] == {}
    assert "1st" in desktop.note("a")


def test_a_write_and_another_push_in_the_middle_of_a_sync(laptop, desktop, monkeypatch):
    push = Mirror.push

    def push_late(mirror, commit):
        monkeypatch.setattr(Mirror, "push", push)
        laptop.reword("editor", "Second", "2nd")
        desktop.reword("editor", "Third", "3rd")
        desktop.sync()
        push(mirror, commit)

    monkeypatch.setattr(Mirror, "push", push_late)
    laptop.reword("editor", "First", "1st")
    laptop.sync()
    desktop.sync()
    assert "1st line.\n2nd line.\n3rd line." in desktop.note("editor")


def test_machines_that_write_and_sync_at_once(laptop, desktop):
    processes = []
    for number, machine in itertools.product(range(3), (laptop, desktop)):
        name = f"user:{machine.root.name}-{number}"
        machine.create(f"{machine.root.name}-early-{number}")
        processes.append(machine.spawn("hub", "sync"))
        processes.append(machine.spawn("create", name, "--desc", name, "--allow-duplicate"))
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    settle(laptop, desktop)
    assert len(laptop.log()) == 14
    assert laptop.note("index").count(".md)") == 14


def test_a_change_costs_the_same_however_long_the_history(laptop, remote):
    def cost_of_one_change(name):
        laptop.create(name)
        laptop.sync()
        return int(remote.git("cat-file", "-s", "okf-hub:change.age"))

    early = cost_of_one_change("early")
    for number in range(200):
        laptop.write(f"data/user/n{number}.md", f"---\ntype: Fact\ntitle: N{number}\n---\n")
    cost_of_one_change("indexes-them")
    assert cost_of_one_change("late") < early + 250
