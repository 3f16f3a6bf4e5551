"""A team's everyday git, with no merge driver. `Project.git` fails on any conflict."""

import pytest

from recording import (
    add_linked,
    assert_clean,
    assert_no_litter,
    create,
    fold,
    freshness,
    log_texts,
    pending,
    team_repository,
)
from support import Project


@pytest.fixture
def team(tmp_path):
    return team_repository(tmp_path)


def work(project, name, file):
    add_linked(project, name)
    project.write(f"src/f{file}.py", f"value = '{name}'\n")
    project.okf("confirm", "notes/shared", "--change-note", name)
    return project.commit(name)


def squash(project, branch):
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", branch)
    project.commit(f"squash {branch}")


def merge(project, branch):
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "--no-edit", branch)
    return project.git("rev-parse", "HEAD")


def assert_settles(project, *names, shared="notes/shared"):
    for _ in ("before the last fold", "after it"):
        assert_clean(project)
        assert freshness(project, shared) == "fresh"
        events = [event["text"] for event in project.json("log")]
        for name in names:
            assert events.count(f"Documented concept `notes/{name}.md` ({name}).") == 1
            assert sum(text.endswith(f"— {name}") for text in events) == 1
        fold(project)
    assert set(log_texts(project).values()) == {1}
    assert sorted(log_texts(project)) == sorted(events)
    assert pending(project) == []
    assert_no_litter(project)


def test_a_stacked_branch_whose_parent_was_squashed_and_folded(team):
    team.git("checkout", "-q", "-b", "parent")
    work(team, "first", 0)
    team.git("checkout", "-q", "-b", "child")
    work(team, "second", 1)
    squash(team, "parent")
    fold(team)
    merge(team, "child")
    assert_settles(team, "first", "second")


def test_a_cherry_pick_and_then_the_whole_branch(team):
    team.git("checkout", "-q", "-b", "topic")
    work(team, "first", 0)
    picked = work(team, "second", 1)
    team.git("checkout", "-q", "main")
    team.git("cherry-pick", picked)
    assert_settles(team, "second")
    merge(team, "topic")
    assert_settles(team, "first", "second")


@pytest.mark.parametrize("folded", [False, True])
def test_a_reverted_merge(team, folded):
    for name, file in ("regretted", 0), ("kept", 1):
        team.git("checkout", "-q", "-b", name, "main")
        work(team, name, file)
    regretted = merge(team, "regretted")
    if folded:
        fold(team)
    merge(team, "kept")
    team.git("revert", "--no-edit", "-m", "1", regretted)
    assert_settles(team, "kept")
    assert "regretted" not in team.read("knowledge/notes/index.md")


def test_a_reverted_merge_of_concepts_alone_needs_no_more_work(team):
    before = team.read("knowledge/notes/index.md")
    team.git("checkout", "-q", "-b", "topic")
    add_linked(team, "extra")
    team.okf("update", "notes/hub", "--desc", "Reworded.")
    team.okf("move", "notes/shared", "notes/common")
    team.commit()
    merged = merge(team, "topic")
    fold(team)
    team.git("revert", "--no-edit", "-m", "1", merged)
    assert_settles(team)
    assert sorted(team.read("knowledge/notes/index.md").split("\n")) == sorted(before.split("\n"))


def test_a_reverted_rewrite_is_not_fresh_against_code_it_never_saw(team):
    team.write("src/f0.py", "value = 'new'\n")
    team.commit()
    team.okf("update", "notes/shared", "--desc", "Rewritten for the new code.")
    rewrite = team.commit()
    fold(team)
    team.git("revert", "--no-edit", rewrite)
    assert freshness(team, "notes/shared") == "changed"


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_two_clones_writing_on_the_default_branch(team, tmp_path, pull):
    other = Project(tmp_path / "other")
    other.git("clone", "-q", str(tmp_path / "origin.git"), ".")
    work(team, "first", 0)
    fold(team)
    team.git("push", "-q")
    work(other, "second", 1)
    other.git("pull", "-q", "--no-edit", pull)
    assert_settles(other, "first", "second")


