"""The real Prettier and Biome pass what we install, and their rewriting defeats nothing."""

import pytest

from installing import SHARED, install, run, tree
from okf_memory.clients.registry import OPTIONAL_CLIENT_NAMES
from programs import from_npm, from_pypi
from recording import create, freshness

EVERYTHING = ["--github", *(f"--client={client}" for client in OPTIONAL_CLIENT_NAMES)]
USERS_FILES = {
    "AGENTS.md": "# Ours\n\n- Be kind.\n",
    "CLAUDE.md": "Read the docs.\n",
    ".prettierignore": "dist/\n",
    SHARED: '{\n  "permissions": {\n    "allow": ["Bash(ls)"]\n  }\n}\n',
    ".mcp.json": '{\n  "mcpServers": {\n    "db": { "command": "db" }\n  }\n}\n',
}


@pytest.fixture(scope="session")
def prettier():
    return from_npm("prettier", "3.10.3") / ".bin/prettier"


def use_memory(repo):
    repo.okf("init")
    repo.okf("create", "decisions/a", "--desc", "A *starred* fact.", "--body", "* an\n*  odd list")


@pytest.mark.parametrize("files", [{}, USERS_FILES], ids=["empty", "lived in"])
@pytest.mark.parametrize("flags", [[], [*EVERYTHING, "--no-symlinks"]], ids=["plain", "all"])
def test_prettier_passes_and_uninstall_restores_every_byte(repo, prettier, files, flags):
    for path, text in files.items():
        repo.write(path, text)
    before = tree(repo)
    install(repo, *flags)
    use_memory(repo)
    run(prettier, "--check", ".", cwd=repo.root)
    install(repo, "--uninstall")
    assert {path: what for path, what in tree(repo).items() if "knowledge" not in path} == before


@pytest.mark.parametrize("version", ["1.9.4", "2.6.12"])
@pytest.mark.parametrize("flags", [[], [*EVERYTHING, "--no-symlinks"]], ids=["plain", "all"])
def test_biome_passes_with_the_settings_that_it_starts_with(repo, version, flags):
    biome = from_npm("@biomejs/biome", version) / ".bin/biome"
    run(biome, "init", cwd=repo.root)
    install(repo, *flags)
    use_memory(repo)
    run(biome, "check", ".", cwd=repo.root)


def test_reformatting_defeats_neither_an_upgrade_nor_uninstall(repo, prettier):
    install(repo, *EVERYTHING)
    repo.commit()
    options = ["--ignore-path=none", "--single-quote", "--use-tabs", "--prose-wrap=always"]
    run(prettier, "--write", *options, "--print-width=60", ".", cwd=repo.root)
    run(from_pypi("taplo", "0.9.3"), "format", ".codex/config.toml", cwd=repo.root)
    changed = repo.git("diff", "--name-only").split()
    assert {"AGENTS.md", ".agents/skills/okf-memory/SKILL.md", ".codex/config.toml"} < set(changed)
    assert "up to date" in install(repo).out
    assert "Kept" not in install(repo, "--uninstall").out
    assert tree(repo) == {}


TEXTS = [
    "Plain words.",
    "A *starred* and __strong__ fact about snake_case, `code with *stars*` and <b>, long enough "
    "that it wraps - once, 2. or more + times # over.",
    "Keep src/**/*.py, a/*.js and __init__.py in step with 2 * 3, **bold** and _this_.",
    "日本語の説明です。 " * 6 + "See https://example.com/a_b (really).",
]


@pytest.mark.parametrize("text", TEXTS, ids=["plain", "marks", "globs", "japanese"])
@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--prose-wrap=always"],
        ["--prose-wrap=always", "--print-width=100"],
        ["--end-of-line=crlf", "--single-quote", "--tab-width=4"],
    ],
    ids=["defaults", "wrapped", "wide", "crlf"],
)
def test_no_write_undoes_prettiers_work_in_a_log_or_index(project, prettier, options, text):
    for name in ("a", "b", "c"):
        project.okf("create", f"notes/{name}", "--desc", text, "--allow-duplicate")
    create(project, "table/a")
    rows = "| Page | Description |\n|:-:|-|\n| [a](a.md) | All about table/a. |\n"
    project.write("knowledge/table/index.md", f"# Table\n{rows}")
    project.okf(
        "log", "--add", f"{text} And enough words after it that this line wraps at any width."
    )
    history = project.json("log")
    run(prettier, "--write", *options, "knowledge", cwd=project.root)
    assert project.json("log") == history
    project.okf("index", "--check")

    project.okf("update", "notes/a", "--desc", f"Changed. {text}", "--change-note", text)
    project.okf("update", "table/a", "--desc", text)
    project.okf("create", "new/deep/d", "--title", text, "--desc", text, "--allow-duplicate")
    create(project, "table/b")
    project.okf("relate", "notes/a", "notes/b", "--desc", text)
    project.okf("move", "notes/b", "notes/with-a-much-longer-name")
    project.okf("move", "notes/with-a-much-longer-name", "moved/b")
    project.okf("move", "notes/a", "notes/with-another-long-name")
    project.okf("log", "--add", text)
    (project / "knowledge/notes/c.md").unlink()
    project.okf("index")

    written = project.files()
    lists = ["knowledge/**/index.md", "knowledge/log.md"]
    run(prettier, "--write", *options, *lists, cwd=project.root)
    assert project.files() == written
    index = project.read("knowledge/notes/index.md")
    assert (index.count("]("), index.count("Changed.")) == (1, 1)
    assert "index" not in project.okf("validate", "--drift").out
    project.okf("index", "--check")


def test_prettier_passes_a_plain_concept_and_the_bookkeeping(project, prettier):
    project.write("a.py", "")
    create(project, "a", "--code-ref", "a.py", "--tags", "x,y", "--body", "Some text.\n\n- A list")
    project.commit()
    project.git("switch", "-qc", "topic")
    project.okf("move", "a", "b")
    run(prettier, "--check", "knowledge/b.md", "knowledge/.okf-memory", cwd=project.root)


def test_wrapping_and_requoting_cost_a_concept_no_freshness_or_trust(project, prettier):
    project.write("a.py", "")
    project.commit()
    project.git("switch", "-qc", "topic")
    words = 'Say "hello" to everyone who comes, ' * 4
    project.okf("create", "a", "--code-ref", "a.py", "--desc", words, "--body", f"# Why\n{words}")
    project.okf("verify", "a", "--actor", "agent/reviewer")
    before = project.json("show", "a")
    run(prettier, "--write", "--prose-wrap=always", "--single-quote", ".", cwd=project.root)
    after = project.json("show", "a")
    assert after["hash"] != before["hash"]
    assert (after["trust_tier"], freshness(project, "a")) == (before["trust_tier"], "fresh")
