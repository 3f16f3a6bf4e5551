"""Compare-and-swap, batches and dry runs."""

import json

import pytest

from okf_memory.format.diff import file_diff
from recording import assert_clean, batch, create, creation, freshness, hash_of

MUTATIONS = [
    ["update", "a", "--desc", "New."],
    ["relate", "a", "b"],
    ["confirm", "a"],
    ["move", "a", "c"],
    ["deprecate", "a", "--by", "b"],
    ["verify", "a", "--actor", "process:ci"],
]
MIXED = [
    creation("notes/c", description="Third.", code_refs=["src/x.py"]),
    {"op": "relate", "source_id": "b", "target_id": "notes/c"},
    {"op": "update", "concept_id": "notes/c", "body": "After [a](../a.md)."},
    {"op": "move", "concept_id": "notes/c", "new_id": "d"},
    {"op": "confirm", "concept_id": "d"},
    {"op": "deprecate", "concept_id": "a", "by": "d"},
]


@pytest.fixture
def pair(folder):
    folder.okf("init")
    folder.write("src/x.py", "x = 1\n")
    create(folder, "a", "--code-ref", "src/x.py")
    create(folder, "b")
    return folder


@pytest.mark.parametrize("words", MUTATIONS, ids=lambda words: words[0])
def test_every_mutation_compares_the_hash(pair, words):
    stale = pair.json("show", "a")["hash"]
    pair.write("knowledge/a.md", pair.read("knowledge/a.md") + "Edited meanwhile.\n")
    before = pair.files()
    for wrong in stale, "":
        reply = pair.json(*words, "--expect-hash", wrong, status=1)
        assert reply["current_hash"] == hash_of(pair, "a")
    assert pair.files() == before
    done = pair.json(*words, "--expect-hash", reply["current_hash"])
    assert done["hash"] == hash_of(pair, done["concept_id"])


@pytest.mark.parametrize("words", [*MUTATIONS, ["create", "c"]], ids=lambda words: words[0])
def test_every_mutation_has_a_dry_run(pair, words):
    before = pair.files()
    assert "+++ b/log.md" in pair.okf(*words, "--dry-run").out
    assert pair.files() == before


def test_a_batch_of_every_kind_sees_its_own_steps(pair):
    results = batch(pair, *MIXED)["results"]
    assert [result["op"] for result in results] == [step["op"] for step in MIXED]
    assert pair.json("show", "b")["outbound"] == ["d"]
    assert pair.json("show", "d")["body"].strip() == "After [a](a.md)."
    assert freshness(pair, "d") == "fresh"
    assert not (pair / "knowledge/notes").exists()
    assert_clean(pair)


@pytest.mark.parametrize(
    "bad",
    [
        creation("b"),
        creation("D"),
        {"op": "update", "concept_id": "notes/c", "title": "It has moved"},
        {"op": "update", "concept_id": "b", "title": "T", "expected_hash": "0"},
        {"op": "update", "concept_id": "b", "tags": "not a list"},
        {"op": "update", "concept_id": "b", "set": {"x": float("nan")}},
        {"op": "update", "concept_id": "b\ud800", "title": "T"},
        {"op": "update", "concept_id": "b", "body": "U\0T\0F\0"},
        {"op": "delete", "concept_id": "b"},
        "create",
    ],
)
def test_one_bad_operation_stops_them_all(pair, bad):
    before = pair.files()
    assert batch(pair, *MIXED, bad, status=1)["error"].startswith("Operation 7: ")
    assert pair.files() == before


def test_hashes_in_a_batch_are_those_from_before_it(pair):
    guard = {"expected_hash": hash_of(pair, "a")}
    update = {"op": "update", "concept_id": "a", "title": "T", **guard}
    relate = {"op": "relate", "source_id": "a", "target_id": "b"}
    refused = batch(pair, update, {**relate, "expected_hash": "0"}, status=1)
    assert refused["current_hash"] == guard["expected_hash"]
    assert batch(pair, update, {**relate, **guard})["status"] == "success"


def test_the_diff_of_a_dry_run_applies_with_git(pair):
    pair.write("knowledge/b.md", pair.read("knowledge/b.md") + "No line end")
    move = {"op": "move", "concept_id": "a", "new_id": "old/a"}
    before = pair.files()
    diff = batch(pair, *MIXED, move, flags=["--dry-run"])["diff"]
    assert pair.files() == before
    pair.write("batch.diff", diff)
    pair.git("apply", "--directory=knowledge", "batch.diff")
    assert pair.json("show", "old/a")["successor"] == "d"
    assert pair.json("validate", "--strict")["concept_count"] == 3


@pytest.mark.parametrize("size", [40, 4000])
def test_a_diff_deep_in_a_long_file_applies(folder, size):
    old = "".join(f"line {n}\n" for n in range(size))
    new = "".join(f"line {n}{'!' * (10 < n < size - 10 and n % 2)}\n" for n in range(size))
    folder.write("a.md", old)
    folder.write("a.diff", file_diff("a.md", old, new))
    folder.git("apply", "a.diff")
    assert folder.read("a.md") == new


def test_a_batch_file_as_windows_saves_it(pair):
    text = json.dumps({"operations": [creation("c", title="Café")]}, indent=1, ensure_ascii=False)
    pair.write("my batch.json", "\ufeff" + text.replace("\n", "\r\n"))
    pair.okf("batch", "my batch.json", "--change-note", "imported")
    assert pair.json("log", "c")[0]["text"] == "Documented concept `c.md` (Café). — imported"


@pytest.mark.parametrize("text", ["", "[]", "[{", "7", "[" * 5000])
def test_a_file_that_is_no_batch_is_refused(pair, text):
    assert "list" in pair.okf("batch", "-", stdin=text, status=1).err


def test_a_new_body_keeps_related_links_unless_it_has_that_section(project):
    for name in "ab":
        project.okf("create", name, "--body", f"About {name * 3}.")
    project.okf("relate", "a", "b")
    project.okf("update", "a", "--body", "Rewritten.")
    assert project.json("show", "a")["body"] == (
        "Rewritten.\n\n# Related Concepts\n- Related to [b](b.md)"
    )
    assert project.json("search", "rewritten")[0]["snippet"] == "Rewritten."
    assert project.json("update", "a", "--body", "Rewritten.")["changed"] is False
    assert "no longer links to b" in project.okf("update", "a", "--body", "# Related").out
