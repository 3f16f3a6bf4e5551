"""An index's entries stay right, and what a person wrote in it stays as it is."""

import pytest

from recording import create

INDEX = "knowledge/notes/index.md"


@pytest.fixture
def notes(folder):
    folder.okf("init")
    create(folder, "notes/a", "--title", "A")
    return folder


def test_copies_follow_the_concept_even_after_a_hand_edit(notes):
    notes.okf("update", "notes/a", "--title", "New", "--desc", "Second.")
    assert notes.read(INDEX) == "# Notes\n* [New](a.md) - Second.\n"
    notes.write("knowledge/notes/a.md", "---\ntype: Fact\ntitle: Bare\n---\n")
    notes.okf("index")
    assert notes.read(INDEX) == "# Notes\n* [Bare](a.md)\n"
    notes.okf("update", "notes/a", "--desc", "Back.")
    assert notes.read(INDEX) == "# Notes\n* [Bare](a.md) - Back.\n"


def test_wording_by_hand_stays_until_reword(notes):
    notes.write(INDEX, "Intro.\n\n- [A](./a.md): read this first\n")
    notes.okf("update", "notes/a", "--title", "New", "--desc", "Second.")
    notes.okf("index")
    assert notes.read(INDEX) == "Intro.\n\n- [New](./a.md): read this first\n"
    notes.okf("index", "--reword")
    assert notes.read(INDEX) == "Intro.\n\n- [New](./a.md): Second.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* [A](a.md) - All about\n  notes/a.\n", "* [A](a.md) - x|y\n* [b](b.md) - B.\n"),
        (
            "+ [A](a.md) — All about notes/a.\n  - detail\n\nEnd.",
            "+ [A](a.md) — x|y\n  - detail\n+ [b](b.md) - B.\n\nEnd.",
        ),
        (
            "\ufeff* [A](a.md) - All about notes/a.\r\n",
            "\ufeff* [A](a.md) - x|y\r\n* [b](b.md) - B.\r\n",
        ),
        (
            "| Doc | Summary | By |\n|-|-|-|\n| [A](a.md) | All about notes/a. | ops |\n",
            "| Doc | Summary | By |\n|-|-|-|\n| [A](a.md) | x\\|y | ops |\n| [b](b.md) | B. |  |\n",
        ),
    ],
)
def test_entries_of_every_shape_are_kept_right(notes, before, after):
    notes.write(INDEX, before)
    assert "index" not in notes.okf("validate", "--drift").out
    notes.okf("update", "notes/a", "--desc", "x|y")
    notes.okf("create", "notes/b", "--desc", "B.")
    assert notes.read(INDEX) == after
    assert notes.json("index")["up_to_date"]


@pytest.mark.parametrize(
    "prose",
    [
        "* [Site](https://example.com) - explains [A](a.md)\n",
        "* [Its second part](a.md#two) - the details\n",
        "* [Site](https://example.com) - explains [a lost page](lost.md)\n",
        "```\n* [A](a.md) - an example\n* [A](a.md) - an example\n```\n",
    ],
)
def test_lines_that_only_look_like_entries_survive_reword(notes, prose):
    text = notes.read(INDEX) + prose
    notes.write(INDEX, text)
    notes.okf("index", "--reword")
    assert notes.read(INDEX) == text


def test_a_dead_entry_goes_only_if_it_was_a_copy(notes):
    planned = "* [Rollout](rollout.md) - to be written after the launch\n"
    create(notes, "notes/b")
    kept = notes.read(INDEX).replace("* [A](a.md) - All about notes/a.\n", "")
    notes.write(INDEX, notes.read(INDEX) + planned)
    (notes / "knowledge/notes/a.md").unlink()
    notes.okf("index")
    assert notes.read(INDEX) == kept + planned
    assert "broken link to rollout.md" in notes.okf("validate").out
    notes.okf("index", "--reword")
    assert notes.read(INDEX) == kept


def test_an_emptied_folder_goes_with_its_entry(notes):
    notes.okf("move", "notes/a", "deep/er/a")
    assert not (notes / "knowledge/notes").exists()
    assert notes.read("knowledge/index.md").endswith("# Knowledge\n* [Deep](deep/index.md)\n")
    assert notes.read("knowledge/deep/index.md") == "# Deep\n* [Er](er/index.md)\n"


def test_an_emptied_folder_keeps_an_index_that_a_concept_links_to(notes):
    notes.okf("update", "notes/a", "--body", "[Up](index.md)")
    notes.okf("move", "notes/a", "a")
    assert notes.json("validate")["broken_links"] == []


def test_a_move_keeps_an_entry_worded_by_hand(notes):
    notes.write(INDEX, "See [this](a.md#top) or [[a]].\n\n* [A](a.md) - read this first\n")
    notes.okf("move", "notes/a", "other/b")
    assert notes.read(INDEX) == (
        "See [this](../other/b.md#top) or [[other/b]].\n\n* [A](../other/b.md) - read this first\n"
    )


def test_an_index_that_ends_in_a_code_block_is_named(notes):
    notes.write(INDEX, "```\n")
    assert "notes/index.md ends inside a code block" in notes.okf("index", status=1).err
    assert notes.read(INDEX) == "```\n"


def test_no_index_and_no_log(notes):
    log = notes.read("knowledge/log.md")
    notes.okf("create", "notes/b", "--no-index", "--no-log")
    assert "b.md" not in notes.read(INDEX)
    assert notes.read("knowledge/log.md") == log


def test_init_lists_the_concepts_already_there_and_then_changes_nothing(folder):
    folder.write("knowledge/a.md", "---\ntype: Fact\ndescription: Old.\n---\n")
    folder.okf("init")
    assert "* [a](a.md) - Old.\n" in folder.read("knowledge/index.md")
    before = folder.files()
    assert "already" in folder.okf("init").out
    assert folder.files() == before
