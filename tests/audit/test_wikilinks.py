import shutil

import pytest

from graphs import concept

DEAD = {
    "[[decisions/missing]]": "decisions/missing",
    "[[nowhere/missing.md]]": "nowhere/missing.md",
    "[[/decisions/lost]]": "/decisions/lost",
    "[[../decisions/astray]]": "../decisions/astray",
    "[[ decisions/padded ]]": "decisions/padded",
    "[[depends_on:decisions/gone]]": "decisions/gone",
    "[[depends-on:absent]]": "absent",
    "[[labelled|A label, with $igns]]": "labelled",
    "| [[celled\\|label]] |": "celled",
    "[[headed#A heading]]": "headed",
    "![[embedded]]": "embedded",
    "[[Ledger, Rules: Part 2 (draft)]]": "Ledger, Rules: Part 2 (draft)",
    "詳細は[[設計]]を参照": "設計",
    "[[2026-04-13]]": "2026-04-13",
    "[[adr-v1.2]]": "adr-v1.2",
    "[[z]]": "z",
    "[[notes/socket.io]]": "notes/socket.io",
    "[[decisions/use-node.js]]": "decisions/use-node.js",
    "[[ADR 7: x]]": "ADR 7: x",
    "[[Q3 2025: plan]]": "Q3 2025: plan",
    "[[twin]]": "twin",
    "[[One Ledger!]]": "One Ledger!",
}
QUIET = [
    "[[One Ledger]] rows[[one_ledger]] [[old/one-ledger]] [[knowledge/a/twin]] [[Why, and How]]",
    "![[notes/chart.PNG]] [[src/main.py]] [[i: j]] [[0: n]]",
    "[[decisions/one-ledger]] [[One-Ledger]] [[needs:one-ledger#Why|it]] [[source]] [[#Top]]",
    "[[index]] [[log]] [[decisions/index]] [[decisions]] [[decisions/]] [[README]]",
    "[[docs/guide]] [[guide]] [[../../docs/other]] ![[chart.png]] #[[file:src/main]]",
    "[[user:mine]] [[@team/theirs]] [[https://example.com/a]] [[Category:Cats]]",
    '[[1,2]] [[1, 2], [3, 4]] [[.5]] [[a, b]] x[[i]] [["name"]] [[1]](https://a.example)',
    "if [[ -f build/out ]] && [[ $a == b ]] || [[ ! -d x ]] || [[ ab != cd ]]; [[:alpha:]]",
    '[[bin]]\nname = "x"\n\n[[tool.mypy.overrides]]\n\nAdd a [[package]] table.',
    "rows[[name]] [[nodiscard]] [[gnu::pure]] [[TOC]] [[_TOC_]] [[{{name}}]] [[<id>]]",
    "`[[in/code]]` \\[[escaped/link]] <!-- [[in/comment]] -->\n\n```\n[[in/block]]\n```",
]


def broken_links(project, status=0):
    return project.okf("check", "--rule", "broken-link", "--json", status=status).json["findings"]


def test_dead_wikilinks_are_found_and_other_brackets_are_not(project):
    project.write("docs/guide.md", "A guide.\n")
    project.write("knowledge/README.md", "About.\n")
    for name in ("decisions/one-ledger", "a/twin", "b/twin"):
        concept(project, name)
    concept(project, "reasons", title="Why, and how")
    concept(project, "notes/source", "\n\n".join([*DEAD, *QUIET]))
    found = broken_links(project)
    assert [each["message"] for each in found] == [f"broken link to [[{n}]]" for n in DEAD.values()]
    assert [each["line"] for each in found[:2]] == [4, 6]
    assert found[-2]["fix"] == "name it by its id: [[a/twin]], [[b/twin]]"
    assert found[-1]["fix"] == "name it by its id: [[decisions/one-ledger]]"


TITLES = {
    "In [[Unity Catalog]] tables.": "In [[tools/uc|Unity Catalog]] tables.",
    "[[Unity Catalog|it]] [[Unity-Catalog]]": "[[tools/uc|it]] [[tools/uc|Unity-Catalog]]",
    "[[needs:unity catalog#Why]]": "[[needs:tools/uc#Why|unity catalog]]",
    "| [[Unity Catalog]] | b |": "| [[tools/uc\\|Unity Catalog]] | b |",
    "[[unity-catalog]]": "[[tools/uc]]",
}
NO_TITLES = [
    "In R write cfg[[unity_catalog]]. Bash: [[ unity_catalog ]], [[ unity catalog ]].",
    "[[unity_catalog]]\nmax = 3",
    "The [[UNITY_CATALOG]] tables, and [[vendor/Unity Catalog]].",
]
AMID_CODE = [
    "[[Unity Catalog]](https://example.com) m[[Unity-Catalog]]",
    "[[Unity-Catalog]]\na = 1",
]


