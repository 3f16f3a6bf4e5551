"""What the first release stored still opens, whole. See fixtures/README.md."""

import json
from pathlib import Path

import pytest

from installing import python
from support import Project

FIXTURES = Path(__file__).parent / "fixtures"
PENDING = "knowledge/.okf-memory/pending"


def fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def unpack(project, name, only=""):
    """Write a fixture's files, or those whose path starts with `only`, into the project."""
    for path, lines in fixture(name).items():
        if not path.startswith(only):
            continue
        if lines is None:
            (project / path).unlink()
        else:
            project.write(path, "".join(lines))


def history(project, *words):
    lines = []
    for event in project.json("log", *words):
        if event["source"] != "git":
            parts = [event["at"], event["op"], event.get("actor", ""), event["text"]]
            lines.append(" | ".join(parts))
    return lines


def assert_concepts(project, expected):
    """Later versions may show more fields than the release did."""
    for concept_id, fields in expected.items():
        shown = project.json("show", concept_id)
        assert {key: shown.get(key) for key in fields} == fields


def assert_answers(project, name):
    expected = fixture(name)
    assert_concepts(project, expected["concepts"])
    assert history(project) == expected["log"]
    for concept_id, events in expected["history"].items():
        assert history(project, concept_id) == events


def pending_entries(project):
    return list((project / PENDING).glob("*.entry"))


@pytest.fixture
def released(repo):
    unpack(repo, "project")
    repo.commit()
    return repo


@pytest.fixture
def branch(released):
    released.git("checkout", "-q", "-b", "topic")
    unpack(released, "branch")
    released.commit()
    return released


@pytest.fixture
def merged(branch):
    branch.git("checkout", "-q", "main")
    branch.git("merge", "-q", "topic")
    return branch


def test_a_bundle_gives_the_same_text_freshness_trust_and_history(released):
    before = released.files()
    assert_answers(released, "expected-project")
    assert released.files() == before


def test_a_bundle_is_valid_and_needs_no_repair(released):
    released.okf("validate")
    released.okf("index", "--check")


def test_a_bundle_checked_out_with_crlf_gives_the_same_freshness_and_trust(released):
    for path, content in released.files().items():
        released.write(path, content.replace(b"\n", b"\r\n"))
    released.commit()
    for concept_id, fields in fixture("expected-project")["concepts"].items():
        shown = released.json("show", concept_id)
        assert shown["freshness"] == fields["freshness"]
        assert shown["trust_tier"] == fields["trust_tier"]


def test_a_hold_still_holds(released):
    released.write("src/billing/tax.py", "VAT_RATE = 0\n")
    released.git("add", "-A")
    assert "holds/billing" in released.okf("guard", "--staged", status=1).out


def test_an_imported_concept_is_found_again(released):
    before = released.files()
    assert released.json("import", "docs/adr")["counts"]["unchanged"] == 1
    assert released.files() == before


def test_pending_entries_are_read(branch):
    assert_answers(branch, "expected-branch")


def test_a_fold_keeps_all_that_the_pending_entries_said(merged):
    assert merged.json("index")["folded"] == 6
    assert pending_entries(merged) == []
    assert_answers(merged, "expected-branch")
    for path, lines in fixture("folded").items():
        if path.endswith(".md"):
            assert merged.read(path) == "".join(lines)


def test_entries_that_the_release_folded_are_not_folded_twice(merged):
    unpack(merged, "folded")
    unpack(merged, "branch", only=PENDING)
    merged.okf("index")
    assert pending_entries(merged) == []
    assert_answers(merged, "expected-branch")


def test_an_index_entry_that_the_release_copied_is_known_as_a_copy(merged):
    unpack(merged, "folded")
    unpack(merged, "project", only="knowledge/decisions/index.md")
    assert "through one queue" in merged.read("knowledge/decisions/index.md")
    merged.okf("index")
    assert "through two queues" in merged.read("knowledge/decisions/index.md")


def test_an_interrupted_write_is_undone(released):
    before = released.files()
    unpack(released, "interrupted")
    assert released.files() != before
    assert_answers(released, "expected-project")
    assert released.files() == before
    assert not (released / "knowledge/.okf-memory/work/journal").exists()


def test_personal_scopes_and_choices_are_kept(released, monkeypatch):
    above = Project(released.root.parent.resolve())
    unpack(above, "personal")
    monkeypatch.setenv("OKF_DATA_DIR", str(above / "data"))

    # Choices name folders by their full path, so they must follow the files here.
    choices = json.loads(above.read("data/choices.json"))
    for key in ("capture", "readable"):
        choices[key] = [str(above / path.removeprefix("/tmp/format-1/")) for path in choices[key]]
    above.write("data/choices.json", json.dumps(choices))

    assert_concepts(released, fixture("expected-personal"))
    assert released.json("config")["capture"] == "on"


@pytest.mark.parametrize("upgrade_first", [False, True])
def test_an_installation_is_removed_and_the_users_files_restored(repo, upgrade_first):
    unpack(repo, "before-install")
    before = repo.files()
    unpack(repo, "installed")
    if upgrade_first:
        repo.okf("bootstrap", "--pack-only")
        assert (repo / ".agents/scripts/okf.py").exists()
        allowed = json.loads(repo.read(".claude/settings.json"))["permissions"]["allow"]
        assert "mcp__okf__okf_review" in allowed
        # The release was given --client cursor and --no-skill.
        assert "okf" in json.loads(repo.read(".cursor/mcp.json"))["mcpServers"]
        assert "preToolUse" in json.loads(repo.read(".cursor/hooks.json"))["hooks"]
        assert not (repo / ".agents/skills").exists()
    repo.okf("bootstrap", "--uninstall")
    assert repo.files() == before


def test_an_upgrade_replaces_a_block_that_was_only_reformatted(repo):
    unpack(repo, "before-install")
    unpack(repo, "installed")
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("\n- ", "\n\n* "))
    assert "Kept" not in repo.okf("bootstrap", "--pack-only").out


@pytest.mark.parametrize("edited", [False, True])
def test_an_upgrade_removes_the_old_program_but_for_an_edited_file(repo, edited):
    unpack(repo, "before-install")
    unpack(repo, "installed")
    module = ".agents/scripts/okf_memory/__init__.py"
    if edited:
        repo.write(module, "# mine\n")
    out = repo.okf("bootstrap", "--pack-only").out
    assert (f"Kept {module}, which you edited." in out) is edited
    assert (repo / ".agents/scripts/okf_memory").exists() is edited
    assert not (repo / ".agents/templates").exists()
    assert "okf version" in python(".agents/scripts/okf.py", "version", cwd=repo.root).stdout
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert len(hooks["SessionStart"]) == 1
