"""A second import, and slimming."""

import pytest

from importing import AGENTS, body, concept, edit, home, outcomes, shop
from okf_memory.agents_md.token_estimate import estimate_tokens

__all__ = ["home", "shop"]

BILLING, BILLING_FILE = "instructions/billing", "knowledge/instructions/billing.md"


@pytest.fixture
def imported(shop):
    shop.okf("import", "AGENTS.md")
    return shop


def news(project, *words):
    found = outcomes(project, *(words or ["AGENTS.md"]))
    return {name: outcome for name, outcome in found.items() if outcome != "unchanged"}


def test_a_second_run_or_a_reordering_changes_no_byte(imported):
    opening, testing, billing = AGENTS.split("\n## ")
    for text in (AGENTS, "\n## ".join([opening, billing, testing])):
        imported.write("AGENTS.md", text)
        before = imported.files()
        assert news(imported) == {}
        assert imported.files() == before


def test_a_moved_concept_still_follows_its_source(imported):
    imported.okf("move", BILLING, "money/rules/cents")
    assert news(imported) == {}
    edit(imported, "AGENTS.md", "the ledger", "the bank")
    assert news(imported) == {"money/rules/cents": "updated"}
    assert "the bank" in body(imported, "money/rules/cents")
    assert "(../../../docs/guide.md#rounding)" in body(imported, "money/rules/cents")


@pytest.mark.parametrize("word", ["ledger", "bank"])
def test_a_renamed_section_is_recognised_even_if_edited(imported, word):
    imported.write("AGENTS.md", AGENTS.replace("## Billing", "## Money").replace("ledger", word))
    assert news(imported) == {BILLING: "updated"}
    money = concept(imported, BILLING)
    assert money.title == "Money"
    assert [source["title"] for source in money.fields["sources"]] == ["AGENTS.md > Money"]


def test_a_renamed_or_copied_file_duplicates_nothing(imported):
    imported.write("CLAUDE.md", AGENTS)
    assert outcomes(imported, "CLAUDE.md") == {}
    (imported / "AGENTS.md").unlink()
    assert set(news(imported, "CLAUDE.md").values()) == {"updated"}
    assert concept(imported, BILLING).fields["sources"][0]["resource"] == "../../CLAUDE.md"


def test_sections_with_one_heading_are_told_apart(project):
    first, second = "## Notes\n\nAlpha is first.\nAnd so on.\n", "## Notes\n\nBeta is second.\n"
    project.write("AGENTS.md", first + second)
    project.okf("import", "AGENTS.md")
    project.write("AGENTS.md", second + "More.\n" + first + "Yet more.\n")
    assert set(news(project).values()) == {"updated"}
    assert "Alpha" in body(project, "instructions/notes")


def test_a_section_that_grows_is_not_cut_anew(imported):
    imported.write("AGENTS.md", AGENTS + "\n### Tax\n\n" + "".join(f"- {n}\n" for n in range(80)))
    assert news(imported) == {BILLING: "updated"}


def test_an_edited_body_is_kept_until_overwritten(imported):
    edit(imported, BILLING_FILE, "Refunds go", "Large refunds go")
    assert news(imported) == {BILLING: "kept"}
    edit(imported, "AGENTS.md", "the ledger", "the bank")
    before = imported.files()
    assert f"--overwrite {BILLING}" in imported.okf("import", "AGENTS.md").out
    assert imported.files() == before
    imported.okf("import", "AGENTS.md", "--overwrite", "typo", status=1)
    assert news(imported, "AGENTS.md", "--overwrite", BILLING) == {BILLING: "updated"}
    assert "\nRefunds go through the bank" in body(imported, BILLING)
    assert news(imported) == {}


def test_edited_fields_and_relations_survive_an_update(imported):
    imported.okf("update", BILLING, "--desc", "Money rules", "--governance", "constraint")
    imported.okf("relate", BILLING, "instructions/testing")
    edit(imported, "AGENTS.md", "the ledger", "the bank")
    assert news(imported) == {BILLING: "updated"}
    billing, text = concept(imported, BILLING), body(imported, BILLING)
    assert (billing.description, billing.governance) == ("Money rules", "constraint")
    assert "the bank" in text and "(testing.md)" in text


@pytest.mark.parametrize("change", ["governance: hold", "oops: a: b"])
def test_a_hold_or_an_unreadable_concept_is_left_alone(imported, change):
    edit(imported, BILLING_FILE, "status: stable", f"status: stable\n{change}")
    edit(imported, "AGENTS.md", "src/billing.py", "scripts/test.sh")
    before = imported.files()
    assert news(imported) == {BILLING: "kept"}
    assert imported.files() == before


def test_a_second_run_does_not_hide_drift(imported):
    (imported / "src/billing.py").unlink()
    assert news(imported) == {}
    assert imported.json("show", BILLING)["freshness"] == "broken"


def test_a_decision_superseded_later_is_deprecated_wherever_it_moved(project):
    project.write("adr/1-a.md", "# A\n\nStatus: accepted\n")
    project.okf("import", "adr")
    project.okf("move", "decisions/1-a", "old/a")
    project.write("adr/1-a.md", "# A\n\nStatus: superseded by [B](2-b.md)\n")
    project.write("adr/2-b.md", "# B\n\nStatus: accepted\n")
    assert news(project, "adr") == {"old/a": "updated", "decisions/2-b": "created"}
    assert concept(project, "old/a").text("superseded_by") == "../decisions/2-b.md"
    project.okf("move", "decisions/2-b", "new/b")
    assert news(project, "adr") == {}
    assert news(project, "adr/1-a.md") == {}
    project.okf("validate", "--strict")


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "## Billing\n\nRefunds go through the ledger.\n",
        "## Billing\n\nSearch memory for the billing rules.\n",
        "## Billing\n\n" + "See the concept instructions/billing for all of this.\n" * 3,
        "## Always\n\nRefunds go through the ledger.\nFixtures live in `tests/data/`.\n",
    ],
)
def test_slimming_is_proved_and_takes_nothing_from_the_concepts(imported, rest):
    short = AGENTS.partition("## Testing")[0] + rest
    imported.write("short.md", short)
    before = imported.files()
    proof = imported.json("import", "AGENTS.md", "--slimmed", "short.md")
    tokens = proof["tokens_before"], proof["tokens_after"]
    assert (tokens, proof["lost_lines"]) == ((estimate_tokens(AGENTS), estimate_tokens(short)), [])
    imported.write("AGENTS.md", short)
    assert set(news(imported).values()) == {"kept"}
    assert imported.files() == {**before, "AGENTS.md": short.encode()}


def test_the_proof_names_each_line_that_no_concept_holds(imported):
    imported.write("AGENTS.md", AGENTS + "Added since.\n")
    imported.write("short.md", "# Shop\n")
    imported.okf("deprecate", "instructions/shop")
    out = imported.okf("import", "AGENTS.md", "--slimmed", "short.md", status=1).out
    assert out.splitlines()[:2] == [
        "AGENTS.md:3: Orders are billed in cents, never in floats.",
        "AGENTS.md:20: Added since.",
    ]
    assert "one file" in imported.okf("import", "AGENTS.md", "--slimmed", "AGENTS.md", status=1).err


def test_the_teams_lines_are_not_safe_in_a_personal_scope(shop):
    shop.okf("import", "AGENTS.md", "--scope", "local")
    shop.write("short.md", "")
    proof = shop.json("import", "AGENTS.md", "--slimmed", "short.md", status=1)
    assert len(proof["lost_lines"]) == proof["removed_lines"] == 12
