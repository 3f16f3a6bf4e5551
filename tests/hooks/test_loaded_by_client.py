"""Imported text is not sent to a client that loads it by itself."""

import pytest

from hook_events import Session

FACT = "Refunds in `src/a.py` go through the ledger."
RULE = "Log no bodies."
RULE_FILE = f'---\npaths:\n  - "src/**"\n  - "*.sql"\n---\n# Handlers\n\n{RULE}\n'


@pytest.fixture
def session(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    project.write("src/a.py", "x = 1\n")
    project.write("lib/b.py", "x = 1\n")
    project.write("transcript", '{"version":"2.1.358"}')
    return Session(project)


def bring_in(session, path, text):
    session.project.write(path, text)
    session.project.okf("import", path)


def start(session):
    return session.send("SessionStart", source="startup")["additionalContext"]


def read(session, path="src/a.py", transcript="transcript", **fields):
    arguments = {"file_path": str(session.project / path)}
    fields["transcript_path"] = str(session.project / transcript)
    return str(session.send("PreToolUse", tool_name="Read", tool_input=arguments, **fields))


@pytest.mark.parametrize(
    ("files", "is_sent"),
    [
        ({}, False),
        ({"CLAUDE.md": "@AGENTS.md\n"}, False),
        ({"CLAUDE.md": f"# Mine\n\n## Billing\n\n{FACT}\nSee [b](lib/b.py).\n"}, False),
        ({"CLAUDE.md": f"## Billing\n\n{FACT}\n"}, True),
        ({"CLAUDE.md": "Something else.\n"}, True),
        ({"AGENTS.md": "## Billing\n"}, True),
        ({".claude/settings.json": '{"claudeMdExcludes": ["**/AGENTS.md"]}'}, True),
    ],
)
def test_a_section_is_sent_unless_the_client_has_it(session, files, is_sent):
    bring_in(session, "AGENTS.md", f"## Billing\n\n{FACT}\nSee [b](lib/b.py).\n")
    for path, text in files.items():
        session.project.write(path, text)
    assert (FACT in start(session), FACT in read(session)) == (is_sent, is_sent)


def test_a_rule_that_a_read_brings_is_not_sent_and_turns_no_edit_back(session):
    bring_in(session, ".claude/rules/a.md", RULE_FILE)
    assert RULE in start(session)
    assert RULE not in read(session)
    session.send("PostToolBatch")
    assert session.edit("src/a.py") == {}
    assert RULE in read(session, agent_id="helper")


@pytest.mark.parametrize("paths", ['\n  - "src/**" # handlers', '\n\n  - "src/**"', " src/**"])
def test_a_rules_paths_are_read_as_yaml(session, paths):
    bring_in(session, ".claude/rules/a.md", f"---\npaths:{paths}\n---\n{RULE}\n")
    assert RULE not in read(session)


@pytest.mark.parametrize(
    ("old", "new"), [("<=", ">="), ("Never use", "use"), ("lib/b.py)", "src/b.py)"), ("Not:\n", "")]
)
def test_any_edit_to_a_concept_is_sent(session, old, new):
    rules = "Keep n <= 3.\nNever use X.\nNot:\nSee [b](lib/b.py).\n"
    bring_in(session, "AGENTS.md", f"## Billing\n\n{FACT}\n{rules}")
    path = "knowledge/instructions/billing.md"
    session.project.write(path, session.project.read(path).replace(old, new))
    assert FACT in start(session)


def test_a_rule_that_no_read_has_brought_turns_an_edit_back(session):
    bring_in(session, ".claude/rules/a.md", RULE_FILE)
    start(session)
    assert RULE in session.edit("src/new.py")["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("change", "path"),
    [
        (["--body", "Log nothing."], "src/a.py"),
        (["--desc", "Mind the auditors."], "src/a.py"),
        (["--governance", "hold"], "src/a.py"),
        (["--code-ref", "src/**", "--code-ref", "**/*.sql", "--code-ref", "lib/"], "lib/b.py"),
    ],
)
def test_a_rule_that_says_more_than_its_source_is_sent(session, change, path):
    bring_in(session, ".claude/rules/a.md", RULE_FILE)
    session.project.okf("update", "rules/a", *change)
    assert "rules/a" in read(session, path)


def test_a_rule_that_was_reworded_after_the_client_loaded_it_is_sent(session):
    bring_in(session, ".claude/rules/a.md", RULE_FILE)
    read(session)
    bring_in(session, ".claude/rules/a.md", RULE_FILE + "Nor headers.\n")
    assert "Nor headers." in read(session)


def test_another_clients_rule_is_sent_and_so_is_a_rule_to_another_client(session):
    bring_in(session, ".clinerules/a.md", RULE_FILE)
    assert "rules/a" in read(session)
    bring_in(session, ".claude/rules/b.md", RULE_FILE)
    assert "rules/b" in read(session, transcript="none")
