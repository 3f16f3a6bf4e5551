"""A write keeps the style that a formatter gave the log and the indexes, and still knows them."""

import re

import pytest

from okf_memory.format.inline_marks import as_formatted, earlier_spellings
from okf_memory.format.log_file import LogEntry, with_entries, without_conflicts
from recording import create

LOG = "knowledge/log.md"
ROOT_INDEX = "knowledge/index.md"
INDEX = "knowledge/notes/index.md"
OLD = "2026-01-01T10:00:00Z"
LONG = "Some words that go on for long enough to need a second line in a file that is wrapped."


@pytest.fixture
def notes(folder):
    folder.okf("init")
    folder.okf("create", "notes/a", "--desc", "A *big* __init__.py, **so** a/*.py.")
    return folder


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## 2026-01-01\n* **A** [{}]: a\n", "## 2026-01-02\n* **B** [{}]: *b*\n\n"),
        ("## 2026-01-01\n\n* **A** [{}]: a\n", "## 2026-01-02\n\n* **B** [{}]: *b*\n\n"),
        ("## 2026-01-01\n\n- **A** [{}]: a\n", "## 2026-01-02\n\n- **B** [{}]: _b_\n\n"),
        ("## 2026-01-01\r\n\r\n-   a\r\n", "## 2026-01-02\r\n\r\n-   **B** [{}]: _b_\r\n\r\n"),
        ("## 2026-01-01\n\n- **A** \\[{}\\]: a\n", "## 2026-01-02\n\n- **B** \\[{}\\]: _b_\n\n"),
    ],
    ids=["ours", "markdownlint", "prettier", "padded", "mdformat"],
)
def test_a_new_day_in_the_log_looks_like_the_last(old, new):
    entry = LogEntry("2026-01-02T10:00:00Z", "B", "*b*")
    assert with_entries(old.format(OLD), [entry]) == new.format(entry.at) + old.format(OLD)


def test_a_log_is_wrapped_only_if_a_formatter_wrapped_it():
    entry = LogEntry(OLD, "Note", LONG)
    wrapped = (
        f"- **Note** [{OLD}]: Some words that go on for long enough to need\n"
        "  a second line in a file that is wrapped.\n"
    )
    heading = "## 2026-01-01\n\n"
    assert with_entries(heading + wrapped, [entry]) == heading + wrapped * 2
    by_hand = "- Short,\n  and more.\n"
    unwrapped = f"- **Note** [{OLD}]: {LONG}\n"
    assert with_entries(heading + by_hand, [entry]) == heading + unwrapped + by_hand


@pytest.mark.parametrize(
    "entry",
    [
        "- [a](a.md) - A _big_ **init**.py, **so** a/*.py.\n",
        "- [a](a.md)\n  \\- A *big* __init__.py,\n  **so** a/\\*.py.\n",
        "-   [a](a.md) - A _big_ **init**.py,\n    **so** a/\\*.py.\n",
    ],
    ids=["prettier", "mdformat", "older prettier"],
)
def test_a_reformatted_entry_is_still_a_copy(notes, entry):
    notes.write(INDEX, f"# Notes\n\n{entry}")
    notes.okf("index", "--check", "--reword")
    assert "index" not in notes.okf("validate", "--drift").out
    notes.write(INDEX, f"# Notes\n\n{entry}{entry}")
    notes.okf("index")
    assert notes.read(INDEX) == f"# Notes\n\n{entry}"
    notes.okf("update", "notes/a", "--desc", "New.")
    assert re.fullmatch(r"# Notes\n\n- +\[a\]\(a.md\) \\?- New.\n", notes.read(INDEX))
    notes.write(INDEX, f"# Notes\n\n{entry}\nThe end.\n")
    (notes / "knowledge/notes/a.md").unlink()
    notes.okf("index")
    assert notes.read(INDEX) == "# Notes\n\nThe end.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_folders_index_follows_the_root(notes, newline):
    root = "---\ntags:\n- a\n---\n\n# Knowledge\n\n+ [Notes](notes/index.md)\n"
    notes.write(ROOT_INDEX, root.replace("\n", newline))
    notes.okf("move", "notes/a", "new/a")
    assert notes.read(ROOT_INDEX) == root.replace("Notes](notes", "New](new").replace("\n", newline)
    assert notes.read("knowledge/new/index.md").startswith(f"# New{newline * 2}+ [a](a.md)")


