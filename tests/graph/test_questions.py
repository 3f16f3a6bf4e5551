import json

import pytest

from graphs import concept, ontology, over_mcp, triples


@pytest.fixture
def chain(project):
    """d depends on c, c on b and b on a, which is bound to src/db.py. `note` mentions a."""
    project.write("src/db.py", "pass\n")
    concept(project, "a", code_refs=["src/db.py"], governance="hold", tags=["db"])
    for source, target in ("ba", "cb", "dc"):
        concept(project, source, f"[[depends_on:{target}]]", description=f"About {source}.")
    concept(project, "note", "See [a](a.md).", "Note")
    concept(project, "alone")
    return project


def sources(answer):
    return [edge["source"] for edge in answer["edges"]]


def test_what_depends_on_a_concept_comes_with_its_chain(chain):
    answer = chain.json("graph", "a")
    assert sources(answer) == ["b", "c", "d", "note"]
    assert [edge["derived"] for edge in answer["edges"]] == [False, True, True, False]
    assert answer["edges"][1]["axioms"] == ["transitive: depends_on"]
    assert not answer["truncated"]
    assert "as c -depends_on-> b -depends_on-> a" in chain.okf("graph", "a").out


def test_a_question_can_be_narrowed(chain):
    assert sources(chain.json("graph", "a", "--rel", "related")) == ["note"]
    assert sources(chain.json("graph", "a", "--type", "note")) == ["note"]
    outbound = [("c", "depends_on", "b"), ("c", "depends_on", "a")]
    assert triples(chain.json("graph", "c", "--direction", "out")) == outbound
    assert len(chain.json("graph", "c", "--direction", "both")["edges"]) == 3
    assert "No edges match" in chain.okf("graph", "alone").out


@pytest.mark.parametrize("form", ["text", "mermaid", "dot"])
@pytest.mark.parametrize("question", ["a --depth 2", "a --limit 3", "src/db.py --depth 3"])
def test_every_format_says_when_it_was_cut_short(chain, form, question):
    *words, bound = question.split()
    assert "Cut short" in chain.okf("graph", *words, bound, "--format", form).out
    assert "Cut short" not in chain.okf("graph", *words, int(bound) + 1, "--format", form).out


def test_an_ontology_decides_what_follows(chain):
    ontology(chain, "inverse_of: needed_by -> depends_on", "subclass_of: Note -> Fact")
    concept(chain, "alone", "[[needed_by:note]]")
    assert sources(chain.json("graph", "a", "--type", "Fact")) == ["b", "note"]
    assert "as note <-needed_by- alone" in chain.okf("graph", "alone").out
    assert [known["type"] for known in chain.json("graph", "note")["types"]] == ["Note", "Fact"]


def test_a_cycle_is_named(chain):
    concept(chain, "a", "[[depends_on:d]]")
    assert "a: a (itself, in a cycle)" in chain.okf("graph", "a").out


@pytest.mark.parametrize(("path", "cwd"), [("src/db.py", "."), ("src/", "."), ("db.py", "src")])
def test_what_depends_on_a_path(chain, path, cwd):
    answer = chain.json("graph", path, cwd=cwd)
    assert sources(answer) == ["a", "b", "c", "d"]
    assert [link["rel"] for link in answer["edges"][1]["chain"]] == ["depends_on", "code_refs"]


def test_a_path_that_is_gone_or_shares_a_concepts_name(chain):
    concept(chain, "src", "[[a]]")
    assert chain.json("graph", "src")["subject"] == "src"
    assert chain.json("graph", "./src")["subject"] == "./src"
    assert chain.json("graph", "./knowledge/a.md")["subject"] == "a"
    (chain / "src/db.py").unlink()
    assert sources(chain.json("graph", "src/db.py"))[0] == "a"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "not found"),
        ("../outside", "not a concept id"),
        ("a --depth 0", "from 1 to"),
        ("a --limit -1", "from 1 to"),
        ("--depth 2", "Name a concept"),
    ],
)
def test_bad_questions_are_refused(chain, words, message):
    assert message in chain.okf("graph", *words.split(), status=1).err


def test_statistics(chain):
    counts = chain.json("graph", "knowledge")
    assert (counts["concept_count"], counts["link_count"], counts["orphans"]) == (6, 4, ["alone"])
    assert counts["by_relation"] == {"depends_on": 3, "related": 1}
    assert counts["top_linked"] == {"a": 2, "b": 1, "c": 1}
    assert "Types:       Fact 5, Note 1" in chain.okf("graph").out


def test_diagrams_keep_titles_as_text(chain):
    concept(chain, "b", "[[depends_on:a]]", title='x"] --> <b>`y`\\\n%%{init}%%')
    mermaid, dot = chain.okf("graph", "--mermaid").out, chain.okf("graph", "a", "--dot").out
    assert '["x#34;#93; --#62; #60;b#62;#96;y#96;#92; #37;#37;#123;init#125;#37;#37;"]' in mermaid
    assert '["alone"]' in mermaid
    assert 'label="x\\"] --> <b>`y`\\\\ %%{init}%%"' in dot
    assert (dot.count("style=dashed"), dot.count(" -> ")) == (2, 6)


def test_show_gives_the_neighbourhood_nearest_first_within_its_budget(chain):
    assert "neighborhood" not in chain.json("show", "b")
    shown = chain.json("show", "b", "--depth", "2")
    near = [(n["concept_id"], n["depth"], n["via"]) for n in shown["neighborhood"]]
    assert near == [("a", 1, "b"), ("c", 1, "b"), ("d", 2, "c"), ("note", 2, "a")]
    assert not shown["truncated"]
    cut = chain.json("show", "b", "--depth", "2", "--max-bytes", "400")
    assert cut["truncated"]
    assert 100 < len(json.dumps(cut["neighborhood"])) <= 400
    text = chain.okf("show", "b", "--depth", "2", "--max-bytes", "400").out
    assert "<-depends_on- c: About c.\nCut short" in text
    chain.okf("show", "b", "--depth", "-1", status=1)


def test_the_same_questions_over_mcp(chain):
    results = over_mcp(
        chain,
        ("okf_show", {"concept_id": "src/db.py", "graph": "in", "rel": "depends_on"}),
        ("okf_show", {"concept_id": "a", "depth": 1}),
        ("okf_search", {"report": "stats"}),
    )
    path, shown, counts = (result["structuredContent"] for result in results)
    assert sources(path) == ["b", "c", "d"]
    assert [near["concept_id"] for near in shown["neighborhood"]] == ["b", "note"]
    assert shown["backlinks"] == [{"source": "b", "rel": "depends_on"}]
    assert counts == chain.json("graph")
