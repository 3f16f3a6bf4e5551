"""Two clones that both fold, under default settings. `Project.git` fails on any conflict."""

import pytest

from clones import PULLS, Team, assert_tidy, assert_valid, make_clones, on_day
from hook_events import Session
from recording import create, freshness, log_texts, pending

INDEX = "knowledge/notes/index.md"
PROSE = "Ask the platform team first."


def start(project):
    for name in "abc":
        project.write(f"src/{name}.py", f"def only_in_{name}(): pass\n")
    project.okf("init")
    create(project, "notes/a", "--code-ref", "src/", "--body", "Uses `only_in_a`.")
    create(project, "notes/b")


@pytest.fixture
def clones(tmp_path):
    return make_clones(tmp_path, start)


def share(one, two, pull="--no-rebase"):
    """Both commit, and the second pulls the work of the first."""
    one.commit("one")
    one.git("push", "-q")
    two.commit("two")
    two.git("pull", "-q", "--no-edit", pull)
    assert_valid(two)


def edit_index(project, old, new):
    assert old in project.read(INDEX)
    project.write(INDEX, project.read(INDEX).replace(old, new))


def test_random_unrelated_work_merges(tmp_path):
    team = Team(tmp_path, seed=0)
    team.work(steps=8)
    team.assert_settles()


@pytest.mark.parametrize(("pull", "style"), [("--rebase", "diff3"), ("--no-rebase", "merge")])
def test_both_start_the_bundle_and_a_folder(tmp_path, pull, style):
    one, two = make_clones(tmp_path, lambda project: None)
    two.git("config", "merge.conflictStyle", style)
    two.git("commit", "--allow-empty", "-m", "join", "--author=New <new@example.com>")
    for clone, name, day in (one, "a", 2), (two, "b", 1):
        clone.okf("init")
        with on_day(day):
            create(clone, f"notes/{name}")
    share(one, two, pull)
    create(two, "other/c")
    assert_tidy(two)
    assert sum(count for text, count in log_texts(two).items() if "Documented" in text) == 3


def test_a_write_elsewhere_drops_the_entries_that_came_back(clones):
    one, two = clones
    one.okf("update", "notes/a", "--desc", "Reworded.")
    two.okf("move", "notes/b", "notes/c")
    share(one, two)
    assert "(b.md)" in two.read(INDEX) and two.read(INDEX).count("(a.md)") == 2
    create(two, "other/d")
    assert_tidy(two)
    assert "Reworded." in two.read(INDEX)


def test_the_entry_of_a_removed_concept_comes_back_and_fails_nothing(clones):
    one, two = clones
    session = Session(one)
    session.bash("rm knowledge/notes/b.md")
    session.send("Stop")
    create(two, "notes/c")
    share(one, two)
    assert "(b.md)" in two.read(INDEX)
    two.okf("index")
    assert_tidy(two)


@pytest.mark.parametrize("pull", PULLS)
def test_a_folder_that_one_empties_and_the_other_adds_to(clones, pull):
    one, two = clones
    for name in "ab":
        one.okf("move", f"notes/{name}", f"design/{name}")
    create(two, "notes/c", "--code-ref", "src/c.py")
    share(one, two, pull)
    assert freshness(two, "notes/c") == freshness(two, "design/a") == "fresh"


def test_confirms_combine_and_no_replaced_hash_or_name_comes_back(clones):
    one, two = clones
    (one / "src/a.py").unlink()
    one.okf("confirm", "notes/a")
    for number in range(5):
        two.write("src/b.py", f"value = {number}\n")
        two.okf("confirm", "notes/a")
    share(one, two)
    for _ in "as merged", "after the next fold":
        assert freshness(two, "notes/a") == "fresh"
        for outdated in "def only_in_b(): pass\n", "value = 3\n":
            two.write("src/b.py", outdated)
            assert freshness(two, "notes/a") == "changed"
        two.write("src/b.py", "value = 4\n")
        two.okf("update", "notes/a", "--tags", "x")


def test_a_confirm_that_changes_nothing_brings_no_hash_back(clones):
    one, two = clones
    one.okf("confirm", "notes/a")
    (two / "src/a.py").unlink()
    two.okf("confirm", "notes/a")
    share(one, two)
    assert freshness(two, "notes/a") == "fresh"


def test_wording_by_hand_outlives_the_copy_that_came_back(clones):
    one, two = clones
    edit_index(one, "All about notes/b.", "In my own words.")
    create(one, "a")
    create(two, "notes/c")
    share(one, two)
    assert two.okf("create", "d").err == ""
    assert_tidy(two)
    assert "In my own words." in two.read(INDEX)


def test_a_table_that_both_realigned_has_one_header(tmp_path):
    def start_with_table(project):
        project.write(
            INDEX, "# Notes\n\n| Page      | Description |\n| --------- | ----------- |\n"
        )
        project.write(INDEX, project.read(INDEX) + "| [a](a.md) | Mine.       |\n")
        project.write("knowledge/notes/a.md", "---\ntype: Fact\n---\n")
        project.okf("init", "knowledge")

    one, two = make_clones(tmp_path, start_with_table)
    create(one, "notes/long")
    create(two, "notes/longer-still")
    share(one, two)
    assert two.read(INDEX).count("Description") == 2
    create(two, "b")
    assert two.read(INDEX).count("Description") == 1
    assert_tidy(two)


@pytest.mark.parametrize(
    ("pull", "both"), [("--rebase", True), ("--no-rebase", True), ("--rebase", False)]
)
def test_prose_is_kept_and_a_clash_in_it_is_named(tmp_path, pull, both):
    def start_with_prose(project):
        start(project)
        edit_index(project, "# Notes\n", f"# Notes\n\n{PROSE}\n")

    one, two = make_clones(tmp_path, start_with_prose)
    edit_index(one, PROSE, "Ask security.")
    if both:
        edit_index(two, PROSE, "Ask nobody.")
    create(one, "notes/c")
    create(two, "notes/d")
    share(one, two, pull)
    warning = two.okf("create", "e").err
    assert "Ask security." in two.read(INDEX) and PROSE not in two.read(INDEX)
    assert ("Ask nobody." in two.read(INDEX)) is both
    assert ("notes/index.md:3: a merge kept" in warning) is both
    assert two.okf("create", "f").err == ""


def test_a_bundle_that_began_on_develop_folds_there_and_not_on_its_branches(tmp_path):
    [clone] = make_clones(tmp_path, lambda project: None, count=1)
    clone.git("checkout", "-qb", "develop")
    clone.okf("init")
    clone.commit()
    clone.git("checkout", "-qb", "topic")
    assert create(clone, "a")["pending"]
    clone.commit()
    clone.git("checkout", "-q", "develop")
    create(clone, "b")
    assert pending(clone) == []


@pytest.mark.parametrize("path", [".gitattributes", "knowledge/.gitattributes"])
def test_a_users_own_way_to_merge_is_not_overruled(repo, path):
    repo.write(path, "*.md merge=mine\n")
    repo.okf("init")
    assert repo.git("check-attr", "merge", "knowledge/log.md").endswith("mine")
