"""`okf log` and `okf changes`, and logs of every shape."""

import pytest

from graphs import over_mcp
from okf_memory.format.log_file import LogEntry, read_log, with_entries
from recording import create

# Each holds one entry, "old", of 1 March.
SHAPES = {
    "plain": "# Log\n\n## 2020-03-01\n* old\n",
    "no final line end": "## 2020-03-01\n\n- old",
    "frontmatter": "---\ntype: Log\n---\n\n## 2020-03-01\n\n- **Update**: old\n",
    "times in headings": "# Log\n\n## 2020-03-01T10:00:00Z\n\n- old\n",
    "dated bullets": "# Log\n\n- 2020-03-01 — old\n",
    "table": "| Date | What |\n|---|---|\n| 2020-03-01 | old |\n",
    "paragraph": "## 2020-03-01\nold\n",
    "BOM and CRLF": "\ufeff## 2020-03-01\r\n* old\r\n",
    "template in a comment": "<!--\n## 2020-03-01\n-->\n\n## 2020-03-01\n* old\n",
}


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("day", ["2020-02-01", "2020-03-01", "2020-04-01"])
def test_a_log_of_any_shape_keeps_every_byte(text, day):
    entry = LogEntry(f"{day}T12:00:00Z", "Note", "new")
    added = with_entries(text, [entry])
    remaining = iter(added)
    assert all(character in remaining for character in text)
    assert added.startswith("\ufeff") == text.startswith("\ufeff")
    assert added.count("\r") in (0, added.count("\n"))
    assert sorted(read_log(added)) == sorted([entry, *read_log(text)])
    assert ("2020-03-01", "old") in [(e.at[:10], e.text) for e in read_log(added)]
    assert "new" not in added.partition("-->")[0] or "-->" not in added


def test_log_tells_who_when_and_why_across_moves(project):
    create(project, "a", "--actor", "agent/one", "--change-note", "first draft")
    project.commit("Record a")
    project.okf("move", "a", "x/b", "--actor", "agent/two")
    project.commit("File it")
    project.git("checkout", "-q", "-b", "topic")
    project.okf("update", "x/b", "--desc", "New.", "--change-note", "the limit rose")
    create(project, "unrelated")
    events = project.json("log", "x/b")
    assert project.json("log", "a") == events
    assert [(e["op"], e["actor"], e["source"]) for e in events if e["source"] != "git"] == [
        ("Update", "agent/cli", "pending"),
        ("Move", "agent/two", "log.md"),
        ("Creation", "agent/one", "log.md"),
    ]
    commits = [(e["text"].split(" ", 1)[1], e["actor"]) for e in events if e["source"] == "git"]
    assert commits == [("File it", "Tester"), ("Record a", "Tester")]
    assert events[0]["text"].endswith("— the limit rose")


def test_a_concept_does_not_inherit_the_commits_of_one_like_it(project):
    for name in "a", "b":
        create(project, name, "--body", "The same template.\n" * 30)
        project.commit(f"Add {name}")
    assert "Add a" not in project.okf("log", "b").out


def test_notes_are_ranked_by_a_query(project):
    for note in "Tuned the cache", "Outage: the cache ran out of memory", "Renamed a queue":
        project.okf("log", "--add", note)
    found = project.json("log", "--query", "cache outages")
    assert [event["text"][:5] for event in found] == ["Outag", "Tuned"]
    assert project.json("log", "--query", "nothing") == []
    assert len(project.json("log", "knowledge", "--limit", "2")) == 2
    project.okf("log", "never-was", status=1)
    project.okf("log", "--add", " ", status=1)


def test_changes_groups_operations_under_present_ids(project):
    for name in "a", "b", "gone":
        create(project, name)
    project.okf("relate", "a", "b", "--change-note", "why")
    project.okf("move", "a", "c")
    project.okf("log", "c", "--add", "Discussed")
    (project / "knowledge/gone.md").unlink()
    report = project.json("changes", "--since", "1h")
    found = {change["concept_id"]: change for change in report["changes"]}
    assert found.keys() == {"b", "c", "gone"} and found["gone"]["deleted"]
    assert [{k: v for k, v in done.items() if k != "at"} for done in found["c"]["operations"]] == [
        {"op": "create"},
        {"op": "relate", "note": "why", "target": "b"},
        {"op": "move", "target": "c"},
        {"op": "note", "note": "Discussed"},
    ]
    limited = project.json("changes", "--since", "1h", "--limit", "1")
    assert (limited["total"], len(limited["changes"])) == (3, 1)


def test_changes_reads_a_log_written_by_hand(project):
    project.write("knowledge/notes/a.md", "---\ntype: Fact\n---\n")
    project.write("knowledge/log.md", "- 2020-03-01 — From `CHANGELOG.md`, wrote `a.md`.\n")

    def changed(since, until):
        report = project.json("changes", "--since", since, "--until", until)
        return [change["concept_id"] for change in report["changes"]]

    assert changed("2020-03-01T15:00:00Z", "2020-03-01") == ["notes/a"]
    assert changed("2020-03-02", "9999-12-31") == []


@pytest.mark.parametrize(
    "period", [["yesterday"], ["0001-01-01T00:00+05:00"], ["2020-02-01", "--until", "2020-01-01"]]
)
def test_a_bad_period_is_refused(project, period):
    assert project.json("changes", "--since", *period, status=1)["status"] == "error"


@pytest.mark.parametrize("limit", [0, -1])
def test_a_limit_below_one_is_refused(project, limit):
    changes = project.okf("changes", "--since", "1h", "--limit", str(limit), status=1)
    assert f"The limit is {limit}. Give a number from 1 to 500." in changes.err
    log = project.okf("log", "--limit", str(limit), status=1)
    assert f"The limit is {limit}. Give a number of 1 or more." in log.err


def test_a_limit_of_changes_over_mcp_is_refused_only_below_one(project):
    create(project, "a")
    too_low, too_high = over_mcp(
        project,
        ("okf_changes", {"since": "1h", "limit": 0}),
        ("okf_changes", {"since": "1h", "limit": 501}),
    )
    assert too_low["isError"]
    assert too_low["content"][0]["text"] == "The limit is 0. Give a number from 1 to 500."
    assert not too_high.get("isError")
