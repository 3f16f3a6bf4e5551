"""When writes fold, and `okf index` after a merge that did conflict."""

import json

import pytest

from okf_memory.format import log_file
from okf_memory.format.conflicts import keep_both_sides
from recording import (
    SETTINGS,
    add_linked,
    assert_clean,
    create,
    freshness,
    log_texts,
    pending,
    team_repository,
)
from support import Project

OWN = "knowledge/.okf-memory"


@pytest.fixture
def team(tmp_path):
    return team_repository(tmp_path)


def folds(project):
    """When a write made here is folded."""
    reply = project.okf("create", "notes/probe")
    assert ("next fold" in reply.out) == bool(pending(project))
    if not pending(project):
        when = "on write"
    else:
        project.okf("index")
        when = "never" if pending(project) else "on index"
    for generated in "log.md", "notes/index.md":
        path = project / "knowledge" / generated
        assert (path.exists() and "probe.md" in path.read_text()) == (when != "never")
    return when


def test_outside_git(folder):
    folder.okf("init")
    assert folds(folder) == "on write"


def test_a_bundle_not_yet_on_the_default_branch(repo):
    repo.commit()
    repo.git("remote", "add", "origin", "../nowhere")
    repo.git("checkout", "-q", "-b", "add-memory")
    repo.okf("init")
    repo.write(SETTINGS, "{}")
    repo.commit()
    assert folds(repo) == "on write"


@pytest.mark.parametrize(
    ("git", "settings", "expected"),
    [
        ("status", {}, "on index"),
        ("status", {"fold": "on-write"}, "on write"),
        ("remote remove origin", {}, "on write"),
        ("checkout -b topic", {}, "never"),
        ("checkout -b topic", {"fold": "on-write"}, "never"),
        ("checkout --detach", {}, "never"),
        ("checkout -b release", {"default_branch": "release"}, "on index"),
    ],
)
def test_where_a_write_folds(team, git, settings, expected):
    team.git(*git.split())
    team.write(SETTINGS, json.dumps(settings))
    assert folds(team) == expected


def test_a_one_branch_clone_of_a_topic_never_folds(team, tmp_path):
    team.git("push", "-q", "origin", "main:topic")
    clone = Project(tmp_path / "clone")
    clone.git("clone", "-q", "--single-branch", "-b", "topic", str(tmp_path / "origin.git"), ".")
    assert folds(clone) == "never"


def test_with_no_usual_name_only_a_lone_branch_is_the_default(project):
    project.git("branch", "-m", "dev")
    assert not create(project, "a")["pending"]
    project.git("checkout", "-q", "-b", "topic")
    assert folds(project) == "never"
    assert "default_branch" in project.okf("index").out


@pytest.mark.parametrize(
    ("authors", "chosen", "expected"),
    [("a", {}, "on write"), ("ab", {}, "on index"), ("a", {"fold": "on-index"}, "on index")],
)
def test_init_writes_the_same_settings_for_any_authors(repo, authors, chosen, expected):
    repo.git("config", "user.email", "a@example.com")
    for name in authors:
        repo.git("commit", "--allow-empty", "-m", "x", f"--author={name} <{name}@example.com>")
    repo.okf("init")
    settings = json.loads(repo.read(SETTINGS))
    assert settings == {"format": 1, "fold_when_alone": True}
    repo.write(SETTINGS, json.dumps(settings | chosen))
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add memory", "--author=a <a@example.com>")
    repo.git("remote", "add", "origin", "../nowhere")
    assert folds(repo) == expected


@pytest.mark.parametrize(
    ("address", "is_pending"),
    [
        ("new@example.com", True),
        ("", True),
        ("TESTER@example.com", False),
        ("home@example.com", False),
    ],
)
def test_only_the_lone_author_folds_and_not_a_newcomer_in_a_fork(repo, address, is_pending):
    repo.okf("init")
    repo.write(".mailmap", "<tester@example.com> <home@example.com>\n")
    repo.commit()
    repo.git("remote", "add", "origin", "../nowhere")
    repo.git("config", "user.email", address)
    assert create(repo, "a")["pending"] == is_pending
    # GitHub could not merge a change to the log or an index.
    assert (repo.git("diff", "--name-only") == "") == is_pending


def test_a_fold_puts_a_merged_day_in_order(project):
    lines = [f"* **Note** [2026-01-02T18:{minute}:00Z]: At {minute}.\n" for minute in (33, 19, 11)]
    newest, middle, oldest = lines
    head = "# Update Log\n\n## 2026-01-02\n"
    project.write("knowledge/log.md", f"{head}{middle}* By hand.\n{oldest}{newest}")
    project.okf("index")
    assert project.read("knowledge/log.md") == f"{head}{newest}* By hand.\n{middle}{oldest}"


@pytest.mark.parametrize(
    "settings", ['{"fold": "always"}', '{"default_branch": 1}', '{"format": 2}', "{", "[]"]
)
def test_bad_settings_are_named_and_stop_a_write(project, settings):
    project.write(SETTINGS, settings)
    before = project.files()
    assert "settings.json" in project.okf("create", "a", status=2).err
    assert project.files() == before


