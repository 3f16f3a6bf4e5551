"""What two machines do to their notes between syncs, and how that comes together."""

import random
import shutil
from datetime import UTC, datetime

import pytest

from machines import BODY, Machine, settle


def test_notes_arrive_and_an_unchanged_sync_pushes_nothing(laptop, desktop, remote):
    assert desktop.notes() == laptop.notes()
    assert "user:tools/shell" in desktop.okf("search", "shell").out
    tip = remote.tip
    for action in ("sync", "push", "pull"):
        assert "No note changed" in desktop.okf("hub", action).out
    assert remote.tip == tip
    assert "last synced 20" in desktop.okf("scopes").out


def test_push_only_sends_and_pull_only_receives(laptop, desktop, remote):
    laptop.create("a")
    desktop.create("b")
    assert laptop.json("hub", "push")["sent"] == ["a.md"]
    before, tip = desktop.notes(), remote.tip
    assert "hub sync" in desktop.okf("hub", "push", status=1).err
    assert desktop.notes() == before
    state = desktop.read("data/hub/state.json")
    desktop.write("data/hub/state.json", state.replace('"synced_at": "20', '"synced_at": "19'))
    pulled = desktop.json("hub", "pull")
    assert (pulled["received"], pulled["unsent"]) == (["a.md"], ["b.md"])
    assert "last synced 19" in desktop.okf("scopes").out
    assert remote.tip == tip
    assert desktop.json("hub", "push")["sent"] == ["b.md"]
    settle(laptop, desktop)


def test_a_machine_with_notes_of_its_own_keeps_both(laptop, remote, tmp_path):
    desktop = Machine(tmp_path / "desktop")
    desktop.create("tools/git")
    desktop.create("tools/shell", "--actor", "agent/other")  # the same, but for who wrote it
    desktop.create("editor", body="Another text.")
    assert "Conflict: editor.md" in desktop.join(remote, laptop).out
    [copy] = settle(laptop, desktop)["conflicts"]
    assert BODY in laptop.note("editor")
    assert b"Another text." in laptop.notes()[copy]
    assert len(laptop.log()) == 5
    assert "git.md" in laptop.note("tools/index") and "shell.md" in laptop.note("tools/index")


def test_unrelated_edits_to_one_note_merge(laptop, desktop):
    laptop.reword("editor", "First", "1st")
    laptop.update("editor", "--tags", "one,two", "--title", "My editor", "--set", "x-a=1")
    laptop.okf("relate", "user:editor", "user:tools/shell")
    desktop.reword("editor", "Second", "2nd")
    desktop.update("editor", "--tags", "three", "--desc", "Helix.", "--actor", "agent/other")
    desktop.create("font")
    desktop.okf("relate", "user:editor", "user:font")
    assert settle(laptop, desktop)["conflicts"] == {}
    shown = laptop.json("show", "user:editor")
    assert (shown["title"], shown["description"]) == ("My editor", "Helix.")
    assert sorted(shown["tags"]) == ["three", "two"]
    text = laptop.note("editor")
    assert "1st line.\n2nd line.\nThird line.\n" in text
    assert text.count("Related Concepts") == text.count("font.md") == text.count("shell.md") == 1
    assert "[My editor](editor.md) - Helix." in laptop.note("index")


@pytest.mark.parametrize("flag", ["--body", "--desc"])
def test_a_real_conflict_keeps_both_texts_and_says_so_until_it_is_settled(laptop, desktop, flag):
    laptop.update("editor", flag, "Use kakoune.")
    desktop.update("editor", flag, "Use emacs.")
    laptop.sync()
    result = desktop.okf("hub", "sync")
    [copy] = settle(laptop, desktop)["conflicts"]
    assert f"This machine's text of editor.md is now in {copy}" in result.err
    assert f"deprecate user:{copy[:-3]} --by user:editor" in result.out
    for machine in (laptop, desktop):
        assert f"Conflict: editor.md has the text that reached the hub first, and {copy}" in (
            machine.okf("hub", "sync").out
        )
        assert "user:editor " in machine.okf("search", "kakoune").out
        assert f"user:{copy[:-3]}" in machine.okf("search", "emacs").out
        assert copy in machine.note("index")
    laptop.okf("deprecate", f"user:{copy}", "--by", "user:editor")
    assert settle(laptop, desktop)["conflicts"] == {}


