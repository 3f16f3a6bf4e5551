"""What comes back, or would conflict, when two clones both fold."""

import pytest

from clones import PULLS, assert_tidy, make_clones
from recording import create, freshness
from support import Project

LOG = "knowledge/log.md"
INDEX = "knowledge/index.md"
BASELINES = "knowledge/.okf-memory/baselines"


def start(project):
    for name in "abc":
        project.write(f"src/{name}.py", f"{name} = 1\n")
    project.okf("init")
    create(project, "notes/a", "--code-ref", "src/", "--change-note", "for Acme")
    project.write(INDEX, project.read(INDEX) + "\nDeploy on Fridays.\n")


@pytest.fixture
def clones(tmp_path):
    return make_clones(tmp_path, start)


def share(first, second, pull="--no-rebase"):
    """The second pulls the work of the first, and then both have the result."""
    for clone in first, second:
        clone.commit()
        clone.git("pull", "-q", "--no-edit", pull)
        clone.git("push", "-q")
    first.git("pull", "-q", "--ff-only")


def replace(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))


def scrub(project, how="reword"):
    [line] = [line for line in project.read(LOG).splitlines(True) if "Acme" in line]
    new_lines = {"reword": line.replace("Acme", "a customer"), "delete": ""}
    replace(project, LOG, line, new_lines[how])


def flagged(project):
    return [found["file"] for found in project.json("check", "--rule", "merged-text")["findings"]]


@pytest.mark.parametrize("how", ["reword", "delete"])
@pytest.mark.parametrize("pull", PULLS)
@pytest.mark.parametrize("scrubber", [0, 1])
def test_a_scrubbed_log_line_goes_again(clones, how, pull, scrubber):
    scrub(clones[scrubber], how)
    create(clones[1 - scrubber], "b")
    share(*clones, pull)
    puller = clones[1]
    assert flagged(puller) == [LOG]
    assert "removed again" in puller.okf("create", "c").err
    assert "Acme" not in puller.read(LOG)
    assert puller.read(LOG).count("a customer") == (how == "reword")
    assert flagged(puller) == []
    assert_tidy(puller)


def test_a_log_line_that_another_clones_rebase_brought_back_is_named(clones):
    one, two = clones
    scrub(one)
    create(two, "b")
    share(one, two, "--rebase")
    assert "log.md:7: a merge kept" in one.okf("create", "c").err
    assert flagged(one) == [LOG]


def test_a_log_line_that_is_put_back_on_purpose_stays(clones):
    one, two = clones
    scrub(one)
    create(two, "b")
    share(one, two)
    two.okf("index")
    two.commit()
    replace(two, LOG, "a customer", "Acme")
    two.commit()
    assert two.okf("create", "c").err == ""
    assert "Acme" in two.read(LOG)


def test_a_formatter_costs_no_log_line(clones):
    one, two = clones
    replace(one, LOG, "\n* ", "\n- ")
    create(two, "b")
    share(one, two, "--rebase")
    for clone in clones:
        assert clone.okf("create", "c").err == ""
        assert clone.read(LOG).count("Acme") == 1


@pytest.mark.parametrize("pull", PULLS)
def test_every_clone_hears_of_prose_that_came_back_until_it_is_gone(clones, pull):
    one, two = clones
    replace(one, INDEX, "Deploy", "Never deploy")
    two.write(INDEX, two.read(INDEX) + "Ask first.\n")
    share(one, two, pull)
    for clone in clones:
        assert "a merge kept" in clone.okf("create", "c").err
        assert flagged(clone) == [INDEX]
        replace(clone, INDEX, "Deploy on Fridays.\n", "")
        assert flagged(clone) == []


@pytest.mark.parametrize(
    "rule", ["*.jsonl filter=lfs diff=lfs merge=lfs -text", "*.jsonl binary", "*.txt -merge"]
)
def test_a_rule_for_other_files_does_not_reach_our_tables(tmp_path, rule):
    def start_with_rule(project):
        project.write(".gitattributes", f"{rule}\n")
        start(project)

    one, two = make_clones(tmp_path, start_with_rule)
    create(one, "notes/b")
    create(two, "notes/c")
    share(one, two)
    assert two.git("check-attr", "filter", f"{BASELINES}/notes/a.jsonl").endswith("unspecified")


