"""The commands that clients run, run as they would run them, and what keeps them registered."""

import json
import shutil
import sys

import pytest

from installing import LAUNCHER, LOCAL, SHARED, install, python, run, settings
from okf_memory import __version__
from okf_memory.clients.claude_code import hook_commands
from okf_memory.clients.claude_code.settings_layers import runs_our_hooks
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.install.local_hooks import ensure_local_hooks
from support import ROOT, Project

# Stands in for the launcher, to show which one a command found.
ECHO = "import sys; print(sys.argv[1], sys.stdin.read(), {!r}); sys.exit({})"


@pytest.fixture(autouse=True)
def user_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return Project(tmp_path / "claude")


@pytest.fixture
def fresh_clone(repo):
    install(repo)
    repo.commit()
    repo.git("clone", "-q", ".", "../it's a clone")
    return Project(repo.root.parent / "it's a clone")


def hook(hooks, launched_in, event="PreToolUse", status=0, **env):
    command = hooks()[event]["hooks"][0]["command"]
    env |= {"CLAUDE_PROJECT_DIR": launched_in, "OKF_PYTHON": sys.executable}
    return run("sh", "-c", command, cwd=ROOT, stdin="event", status=status, **env).stdout


def test_hook_and_server_find_the_launcher_from_a_subfolder_outside_git(tmp_path):
    project = Project(tmp_path / "it's $a [b] c")
    project.write(LAUNCHER, "import json; " + ECHO.format("found", 0))
    deep = project.write("src/a b/json.py", "raise SystemExit('shadowed')").parent
    assert hook(hook_commands.repository_hooks, deep) == "hook event found\n"
    assert python(*SERVER_ARGUMENTS, cwd=deep).stdout == "mcp  found\n"


def test_a_failing_or_deleted_launcher_never_blocks(repo):
    Project(repo.root.parent).write(LAUNCHER, ECHO.format("someone else's", 0))
    launcher = repo.write(LAUNCHER, ECHO.format("ours", 2))
    hook(hook_commands.repository_hooks, repo.root, "SessionStart", status=1)
    hook(hook_commands.repository_hooks, repo.root, status=0)
    launcher.unlink()
    assert hook(hook_commands.repository_hooks, repo.root) == ""
    warning = json.loads(hook(hook_commands.repository_hooks, repo.root, "SessionStart"))
    assert "not being enforced" in warning["systemMessage"]


def test_a_machine_with_no_python_is_said_to_have_no_holds(fresh_clone):
    command = hook_commands.repository_hooks()["SessionStart"]["hooks"][0]["command"]
    reply = json.loads(run("sh", "-c", command, cwd=fresh_clone.root, OKF_PYTHON="absent").stdout)
    assert "not being enforced" in reply["systemMessage"]
    assert "OKF_PYTHON" in reply["hookSpecificOutput"]["additionalContext"]


def test_the_plugins_hook_runs_only_where_the_repositorys_will_not(fresh_clone, tmp_path):
    plugin = Project(tmp_path / "the plugin")
    plugin.write("scripts/okf.py", ECHO.format("plugin", 0))

    def speaks(folder):
        return bool(hook(hook_commands.plugin_hooks, folder, CLAUDE_PLUGIN_ROOT=plugin.root))

    subfolder = fresh_clone.write("src/a.py", "").parent
    assert (speaks(tmp_path), speaks(fresh_clone.root), speaks(subfolder)) == (True, False, True)
    ensure_local_hooks(str(fresh_clone.root))
    assert not speaks(subfolder)


def test_the_plugins_manifest_matches_the_installer():
    plugin = settings(Project(ROOT), ".claude-plugin/plugin.json")
    assert plugin["version"] == __version__
    assert plugin["hooks"] == {e: [group] for e, group in hook_commands.plugin_hooks().items()}
    assert plugin["mcpServers"]["okf"]["args"] == SERVER_ARGUMENTS


def test_a_fresh_clone_gets_local_hooks_once_and_stays_clean(fresh_clone):
    root, subfolder = str(fresh_clone.root), str(fresh_clone / "src")
    assert runs_our_hooks(root, root) and not runs_our_hooks(root, subfolder)
    assert [ensure_local_hooks(root), ensure_local_hooks(root)] == [True, False]
    assert runs_our_hooks(root, subfolder)
    assert settings(fresh_clone, LOCAL)["hooks"] == settings(fresh_clone)["hooks"]
    assert fresh_clone.git("status", "--porcelain") == ""


def test_a_worktree_gets_them_too(fresh_clone):
    fresh_clone.git("worktree", "add", "-q", "../other")
    other = Project(fresh_clone.root.parent / "other")
    assert ensure_local_hooks(str(other.root))
    assert other.git("status", "--porcelain") == ""


def test_local_settings_that_are_invalid_tracked_or_not_ours_are_left_alone(fresh_clone):
    root = str(fresh_clone.root)
    fresh_clone.write(LOCAL, "{oops")
    assert not ensure_local_hooks(root) and fresh_clone.read(LOCAL) == "{oops"
    fresh_clone.write(LOCAL, "{}")
    fresh_clone.git("add", "--force", LOCAL)
    assert not ensure_local_hooks(root) and fresh_clone.read(LOCAL) == "{}"
    fresh_clone.git("rm", "-f", LOCAL)
    shutil.rmtree(fresh_clone / ".agents")
    assert not ensure_local_hooks(root) and not (fresh_clone / LOCAL).exists()
    assert not runs_our_hooks(root, root)


def test_hooks_active_follows_the_plugin_and_the_off_switch(repo, user_settings):
    root = str(repo.root)
    user_settings.write("settings.json", '{"enabledPlugins": {"okf-memory@okf-memory": true}}')
    assert runs_our_hooks(root, root)
    repo.write(SHARED, '{"disableAllHooks": true}')
    assert not runs_our_hooks(root, root)
    repo.write(LOCAL, '{"disableAllHooks": false}')
    assert runs_our_hooks(root, root)


@pytest.mark.parametrize(
    ("file", "key"), [(".cursor/mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")]
)
def test_an_editors_server_works_in_the_workspace_wherever_it_starts(repo, tmp_path, file, key):
    install(repo, "--client=cursor", "--client=copilot")
    arguments = settings(repo, file)[key]["okf"]["args"]
    arguments = [each.replace("${workspaceFolder}", str(repo.root)) for each in arguments]

    concept = {"concept_id": "queue", "type": "Fact", "title": "Queue", "description": "Jobs."}
    params = {"name": "okf_create", "arguments": concept}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    reply = python(*arguments, cwd=tmp_path, stdin=json.dumps(request) + "\n").stdout
    assert (repo / "knowledge/queue.md").exists(), reply
