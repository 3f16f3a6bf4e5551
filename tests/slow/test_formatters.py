"""The real Prettier and Biome pass what we install, and their rewriting defeats nothing."""

import pytest

from installing import SHARED, install, run, tree
from okf_memory.clients.registry import OPTIONAL_CLIENT_NAMES
from programs import from_npm, from_pypi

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
