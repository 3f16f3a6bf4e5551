"""What an import must not get wrong, beyond keeping the text."""

import pytest

from importing import AGENTS, body, bundle_text, concept, home, outcomes, shop
from okf_memory.agents_md.managed_block import with_block
from okf_memory.format.log_file import LogEntry, read_log, with_entries
from okf_memory.importing.source_file import parse_source
from okf_memory.importing.sources import rule_files

__all__ = ["home", "shop"]

KIRO = ".kiro/steering/a.md"
WINDSURF = ".windsurf/rules/a.md"
CLINE = ".clinerules/a.md"


def read_rule(path, head):
    return rule_files.read(parse_source(f"/{path}", path, path, f"---\n{head}\n---\nBe brief.\n"))


@pytest.mark.parametrize(
    ("path", "head", "refs"),
    [
        (KIRO, "inclusion: fileMatch\nfileMatchPattern: '*.ts,lib/**'", ("**/*.ts", "lib/**")),
        (KIRO, "inclusion: fileMatch\nfileMatchPattern: '*.c|*.h'", ("**/*.c", "**/*.h")),
        (KIRO, "fileMatchPattern: ['src/**', '!**/*.d.ts']", ("src/**", "!**/*.d.ts")),
        (KIRO, "inclusion: always\nfileMatchPattern: '*.ts'", ("**",)),
        (KIRO, "inclusion: manual\nfileMatchPattern: '*.ts'", None),
        (WINDSURF, "trigger: glob\nglobs: **/a*.py, !gen/**", ("**/a*.py", "!gen/**")),
        (WINDSURF, "trigger: always_on\nglobs:", ("**",)),
        (WINDSURF, "trigger: model_decision\nglobs: '*.ts'", None),
        (f"web/{WINDSURF}", "trigger: glob\nglobs: '*.{js,ts}'", ("web/**/*.{js,ts}",)),
        (".devin/rules/a.md", "trigger: glob\nglobs: src/*.@(js|ts)", ("src/*.{js,ts}",)),
        (CLINE, "paths: []", None),
        (CLINE, "", ("**",)),
        (KIRO, "", ("**",)),
        (f"web/{KIRO}", "title: Stack", ("web/**",)),
        (KIRO, "fileMatchPattern: '**/*.{ts,{js,jsx},py}'", ("**/*.{ts,{js,jsx},py}",)),
        (WINDSURF, "globs: src/**/*.ts src/*.{c, h}", ("src/**/*.ts", "src/*.{c,h}")),
        (WINDSURF, "globs: src/*.py;tests/**", ("src/*.py", "tests/**")),
        (WINDSURF, "globs: '**/My Notes/*.md'", ("**/My Notes/*.md",)),
        (WINDSURF, "globs: src\\api\\*.py", ("src/api/*.py",)),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: True", ("**",)),
        (CLINE, "paths:\n  - 'app/(auth)/\\[id\\]/**'", ("app/(auth)/[id]/**",)),
        (".cline/rules/a.md", "paths: ['src/*.(js|ts)']", ("src/*.{js,ts}",)),
    ],
)
def test_each_clients_rule_keeps_its_files(path, head, refs):
    note = read_rule(path, head)
    assert (note.refs, note.warnings) == (refs, ())
    assert note.governance == ("constraint" if refs else "")


@pytest.mark.parametrize(
    "pattern",
    ["../up/**", "src/!(a|b)/**", "!(gen)/**", "*.+(js|ts)", r".*\.ts$", "~/x/*", ".*test.*"],
)
def test_a_pattern_that_cannot_be_honoured_is_named_and_widens_nothing(pattern):
    note = read_rule(CLINE, f"paths: ['{pattern}', 'lib/**']")
    assert note.refs == ("lib/**",)
    assert f"'{pattern}' is left out" in note.warnings[0]
    assert read_rule(CLINE, f"paths: ['{pattern}', '!gen/**']").refs is None


def test_a_pattern_that_matches_no_file_is_named(shop):
    shop.write(CLINE, "---\npaths: ['src/.*', '.py', '*.py', '!gen/**']\n---\nBe brief.\n")
    warnings = [each["message"] for each in shop.json("import", CLINE)["warnings"]]
    assert [message.split("'")[1] for message in warnings] == ["src/.*", "**/.py"]