def test_work_moved_off_the_default_branch_with_checkout(team):
    add_linked(team, "first")
    team.okf("confirm", "notes/shared", "--change-note", "first")
    team.git("checkout", "-q", "-b", "topic")
    team.commit()
    team.git("checkout", "-q", "main")
    work(team, "second", 1)
    fold(team)
    merge(team, "topic")
    assert_settles(team, "first", "second")


@pytest.mark.parametrize("folded", [False, True])
@pytest.mark.parametrize("order", [("move", "confirm"), ("confirm", "move")])
@pytest.mark.parametrize("written", [("move", "confirm"), ("confirm", "move")])
def test_a_move_beside_a_confirm(team, written, order, folded):
    for branch in written:
        team.git("checkout", "-q", "-b", branch, "main")
        if branch == "move":
            team.okf("move", "notes/shared", "design/common")
            team.commit()
        else:
            work(team, "first", 0)
    merge(team, order[0])
    if folded:
        fold(team)
    merge(team, order[1])
    assert_settles(team, "first", shared="design/common")


def test_two_branches_making_the_same_move(team):
    for branch in "one", "two":
        team.git("checkout", "-q", "-b", branch, "main")
        team.okf("move", "notes/shared", "notes/common")
        team.commit(branch)
    merge(team, "one")
    fold(team)
    merge(team, "two")
    assert "notes/shared.md` (shared)" in team.okf("log", "notes/common").out
    fold(team)
    assert (team / "knowledge/.okf-memory/baselines/notes/common.jsonl").exists()
    assert freshness(team, "notes/common") == "fresh"


def test_a_confirm_of_the_old_text_does_not_vouch_for_a_rewrite(team):
    team.git("checkout", "-q", "-b", "rewrite")
    team.okf("update", "notes/shared", "--desc", "Rewritten.")
    team.commit()
    team.git("checkout", "-q", "-b", "confirm", "main")
    work(team, "first", 0)
    merge(team, "rewrite")
    merge(team, "confirm")
    assert freshness(team, "notes/shared") == "changed"


def test_two_rewrites_of_one_concept_do_conflict(team):
    for branch in "one", "two":
        team.git("checkout", "-q", "-b", branch, "main")
        team.okf("update", "notes/hub", "--desc", branch)
        team.commit()
    team.git("merge", "one", check=False)
    assert team.git("diff", "--name-only", "--diff-filter=U") == "knowledge/notes/hub.md"
    assert "merge conflict" in team.okf("validate", status=1).out


def test_either_side_of_two_moves_in_one_list_of_links_can_be_repaired(team):
    for name in "ab":
        create(team, name)
        team.okf("relate", "notes/shared", name)
    team.commit()
    for name in "ab":
        team.git("checkout", "-q", "-b", name, "main")
        team.okf("move", name, f"moved/{name}")
        team.commit(name)
    team.git("merge", "--no-edit", "-X", "ours", "a")
    team.okf("check", "--fix")
    assert team.json("show", "notes/shared")["outbound"] == ["moved/a", "moved/b"]


def test_an_entry_from_a_clock_that_runs_ahead_does_not_outrank_later_writes(team):
    create(team, "notes/bound", "--code-ref", "src/f0.py")
    (entry,) = pending(team)
    entry.write_text(entry.read_text().replace(entry.stem, "2999" + entry.stem[4:]))
    team.write("src/f0.py", "value = 'new'\n")
    team.okf("confirm", "notes/bound")
    assert freshness(team, "notes/bound") == "fresh"


def test_check_names_the_fix_for_a_link_made_to_an_old_id(project):
    project.okf("create", "old")
    project.okf("move", "old", "new")
    project.write("knowledge/late.md", "---\ntype: Fact\n---\nSee [it](old.md).\n")
    assert "its target has moved; run " in project.okf("check").out
    project.okf("check", "--fix")
    assert "broken link" not in project.okf("check").out
