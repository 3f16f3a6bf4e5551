"""Pull requests fold away our bookkeeping, and nothing that a person should read."""

import pytest

from recording import create, pending

OWN = "knowledge/.okf-memory"
ATTRIBUTES = f"{OWN}/.gitattributes"


def generated(project):
    """The files that both GitHub and GitLab take for generated."""
    files = list(project.files())
    answer = project.git("check-attr", "linguist-generated", "gitlab-generated", "--", *files)
    both = "{0}: linguist-generated: set\n{0}: gitlab-generated: set"
    return {path.removeprefix(f"{OWN}/") for path in files if both.format(path) in answer}


@pytest.fixture
def unmarked(project):
    """A bundle as the first release left it."""
    (project / ATTRIBUTES).unlink()
    project.commit()
    return project


def test_only_the_bookkeeping_is_marked(project):
    project.write("a.py", "")
    project.write(f"{OWN}/notes.txt", "")
    create(project, "a", "--code-ref", "a.py")
    project.okf("move", "a", "notes/b")
    project.commit()
    project.git("switch", "-qc", "topic")
    create(project, "c")
    [entry] = pending(project)
    tables = {"folded.jsonl", "listed.txt", "moves.jsonl", "baselines/notes/b.jsonl"}
    assert generated(project) == {*tables, "pending/.keep", f"pending/{entry.name}"}


def test_two_branches_that_both_add_the_marks_merge(unmarked):
    unmarked.okf("index", "--check")
    for branch in ("one", "two"):
        unmarked.git("switch", "-qc", branch, "main")
        create(unmarked, branch)
        unmarked.commit()
    unmarked.git("merge", "-q", "one")
    assert {f"pending/{entry.name}" for entry in pending(unmarked)} < generated(unmarked)


def test_a_users_rules_stay_and_come_last(unmarked):
    unmarked.write(ATTRIBUTES, "*.jsonl merge=union\r\n")
    create(unmarked, "a")
    create(unmarked, "b")
    assert unmarked.read(ATTRIBUTES).endswith("generated\r\n*.jsonl merge=union\r\n")
    assert unmarked.read(ATTRIBUTES).count("/listed.txt") == 1
    assert "listed.txt" in generated(unmarked)


@pytest.mark.parametrize(
    ("path", "rules"),
    [
        (ATTRIBUTES, b"* -linguist-generated\n"),
        (ATTRIBUTES, b"# caf\xe9\n"),
        (".gitattributes", b"knowledge/** linguist-generated=false\n"),
        (".gitattributes", b"*.entry -gitlab-generated\n"),
    ],
)
def test_a_users_choice_is_not_overruled(unmarked, path, rules):
    unmarked.write(path, rules)
    create(unmarked, "a")
    assert (unmarked / path).read_bytes() == rules
    assert generated(unmarked) == set()