@pytest.mark.parametrize(
    "heading",
    ["Never do these", "Don't", "DON’Ts", "Avoid", "Anti-patterns", "What not to do", "❌", "禁止"],
)
@pytest.mark.parametrize("layout", ["# {}", "# Tests\n\n## {}:", "# Tests\n\n**{}**"])
def test_a_description_keeps_a_heading_that_reverses_it(heading, layout):
    text = layout.format(heading) + "\n\n- Mock it.\n- Skip it.\n\n# Always\n\n- Use fixtures.\n"
    note = rule_files.read(parse_source(f"/{CLINE}", CLINE, CLINE, text))
    assert note.description == f"{heading}: Mock it; Skip it."


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("## Db\n\nUse it.\n\n### Never\n\n- Mock it.\n", "Use it. Never: Mock it."),
        ("# Never\n\n## Mail\n\n- Send it.\n\n## Db\n\n- Mock it.\n", "Never: Db: Mock it."),
        ("# Never\n\n- Send it.\n\n# Db\n\n- Mock it.\n", "Mock it."),
    ],
)
def test_a_section_is_described_under_its_own_headings(project, text, description):
    project.write("AGENTS.md", text)
    project.okf("import", "AGENTS.md")
    assert concept(project, "instructions/db").description == description


def test_a_rule_for_matching_files_that_names_none_is_said():
    assert "gives no pattern" in read_rule(KIRO, "inclusion: fileMatch").warnings[0]


def test_a_file_that_kiro_includes_becomes_a_link(shop):
    shop.write(KIRO, "Follow #[[file:src/billing.py]].\n")
    shop.okf("import", KIRO)
    assert body(shop, "rules/a").strip() == "Follow [`src/billing.py`](../../src/billing.py)."
    shop.okf("validate", "--strict")


def test_scan_offers_other_agents_folders_and_no_source_package(project):
    offered = [KIRO, WINDSURF, ".clinerules/a.txt", ".serena/memories/a.md", "memory-bank/a.md"]
    others = ["crates/adrs/CHANGELOG.md", "crates/adrs/src/a.md", ".clinerules/workflows/a.md"]
    for path in offered + others:
        project.write(path, f"About {path}.\n")
    project.write(".gitignore", ".serena/\n")
    offers = {offer["source"]: offer["files"] for offer in project.json("scan")["imports"]}
    assert offers == {path.rpartition("/")[0]: 1 for path in offered}
    assert set(outcomes(project, ".clinerules")) == {"rules/a", "notes/clinerules/workflows/a"}


@pytest.mark.parametrize("path", ["README.md", ".cursor/rules/a.mdc", "docs/a.md", "adr/1-a.md"])
def test_our_block_is_left_out_of_every_kind_of_source(project, path):
    project.write(path, with_block("# Shop\n\nWe sell.\n", "Search memory first."))
    project.okf("import", "." if path == "README.md" else path)
    assert "We sell." in bundle_text(project)
    assert "Search memory" not in bundle_text(project)


def test_a_no_break_space_in_a_heading_cuts_the_same_sections(shop):
    plain = outcomes(shop, "AGENTS.md", "--dry-run")
    shop.write("AGENTS.md", AGENTS.replace("# ", "#\xa0"))
    assert outcomes(shop, "AGENTS.md") == plain
    assert concept(shop, "instructions/testing").description.startswith("Run ")


def test_a_no_break_space_in_a_logs_heading_keeps_its_date():
    log = "# Update Log\n\n##\xa02025-03-01\n* Added a.\n"
    assert read_log(log) == [LogEntry("2025-03-01", "", "Added a.")]
    longer = with_entries(log, [LogEntry("2025-03-01T10:00:00Z", "Update", "b")])
    assert longer.count("##") == 1


@pytest.mark.parametrize("path", ["CLAUDE.md", "adr/1-a.md", ".windsurf/rules/a.md"])
def test_check_fix_binds_no_concept_to_the_file_that_it_replaces(project, path):
    project.write(path, "# Style\n\nPrefer small functions.\n")
    project.commit()
    (concept_id,) = outcomes(project, path)
    project.okf("check", "--fix")
    assert concept(project, concept_id).refs == []
