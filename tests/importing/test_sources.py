import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from importing import AGENTS, body, bundle_text, concept, home, memory_folder, outcomes, shop
from okf_memory.importing.sections import cut_into_sections
from okf_memory.store.scope_folders import local_bundle, user_bundle

__all__ = ["home", "shop"]

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def test_each_section_is_a_concept_bound_to_the_paths_it_names(shop):
    shop.okf("agents", "init")
    source = shop.read("AGENTS.md")
    assert outcomes(shop, "AGENTS.md") == {
        f"instructions/{name}": "created" for name in ("shop", "testing", "billing")
    }
    testing, billing = concept(shop, "instructions/testing"), concept(shop, "instructions/billing")
    assert testing.refs == ["scripts/test.sh", "tests/data/"]
    assert testing.description == "Run `scripts/test.sh` before each commit."
    assert testing.fields["sources"] == [
        {"resource": "../../AGENTS.md", "title": "AGENTS.md > Testing"}
    ]
    assert body(shop, testing.id).strip() in AGENTS
    assert (billing.refs, billing.governance) == (["src/billing.py"], "context")
    assert "(../../docs/guide.md#rounding)" in body(shop, billing.id)
    assert "OKF AGENT MEMORY" in source and "Project memory" not in bundle_text(shop)
    assert shop.read("AGENTS.md") == source
    assert shop.json("validate", "--strict", "--drift")["warnings"] == []
    assert shop.json("show", billing.id)["freshness"] == "fresh"


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            ["# A", "## B", "### C", "#### D", "##", "", "text", "===", "---", "```", "> ## q"]
        )
        | st.just("\n".join(["long"] * 70)),
        max_size=20,
    )
)
def test_sections_hold_every_line_once_and_in_order(lines):
    text = "\n".join(["## Start", "prose", "", *lines])
    sections = cut_into_sections(text, ())
    assert "\n".join(section.text for section in sections).split() == text.split()


@pytest.mark.parametrize("saved", ["\ufeff" + AGENTS, AGENTS.replace("\n", "\r\n")])
def test_a_file_saved_another_way_is_the_same_source(shop, saved):
    shop.okf("import", "AGENTS.md")
    shop.write("AGENTS.md", saved)
    assert set(outcomes(shop, "AGENTS.md").values()) == {"unchanged"}


def test_dry_run_writes_nothing_in_any_scope(shop, tmp_path):
    shop.write("CLAUDE.local.md", "I like tabs.\n")
    before = shop.files()
    assert shop.json("import", ".", "--as", "instructions", "--dry-run")["counts"]["created"] == 5
    assert shop.files() == before
    assert shop.json("search", "tabs") == []


