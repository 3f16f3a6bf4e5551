import json
import os
import shlex
import shutil
import sys
import tomllib

import pytest

from installing import LAUNCHER, LOCAL, SHARED, copy_of_source, install, python, run, settings, tree
from okf_memory.clients.registry import OPTIONAL_CLIENT_NAMES
from okf_memory.locations import cache_folder
from support import ROOT, Project

EVERYTHING = ["--github", "--makefile", *(f"--client={client}" for client in OPTIONAL_CLIENT_NAMES)]
SKILL = ".agents/skills/okf-memory/SKILL.md"
MANIFEST = ".agents/okf-memory.json"
USERS_FILES = {
    "AGENTS.md": "\ufeff# Ours\r\n\r\nBe kind.\r\n",
    "CLAUDE.md": "No last line end, é",
    "GEMINI.md": "Gemini\r\n",
    "Makefile": "all:\n",
    ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    SHARED: '\ufeff{\r\n\t"permissions": {"allow": ["Bash(ls)", "mcp__okf__okf_show"]},\r\n'
    '\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "é"}]}]\r\n\t},\r\n'
    '\t"enabledMcpjsonServers": [],\r\n\t"n": 1.50\r\n}',
    LOCAL: '{\n    "model": "opus"\n}\n',
    ".claude/skills/mine/SKILL.md": "mine",
    ".agents/skills/other/SKILL.md": "other",
    ".codex/config.toml": '# mine\nmodel = "x"\n',
    ".vscode/mcp.json": '{\n  // mine\n  "servers": {\n    "a": {}, // why\n  },\n}\n',
    "opencode.jsonc": '{\n  /* mine */\n  "theme": "x"\n}\n',
}


@pytest.fixture
def lived_in(repo):
    for path, text in USERS_FILES.items():
        repo.write(path, text)
    return repo


def clone(repo, *options):
    repo.commit()
    target = repo.root.parent / "a clone"
    repo.git("clone", "-q", *options, ".", str(target))
    return Project(target)


def test_install_gives_claude_code_the_pack_and_commits_nothing_personal(repo):
    assert "/okf-init" in python(ROOT / "install.py", repo.root).stdout
    assert repo.read(".claude/skills/okf-memory/SKILL.md") == repo.read(SKILL)
    assert repo.read(".claude/commands/okf-init.md") == repo.read(".agents/commands/okf-init.md")
    assert "okf_search" in repo.read("AGENTS.md")
    assert "mcp__okf__okf_search" in settings(repo)["permissions"]["allow"]
    assert settings(repo, LOCAL)["hooks"] == settings(repo)["hooks"]
    assert "version" in python(LAUNCHER, "version", cwd=repo.root).stdout
    repo.commit()
    assert repo.git("ls-files", "--others") == LOCAL
    assert not repo.git("ls-files", "*.pyc", "CLAUDE.md", "Makefile", "knowledge")
    for place in (repo.root, ROOT, sys.executable):
        assert not repo.git("grep", "-lF", str(place), check=False)


@pytest.mark.parametrize("flags", [[], ["--no-symlinks"]])
def test_a_second_run_changes_nothing_and_uninstall_restores_every_byte(lived_in, flags):
    before = tree(lived_in)
    install(lived_in, *EVERYTHING, *flags)
    installed = tree(lived_in)
    assert "up to date" in install(lived_in).out
    assert tree(lived_in) == installed
    install(lived_in, "--uninstall")
    assert tree(lived_in) == before


def test_uninstall_leaves_only_the_bundle(folder):
    folder.okf("bootstrap", *EVERYTHING)
    install(folder, "--uninstall")
    assert os.listdir(folder.root) == ["knowledge"]
    assert "not installed" in install(folder, "--uninstall").out


