import pytest

from hook_events import add_rules
from okf_memory.audit import rules
from okf_memory.findings import Rule
from okf_memory.search.ranking import Ranker
from okf_memory.store.bundle import Bundle
from okf_memory.write import duplicates

QUEUE = "Failed webhooks are retried from the queue, never inline, since the sender times out."


def concept(project, name, description="", body="", head="type: Fact"):
    text = f"---\n{head}\ndescription: {description}\n---\n\n{body}\n"
    project.write(f"knowledge/{name}.md", text)


def findings(project, rule):
    return project.json("check", "--rule", rule, status=None)["findings"]


@pytest.mark.parametrize(
    ("body", "is_history"),
    [
        ("We renamed Ledger to Journal on June 16.", True),
        ("On 2026-03-01 the queue was replaced by cron.", True),
        ("- 2026-03-01: switched to Postgres", True),
        ("The cache was dropped in Sept. 2026.", True),
        ("Update (3 May): it is quick.", True),
        ("The cache was dropped last week.", True),
        ("The certificate expires on 2027-06-16.", False),
        ("The v1 API will be removed on June 16.", False),
        ("```\nrenamed a to b on June 16\n```", False),
    ],
)
def test_history_is_told_from_a_date_that_is_a_fact(project, body, is_history):
    concept(project, "a", body=f"Intro.\n\n{body}")
    assert [found["line"] for found in findings(project, "history")] == [8] * is_history


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        (QUEUE, QUEUE.replace("since", "because"), "duplicate"),
        (
            "Access tokens expire after 15 minutes.",
            "Access tokens expire after 60 minutes.",
            "contradiction",
        ),
        (
            "Always run migrations inside a transaction.",
            "Never run migrations inside a transaction.",
            "contradiction",
        ),
    ],
)
def test_pairs(project, first, second, rule):
    concept(project, "one", first)
    concept(project, "two", second)
    concept(project, "three", "Invoices are numbered by region.")
    (finding,) = findings(project, rule)
    assert (finding["file"], "two.md" in finding["message"]) == ("knowledge/one.md", True)


@pytest.mark.parametrize(
    "text",
    ["---\ntitle: A\n---\nText.\n", "Text.\n", "---\ntype:\ncode_refs: ['*.py']\n---\n"],
)
def test_a_file_without_a_type_fails_check_as_it_does_validate(project, text):
    project.write("knowledge/a.md", text)
    project.write("knowledge/README.md", "Not meant as a concept.\n")
    project.okf("validate", status=1)
    report = project.json("check", "--rule", "no-type", status=1)
    assert [found["file"] for found in report["findings"]] == ["knowledge/a.md"]


def test_whatever_fails_validate_fails_check():
    for rule in vars(rules).values():
        if isinstance(rule, Rule) and rule.in_validate == "error":
            assert rule.severity == "error"


def test_sentences_contradict_across_endings_and_until_one_is_mended(project):
    concept(project, "one", "On vans.", "Intro.\n\nSo. The worker retries failed uploads daily.")
    concept(project, "two", "On tax.", "The workers don’t retry a failed upload daily!")
    for _ in range(2):
        assert [found["line"] for found in findings(project, "contradiction")] == [8]
    concept(project, "two", "On tax.", "The workers retry a failed upload daily!")
    assert findings(project, "contradiction") == []


def test_a_copied_paragraph_is_found(project):
    concept(
        project, "one", "About deliveries.", f"Unlike text on parcels and vans.\n\n{QUEUE} {QUEUE}"
    )
    concept(project, "two", "Tax rounding rules.", f"{QUEUE}\n{QUEUE}\n\n" + "Other matter. " * 9)
    assert [found["line"] for found in findings(project, "duplicate")] == [8]


def test_findings_are_ranked_capped_and_keep_their_ids(project):
    add_rules(project)
    for number in range(12):
        project.write(f"jobs/j{number}.py", "")
        concept(project, f"n{number}", body="[gone](gone.md)")
    concept(project, "big", body="word " * 4_000)
    concept(project, "torn", body="<<<<<<< a\nx\n=======\ny\n>>>>>>> b")
    (project / "core/auth.py").unlink()
    report = project.json("check", status=1)
    ranked = list(dict.fromkeys(found["rule"] for found in report["findings"]))
    assert ranked == ["conflict", "broken", "broken-link", "uncovered", "oversized", "orphan"]
    assert report["left_out"]["broken-link"] == 4
    assert all(found["fix"] for found in report["findings"])
    concept(project, "n0", body="Moved down.\n\n[gone](gone.md)")
    again = project.json("check", status=1)
    assert [f["id"] for f in again["findings"]] == [f["id"] for f in report["findings"]]


def test_fix_makes_mechanical_repairs_and_nothing_else(project):
    project.git("remote", "add", "origin", "git@localhost:org/app.git")
    for path in ("src/a.py", "src/b.py", "README.md"):
        project.write(path, path)
    concept(project, "slip", "Frozen: ask first", head="type: Fact # kept")
    concept(project, "hopeless", "x", head="type: [Fact")
    concept(project, "old", "Old.", head="type: Fact\ntimestamp: 2026-01-02")
    sources = ["repo://src/a.py", "https://localhost/org/app/blob/main/src/b.py#L3", "PR 7"]
    sources.append("https://localhost/someone/else/blob/main/README.md")
    listed = "".join(f"\n  - resource: {source}" for source in sources)
    concept(project, "cites", "Cites.", head=f"type: Fact\nsources:{listed}")
    project.commit()
    project.write("src/a.py", "edited since")
    before = project.files()
    assert len(project.json("check", "--fix", status=1)["repaired"]) == 3
    quoted = before["knowledge/slip.md"].replace(b"Frozen: ask first", b'"Frozen: ask first"')
    assert project.files()["knowledge/slip.md"] == quoted
    assert project.files()["knowledge/hopeless.md"] == before["knowledge/hopeless.md"]
    assert project.json("show", "old")["generated"]["at"] == "2026-01-02T00:00:00Z"
    project.commit()
    cites = project.json("show", "cites")
    assert cites["code_refs"] == ["src/a.py", "src/b.py"]
    assert cites["drifted_files"] == ["src/a.py"]
    assert project.json("check", "--fix", status=1)["repaired"] == []


