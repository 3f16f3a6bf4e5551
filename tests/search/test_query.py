import random
import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from okf_memory.search.postings import WEIGHTS, field_terms
from okf_memory.search.ranking import Ranker
from okf_memory.search.text_scores import bm25_scores
from okf_memory.search.tokens import terms_of
from okf_memory.store.memory import Memory
from okf_memory.store.settings import save_user_choices
from searching import add, found, scores
from support import LAUNCHER


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("cardpack", ["how are decks shuffled", "no_std support", "Pile pile piles", "zzz"]),
        ("portfolio-ko", ["배포 결정", "kubernetes 문서"]),
    ],
)
def test_scores_equal_those_of_rank_bm25(folder, name, queries):
    folder.copy_bundle(name)
    add(folder, "mine", "Decks are shuffled before 배포.")
    folder.okf("create", "user:note", "--desc", "I like my decks shuffled")
    memory = Memory(start=folder.root)
    documents = {
        bundle.address(concept.id): [
            term
            for field, terms in field_terms(concept, bundle.body(concept.id)).items()
            for term in terms * WEIGHTS[field]
        ]
        for bundle in memory.run(Memory.bundles)
        for concept in bundle.concepts()
    }
    assert {"mine", "user:note"} < documents.keys()
    for query in queries:
        reference = zip(documents, bm25_scores([*documents.values()], terms_of(query)), strict=True)
        expected = {address: score for address, score in reference if score}
        assert scores(memory, query, forgiving=False) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_match_scores_in_a_tiny_bundle(folder, size):
    for number in range(size):
        add(folder, f"c{number}", "other" if number else "walrus")
    (hit,) = folder.json("search", "walrus")
    assert (hit["concept_id"], hit["matched_on"]) == ("c0", ["body"]) and hit["score"] > 0


def test_an_empty_bundle_has_no_hits(project):
    assert project.okf("search", "any").out == "No matching concepts found for query 'any'\n"


def test_the_title_outranks_the_body_and_ties_go_by_id(folder):
    for name in ("c", "a", "b"):
        add(folder, f"x{name}", "walrus", title="Seal")
        found(folder, "walrus")
    add(folder, "xz", "seal", title="Walrus")
    assert found(folder, "walrus") == ["xz", "xa", "xb", "xc"]
    assert found(folder, "walrus", "--limit", 2) == ["xz", "xa"]


def test_hits_come_best_first_however_many_are_read(folder):
    chance, words = random.Random(0), ["walrus", "narwhal", "beluga", "dugong", "seal"]
    for number in range(120):
        add(folder, f"c{number}", " ".join(chance.choices(words, [40, 9, 3, 1, 20], k=number % 17)))
    memory = Memory(start=folder.root)
    for count in range(1, 5):
        for query in combinations(words[:4], count):
            ranking = memory.run(lambda m: Ranker(m.bundles())).rank(" ".join(query))
            in_order = [ranking.scores[key] for key in ranking.best_first()]
            assert in_order == sorted(ranking.scores.values(), reverse=True)


def test_the_snippet_shows_the_most_telling_word(folder):
    for number in range(5):
        add(folder, f"c{number}", "Read the file.")
    add(folder, "a", f"Read the file. {'Other matters follow. ' * 20}Walruses are locked.")
    assert folder.json("search", "read file walrus")[0]["snippet"] == "Walruses are locked."


def test_the_whole_name_outranks_its_scattered_parts(folder):
    add(folder, "parts", "Get the name of each user.")
    add(folder, "whole", "Never call getUserName from a background job, as it blocks.")
    assert found(folder, "get_user_name") == ["whole", "parts"]


def test_an_exact_term_outranks_any_prefix(folder):
    add(folder, "exact", "auth " + "filler " * 300)
    add(folder, "longer", "authentication authorization", title="Authentication")
    exact, longer = folder.json("search", "auth")
    assert (exact["concept_id"], "approximate" in exact) == ("exact", False)
    assert longer["approximate"] == ["auth"]


@pytest.mark.parametrize(
    "word",
    ["confguration", "configuratoin", "cobfiguration", "cconfiguration", "configurat", "conf"],
)
def test_a_typo_or_an_unfinished_word_finds_the_concept(folder, word):
    add(folder, "right", "The configuration is read once.")
    add(folder, "other", "Nothing of the kind.")
    (hit,) = folder.json("search", word)
    assert (hit["concept_id"], hit["snippet"]) == ("right", "The configuration is read once.")
    assert f"Approximate: {word}" in folder.okf("search", word).out


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("cart", ["one"]),  # it is there, so it is no typo for "card"
        ("retry", []),  # its stem begins "retrieve", but the word does not
        ("crd", []),
        ("сервир", ["three"]),
        ("猫", ["four"]),
        ("토큰", ["four"]),
        ("how to", ["five"]),
    ],
)
def test_forgiveness_and_its_bounds(folder, query, expected):
    add(folder, "one", "cart")
    add(folder, "two", "card retrieve")
    add(folder, "three", "сервер")
    add(folder, "four", "黒猫 토큰을")
    add(folder, "five", title="How to")
    assert found(folder, query) == expected


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text("\"'()*:^-%_\\ ANDORNOT\0\udc80"))
def test_no_query_is_a_syntax_error(folder, text):
    add(folder, "a", "walrus")
    assert found(folder, "--", f"{text} walrus") == ["a"]


def test_a_query_at_the_length_limit(folder):
    add(folder, "a", "walrus")
    query = " ".join(["walrus", *(f"w{number}" for number in range(1_800))])
    assert found(folder, query) == ["a"]
    assert "Shorten it" in folder.okf("search", query * 2, status=1).err