@pytest.mark.parametrize("first", [0, 1])
def test_deletes_and_moves_travel_and_an_edit_outlives_both(laptop, desktop, first):
    for name in ("gone", "kept", "by-hand"):
        laptop.create(name)
    settle(laptop, desktop)
    (laptop.scope / "gone.md").unlink()
    (laptop.scope / "kept.md").unlink()
    (laptop.scope / "by-hand.md").rename(laptop.scope / "renamed.md")
    laptop.okf("move", "user:tools/shell", "user:terminal/zsh")
    laptop.reword("terminal/zsh", "First", "1st")
    for name in ("kept", "by-hand", "tools/shell"):
        desktop.reword(name, "Third", "3rd")
    [laptop, desktop][first].sync()
    [warning] = [desktop, laptop][first].sync()["warnings"]
    assert "kept.md was deleted on one machine and edited on another" in warning
    settle(laptop, desktop)
    names = {path for path in laptop.notes() if not path.startswith(".")}
    assert names == {
        *("index.md", "log.md", "terminal/index.md"),
        *("editor.md", "kept.md", "renamed.md", "terminal/zsh.md"),
    }
    assert all("3rd" in laptop.note(name) for name in ("kept", "renamed", "terminal/zsh"))
    assert "1st" in laptop.note("terminal/zsh")
    assert "tools" not in laptop.note("index")


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("how", ["move", "swap", "move by hand", "delete", "blocked move"])
def test_an_edit_never_lands_in_another_note_that_took_the_id(laptop, desktop, how, first):
    if how == "move by hand":
        (laptop.scope / "editor.md").rename(laptop.scope / "old.md")
    elif how == "delete":
        (laptop.scope / "editor.md").unlink()
    else:
        laptop.okf("move", "user:editor", "user:old")
    if how == "swap":
        laptop.okf("move", "user:tools/shell", "user:editor")
        laptop.okf("move", "user:old", "user:tools/shell")
        laptop.update("editor", "--body", "Plant beans.")
    else:
        laptop.create("editor", "--title", "Garden", body="Plant beans.")
    if how == "blocked move":
        desktop.create("old")
    desktop.update("editor", "--set", "x-urgent=yes")
    [laptop, desktop][first].sync()
    conflicts = settle(*[desktop, laptop][:: 1 - 2 * first])["conflicts"]
    notes = laptop.notes()
    [edited] = [path for path in notes if b"x-urgent:" in notes[path]]
    [garden] = [path for path in notes if b"Plant beans." in notes[path]]
    assert edited != garden
    if how in ("move", "swap"):
        assert (garden, conflicts) == ("editor.md", {})
    else:
        assert "editor.md" in conflicts.values()


def test_a_move_that_meets_an_edit_or_a_deletion_is_reported(laptop, desktop):
    desktop.reword("editor", "First", "1st")
    (desktop.scope / "tools/shell.md").unlink()
    desktop.sync()
    laptop.okf("move", "user:editor", "user:a")
    laptop.okf("move", "user:tools/shell", "user:b")
    report = laptop.sync()
    assert report["received"] == ["a.md"]
    assert report["sent"] == ["a.md", "b.md"]


def test_two_moves_of_one_note_keep_both(laptop, desktop):
    laptop.okf("move", "user:editor", "user:a")
    desktop.okf("move", "user:editor", "user:b")
    laptop.sync()
    assert "so both stay" in desktop.okf("hub", "sync").err
    settle(laptop, desktop)
    assert BODY in laptop.note("a") and BODY in laptop.note("b")


def test_the_log_has_each_entry_once_and_in_order(laptop, desktop, monkeypatch):
    for machine, day in [(laptop, 1), (desktop, 2), (laptop, 3), (desktop, 3), (desktop, 4)]:
        moment = datetime(2090, 1, day, tzinfo=UTC)
        monkeypatch.setattr("okf_memory.write.transaction.now", lambda moment=moment: moment)
        machine.update("editor", "--set", f"x-{machine.root.name}={day}")
    settle(laptop, desktop)
    days = [line.partition("[2090-01-0")[2][:1] for line in laptop.log()]
    assert days == ["4", "3", "3", "2", "1", "", ""]