def test_the_users_settings_are_merged_in_their_own_style(lived_in):
    install(lived_in, *EVERYTHING)
    text = lived_in.read(SHARED)
    assert '["Bash(ls)", "mcp__okf__okf_show", "mcp__okf__okf_search", ' in text
    assert '\r\n\t\t"SessionStart": [\r\n' in text and "\n" not in text.replace("\r\n", "")
    assert len(settings(lived_in)["hooks"]["Stop"]) == 2
    assert list(settings(lived_in, ".mcp.json")["mcpServers"]) == ["db", "okf"]
    assert lived_in.read("CLAUDE.md").endswith("é\n\n@AGENTS.md")
    assert lived_in.read("Makefile") == "all:\n"
    assert tomllib.loads(lived_in.read(".codex/config.toml"))["mcp_servers"]["okf"]["args"]
    assert '"okf"' in lived_in.read("opencode.jsonc")
    assert '"$schema"' in lived_in.read("opencode.jsonc")  # or OpenCode would change the file
    assert lived_in.read(".agents/skills/okf-sync/SKILL.md").startswith(
        "---\nname: okf-sync\ndescription: "
    )


def test_what_the_user_adds_later_survives_uninstall(repo):
    install(repo)
    changed = settings(repo)
    changed["permissions"]["allow"].append("Read")
    repo.write(SHARED, json.dumps(changed, indent=2))
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "Mine.\n")
    repo.write(SKILL, "mine")
    assert SKILL in install(repo, "--uninstall").out
    assert settings(repo) == {"permissions": {"allow": ["Read"]}}
    assert (repo.read("AGENTS.md"), repo.read(SKILL)) == ("Mine.\n", "mine")


def test_an_empty_claude_md_gets_the_import_and_stays(repo):
    repo.write(".claude/CLAUDE.md", "")
    install(repo)
    assert repo.read(".claude/CLAUDE.md") == "@../AGENTS.md\n"
    install(repo, "--uninstall")
    assert repo.read(".claude/CLAUDE.md") == ""


def test_a_dry_run_reports_the_real_runs_changes_and_writes_nothing(lived_in):
    before = tree(lived_in)
    planned = lived_in.json("bootstrap", "--dry-run")
    assert tree(lived_in) == before
    assert {**planned, "dry_run": False} == lived_in.json("bootstrap")


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        (SHARED, '{\n"a": 1,\n}', "line "),
        (LOCAL, "{ // no\n}", "not valid JSON"),
        (".mcp.json", '{"mcpServers": []}', "should be an object"),
        (SHARED, '{"permissions": {"allow": null}}', "should be an array"),
        (SHARED, "[]", "should be an object"),
        ("AGENTS.md", "<!-- BEGIN OKF AGENT MEMORY -->\n", "never ends"),
        ("CLAUDE.md", "é".encode("utf-16"), "not UTF-8"),
        (".codex/config.toml", "mcp_servers = {}\n", "TOML"),
        (MANIFEST, "<<<<<<< HEAD", "damaged"),
        (MANIFEST, '{"format": 3}', "newer"),
    ],
)
def test_a_file_that_cannot_be_merged_is_refused_before_any_write(repo, path, content, said):
    repo.write(path, content)
    before = tree(repo)
    error = install(repo, "--client=codex", status=1).err
    assert path in error and said in error
    assert tree(repo) == before


def test_a_write_that_fails_puts_everything_back(lived_in):
    (lived_in / ".cursor/mcp.json").mkdir(parents=True)
    before = tree(lived_in)
    install(lived_in, *EVERYTHING, status=2)
    assert tree(lived_in) == before


def test_an_upgrade_replaces_our_files_and_keeps_the_users_edits(repo, tmp_path):
    older = Project(copy_of_source(tmp_path / "older"))
    for path in ("skills/okf-memory/SKILL.md", "commands/okf-init.md", "templates/agents-block.md"):
        older.write(path, older.read(path) + "Old advice.\n")
    older.write("commands/okf-retired.md", "gone")
    older.write("scripts/okf_memory/__init__.py", '__version__ = "0.0.9"\n')
    commands = "scripts/okf_memory/clients/claude_code/hook_commands.py"
    older.write(commands, older.read(commands).replace("hook || ", "hook || exit 9; "))
    python(older / "install.py", repo.root)
    repo.write(SKILL, "my version")
    python(LAUNCHER, "bootstrap", "--pack-only", cwd=repo.root)

    assert f"Kept your own {SKILL}" in install(repo).out
    assert repo.read(SKILL) == "my version"
    assert "Old advice" not in repo.read(".claude/commands/okf-init.md") + repo.read("AGENTS.md")
    assert not [name for name in tree(repo) if "retired" in name]
    assert "exit 9" not in repo.read(SHARED) + repo.read(LOCAL)
    assert len(settings(repo, LOCAL)["hooks"]["Stop"]) == 1
    assert "newer installer" in python(older / "install.py", repo.root, status=1).stderr


