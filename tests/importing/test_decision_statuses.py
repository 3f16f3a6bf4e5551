import pytest

from importing import concept, home
from okf_memory.importing.source_file import parse_source
from okf_memory.importing.sources import decision_records

__all__ = ["home"]

DISCUSSION = "\n\n## Context\n\nWe had to choose.\n\n## Decision\n\nJobs share one queue.\n"


def read(text, path="adr/0001-a.md"):
    sources = [
        parse_source(f"/{path}", path, path, text),
        parse_source("/adr/0007-b.md", "adr/0007-b.md", "adr/0007-b.md", "# B\n"),
    ]
    return decision_records.read(sources)[0]


def with_status(status):
    return read(f"# 1. A\n\n## Status\n\n{status}{DISCUSSION}")


@pytest.mark.parametrize(
    "opening",
    [
        "---\nStatus: {}\n---\n# A",
        "---\nstate: [{}]\n---\n# A",
        '+++\nstatus = "{}"\n+++\n# A',
        "# A\n\n## 2. Status:\n\n**{}**",
        "# A\n\n## ⚡ Status\n\n- :x: {}",
        "# A\n\n##\xa0Status\xa0\n\n{}",
        "# A\n\n### Status\n{}",
        "# A\n\n## Status: {}",
        "# A\n\nStatus\n------\n\n{}",
        "# A\n\n**Status**\n\n{}",
        "# A\n\n-\xa0**Status**\xa0: `{}`",
        "# A\n\n> Status - {}",
        "# A\n\n**Status:** {} | **Date:** 2025-03-01 | **Review:** 2026-03-01",
        "# A\n\nDate: 2025-03-01 · Status: {}",
        "# A\n\n| | |\n|-|-|\n| **Status** | {} |",
        "# A\n\n| Date | Status | Owner |\n|-|-|-|\n| 2025-03-01 | {} | Ops |",
        "# A\n\n<table><tr><th>Status</th><td>{}</td></tr></table>",
        "# A\n\n![](https://img.shields.io/badge/status-{}-red)",
        "# A\n\n## Status\n\n- [ ] Accepted\n- [x] {}\n- [ ] Superseded",
        "# A\n\n## Status\n\n~~Accepted~~ {} <!-- or Superseded -->",
        "# A\n\n## Status\n\nAccepted | **{}** | Superseded",
        "# [{}] A",
        "# A ({})",
    ],
)
def test_a_status_is_read_wherever_it_stands(opening):
    for word, status in [("Rejected", "deprecated"), ("Proposed", "draft"), ("Approved", "stable")]:
        note = read(opening.format(word) + DISCUSSION)
        assert (note.status, note.warnings) == (status, ())
        assert note.description == "Jobs share one queue."


@pytest.mark.parametrize(
    ("label", "in_force", "undecided", "retired", "superseded"),
    [
        ("Status: ", "Akzeptiert", "Vorgeschlagen", "Abgelehnt", "Ersetzt durch ADR-7"),
        ("Status: ", "Geaccepteerd", "Voorgesteld", "Afgewezen", "Vervangen door ADR-7"),
        ("Statut : ", "Acceptée", "Proposé", "Obsolète", "Remplacée par l'ADR 0007"),
        ("Estado: ", "Aceptada", "Propuesta", "Rechazada", "Reemplazada por ADR-007"),
        ("Status: ", "Aceito", "Proposto", "Rejeitado", "Substituído por ADR 7"),
        ("Stato: ", "Accettato", "Bozza", "Deprecato", "Sostituito da ADR 7"),
        ("Status: ", "Przyjęta", "Proponowana", "Odrzucona", "Zastąpiona przez ADR 7"),
        ("Статус: ", "Принято", "Предложено", "Отклонено", "Заменено на ADR 0007"),
        ("ステータス: ", "採用", "提案中", "廃止", "ADR-0007 により置換"),
        ("状态：", "已接受", "提议", "已废弃", "已被 ADR 0007 取代（2025-03-01）"),
        ("상태: ", "승인됨", "제안됨", "폐기됨", "대체됨(→ 007)"),
    ],
)
def test_a_status_is_read_in_other_languages(label, in_force, undecided, retired, superseded):
    words = (in_force, undecided, retired, superseded)
    notes = [read(f"# A\n\n- {label}{word}\n\n## ?\n\nOne queue.\n") for word in words]
    assert [note.status for note in notes] == ["stable", "draft", "deprecated", "deprecated"]
    assert {(note.description, note.warnings) for note in notes} == {("One queue.", ())}
    assert notes[-1].successor == "/adr/0007-b.md"