def test_files_as_editors_save_them(laptop, desktop):
    image = bytes(range(256)) * 4
    laptop.write("data/user/pictures/café.png", image)
    laptop.write("data/user/old.md", "Größe\r".encode("latin-1"))
    laptop.write("data/user/editor.md", "\ufeff" + laptop.note("editor").replace("\n", "\r\n"))
    desktop.reword("editor", "Third", "3rd")
    desktop.write("data/user/pictures/café.png", b"another")
    [copy] = settle(laptop, desktop)["conflicts"]
    notes = desktop.notes()
    assert (notes["pictures/café.png"], notes[copy]) == (image, b"another")
    assert notes["old.md"] == b"Gr\xf6\xdfe\r"
    assert b"Second line.\r\n3rd line.\r\n" in notes["editor.md"]


def test_names_that_some_disk_takes_for_one_are_kept_apart(laptop, desktop):
    laptop.create("Fonts/Mono", body="Iosevka")
    laptop.write("data/user/scripts", "a file")
    desktop.create("fonts/mono", body="Hack")
    desktop.create("fonts/serif")
    desktop.create("scripts/backup")
    [copy] = settle(laptop, desktop)["conflicts"]
    notes = laptop.notes()
    assert b"Iosevka" in notes["Fonts/Mono.md"] and b"Hack" in notes[copy]
    assert {"Fonts/serif.md", "scripts", "scripts-folder/backup.md"} <= notes.keys()
    assert not any(path.startswith("fonts") for path in notes)


def test_what_cannot_travel_is_named_and_not_taken_for_deleted(laptop, desktop, tmp_path):
    outside = shutil.move(laptop.scope / "tools", tmp_path / "outside")
    (laptop.scope / "tools").symlink_to(outside)
    for name in ("what?.md", "aux.md", "GIT~1/config", "a\\b.md", ".DS_Store"):
        laptop.write(f"data/user/{name}", "text")
    before = desktop.notes()
    assert len(laptop.sync()["warnings"]) == 5
    desktop.sync()
    assert desktop.notes() == before

    desktop.reword("tools/shell", "Third", "3rd")
    desktop.sync()
    assert "is in its way" in laptop.okf("hub", "sync", status=1).err
    assert "3rd" not in (outside / "shell.md").read_text()


def test_the_scope_may_be_a_link_to_a_repository(laptop, desktop, repo):
    shutil.copytree(desktop.scope, repo.root, dirs_exist_ok=True)
    shutil.rmtree(desktop.scope)
    desktop.scope.symlink_to(repo.root)
    head = repo.commit()
    laptop.create("a")
    desktop.create("b")
    settle(laptop, desktop)
    assert (repo / "a.md").exists() and not (laptop.scope / ".git").exists()
    assert repo.git("rev-parse", "HEAD") == head
    assert "hub" not in repo.git("status", "--short")


@pytest.mark.parametrize("seed", range(2))
def test_three_machines_at_random_lose_no_line(laptop, desktop, remote, tmp_path, seed):
    third = Machine(shutil.copytree(desktop.root, tmp_path / "a copied data folder"))
    machines = [laptop, desktop, third]
    chance = random.Random(seed)
    written = []
    for step in range(50):
        machine = chance.choice(machines)
        names = [path[:-3] for path in sorted(machine.notes()) if path.endswith(".md")]
        name = chance.choice([each for each in names if not each.endswith(("index", "log"))])
        action = chance.choice(["create", "add", "add", "move", "sync", "sync", "pull"])
        if action == "create":
            machine.create(f"{chance.choice('ab')}/n{step}")
        elif action == "add":
            written.append(f"- Step {step}.")
            machine.reword(name, "Second", f"{written[-1]}\nSecond")
        elif action == "move":
            machine.okf("move", f"user:{name}", f"user:{chance.choice('bc')}/m{step}")
        else:
            machine.okf("hub", action)
    assert settle(*machines)["conflicts"] == {}
    notes = laptop.notes()
    assert [line for line in written if line.encode() not in b"".join(notes.values())] == []
    for path in notes:
        folder, slash, name = path.rpartition("/")
        if name.endswith(".md") and name not in ("index.md", "log.md"):
            assert f"({name})".encode() in notes[f"{folder}{slash}index.md"]