def test_index_check_writes_nothing_and_index_is_idempotent(team):
    add_linked(team, "new")
    before = team.files()
    assert team.json("index", "--check", status=1)["folded"] == 1
    assert team.files() == before
    team.okf("index")
    after = team.files()
    team.okf("index", "--check")
    assert team.json("index")["up_to_date"]
    assert team.files() == after


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:60],
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace("Documented", "x\\n## 1999-01-01\\n"),
        lambda text: text.replace('"op": "Creation"', '"op": 5'),
        lambda text: text.replace('"actor"', '"moved_from": "../../x", "actor"'),
        lambda text: text.split()[0] + " " + "[" * 5000,
    ],
)
def test_a_damaged_entry_is_reported_kept_and_passed_over(team, damage):
    add_linked(team, "first")
    (entry,) = pending(team)
    entry.write_text(damage(entry.read_text()))
    add_linked(team, "second")
    assert team.json("index")["folded"] == 1
    assert pending(team) == [entry]
    assert entry.name in team.okf("validate").out


@pytest.mark.parametrize("path", ["log.md", "index.md"])
def test_a_generated_file_that_is_not_utf8_delays_the_fold_but_not_the_write(project, path):
    good = project.read(f"knowledge/{path}")
    project.write(f"knowledge/{path}", good.encode() + b"caf\xe9\n")
    assert "not UTF-8" in project.okf("create", "a").err
    assert (project / "knowledge" / path).read_bytes().endswith(b"caf\xe9\n")
    assert path in project.okf("index", status=1).err
    project.write(f"knowledge/{path}", good)
    assert project.json("index")["folded"] == 1
    assert log_texts(project)["Documented concept `a.md` (a)."] == 1


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_index_resolves_real_conflicts_in_every_generated_file(team, style, branch):
    """Two clones that both fold, then merge on the default branch or off it."""
    team.git("config", "merge.conflictStyle", style)
    team.write(".git/info/attributes", "* merge=text\n")
    add_linked(team, "old-one")
    add_linked(team, "old-two")
    start = team.commit("entries that both sides will fold")
    for file, side in enumerate(["one", "two"]):
        team.git("reset", "-q", "--hard", start)
        add_linked(team, side)
        create(team, f"{side}/deep", "--body", "[hub](../notes/hub.md)")
        team.okf("move", f"notes/old-{side}", f"notes/new-{side}")
        team.write(f"src/f{file}.py", f"value = '{side}'\n")
        team.okf("confirm", "notes/shared", "--change-note", side)
        team.okf("index")
        for path in "knowledge/log.md", "knowledge/notes/index.md":
            team.write(path, team.read(path) + f"\nProse from {side}.\n")
        # Neighbouring lines, so that the conflict does not depend on how hashes sort.
        team.write(f"{OWN}/listed.txt", team.read(f"{OWN}/listed.txt") + f"{'f' * 15}{file}\n")
        team.git("tag", side, team.commit(side))
    team.git("checkout", "-q", "-B", branch)
    team.git("merge", "one", check=False)
    conflicted = team.git("diff", "--name-only", "--diff-filter=U").split()
    tables = ["baselines/notes/shared.jsonl", "folded.jsonl", "listed.txt", "moves.jsonl"]
    pages = ["knowledge/index.md", "knowledge/log.md", "knowledge/notes/index.md"]
    assert conflicted == [f"{OWN}/{name}" for name in tables] + pages
    assert len(team.json("validate", status=1)["errors"]) == len(conflicted)

    team.okf("index")
    for path in conflicted:
        assert not any(sign * 7 in team.read(path) for sign in "<|=>")
    assert {len(line) for line in team.read(f"{OWN}/listed.txt").split()} == {16}
    for path in pages[1:]:
        assert "Prose from one.\n" in team.read(path) and "Prose from two.\n" in team.read(path)
    assert list(log_texts(team).values()) == [1] * 13
    for name in "one", "two", "new-one", "new-two", "hub", "shared":
        assert team.read(pages[2]).count(f"]({name}.md)") == 1
    assert_clean(team)
    assert freshness(team, "notes/shared") == "fresh"
    assert team.json("show", "notes/old-one")["id"] == "notes/new-one"
    assert team.json("index")["up_to_date"]


def test_a_resolved_log_keeps_each_line_under_its_own_date():
    text = (
        "## 2026-03-03\n<<<<<<< HEAD\n* a\n\n## 2026-03-01\n* b\n=======\n"
        "* c\n\n## 2026-03-02\n* d\n\n## 2026-03-01\n* e\n>>>>>>> topic\n* old\n"
    )
    assert log_file.without_conflicts(text) == (
        "## 2026-03-03\n* a\n* c\n\n## 2026-03-02\n* d\n\n## 2026-03-01\n* b\n* e\n* old\n"
    )


def test_markers_in_a_code_block_are_an_example():
    text = "How it looks:\n\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n"
    assert keep_both_sides(text) == text


def test_a_union_merge_leaves_duplicates_that_index_removes(project):
    create(project, "a")
    before = project.files()
    for path in "knowledge/log.md", "knowledge/index.md":
        lines = project.read(path).splitlines(keepends=True)
        project.write(path, "".join(line * (1 + ("a.md" in line)) for line in lines))
    project.okf("index")
    assert project.files() == before


@pytest.mark.parametrize("name", ["log.md", "index.md"])
def test_a_generated_file_with_lone_returns_is_named_and_left_alone(project, name):
    path = project / f"knowledge/{name}"
    path.write_bytes(before := path.read_bytes().replace(b"\n", b"\r"))
    assert f"{name}: its lines end in CR alone" in project.okf("create", "a").err
    assert f"{name}:1: its lines end in CR alone" in project.okf("validate", status=1).out
    assert path.read_bytes() == before
