import pytest

from graphs import concept, ontology, triples
from okf_memory.audit.vocabulary_findings import vocabulary_findings
from okf_memory.graph.ontology import statements_in
from okf_memory.store.bundle import Bundle
from support import ROOT


@pytest.fixture
def pair(project):
    concept(project, "a", "Text.")
    concept(project, "sub/b", title="The [B]")
    return project


def findings(project):
    bundle = Bundle(str(project / "knowledge"))
    return list(vocabulary_findings(bundle, bundle.concepts()))


def test_a_typed_link_is_an_ordinary_markdown_link(pair):
    assert "as depends_on" in pair.okf("relate", "a", "sub/b", "--rel", "depends_on").out
    assert pair.read("knowledge/a.md").endswith("- `depends_on` [The \\[B\\]](sub/b.md)\n")
    assert pair.json("show", "sub/b")["backlinks"] == [{"source": "a", "rel": "depends_on"}]
    assert "Inbound:     a (depends_on)" in pair.okf("show", "sub/b").out
    pair.okf("index")
    pair.okf("validate", "--strict")


def test_wiki_links_are_read_but_not_in_code(pair):
    concept(pair, "c", "[[a]] [[needs:sub/b|the b]] `[[x:a]]`\n```\n[[y:a]]\n```\n[[z:b]]")
    assert pair.json("show", "c")["links"] == [
        {"target": "sub/b", "rel": "needs"},
        {"target": "a", "rel": "related"},
        {"target": "sub/b", "rel": "z"},
    ]


def test_a_move_keeps_relations(pair):
    concept(pair, "c", "[[depends_on:sub/b]]")
    pair.okf("relate", "a", "sub/b", "--rel", "part_of")
    pair.okf("move", "sub/b", "d")
    assert triples(pair.json("graph", "d")) == [("c", "depends_on", "d"), ("a", "part_of", "d")]


def test_relate_writes_the_declared_word_once(pair):
    ontology(pair, "relation: depends_on (requires, needs)")
    assert pair.json("relate", "a", "sub/b", "--rel", "requires")["rel"] == "depends_on"
    pair.okf("update", "sub/b", "--title", "Another title")
    for word in ("needs", "Depends-On", "depends_on"):
        assert pair.json("relate", "a", "sub/b", "--rel", word)["changed"] is False
    assert pair.read("knowledge/a.md").count("`depends_on`") == 1


def test_synonyms_already_written_are_read_as_the_declared_word(pair):
    ontology(pair, "relation: depends_on (requires)", "type: Decision (ADR)")
    concept(pair, "c", "[[requires:a]]", "adr")
    assert triples(pair.json("graph", "a", "--type", "Decision")) == [("c", "depends_on", "a")]
    pair.okf("create", "d", "--type", "ADR")
    assert pair.json("show", "d")["type"] == "Decision"
    assert not findings(pair)


def test_without_an_ontology_any_relation_stands(pair):
    result = pair.json("relate", "a", "sub/b", "--rel", "requires")
    assert (result["rel"], "warning" in result) == ("requires", False)
    concept(pair, "domain", "Prose about the domain.\n\nnote: nothing formal", "Ontology")
    assert not findings(pair)
    assert "not a relation" in pair.okf("relate", "a", "sub/b", "--rel", "x` y", status=1).err


def test_an_undeclared_relation_is_warned_of_and_found(pair):
    ontology(pair, "relation: part_of")
    assert "use part_of" in pair.json("relate", "a", "sub/b", "--rel", "partof")["warning"]
    [found] = findings(pair)
    assert (found.rule.id, found.path, found.subject) == ("undeclared-relation", "a.md", "partof")
    assert "partof" in pair.read("knowledge/a.md").split("\n")[found.line - 1]
    assert "`partof` is not declared" in pair.okf("check", status=None).out
    pair.okf("deprecate", "vocabulary")
    assert not findings(pair)


@pytest.mark.parametrize(
    "line",
    [
        "subclass_of: A",
        "transitive: a -> b",
        "inverse_of: a -> ",
        "transative: a",
        "kind_of: A -> B",
        "relation: Two Words",
        "relation: other (requires)",
    ],
)
def test_a_bad_statement_is_found_on_its_line(pair, line):
    ontology(pair, "relation: depends_on (requires)", "Some prose: it is fine.", line)
    assert [(found.rule.id, found.line) for found in findings(pair)] == [("bad-axiom", 6)]


def test_statements_as_people_write_them():
    body = "# Axioms\r\n* `transitive: a`\r\n```\r\nsymmetric: b # why\r\n```\r\n"
    body += "<!--\r\nsymmetric: c\r\n-->\r\n- subclass_of: Design Note → Note - a gloss\r\n"
    assert [str(statement) for statement in statements_in(body)] == [
        "transitive: a",
        "symmetric: b",
        "subclass_of: Design Note -> Note",
    ]


def test_the_template_is_a_sound_ontology(pair):
    pair.write("knowledge/vocabulary.md", (ROOT / "templates/concepts/ontology.md").read_bytes())
    assert pair.json("relate", "a", "sub/b", "--rel", "requires")["rel"] == "depends_on"
    assert not findings(pair)


def test_relate_refuses_a_link_that_would_land_in_code_though_another_exists(pair):
    concept(pair, "c", "See [a](a.md).\n\n```\nunclosed")
    assert "code block" in pair.okf("relate", "c", "a", "--rel", "depends_on", status=1).err


def test_relate_passes_over_a_heading_in_a_comment(pair):
    concept(pair, "c", "<!--\n# Related\n# Other\n-->")
    pair.okf("relate", "c", "a", "--rel", "depends_on")
    assert pair.json("show", "c")["links"] == [{"target": "a", "rel": "depends_on"}]
