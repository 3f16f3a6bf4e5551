"""What the brief spends its room on, what a resume is given, and paths in a prompt."""

from datetime import timedelta

import pytest

from hook_events import Session, add_rules
from okf_memory.format.times import format_time, now

SENTENCE = "is a fact whose sentence runs well past sixty characters, and ends with its reason."


def put(project, concept_id, head="", body=""):
    text = f"---\ntype: Fact\ndescription: This {SENTENCE}\n{head}\n---\n{body}\n"
    project.write(f"knowledge/{concept_id}.md", text)


def start(session, source="startup", **fields):
    return session.send("SessionStart", source=source, **fields).get("additionalContext", "")


@pytest.fixture
def session(project):
    add_rules(project)
    return Session(project)


def test_an_empty_bundle_is_not_to_be_searched(project):
    assert "do not search" in start(Session(project))


def test_sentences_go_to_the_work_in_hand_and_names_to_the_rest(session):
    project = session.project
    for number in range(100):
        put(project, f"notes/fact-number-{number}", body="[A](../z/linked.md)")
    put(project, "notes/zz", "title: Lookups hang")
    put(project, "z/linked")
    for name in ("branch", "dirty", "folder"):
        project.write(f"{name}/a.py", "x = 1\n")
        put(project, f"z/{name}", f"code_refs: [{name}/a.py]")
    project.commit()
    project.git("checkout", "-qb", "topic")
    project.write("branch/a.py", "x = 2\n")
    project.commit()
    project.write("dirty/a.py", "x = 2\n")
    text = start(session, cwd=str(project / "folder"))
    lines = text.partition("Map:\n")[2].splitlines()
    assert [line.split()[1] for line in lines[:4]] == [
        "z/branch",
        "z/dirty",
        "z/folder",
        "z/linked:",
    ]
    assert all(line.endswith(".") for line in lines[: lines.index("By name only:")])
    assert lines[0].endswith(SENTENCE)
    assert "fact-number-99, " in text and "zz (Lookups hang)" in text
    assert "Left out" not in text and "unknown" not in text and "unverified" not in text


def test_only_an_old_concept_without_code_shows_its_age(session):
    for name, days, refs in [("a", 800, ""), ("b", 220, ""), ("c", 30, ""), ("d", 800, "plain.py")]:
        written = format_time(now() - timedelta(days=days))
        put(session.project, name, f"generated: {{by: a/b, at: '{written}'}}\ncode_refs: [{refs}]")
    text = start(session)
    assert "- a [2 years old]: " in text and "- b [7 months old]: " in text and "- c: " in text
    assert text.count(" old]") == 2


def test_a_rule_comes_without_its_related_concepts(session):
    session.project.okf("relate", "rules/errors", "holds/billing", "--desc", "Both are audited")
    text = session.read("api/routes.py")["additionalContext"]
    assert "The constraint in detail." in text
    assert "Related" not in text and "audited" not in text


def test_a_resume_gets_only_what_is_new(session):
    assert "holds/billing" in start(session, "resume")  # no brief is known to have been given
    assert start(session, "resume") == ""
    put(session.project, "news")
    text = start(session, "resume")
    assert "- news: " in text and "holds/billing" not in text
    assert "holds/billing" in start(session, "compact")
    (session.project / "knowledge/holds/billing.md").unlink()
    assert "rules/errors" in start(session, "resume")


@pytest.mark.parametrize(
    "prompt",
    ["Tidy api/routes.py.", "see `./api/routes.py:3`", "add api/new.py", "api/routes.pyを直して"],
)
def test_a_path_in_a_prompt_brings_its_rules(session, prompt):
    text = session.send("UserPromptSubmit", prompt=prompt)["additionalContext"]
    assert "The constraint in detail." in text


def test_a_long_task_still_finds_its_concept(session):
    task = "Swap the stateless tokens and their rotating keys for a table. "
    task += " ".join(f"Mind requirement{letter}." for letter in "abcdefghijklmnopqrst")
    assert (
        "decisions/sessions" in session.send("UserPromptSubmit", prompt=task)["additionalContext"]
    )


def test_the_folders_of_a_path_are_not_its_subject(session):
    assert session.send("UserPromptSubmit", prompt="Tidy stateless/sessions/mail.py") == {}
    assert session.send("UserPromptSubmit", prompt="Explain stateless/sessions") != {}


def test_rules_with_no_files_get_their_text_first(session):
    for number in range(30):
        put(session.project, f"general/r{number}", "governance: constraint")
        put(session.project, f"notes/fact-number-{number}")
    assert start(session).count("- general/r") == 30


@pytest.mark.parametrize("head", ["governance: constraint\nstatus: deprecated", "title: Note"])
def test_a_resume_names_a_withdrawn_rule_once(session, head):
    put(session.project, "npm", "governance: constraint")
    start(session)
    put(session.project, "npm", head)
    assert "no longer bind:\n<okf-memory>\nnpm\n" in start(session, "resume")
    assert start(session, "resume") == ""


def test_a_resume_shows_a_rule_that_broke(session):
    session.project.write("gone.py", "x = 1\n")
    put(session.project, "npm", "governance: constraint\ncode_refs: [gone.py]")
    session.project.commit()
    start(session)
    (session.project / "gone.py").unlink()
    assert "npm [constraint, broken" in start(session, "resume")


def test_a_rule_keeps_its_own_words_under_related(session):
    body = "## Related\n\n- Never rename [a](a.md)\n- Related to [Z](b.md)\n- `x` [Z](c.md)"
    put(session.project, "npm", "governance: constraint\ncode_refs: [api/]", body)
    text = session.send("UserPromptSubmit", prompt="Tidy api/routes.py.")["additionalContext"]
    assert "Never rename" in text and "[Z]" not in text


def test_only_a_brief_without_hooks_says_to_search_by_path(session):
    assert "for_path" not in start(session)
    assert "for_path" in str(session.project.okf("brief"))