@pytest.mark.parametrize(
    ("words", "advice"),
    [([" "], "Give words"), (["a", "--limit", 0], "limit"), (["--filter", "type"], "key=value")],
)
def test_refusals(project, words, advice):
    assert advice in project.okf("search", *words, status=1).err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("type=decision", "ab"),
        ("type=Decision,tags=auth", "a"),
        ("type!=Decision; tags=AUTH", "c"),
        ("tags=null", "b"),
        ("owner.team=core", "b"),
        ("owner!=", "b"),
        ("governance=hold", "a"),
        ("status=stable", "abc"),
        ("status=deprecated", "d"),
        ("verified.by=human", "c"),
        ("freshness=expired", "b"),
    ],
)
def test_filters(folder, text, expected):
    add(folder, "a", type="Decision", tags=["auth", "web"], governance="hold")
    add(folder, "b", type="Decision", owner={"team": "Core"}, stale_after="2001-01-01")
    add(folder, "c", tags="db, auth", verified=[{"by": "human:pat", "at": "2020-01-01"}])
    add(folder, "d", type="Decision", status="deprecated")
    assert found(folder, "--filter", text) == list(expected)


def test_a_filter_applies_before_the_limit(folder):
    for number in range(5):
        add(folder, f"c{number}", title="walrus")
    add(folder, "last", "a walrus among many other words", type="Decision")
    assert found(folder, "walrus", "--filter", "type=Decision", "--limit", 1) == ["last"]


def test_stale_within(folder):
    add(folder, "past", stale_after="2001-01-01")
    add(folder, "far", stale_after="2999-01-01")
    add(folder, "never")
    assert found(folder, "--stale-within", "30d") == ["past"]


def test_a_deprecated_concept_gives_way_to_its_successor(folder):
    add(folder, "old", "walrus", status="deprecated", superseded_by="new.md")
    add(folder, "dead", "walrus", status="deprecated")
    add(folder, "new", "seal")
    (hit,) = folder.json("search", "walrus")
    assert (hit["concept_id"], hit["superseded_from"], hit.get("snippet")) == ("new", "old", None)
    assert sorted(found(folder, "walrus", "--deprecated")) == ["dead", "old"]


def test_for_path_puts_holds_first_whatever_the_words(repo):
    repo.write("src/api/users.py", "")
    add(repo, "note", "walrus " * 9, code_refs=["src/api/users.py"])
    add(repo, "wide", code_refs=["src/"])
    add(repo, "rule", governance="constraint", code_refs=["src/**/*.py"])
    add(repo, "hold", governance="hold", code_refs=["src/api"])
    add(repo, "elsewhere", "walrus", governance="hold", code_refs=["src/apiary"])
    expected = ["hold", "rule", "note", "wide"]
    for path in ("src/api/users.py", "./src\\api\\users.py", repo / "src/api/users.py", "src/api"):
        assert found(repo, "--for-path", path) == expected
    assert found(repo, "walrus", "--for-path", "src/api/users.py") == expected
    assert found(repo, "--for-path", "src/api/users.py", "knowledge") == expected
    from_below = repo.json("search", "--for-path", "users.py", cwd="src/api")
    assert [hit["concept_id"] for hit in from_below] == expected
    assert found(repo, "--for-path", "README.md") == []
    assert found(repo, "--for-path", "docs/api/") == []


def test_a_folder_ref_notices_new_files_but_not_ignored_ones(project):
    project.write("src/a.py", "a = 1\n")
    project.write(".gitignore", "*.log\n")
    project.okf("create", "about", "--desc", "walrus", "--code-ref", "src/")

    def drifted():
        return project.json("search", "walrus")[0]["drifted_files"]

    assert drifted() == []
    project.write("src/run.log", "")
    assert drifted() == []
    (project / "src/run.log").unlink()
    project.write("src/.hidden/b.py", "b = 1\n")
    assert drifted() == ["src/.hidden/b.py"]


def test_hits_are_found_in_files_as_people_save_them(folder):
    text = "---\ntype: Fact\ndescription: Pools\n---\nOne line.\nThe walrus dives.\n"
    folder.write("knowledge/plain.md", text)
    folder.write("knowledge/my nötes/saved.md", "\ufeff" + text.replace("\n", "\r\n"))
    folder.write("knowledge/broken.md", text.replace("Pools", "Pools: deep: ones"))
    folder.write("knowledge/README.md", "The walrus, in no concept.")
    hits = {hit["concept_id"]: hit for hit in folder.json("search", "walrus")}
    assert hits.keys() == {"plain", "my nötes/saved", "broken"}
    assert {hit["snippet"] for hit in hits.values()} == {"The walrus dives."}
    assert "parse_warnings" in hits["broken"]


def test_a_search_of_unchanged_files_imports_nothing_heavy(folder):
    add(folder, "a", "walrus")
    command = [sys.executable, "-X", "importtime", LAUNCHER, "search", "walrus"]
    for _ in range(2):
        done = subprocess.run(command, cwd=folder.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Stemmer" in imported
    heavy = {"numpy", "yaml", "dataclasses", "subprocess", "okf_memory.search.semantic"}
    assert not imported & heavy


def test_semantic_search_is_off_and_takes_only_sensible_values(project):
    assert project.json("config")["semantic"] == "off"
    assert "OWNER/NAME" in project.okf("config", "semantic", "../nowhere", status=1).err
    assert project.json("config", "semantic", "off")["semantic"] == "off"


def test_a_missing_model_leaves_search_by_words(folder):
    add(folder, "a", "walrus")
    save_user_choices({"semantic": str(folder / "gone")})
    result = folder.okf("search", "walrus", "--json")
    assert [hit["concept_id"] for hit in result.json] == ["a"]
    assert "Searched by words only" in result.err and "config semantic" in result.err
