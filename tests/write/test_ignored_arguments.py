"""An argument of a write takes effect, or the caller is told that it cannot."""

import json

import pytest

from recording import batch, create, creation


@pytest.fixture
def notes(folder):
    folder.okf("init")
    create(folder, "a", "--set", "owner=ops")
    return folder


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["create", "b", "--desc", "One.", "--set", "description=Two."], "--desc and --set"),
        (["update", "a", "--tags", "x", "--set", "tags=[y]"], "--tags and --set"),
        (["update", "a", "--title", "", "--set", "title=T"], "--title and --set"),
        (["update", "a", "--title", "T", "--unset", "title"], "--title and --unset"),
        (["update", "a", "--set", "owner=false", "--unset", "owner"], "--set and --unset"),
        (["update", "a", "--set", "k=1", "--set", "k=2"], "--set gives 'k' two values"),
        (["update", "a", "--set", "k=1", "--set", "k=true"], "--set gives 'k' two values"),
        (["confirm", "a", "knowledge", "--bundle", "other"], "Name the bundle once"),
        (["update", "a", "--tags", "x", "-tags=y"], "Give --tags only once"),
        (["search", "--filter", "type=A", "--filter", "tags=b"], "Give --filter only once"),
        (["search", "--for-path", "a.py", "--for-path", "b.py"], "Give --for-path only once"),
    ],
)
def test_arguments_that_disagree_are_refused(notes, words, named):
    before = notes.files()
    assert named in notes.okf(*words, status=1).err
    assert notes.files() == before


def test_a_change_note_with_no_log_line_gets_a_warning(notes):
    assert "--no-log" in notes.okf("confirm", "a", "--no-log", "--change-note", "why").err


def test_a_batch_names_the_keys_that_disagree(notes):
    refused = batch(notes, creation("b", description="One.", set={"description": "Two."}), status=1)
    assert "both description and set" in refused["error"]


def test_a_key_given_twice_is_accepted_if_the_values_agree(notes):
    notes.okf("update", "a", "--title", "7", "--set", "title=7", "--tags", "x", "--set", "tags=x")
    notes.okf("update", "a", "--stale-after", "90d", "--set", "stale_after=90d")
    notes.okf("update", "a", "--desc", "", "--unset", "description", "--unset", "description")
    concept = notes.json("show", "a")
    assert (concept["title"], concept["tags"]) == ("7", ["x"])
    assert "description" not in notes.read("knowledge/a.md")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[{"op": "create", "concept_id": "b", "title": "One", "title": "Two"}]', "'title'"),
        (json.dumps({"operations": [creation("b")], "dry_run": True}), "'dry_run'"),
    ],
)
def test_nothing_in_a_batch_file_is_passed_over(notes, text, named):
    before = notes.files()
    assert named in notes.okf("batch", "-", stdin=text, status=1).err
    assert notes.files() == before


def test_the_note_of_a_batch_goes_to_each_operation_without_its_own(notes):
    operations = creation("b", change_note=None), creation("c", change_note="its own")
    batch(notes, *operations, flags=["--change-note", "for all"])
    assert notes.json("log", "b")[0]["text"].endswith("— for all")
    assert notes.json("log", "c")[0]["text"].endswith("— its own")


def test_init_says_when_it_cannot_use_the_name(folder):
    assert folder.okf("init", "--name", "First").err == ""
    assert "--name was not used" in folder.okf("init", "--name", "Second").err
    assert "# First" in folder.read("knowledge/index.md")
