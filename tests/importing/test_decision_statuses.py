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
        "Accepted\n\nSuperseded by [Vite](https://example.com) in most other projects",
        "Accepted\n\nAmended by ADR-7",
        "Proposed → Accepted",
        "- 2024-01-01 Proposed\n- 2024-02-01 Deprecated\n- 2024-03-01 Accepted",
        "Accepted 2024-03-01\nRejected 2024-02-01",
        "Superseded in part by ADR-7; the rest stands.",
        "Superseded by ADR-7 (partially)",
        "Superseded by ADR-7. The naming rule still applies.",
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
        "Not accepted",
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


def test_the_report_names_the_records_in_doubt(project):
    project.write("adr/1-a.md", "# A\n\nStatus: Mulling\n")
    project.write("adr/2-b.md", "# B\n\nText.\n")
    project.write("adr/3-c.md", "# C\n\nText.\n")
    project.write("adr/README.md", "# Records\n\nText.\n")
    out = project.okf("import", "adr").out
    assert "warning  adr/1-a.md: the status 'Mulling' is not clear" in out
    assert "warning  adr/2-b.md, adr/3-c.md: no status was found" in out
    assert concept(project, "decisions/1-a").status == "stable"