@pytest.mark.parametrize(
    "status",
    [
        "Accepted\n\nA note says that the sketch was\nreplaced for one service only.",
        "Accepted\n\nReplaced the cron jobs in 2021.",
        "Accepted\n\nRejected alternatives are listed below.",
        "Accepted, supersedes ADR-7",
        "Accepted (the storage section is superseded by ADR-7)",
        "Accepted\n\nSuperseded by: N/A",
        "Accepted (superseded ADR-0007)",
        "Accepted. Replaced ADR-0007.",
        "Accepted\n\nRejected:\n- MongoDB\n- DynamoDB",
        "Accepted\n\nDeprecated: no",
        "Accepted\n\nSuperseded in part by ADR-7",
        "Proposed on 2 March 2024\n\nAccepted on 9 March 2024",
        "Proposed\n\nAccepted by the architecture board on 2024-03-01",
        "Accepted\n\nAmended by ADR-7",
        "Proposed → Accepted",
        "- 2024-01-01 Proposed\n- 2024-02-01 Deprecated\n- 2024-03-01 Accepted",
        "Accepted 2024-03-01\nRejected 2024-02-01",
        "Superseded in part by ADR-7; the rest stands.",
        "Superseded by ADR-7 (partially)",
        "Partly superseded",
        "Akzeptiert\n\nErsetzt ADR-7",
        "Accepté, remplace ADR-7",
        "採用（ADR-7 を置き換え）",
        "一部廃止",
        "已接受，取代 ADR 7",
    ],
)
def test_a_decision_in_force_is_not_retired(status):
    note = with_status(status)
    assert (note.status, note.warnings) == ("stable", ())


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n## Options\n\n### Cron\n\nStatus: rejected\n",
        "# A\n\n## Options\n\n### Cron\n\n#### Status\n\nRejected\n",
        "# A\n\nStatus: accepted\n\n## Decision\n\n### Storage\n\n> Superseded by ADR-7\n",
        "# A\n\n## Candidates\n\n### Cron\n\nStatus: rejected\n",
        "# A\n\n| Option | Status |\n|-|-|\n| Cron | Rejected |\n| Queue | Accepted |\n",
        "# Deprecated endpoints return 410\n",
        "---\nstatus: accepted\nsuperseded_by: null\nsupersedes: 7\n---\n# A\n",
    ],
)
def test_words_about_something_else_retire_nothing(text):
    assert read(text).status == "stable"


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n## Status\n\nAccepted\n\nSuperseded by ADR-7",
        "# A\n\n## Status\n\nSuperseded by\nADR-7",
        "# A\n\n## Status\n\nAccepted (superseded by ADR-7)",
        "# A\n\n## Status\n\nAccepted on 2024-01-01\nSuperseded on 2025-03-01 by 7",
        "# A\n\n## Status\n\nSuperseded by ADR-7 (we only need one queue for now)",
        "# A\n\n> **Superseded by ADR-7.**\n\nStatus: Accepted",
        "# A\n\nStatus: accepted\n\n## Decision\n\nDo it.\n\n## Links\n\n* Superseded by ADR-7",
        "---\nstatus: superseded\nsuperseded_by: 7\n---\n# A",
        "---\nstatus: accepted\nsuperseded-by: ADR-0007\n---\n# A",
        "# A\n\n| Status | Superseded |\n|-|-|\n| Superseded by | ADR-7 |",
    ],
)
def test_a_later_word_supersedes_an_accepted_decision(text):
    note = read(text + DISCUSSION)
    assert (note.status, note.successor) == ("deprecated", "/adr/0007-b.md")


def test_a_record_may_be_the_index_of_its_own_folder():
    note = read(f"# A\n\nStatus: Rejected{DISCUSSION}", "adr/0001-a/index.md")
    assert (note.type, note.status) == ("Decision", "deprecated")


def test_a_folder_can_give_the_status():
    assert read("# A\n", "adr/rejected/0001-a.md").status == "deprecated"


@pytest.mark.parametrize(
    "status",
    [
        "Mulling it over",
        "Superseded by ADR-7. The naming rule still applies.",
        "Superseded by ADR-7. The naming rules below still apply.",
        "Superseded by ADR-7, except for the naming rules",
        "Superseded by ADR-7 (for the mobile app)",
        "Superseded by ADR-7 (storage only)",
        "Superseded by ADR-7 in the mobile app",
        "Superseded by ADR-7 (decision 3)",
        "Superseded by ADR-7, once that lands",
        "Accepted\n\nReplaced MySQL with Postgres in ADR-7",
        "Accepted\n\n**Deprecated**\n- the v1 API",
        "Deprecated, but binding on old services",
        "Rejected, except for the naming rules",
        "Accepted\n\nReverted in #412, as it was slow",
        "Accepted\n\nSuperseded by [Vite](https://example.com) elsewhere",
        "Accepted\n\nReplaced by 3 services",
        "Accepted\n\n**Rejected**\n- MongoDB",
        "Accepted\n\nSuperseded: ADR-7",
        "Deprecated | Accepted | Proposed",
        "- Proposed\n- Accepted\n- Rejected",
        "Superseded by ADR-7 for the mobile app",
        "Superseded by ADR-7\n\nThe naming rule still applies.",
    ],
)
def test_an_unclear_status_stays_in_force_and_is_said(status):
    note = with_status(status)
    assert note.status == "stable"
    assert " ".join(status.split()) in note.warnings[0]