def test_fix_follows_a_concept_moved_on_another_branch(project):
    project.okf("create", "old")
    project.okf("move", "old", "deep/new")
    concept(project, "late", body="See [it](old.md#part).")
    project.okf("check", "--fix")
    assert "(deep/new.md#part)" in project.read("knowledge/late.md")


def test_fix_quotes_every_slip_of_a_real_bundle(folder):
    folder.copy_bundle("okf-studio")
    assert len(findings(folder, "unreadable")) == 8
    folder.okf("check", "--fix")
    assert findings(folder, "unreadable") == []


def test_create_refuses_a_near_duplicate_and_mentions_the_similar(project):
    project.okf("create", "retries", "--title", "Webhook retries", "--desc", QUEUE)
    again = (
        "create",
        "again",
        "--title",
        "Retrying webhooks",
        "--desc",
        QUEUE.replace("since", "as"),
    )
    assert project.json(*again, status=1)["duplicate_of"] == "retries"
    near = "--title", "Webhook queue", "--desc", "The queue for failed webhooks holds a day's work."
    assert project.json("create", "near", *near)["similar"] == ["retries"]
    project.okf(*again, "--allow-duplicate")


def test_create_finds_a_duplicate_by_its_rarest_words(project, monkeypatch):
    monkeypatch.setattr(duplicates, "_MOST_MATCHES", 0)
    monkeypatch.setattr(duplicates, "_FEWEST_QUERY_WORDS", 2)
    concept(project, "retries", QUEUE)
    for number in range(8):
        concept(project, f"n{number}", "Failed webhooks wait in the queue.")
    scorer = Ranker([Bundle(str(project / "knowledge"))]).scorer
    query = "Failed webhooks unheard inline queue sender"
    assert duplicates._without_common_words(query, scorer) == "unheard inline sender"
    assert project.json("create", "again", "--desc", QUEUE, status=1)["duplicate_of"] == "retries"


@pytest.mark.parametrize("rule", ["bad-axiom", "undeclared-relation"])
def test_a_vocabulary_rule_can_be_asked_for_when_it_finds_nothing(project, rule):
    assert project.json("check", "--rule", rule)["findings"] == []


def test_a_limit_of_nought_gives_only_the_counts(project):
    concept(project, "old", "Old.", head="type: Fact\ntimestamp: 2026-01-02")
    report = project.okf("check", "--limit", "0").out
    assert "old.md" not in report
    assert "1 concept(s)" in report


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("check --fix --rule nope", "There is no rule 'nope'"),
        ("check --fix --rule legacy", "There is no rule 'legacy'"),
        ("check --fix --limit -1", "--limit is -1"),
        ("sync --limit 0", "--limit is 0"),
        ("sync --budget -1", "--budget is -1"),
        ("sync --since nope", "not a revision"),
        ("validate --stale-within soon", "not a time"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(project, words, cause):
    concept(project, "old", "Old.", head="type: Fact\ntimestamp: 2026-01-02")
    before = project.files()
    assert cause in project.okf(*words.split(), status=1).err
    assert project.files() == before
    assert len(project.json("check", "--fix")["repaired"]) == 1


def test_findings_on_prose_follow_an_edit_of_one_concept(project):
    def pairs(rule):
        return [found["file"] for found in findings(project, rule)]

    claim = "Failed webhook deliveries are retried {} times."
    paragraph = f"{QUEUE} The worker drains it each night, and reports what remains to the owner."
    concept(project, "a", "Invoices.", f"{claim.format(3)}\n\n{paragraph}")
    concept(project, "b", "Refunds.", claim.format(3).lower())
    concept(project, "c", "Taxes.", "Rates are rounded half up. " + " ".join(map(str, range(40))))
    assert pairs("contradiction") == pairs("duplicate") == pairs("history") == []
    concept(project, "b", "Refunds.", claim.format(5))
    assert pairs("contradiction") == ["knowledge/a.md"]
    concept(project, "c", "Taxes.", f"We renamed Rates on June 16.\n\n{paragraph}")
    assert pairs("contradiction") == pairs("duplicate") == ["knowledge/a.md"]
    assert pairs("history") == ["knowledge/c.md"]
    (project / "knowledge/a.md").unlink()
    assert pairs("contradiction") == pairs("duplicate") == []


def test_a_concept_that_code_leads_to_is_no_orphan_and_nor_is_a_glossary(project):
    project.write("a.py", "x = 1\n")
    project.okf("create", "bound", "--desc", "Prices are cents.", "--code-ref", "a.py")
    project.okf("create", "glossary", "--type", "Glossary", "--desc", "Our words.")
    check = ("--forbid-command", "^npm", "--example", "npm install")
    project.okf("create", "convention/pnpm", "--desc", "Use pnpm.", *check)
    project.okf("validate", "--strict")
    project.okf("create", "loose", "--desc", "Nothing leads here.")
    assert project.json("validate")["orphans"] == project.json("graph")["orphans"] == ["loose"]
