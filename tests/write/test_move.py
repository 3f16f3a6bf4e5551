"""`okf move` and `okf deprecate`."""

import sys

import pytest

from recording import assert_clean, batch, create, creation, fold, freshness, team_repository

LINKS = [
    ("[t](a.md)", "[t](../new/b%20c.md)"),
    ('[t](./a.md#part "Title")', '[t](../new/b%20c.md#part "Title")'),
    ("[t](/old/a.md)", "[t](/new/b%20c.md)"),
    ("[t](<a.md>)", "[t](<../new/b%20c.md>)"),
    ("[t](%61.md)", "[t](../new/b%20c.md)"),
    ("[t][r]\n\n[r]: a.md", "[t][r]\n\n[r]: ../new/b%20c.md"),
    ("[`code` t](a.md)", "[`code` t](../new/b%20c.md)"),
    ('<a href="a.md">t</a>', '<a href="../new/b%20c.md">t</a>'),
    ("[[a]] [[old/a|t]] [[uses:a#part]]", "[[new/b c]] [[new/b c|t]] [[uses:new/b c#part]]"),
    ("| [[a\\|t]] |", "| [[new/b c\\|t]] |"),
    ("`[t](a.md)` <!-- [t](a.md) --> [t](https://example.com/a.md) a.md", None),
    ("```\n[t](a.md)\n```", None),
]


@pytest.fixture
def bundle(folder):
    folder.okf("init")
    folder.write("src/x.py", "x = 1\n")
    create(folder, "old/a", "--code-ref", "src/x.py")
    return folder


def test_every_kind_of_link_in_is_repaired_and_nothing_else_changes(bundle):
    def page(body, path):
        head = f"type: Fact # kept\nresource: {path}\nsources:\n  - resource: {path}\n"
        return f"\ufeff---\n{head}---\n{body}\n".replace("\n", "\r\n")

    bundle.write("knowledge/old/in.md", page("\n\n".join(old for old, _ in LINKS), "a.md"))
    bundle.write("knowledge/README.md", "Start at [a](old/a.md).\n")
    assert bundle.json("move", "old/a", "new/b c")["repaired"] == ["README", "old/in"]
    body = "\n\n".join(new or old for old, new in LINKS)
    assert bundle.read("knowledge/old/in.md") == page(body, '"../new/b%20c.md"')
    assert bundle.read("knowledge/README.md") == "Start at [a](new/b%20c.md).\n"


def test_every_kind_of_link_out_is_repaired_and_moving_back_restores_it(bundle):
    def page(up, own):
        return (
            f"---\ntype: Fact\nresource: '{up}query.sql'\nsources: [{{resource: the wiki}}]\n---\n"
            f"[a]({up}a.md) [abs](/old/a.md) [![i]({up}i.png)]({up}a.md) <img src='{up}i.png'>\n"
            f"[here](#top) [me]({own}.md#top) [missing]({up}later.md) [[a]]\n"
        )

    bundle.write("knowledge/old/query.sql", "")
    bundle.write("knowledge/old/out.md", page("", "out") + "[code](../../src/x.py)\n")
    before = bundle.read("knowledge/old/out.md")
    bundle.okf("move", "old/out", "x/y/moved")
    expected = page("../../old/", "moved") + "[code](../../../src/x.py)\n"
    assert bundle.read("knowledge/x/y/moved.md") == expected
    bundle.okf("move", "x/y/moved", "old/out")
    assert bundle.read("knowledge/old/out.md") == before


def test_a_wikilink_keeps_its_target_when_a_namesake_arrives(bundle):
    create(bundle, "elsewhere/in", "--body", "[[a]]")
    create(bundle, "b")
    bundle.okf("move", "b", "elsewhere/a")
    assert bundle.json("show", "elsewhere/in")["outbound"] == ["old/a"]


def test_links_to_a_concept_made_in_the_same_batch_are_repaired(bundle):
    steps = creation("x/b"), creation("y/in", body="[[b]]")
    batch(bundle, *steps, {"op": "move", "concept_id": "x/b", "new_id": "x/c"})
    assert bundle.json("show", "y/in")["outbound"] == ["x/c"]


def test_reviews_baselines_and_tiers_are_kept_on_both_ends(bundle):
    flags = "--code-ref", "src/x.py", "--body", "[a](../old/a.md)"
    create(bundle, "convention/rule", *flags)
    for concept_id in "old/a", "convention/rule":
        bundle.okf("verify", concept_id, "--actor", "process:ci")
    bundle.okf("move", "old/a", "a")
    bundle.okf("move", "convention/rule", "deep/er/rule")
    for concept_id in "a", "deep/er/rule":
        shown = bundle.json("show", concept_id)
        assert (shown["trust_tier"], shown["freshness"]) == ("machine-confirmed", "fresh")
    assert shown["governance"] == "constraint"
    bundle.write("src/x.py", "x = 2\n")
    bundle.okf("move", "a", "old/a")
    assert freshness(bundle, "old/a") == "changed"


