"""A concept that git ignores leaves no trace in the files that are committed."""

import pytest

from hook_events import Session
from recording import SETTINGS, assert_clean, batch, create, creation, freshness, pending

PRIVATE = "---\ntype: Fact\ntitle: Layoffs\ndescription: Layoffs come in March.\n---\n"


@pytest.fixture(params=["main", "topic"])
def ignoring(project, request):
    """A bundle with ignore rules, on a branch that folds or on one that does not."""
    project.write(".gitignore", "private/\n*.mine.md\n")
    project.write("src/pay.py", "RATE = 1\n")
    project.commit()
    project.git("checkout", "-qB", request.param)
    return project


def committed_traces(project):
    project.git("add", "-A")
    texts = project.git("grep", "--cached", "-il", "layoffs", check=False).split()
    names = [name for name in project.git("ls-files").split() if "layoffs" in name]
    return texts + names


@pytest.mark.parametrize("concept_id", ["private/layoffs", "notes/layoffs.mine"])
def test_writes_to_it_are_made_with_a_warning_and_are_not_recorded(ignoring, concept_id):
    reply = ignoring.okf("create", concept_id, "--desc", "Layoffs.", "--code-ref", "src/pay.py")
    assert f"Git ignores {concept_id}.md" in reply.out + reply.err
    ignoring.okf("update", concept_id, "--desc", "Layoffs come in March.")
    create(ignoring, "notes/shared")
    ignoring.okf("index")
    assert ignoring.json("show", concept_id)["description"] == "Layoffs come in March."
    assert committed_traces(ignoring) == []
    assert "private" not in ignoring.read("knowledge/index.md").lower()
    assert ignoring.json("validate", "--drift")["warnings"] == []


def test_the_rest_of_a_batch_is_recorded(ignoring):
    batch(ignoring, creation("private/layoffs"), creation("notes/shared"))
    assert "notes/shared" in ignoring.okf("log").out
    assert committed_traces(ignoring) == []


def test_one_that_an_agent_wrote_as_a_file_is_not_booked(ignoring):
    session = Session(ignoring)
    session.write("knowledge/layoffs.mine.md", PRIVATE)
    session.send("Stop")
    assert committed_traces(ignoring) == []


@pytest.mark.parametrize(
    "words",
    [
        ["log", "private/layoffs", "--add", "Agreed."],
        ["move", "notes/shared", "private/shared"],
        ["relate", "notes/shared", "private/layoffs"],
        ["deprecate", "notes/shared", "--by", "private/layoffs"],
    ],
)
def test_a_write_that_cannot_be_made_without_naming_it_is_refused(ignoring, words):
    ignoring.write("knowledge/private/layoffs.md", PRIVATE)
    create(ignoring, "notes/shared")
    before = ignoring.files()
    assert "Git ignores private/" in ignoring.okf(*words, status=1).err
    assert ignoring.files() == before


def test_it_may_link_to_any_concept(ignoring):
    batch(ignoring, *map(creation, ["private/layoffs", "private/dates", "notes/shared"]))
    ignoring.okf("relate", "private/layoffs", "private/dates")
    ignoring.okf("relate", "private/layoffs", "notes/shared")
    assert len(ignoring.json("show", "private/layoffs")["links"]) == 2
    assert committed_traces(ignoring) == []


@pytest.mark.parametrize("rule", ["layoffs.md", "private/"])
def test_one_that_is_ignored_later_loses_its_index_entry(project, rule):
    create(project, "private/layoffs")
    project.write(".gitignore", f"{rule}\n")
    project.okf("index")
    assert "private" not in project.read("knowledge/index.md").lower()
    assert not (project / "knowledge/private/index.md").exists()
    assert (project / "knowledge/private/layoffs.md").exists()


def test_a_confirm_drops_the_baseline_from_before_it_was_ignored(project):
    project.write("src/pay.py", "RATE = 1\n")
    create(project, "private/rate", "--code-ref", "src/pay.py")
    project.write(".gitignore", "private/\n")
    project.write("src/pay.py", "RATE = 2\n")
    assert freshness(project, "private/rate") == "changed"
    project.okf("confirm", "private/rate")
    assert freshness(project, "private/rate") == "unknown"


def test_it_can_be_renamed_among_ignored_ids(ignoring):
    create(ignoring, "private/plan")
    ignoring.okf("move", "private/plan", "private/layoffs")
    assert (ignoring / "knowledge/private/layoffs.md").exists()
    assert committed_traces(ignoring) == []


def test_it_is_not_renamed_if_a_shared_concept_would_get_the_new_name(ignoring):
    create(ignoring, "private/plan")
    create(ignoring, "private/dates", "--body", "See [the plan](plan.md).")
    assert ignoring.json("move", "private/plan", "private/b")["repaired"] == ["private/dates"]
    create(ignoring, "shared", "--body", "See [the plan](private/b.md).")
    ignoring.okf("move", "private/b", "private/layoffs", status=1)
    assert committed_traces(ignoring) == []


def test_it_can_be_moved_to_where_it_is_shared(ignoring):
    create(ignoring, "private/cache")
    ignoring.okf("move", "private/cache", "notes/cache")
    assert "notes/cache" in ignoring.okf("log").out
    assert_clean(ignoring)


def test_one_that_is_tracked_in_spite_of_the_rule_is_recorded(project):
    project.write(".gitignore", "private/\n")
    project.write("knowledge/private/layoffs.md", PRIVATE)
    project.git("add", "-f", "knowledge/private")
    project.okf("update", "private/layoffs", "--tags", "staff")
    assert "Layoffs come in March." in project.read("knowledge/private/index.md")
    assert "private/layoffs" in project.read("knowledge/log.md")


def test_a_bundle_that_is_ignored_as_a_whole_keeps_its_log_and_index(repo):
    repo.write(".gitignore", "knowledge/\n")
    repo.okf("init")
    repo.write(SETTINGS, '{"format": 1, "fold": "on-write"}')
    create(repo, "notes/mine")
    assert "All about notes/mine." in repo.read("knowledge/notes/index.md")
    assert "notes/mine" in repo.read("knowledge/log.md")
    assert pending(repo) == []