@pytest.mark.parametrize(
    ("path", "head", "refs"),
    [
        (
            ".cursor/rules/a.mdc",
            "globs: *.ts,src/**/*.{js,jsx}\nalwaysApply: false",
            ["**/*.ts", "src/**/*.{js,jsx}"],
        ),
        (".cursor/rules/a.mdc", "globs: [*.ts, lib/**]", ["**/*.ts", "lib/**"]),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ["**"]),
        (".cursor/rules/a.mdc", "description: Use: this\nglobs:", []),
        ("web/.cursor/rules/a.mdc", 'globs: ["*.css"]', ["web/**/*.css"]),
        (
            ".claude/rules/a.md",
            'paths:\n  - "/src/**"\n  - "!src/x"\n  - ../up',
            ["src/**", "!src/x"],
        ),
        (".claude/rules/a.md", "paths:\n  - src/**\n  - !src/x/", ["src/**", "!src/x/"]),
        (".cursor/rules/a.mdc", "globs: *.ts, !*.d.ts", ["**/*.ts", "!**/*.d.ts"]),
        (".claude/rules/a.md", 'paths: ["!gen/**"]', ["**", "!gen/**"]),
        (".claude/rules/a.md", "paths:\n  - **/*.go\n  - **/go.mod", ["**/*.go", "**/go.mod"]),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py"', ["**/*.py"]),
    ],
)
def test_a_rules_globs_become_refs(project, path, head, refs):
    project.write(path, f"---\n{head}\n---\n# Rule\n\nPrefer small functions.\n")
    (concept_id,) = outcomes(project, path)
    rule = concept(project, concept_id)
    assert (rule.id.rpartition("/")[2], rule.refs) == ("a", refs)
    assert rule.governance == ("constraint" if refs else "context")
    assert head in body(project, concept_id)


def test_decisions_keep_their_status_and_successor(project):
    nygard = "# {}\n\n## Status\n\n{}\n\n## Decision\n\nWe will do it.\n"
    records = {
        "0001-a": nygard.format("1. A", "Superceded by [2. B](0002-b.md)"),
        "0002-b": nygard.format("2. B", "Accepted\n\nSupercedes [1. A](0001-a.md)"),
        "0003-c": '---\nstatus: "superseded by ADR-0004"\n---\n# C\n\nText.\n',
        "0004-d": "# D\n\n* Status: proposed\n\nText.\n",
        "0005-e": "# E\n\n**Status:** Rejected\n",
        "0006-f": nygard.format("6. F", "Partly superseded"),
        "0007-g": "# G\n\n| Status | Superseded |\n|---|---|\n",
        "0008-h": "# H\n\nSupersedes: ADR 7\n\n```\nStatus: rejected\n```\n",
        "0009-i": nygard.format("9. I", "Superseded by 9"),
        "template": "# Title\n\n* Status: superseded by [x](x.md)\n",
    }
    for name, text in records.items():
        project.write(f"doc/adr/{name}.md", text)
    project.okf("import", "doc/adr")
    found = [concept(project, f"decisions/{name}") for name in records]
    assert [(c.status, c.text("superseded_by")) for c in found] == [
        ("deprecated", "0002-b.md"),
        ("stable", ""),
        ("deprecated", "0004-d.md"),
        ("draft", ""),
        ("deprecated", ""),
        ("stable", ""),
        ("deprecated", "0008-h.md"),
        ("stable", ""),
        ("deprecated", ""),
        ("draft", ""),
    ]
    assert (found[0].description, found[-1].type) == ("We will do it.", "Reference")
    project.okf("validate", "--strict")


def test_auto_memory_is_split_between_the_project_and_the_user(shop, home):
    folder = memory_folder(home, shop)
    note = "---\nname: {0}\nmetadata:\n  type: {1}\n  originSessionId: s-123\n---\n{2}\n"
    freeze = f"Freeze {shop.root}/src/billing.py, log in {home}/x. [[bug_board]] [me](role.md)"
    for name, kind, text in [
        ("freeze", "project", freeze),
        ("bug_board", "reference", "Bugs are on the board."),
        ("role", "user", "Is a zookeeper."),
        ("terse", "feedback", "Wants zoological brevity."),
    ]:
        (folder / f"{name}.md").write_text(note.format(name, kind, text))
    (folder / "old.md").write_text("Zoos, free-form.\n")
    (folder / "MEMORY.md").write_text("- [Merge freeze](freeze.md) — until March\n", "utf-8")
    assert set(outcomes(shop, "auto-memory")) == {
        *("memory/freeze", "memory/bug-board"),
        *("user:memory/role", "user:memory/terse", "user:memory/old"),
    }
    shared = concept(shop, "memory/freeze")
    assert (shared.title, shared.description) == ("Merge freeze", "until March")
    assert body(shop, shared.id).strip() == (
        "Freeze src/billing.py, log in ~/x. [[memory/bug-board]] [me](unresolved:role.md)"
    )
    assert shared.refs == ["src/billing.py"]
    assert set(outcomes(shop, folder).values()) == {"unchanged"}
    for words in (["--as", "markdown"], ["--scope", "project"], ["--as", "instructions"]):
        shop.okf("import", home / ".claude", *words)
    for private in ("zookeeper", "zoological", "someone", str(shop.root)):
        assert private not in bundle_text(shop)
    assert "s-123" not in shop.read("knowledge/memory/freeze.md")
    shop.okf("validate", "--strict")


def test_personal_files_never_reach_the_project(shop, home):
    (home / ".claude").mkdir()
    (home / ".claude" / "CLAUDE.md").write_text("I keep zebras.\n")
    shop.write("CLAUDE.local.md", "My zebras live in `src/billing.py`.\n")
    before = bundle_text(shop)
    for source in ("CLAUDE.local.md", home / ".claude" / "CLAUDE.md"):
        (address,) = outcomes(shop, source, "--scope", "project")
        assert address.startswith("user:instructions/")
    assert bundle_text(shop) == before
    assert len(shop.json("search", "zebras")) == 2


def test_ignored_files_and_links_out_stay_private_unless_asked(shop, home):
    (home / "diary.md").write_text("Dear diary.\n")
    shop.write(".gitignore", "docs/mine.md\n")
    shop.write("docs/mine.md", "Scratch.\n")
    (shop / "docs/link.md").symlink_to(home / "diary.md")
    report = shop.json("import", "docs")
    assert [c["concept_id"] for c in report["concepts"]] == [
        "notes/docs/guide",
        "user:notes/project/docs/mine",
    ]
    assert "docs/link.md" in report["skipped"][0]
    assert list(outcomes(shop, "docs/link.md")) == ["user:notes/link"]
    assert list(outcomes(shop, "docs/mine.md", "--scope", "project")) == ["notes/mine"]


def test_a_refusal_in_one_scope_leaves_the_other_unwritten(shop):
    shop.write("CLAUDE.local.md", "I keep zebras.\n")
    shop.write("knowledge/.okf-memory/settings.json", '{"format": 1, "fold": "never"}')
    before = shop.files()
    assert "on-write" in shop.okf("import", ".", "--as", "instructions", status=2).err
    assert shop.files() == before
    assert shop.json("search", "zebras") == []


def test_secrets_are_held_back_and_never_printed(project):
    project.write("AGENTS.md", f"## Deploy\n\nUse {TOKEN} to push.\n")
    out = project.okf("import", "AGENTS.md").out
    assert "AGENTS.md:3: a GitHub token" in out
    assert "Use [redacted] to push." in body(project, "instructions/deploy")
    project.write("short.md", "## Deploy\n")
    out += project.okf("import", "AGENTS.md", "--slimmed", "short.md", status=1).out
    assert TOKEN not in out + bundle_text(project)


def test_a_sources_frontmatter_has_no_authority(project):
    head = "type: Rule\ngovernance: hold\ncode_refs: [src]\nverified: [{by: 'human:a', at: 2099}]"
    project.write("convention/a.md", f"---\n{head}\n---\nText.\n")
    (concept_id,) = outcomes(project, "convention")
    shown = project.json("show", concept_id)
    assert (concept(project, concept_id).governance, shown["trust_tier"]) == (
        "context",
        "unverified",
    )
    assert head in body(project, concept_id)


def test_a_markdown_folder_keeps_its_links_and_names_what_it_skips(project):
    links = "[b](<sub/Café menu.md#x>) [dead](gone.md) [site](/guide/a.md) ![i](i.png) `[c](c.md)`"
    project.write("docs/index.md", f"# Home\n\n{links}\n")
    project.write("docs/sub/Café menu.md", "[up](../index.md)\n")
    project.write("docs/sub/café-menu.md", "Another.\n")
    project.write("docs/i.png", b"\x89")
    project.write("docs/latin.md", b"ok\n\xe9\n")
    report = project.json("import", "docs")
    assert report["skipped"] == ["docs/latin.md:2: it is not UTF-8. Save it as UTF-8."]
    assert (report["counts"]["created"], report["other_files"]) == (3, 1)
    assert body(project, "notes/docs/index-notes").endswith(
        "[b](<sub/café-menu.md#x>) [dead](../../../docs/gone.md) [site](unresolved:/guide/a.md) "
        "![i](../../../docs/i.png) `[c](c.md)`\n"
    )
    assert "Another." in body(project, "notes/docs/sub/café-menu-2")
    project.okf("validate", "--strict")
    assert "not UTF-8" in project.okf("import", "docs/latin.md", status=1).err


def test_a_skill_becomes_a_runbook_and_references(project):
    head = "name: release\ndescription: Cut a release"
    project.write("s/release/SKILL.md", f"---\n{head}\n---\nSee [tags](references/tags.md).\n")
    project.write("s/release/references/tags.md", "Tags are signed.\n")
    project.okf("import", "s/release")
    runbook = concept(project, "skills/release/release")
    assert (runbook.type, runbook.description) == ("Runbook", "Cut a release")
    assert concept(project, "skills/release/references/tags").type == "Reference"
    project.okf("validate", "--strict")


def test_the_root_gives_a_starter_bundle_outside_git_too(folder):
    package = {"name": "shop", "description": "Sells", "scripts": {"test": "vitest"}}
    folder.write("package.json", json.dumps(package))
    folder.write("api/pyproject.toml", '[project]\nname = "api"\ndependencies = ["flask"]\n')
    folder.write("cli/go.mod", "module example.com/cli\n")
    folder.write("bad/package.json", "{")
    folder.write("examples/x/package.json", "{}")
    folder.write("README.md", "# Shop\n\nSells things.\n\n## Install\n\nRun it.\n")
    assert "There is no bundle" in folder.okf("import", ".", status=2).err
    folder.okf("init")
    report = folder.json("import", ".")
    assert report["counts"]["created"] == 5 and "bad/package.json" in report["skipped"][0]
    assert concept(folder, "project/packages/package-json").refs == ["package.json"]
    for name, text in [
        ("packages/package-json", "test: vitest"),
        ("packages/api-pyproject-toml", "flask"),
        ("packages/cli-go-mod", "module example.com/cli"),
        ("install", "Run it."),
    ]:
        assert text in body(folder, f"project/{name}")


def test_more_than_a_batch_of_alike_files_takes_no_process_for_each(shop, monkeypatch):
    for number in range(510):
        shop.write(f"notes/{number}.md", "The same, about `src/billing.py`.\n")
    commands, run = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: commands.append(a) or run(*a, **k))
    assert shop.json("import", "notes", "--dry-run")["counts"]["created"] == 510
    assert len(commands) < 30


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("nowhere", 2, "not a file or folder"),
        ("knowledge", 1, "already in the bundle"),
        ("src", 1, "nothing to import"),
        ("auto-memory", 2, "no auto memory"),
    ],
)
def test_what_cannot_be_imported_is_refused(shop, source, status, message):
    assert message in shop.okf("import", source, status=status).err


@pytest.mark.parametrize("scope", ["user", "local"])
@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["AGENTS.md", "--dry-run"], 0),
        (["AGENTS.md", "--overwrite", "typo"], 1),
        (["AGENTS.md", "--actor", "human:ann"], 1),
        (["package.json"], 1),
    ],
)
def test_a_refusal_or_dry_run_makes_no_folder_for_a_personal_scope(shop, scope, words, status):
    shop.write("package.json", "{")
    shop.okf("import", *words, "--scope", scope, status=status)
    assert not os.path.exists(user_bundle())
    assert not os.path.exists(local_bundle(str(shop.root)))