def test_a_choice_for_the_log_leaves_the_indexes_to_union(repo):
    repo.write(".gitattributes", "log.md merge=mine\n")
    repo.okf("init")
    assert repo.git("check-attr", "merge", LOG).endswith("mine")
    assert repo.git("check-attr", "merge", INDEX).endswith("union")


def test_a_folder_is_kept_for_a_clone_that_its_source_knows_nothing_of(repo, tmp_path):
    start(repo)
    repo.commit()
    clone = Project(tmp_path / "clone")
    clone.git("clone", "-q", str(repo.root), ".")
    repo.okf("move", "notes/a", "design/a")
    repo.commit()
    create(clone, "notes/b", "--code-ref", "src/b.py")
    clone.commit()
    clone.git("pull", "-q", "--no-rebase", "--no-edit")
    assert freshness(clone, "notes/b") == "fresh"


@pytest.mark.parametrize("pull", PULLS)
@pytest.mark.parametrize("mover", [0, 1])
@pytest.mark.parametrize("change", ["confirm", "rewrite"])
def test_a_move_and_a_change_beside_a_confirm(clones, pull, mover, change):
    moving, confirming = clones[mover], clones[1 - mover]
    moving.okf("move", "notes/a", "design/a")
    if change == "confirm":
        moving.write("src/a.py", "a = 2\n")
        moving.okf("confirm", "design/a")
    else:
        moving.okf("update", "design/a", "--body", "Something else altogether.")
    confirming.write("src/b.py", "b = 2\n")
    confirming.okf("confirm", "notes/a")
    share(*clones, pull)
    # A confirm of the old text does not vouch for the new.
    expected = {"confirm": "fresh", "rewrite": "changed"}[change]
    assert freshness(moving, "design/a") == expected
    moving.okf("update", "design/a", "--tags", "x")
    assert freshness(moving, "design/a") == expected
    assert moving.read(f"{BASELINES}/notes/a.jsonl") == ""


@pytest.mark.parametrize("pull", PULLS)
@pytest.mark.parametrize("remover", [0, 1])
def test_no_replaced_trace_comes_back(tmp_path, pull, remover):
    def start_with_path(project):
        project.write("docs/guide.txt", "Text.\n")
        start(project)
        project.okf("update", "notes/a", "--body", "See `docs/guide.txt`.")

    clones = make_clones(tmp_path, start_with_path)
    (clones[remover] / "docs/guide.txt").unlink()
    clones[1 - remover].write("src/c.py", "c = 2\n")
    for clone in clones:
        clone.okf("confirm", "notes/a")
    share(*clones, pull)
    assert freshness(clones[0], "notes/a") == "fresh"


@pytest.mark.parametrize("pull", PULLS)
@pytest.mark.parametrize(("confirms", "commits_each"), [((5, 1), True), ((5, 6), False)])
def test_many_confirms_of_a_broad_ref_between_pulls(tmp_path, pull, confirms, commits_each):
    def start_broad(project):
        for number in range(160):
            project.write(f"src/f{number}.py", f"value = {number}\n")
        project.okf("init")
        create(project, "all", "--code-ref", "**/*.py")

    clones = make_clones(tmp_path, start_broad)
    for clone, count, name in zip(clones, confirms, ["f1", "f25"], strict=True):  # in one group
        for turn in range(count):
            clone.write(f"src/{name}.py", f"turn = {turn}\n")
            clone.okf("confirm", "all")
            if commits_each:
                clone.commit()
    share(*clones, pull)
    one, _ = clones
    assert freshness(one, "all") == "fresh"
    one.okf("update", "all", "--tags", "x")
    assert freshness(one, "all") == "fresh"
    one.write("src/f1.py", "turn = 3\n")
    assert one.json("show", "all")["drifted_files"] == ["src/f1.py"]
    one.commit()
    assert freshness(one, "all") == "changed"