@pytest.mark.parametrize("folds", [False, True])
def test_an_old_id_reused_shares_nothing_with_the_concept_that_left(tmp_path, folds):
    def write(*words):
        team.okf(*words)
        if folds:
            fold(team)

    team = team_repository(tmp_path)
    # The same text, so that only the id tells their baselines apart.
    same = "--desc", "All about notes/shared.", "--allow-duplicate"
    write("move", "notes/shared", "notes/first")
    team.write("src/f0.py", "changed = True\n")
    write("create", "notes/shared", *same, "--code-ref", "src/", "--change-note", "second")
    write("move", "notes/shared", "notes/second")
    for _ in ("as written", "after a fold"):
        assert freshness(team, "notes/first") == "changed"
        assert freshness(team, "notes/second") == "fresh"
        for name in "first", "second":
            texts = [e["text"] for e in team.json("log", f"notes/{name}") if e["op"] != "Commit"]
            assert len(texts) == 2 and all(("second" in t) == (name == "second") for t in texts)
        assert team.json("show", "notes/shared")["id"] == "notes/second"
        fold(team)


def test_two_concepts_swap_ids_in_one_batch(bundle):
    bundle.write("src/x.py", "x = 2\n")
    create(bundle, "old/b", "--code-ref", "src/x.py", "--body", "[a](a.md)")
    bundle.write("knowledge/old/index.md", "* [One](a.md) - first\n* [Two](b.md) - second\n")
    steps = ("old/a", "spare"), ("old/b", "old/a"), ("spare", "old/b")
    batch(bundle, *({"op": "move", "concept_id": old, "new_id": new} for old, new in steps))
    assert (freshness(bundle, "old/a"), freshness(bundle, "old/b")) == ("fresh", "changed")
    assert bundle.json("show", "old/a")["outbound"] == ["old/b"]
    assert (
        bundle.read("knowledge/old/index.md") == "* [One](b.md) - first\n* [Two](a.md) - second\n"
    )


@pytest.mark.parametrize("new", ["old/a", "OLD/b", "old/A", "index", "../out", "a:b", "old/log"])
def test_a_move_to_a_taken_or_bad_id_is_refused(bundle, new):
    before = bundle.files()
    bundle.okf("move", "old/a", new, status=1)
    assert bundle.files() == before


def test_moving_a_symlink_does_not_remove_its_target(bundle):
    (bundle / "knowledge/alias.md").symlink_to("old/a.md")
    assert "is a link" in bundle.okf("move", "alias", "b", status=1).err
    assert (bundle / "knowledge/old/a.md").exists()


def test_a_file_that_does_not_parse_is_named_and_left_alone(bundle):
    text = "---\ntype: Fact\ntitle: a: b\n---\n[a](old/a.md)\n"
    bundle.write("knowledge/bad.md", text)
    assert "bad.md" in bundle.json("move", "old/a", "b")["warning"]
    assert bundle.read("knowledge/bad.md") == text


def test_deprecate_keeps_the_file_and_sends_readers_on(bundle):
    def found(*flags):
        return [hit["concept_id"] for hit in bundle.json("search", "zeppelin", *flags)]

    bundle.okf("update", "old/a", "--body", "A zeppelin.")
    bundle.okf("deprecate", "old/a")
    assert found() == []
    assert found("--filter", "status=deprecated") == ["old/a"]
    assert "zeppelin" in bundle.read("knowledge/old/a.md")
    create(bundle, "new/b")
    bundle.okf("deprecate", "old/a", "--by", "new/b")
    bundle.okf("move", "new/b", "c")
    bundle.okf("move", "old/a", "attic/of/a")
    assert bundle.json("show", "attic/of/a")["successor"] == "c"
    assert bundle.json("deprecate", "attic/of/a")["changed"] is False
    assert_clean(bundle)


@pytest.mark.parametrize("successor", ["old/a", "retired", "missing"])
def test_a_successor_must_be_another_concept_in_use(bundle, successor):
    create(bundle, "retired", "--status", "deprecated")
    bundle.okf("deprecate", "old/a", "--by", successor, status=1)
    assert bundle.json("show", "old/a")["status"] == "stable"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_a_moved_file_keeps_its_permissions(project):
    create(project, "first")
    (project / "knowledge/first.md").chmod(0o600)
    batch(
        project,
        {"op": "move", "concept_id": "first", "new_id": "second"},
        {"op": "move", "concept_id": "second", "new_id": "notes/third"},
    )
    assert (project / "knowledge/notes/third.md").stat().st_mode & 0o777 == 0o600