def test_the_users_own_block_server_hook_and_command_are_kept(repo):
    repo.write(".mcp.json", '{"mcpServers": {"okf": {"command": "okf"}}}')
    repo.write(".claude/commands/okf-init.md", "mine")
    install(repo)
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("Project memory", "Our memory"))
    repo.write(SHARED, repo.read(SHARED).replace('"type"', '"timeout": 5, "type"'))
    kept = {path: repo.read(path) for path in ("AGENTS.md", SHARED, ".mcp.json")}
    assert "mcpServers.okf" in install(repo).out
    assert {path: repo.read(path) for path in kept} == kept
    assert repo.read(".claude/commands/okf-init.md") == "mine"
    assert settings(repo, LOCAL)["hooks"] == settings(repo)["hooks"]
    install(repo, "--overwrite-agents-md")
    assert "Project memory" in repo.read("AGENTS.md")


def test_a_checkout_with_crlf_is_not_taken_for_edited(repo):
    repo.write("CLAUDE.md", "Mine.\n")
    install(repo)
    other = clone(repo, "--config", "core.autocrlf=true")
    assert "\r\n" in other.read(SKILL)
    assert "Kept" not in install(other).out
    assert other.git("status", "--porcelain") == ""
    install(other, "--uninstall")
    assert tree(other) == {"CLAUDE.md": b"Mine.\r\n"}