def test_a_bundle_that_was_formatted_while_empty_shows_its_style_in_the_log(folder):
    folder.okf("init")
    folder.write(LOG, folder.read(LOG).replace("\n* ", "\n\n- "))
    create(folder, "a")
    create(folder, "b")
    folder.okf("relate", "a", "b")
    entries = "- [a](a.md) - All about a.\n- [b](b.md) - All about b.\n"
    assert folder.read(ROOT_INDEX).endswith(f"# Knowledge\n\n{entries}")
    assert folder.read("knowledge/a.md").endswith("Concepts\n\n- Related to [b](b.md)\n")


def test_a_loose_list_stays_loose(notes):
    create(notes, "notes/b")
    entries = [f"- [{name}]({name}.md) - All about notes/{name}.\n" for name in "bc"]
    notes.write(INDEX, f"# Notes\n\n- [a](a.md)\n\n{entries[0]}")
    create(notes, "notes/c")
    notes.okf("move", "notes/b", "b")
    assert notes.read(INDEX) == f"# Notes\n\n- [a](a.md)\n\n{entries[1]}"


def test_an_aligned_table_stays_aligned(notes):
    header = "| Page      | Summary |\n| --------- | ------: |\n"
    notes.write(INDEX, f"{header}| [a](a.md) |    Mine |\n")
    notes.okf("create", "notes/b", "--desc", "日本語です")
    assert notes.read(INDEX) == (
        "| Page      |    Summary |\n"
        "| --------- | ---------: |\n"
        "| [a](a.md) |       Mine |\n"
        "| [b](b.md) | 日本語です |\n"
    )


@pytest.mark.parametrize(
    "spelling", ["]: A _big_\n  **step** \\<b> a_b", "\\]: A *big* __step__\n  \\<b> a\\_b"]
)
def test_a_reformatted_log_keeps_its_authors_and_loses_its_repeats(notes, spelling):
    notes.okf("log", "--add", "A *big* __step__ <b> a_b", "--actor", "agent/ana")
    history = notes.json("log")
    log = notes.read(LOG).replace("\n* ", "\n- ").replace("]: A *big* __step__ \\<b> a_b", spelling)
    notes.write(LOG, log)
    assert notes.json("log") == history
    [note] = re.findall(r"- \*\*Note.*\n.*\n", log)
    notes.write(LOG, log.replace(note, note * 2))
    notes.okf("index")
    assert notes.read(LOG) == log


def test_relating_again_adds_nothing_to_a_wrapped_line(notes):
    create(notes, "b")
    notes.okf("relate", "b", "notes/a", "--desc", "Very *much* so")
    notes.write("knowledge/b.md", notes.read("knowledge/b.md").replace("*much*", "\n  _much_"))
    assert notes.json("relate", "b", "notes/a", "--desc", "Very *much* so")["changed"] is False


@pytest.mark.parametrize(
    ("conflict", "resolved"),
    [
        ("<<<<<<<\n- a\n=======\n- b\n>>>>>>>\n  end\n", "- a\n  end\n- b\n  end\n"),
        ("- same\n<<<<<<<\n  a\n=======\n  b\n>>>>>>>\n", "- same\n  a\n- same\n  b\n"),
        ("<<<<<<<\n- a\n  end\n=======\n- b\n  end\n>>>>>>>\n", "- a\n  end\n- b\n  end\n"),
        ("<<<<<<<\n* new\n* a *b*\n=======\n- a\n  _b_\n>>>>>>>\n", "* new\n- a\n  _b_\n"),
    ],
)
def test_a_conflict_keeps_each_wrapped_entry_whole_and_once(conflict, resolved):
    assert without_conflicts(conflict) == resolved


@pytest.mark.parametrize(
    ("text", "formatted"),
    [
        ("*a b*, **c** and `*d*`", "_a b_, **c** and `*d*`"),
        ("a/*.py b/*.js 2 * 3", "a/\\*.py b/\\*.js 2 * 3"),
        ("__init__.py a__b", "\\_\\_init\\_\\_.py a__b"),
    ],
)
def test_our_own_respelling_can_be_traced_back(text, formatted):
    assert as_formatted(text) == formatted
    assert text in earlier_spellings(formatted)