@pytest.mark.parametrize(
    "line",
    [
        "**Superseded by:** None (decision 3a is narrowed by [ADR 7](0007-b.md))",
        "- **Superseded by:** none (reserved ADR-0007)",
        "**Superseded by:** — · **Related:** [ADR-0007](0007-b.md)",
        "**Superseded by:** — (see ADR-7)",
        "**Superseded by:** None | **Supersedes:** ADR-007",
        "**Superseded by:** | **Supersedes:** ADR-007",
        "**Superseded by:** N/A (see ADR-7 for background)",
        "| Superseded by | - | ADR-7 |",
        "Ersetzt durch: keine (siehe ADR-7)",
        "**Superseded ADRs:** ADR-007",
        "Superseded ADR-7, as agreed by 5",
        "\n## References\n\n- Superseded: [ADR-0007](0007-b.md)",
    ],
)
def test_a_line_that_names_no_successor_changes_nothing(line):
    for word, status in [("Accepted", "stable"), ("Proposed", "draft")]:
        note = read(f"# A\n\n**Status:** {word}\n{line}{DISCUSSION}")
        assert (note.status, note.warnings) == (status, ())


@pytest.mark.parametrize(
    "line",
    [
        "**Superseded by:** ADR-007 (the composition-root clause\nonly; the rest stands).",
        "Superseded by ADR-7 (section 3 only)",
        "Superseded by ADR-7\nOnly the storage part.",
        "> Superseded by ADR-7,\n> except for the naming rules",
    ],
)
def test_a_note_that_may_spare_a_part_retires_nothing_and_is_said(line):
    for word in ("Accepted", "Superseded"):
        note = read(f"# A\n\n**Status:** {word}\n{line}{DISCUSSION}")
        assert note.status == "stable"
        assert "is not clear" in note.warnings[0]


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        ("Rejected. ADR-3 remains in force.", "deprecated"),
        ("Rejected (only a partial solution)", "deprecated"),
        ("Superseded by ADR-7 (Partial indexes)", "deprecated"),
        ("Superseded by ADR-7. Kept for historical reference only.", "deprecated"),
        ("Accepted (superseded)", "deprecated"),
        ("Accepted, now deprecated", "deprecated"),
        ("Accepted\n\nDeprecated in favour of ADR-7.", "deprecated"),
        ("Accepted 2023-01-02\n\nThis decision has been superseded by ADR-7.", "deprecated"),
        ("- 2024-01-01: Proposed\n- 2024-02-01: Rejected by the board", "deprecated"),
        ("Accepted\n\nObsoleted by ADR-7 on 2 March 2024", "deprecated"),
        ("Superseded by ADR-7 as part of the rewrite", "deprecated"),
        ("Superseded by:\n\n- [ADR-7](0007-b.md)", "deprecated"),
        ("Not accepted", "deprecated"),
        ("Nicht angenommen", "deprecated"),
        ("No longer valid", "deprecated"),
        ("Not yet accepted", "draft"),
        ("Not approved yet", "draft"),
        ("Proposed\n\nApproved by: TBD", "draft"),
        ("Proposed (would supersede ADR 3 in part)", "draft"),
        ("Draft - partial implementation exists", "draft"),
    ],
)
def test_what_is_plainly_not_in_force_is_not_stable(status, meaning):
    note = with_status(status)
    assert (note.status, note.warnings) == (meaning, ())


@pytest.mark.parametrize(
    "title", ["Mark old endpoints with [Obsolete]", "Ban [Obsolete] calls", "Tag as DEPRECATED"]
)
def test_a_word_of_the_title_is_no_tag(title):
    assert read(f"# {title}{DISCUSSION}").status == "stable"


def test_a_rejection_whose_no_may_hold_is_said():
    note = read("# Move to MongoDB\n\nStatus: Rejected\n\n## Decision\n\nWe stay on Postgres.\n")
    assert "still holds" in note.warnings[0]


@pytest.mark.parametrize(
    "name",
    ["template", "0000-ADR-template", "decision_template", "adr-template-bare", "templates/a"],
)
def test_a_template_is_no_decision(name):
    note = read(f"# Title\n\nProposed | Accepted{DISCUSSION}", f"adr/{name}.md")
    assert (note.type, note.status) == ("Reference", "draft")
    assert note.description.startswith("A template")


def test_a_decision_about_a_template_is_one():
    assert read(f"# A{DISCUSSION}", "adr/0003-email-template.md").type == "Decision"
    assert read(f"# A\n\nStatus: Accepted{DISCUSSION}", "adr/01-adr-template.md").type == "Decision"


def test_the_report_names_the_records_in_doubt(project):
    project.write("adr/1-a.md", "# A\n\nStatus: Mulling\n")
    project.write("adr/2-b.md", "# B\n\nText.\n")
    project.write("adr/3-c.md", "# C\n\nText.\n")
    project.write("adr/README.md", "# Records\n\nText.\n")
    out = project.okf("import", "adr").out
    assert "warning  adr/1-a.md: the status 'Mulling' is not clear" in out
    assert "warning  adr/2-b.md, adr/3-c.md: no status was found" in out
    assert concept(project, "decisions/1-a").status == "stable"