@pytest.mark.parametrize("pair", [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
@pytest.mark.parametrize("symlinks", ["true", "false"])
def test_linked_instruction_files_get_the_block_once_and_no_import(repo, pair, symlinks):
    link, real = pair
    repo.write(real, "Mine.\n")
    (repo / link).symlink_to(real)
    other = clone(repo, "--config", f"core.symlinks={symlinks}")
    install(other)
    assert other.git("diff", "--name-only") == real
    assert other.read(real).count("BEGIN OKF") == 1 and "@AGENTS" not in other.read(real)


def test_a_folder_that_is_yet_to_be_made_follows_the_setting_for_links(repo):
    repo.git("config", "core.symlinks", "false")
    repo.okf("bootstrap", "new/app")
    skill = repo / "new/app/.claude/skills/okf-memory"
    assert (skill / "SKILL.md").is_file()
    assert not skill.is_symlink()


def test_links_checked_out_as_text_become_copies_that_commit_as_files(repo, monkeypatch):
    monkeypatch.setenv("OKF_PYTHON", sys.executable)
    install(repo)
    other = clone(repo, "--config", "core.symlinks=false")
    assert "checked out as text" in other.okf("doctor", status=1).out
    install(other)
    assert other.read(".claude/skills/okf-memory/SKILL.md") == other.read(SKILL)
    other.commit()
    assert "120000" not in [line[:6] for line in other.git("ls-files", "-s").splitlines()]
    other.git("config", "core.symlinks", "true")
    install(other, "--symlinks")
    assert (other / ".claude/skills/okf-memory").is_symlink()


def test_copies_in_place_of_real_links_leave_the_index_alone(repo):
    install(repo)
    repo.commit()
    index = (repo / ".git/index").read_bytes()
    install(repo, "--no-symlinks")
    assert (repo / ".git/index").read_bytes() == index
    repo.commit()
    assert "120000 " not in repo.git("ls-files", "-s")


@pytest.mark.parametrize("runs_again", [False, True])
def test_with_the_index_locked_the_links_can_be_untracked_later(repo, runs_again):
    install(repo)
    other = clone(repo, "--config", "core.symlinks=false")
    other.write(".git/index.lock", "")
    command = install(other).out.partition("First run: ")[2].splitlines()[0]
    (other / ".git/index.lock").unlink()
    if runs_again:
        install(other)
    else:
        other.git(*shlex.split(command)[1:])
    other.commit()
    assert "120000 " not in other.git("ls-files", "-s")


@pytest.mark.parametrize("flags", [[], ["--no-symlinks"]])
def test_a_skills_folder_that_already_links_to_agents_is_enough(repo, flags):
    (repo / ".claude").mkdir()
    (repo / ".claude/skills").symlink_to("../.agents/skills")
    before = tree(repo)
    install(repo, *flags)
    assert repo.read(".claude/skills/okf-memory/SKILL.md") == repo.read(SKILL)
    install(repo, "--uninstall")
    assert tree(repo) == before


def test_nothing_outside_the_repository_is_touched(repo, tmp_path):
    outside = Project(tmp_path / "dotfiles")
    outside.write("settings.json", "{}")
    outside.write("copy.md", (ROOT / "skills/okf-memory/SKILL.md").read_bytes())
    (repo / ".claude").symlink_to(outside.root)
    before = tree(outside)
    assert "outside the repository" in install(repo).out
    manifest = settings(repo, MANIFEST)
    manifest["files"]["../dotfiles/copy.md"] = manifest["files"][SKILL]
    repo.write(MANIFEST, json.dumps(manifest))
    install(repo, "--uninstall")
    assert tree(outside) == before


def test_it_says_when_git_would_not_share_the_settings(repo):
    repo.write(".gitignore", ".claude/\n")
    assert "Git ignores .claude/" in install(repo).out


def test_the_projects_ruff_leaves_our_scripts_alone(repo):
    repo.write("ruff.toml", "line-length = 60\n")
    repo.write("theirs.py", "")
    install(repo)
    python("-m", "ruff", "check", "--select", "E501", ".", cwd=repo.root)


def test_a_missing_folder_and_our_own_are_refused(folder):
    assert "no folder" in install(folder, "typo", status=1).err
    assert "not a project" in install(folder, ROOT, "--dry-run", status=1).err


def test_bootstrap_prints_the_go_tools_shape(folder):
    lines = folder.okf("bootstrap", "demo", "--name", "Demo API").out.splitlines()
    assert lines[:3] == [
        "Successfully bootstrapped OKF Agent Memory in 'demo'!",
        "Created:",
        "  - knowledge/ (index.md, log.md)",
    ]
    assert {"  - AGENTS.md", "  - Makefile"} <= set(lines)
    assert "validate knowledge' or 'make validate'" in lines[-1]
    assert "Demo API" in folder.read("demo/knowledge/index.md")


def test_bootstraps_parts_can_be_left_out_and_stay_out(folder):
    folder.okf("bootstrap", "--no-skill", "--no-agents-md", "--no-makefile", "--no-bundle")
    install(folder)
    assert sorted(os.listdir(folder.root)) == [".agents", ".claude", ".mcp.json", ".prettierignore"]
    assert not (folder / SKILL).exists()


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_search_takes_any_text_as_text(folder):
    folder.okf("bootstrap")
    query = '--x it\'s "a" $(shell touch one) `touch two`; $HOME # \\ é'
    okf = f"OKF='{sys.executable}' {LAUNCHER}"
    assert query in run("make", "search", okf, f"q={query}", cwd=folder.root).stdout
    assert not (folder / "one").exists() and not (folder / "two").exists()
    assert "Conformant" in run("make", "validate", okf, cwd=folder.root).stdout


def test_the_first_concept_starts_the_bundle_and_uninstall_names_what_stays(repo):
    create = "create", "a", "--desc", "A fact."
    assert "no bundle" in repo.okf(*create, status=2).err
    install(repo)
    assert "even in a project that does not use it" in repo.read(".prettierignore")
    assert "+description: A fact." in repo.okf(*create, "--dry-run").out
    repo.okf(*create, "--code-ref", "a.py", "--forbid", "(", status=1)
    repo.okf("update", "a", "--desc", "Another.", status=2)
    assert not (repo / "knowledge").exists()
    repo.okf(*create, cwd=".agents")
    assert "A fact." in repo.read("knowledge/a.md")
    [note] = repo.json("bootstrap", "--uninstall")["notes"]
    assert ".git/info/exclude" in note and cache_folder() in note