def test_a_move_follows_a_title_keeps_its_words_and_leaves_code_alone(project):
    concept(project, "tools/unity-catalog")
    concept(project, "a", "\n\n".join([*TITLES, *NO_TITLES, *AMID_CODE]))
    concept(project, "b", "\n\n".join(NO_TITLES))
    assert len(project.json("show", "tools/unity-catalog")["backlinks"]) == 2  # two relations
    concept(project, "c", "\n\n".join(AMID_CODE))
    assert project.json("move", "tools/unity-catalog", "tools/uc")["repaired"] == ["a"]
    assert "\n\n".join([*TITLES.values(), *NO_TITLES, *AMID_CODE]) in project.read("knowledge/a.md")


@pytest.mark.parametrize(
    "fields",
    [
        {"code_refs": ["src/"]},
        {"governance": "constraint"},
        {"verified": [{"by": "human:ana", "at": "2026-01-01T00:00:00Z"}]},
    ],
)
def test_a_move_adds_no_label_to_text_that_was_checked(project, fields):
    concept(project, "tools/unity-catalog")
    concept(project, "a", "See [[Unity Catalog]].", **fields)
    text = project.read("knowledge/a.md")
    reply = project.okf("move", "tools/unity-catalog", "tools/uc")
    assert (reply.out + reply.err).count("write [[tools/uc|Unity Catalog]]") == 1
    assert project.read("knowledge/a.md") == text


def test_a_link_that_a_move_left_is_reported_though_it_is_still_the_title(project):
    project.okf("create", "tools/auth", "--title", "Auth")
    concept(project, "a", "See [[Auth]].", governance="constraint")
    project.okf("move", "tools/auth", "tools/login")
    [finding] = broken_links(project)
    assert finding["fix"] == "its target has moved; write [[tools/login|Auth]]"


def test_a_move_tells_emphasis_from_an_index(project):
    concept(project, "auth")
    concept(project, "a", "_[[Auth]]_ __[[auth]]__ [[auth]][^1] cfg[[auth]] cfg_[[auth]]")
    reply = project.okf("move", "auth", "login")
    relinked = "_[[login|Auth]]_ __[[login]]__ [[login]][^1] cfg[[auth]] cfg_[[auth]]"
    assert relinked in project.read("knowledge/a.md")
    assert "a.md still has [[auth]]" in reply.out + reply.err
    before = project.files()
    project.okf("check", "--fix")
    assert project.files() == before


def test_a_move_to_another_folder_mends_a_path_and_leaves_a_bare_name(project):
    concept(project, "decisions/etag")
    concept(project, "a", "[[decisions/etag]] [[etag]]")
    project.okf("move", "decisions/etag", "http/etag")
    assert "[[http/etag]] [[etag]]" in project.read("knowledge/a.md")


def test_a_successor_that_has_moved_is_mended(project):
    project.okf("create", "old")
    project.okf("move", "old", "new")
    concept(project, "retired", status="deprecated", superseded_by="old.md")
    assert "check --fix" in project.okf("validate", status=1).out
    project.okf("check", "--fix")
    project.okf("validate")


def test_the_name_as_spelled_wins_over_another_spelling(project):
    concept(project, "x/a-b")
    concept(project, "y/a_b")
    concept(project, "source", "[[a_b]] [[A B]]")
    assert len(project.json("show", "y/a_b")["backlinks"]) == 1
    assert [each["message"] for each in broken_links(project)] == ["broken link to [[A B]]"]


def test_a_dead_wikilink_in_an_index_is_found_and_fails_no_gate(project):
    concept(project, "a", "[[b]]")
    concept(project, "b", "[[a]]")
    project.write("knowledge/index.md", "# All\n\n* [[a]]\n* [[b]]\n\nSee [[decisions/missing]].\n")
    project.commit("Link them")
    assert [each["line"] for each in broken_links(project)] == [6]
    assert "[[decisions/missing]]" in project.okf("validate", "--strict").out


def test_a_wikilink_to_a_moved_concept_is_mended(project):
    project.okf("create", "decisions/old")
    project.okf("move", "decisions/old", "decisions/new")
    concept(project, "late", "[[decisions/old]]")
    assert "--fix" in broken_links(project)[0]["fix"]
    project.okf("check", "--fix")
    assert "[[decisions/new]]" in project.read("knowledge/late.md")


@pytest.mark.parametrize(("name", "status"), [("llm-wiki", 1), ("portfolio-ko", 0)])
def test_public_bundles_with_sound_wikilinks(project, name, status):
    shutil.rmtree(project / "knowledge")
    project.copy_bundle(name)
    assert broken_links(project, status) == []
