"""The hook and the server together: a tool reads and writes in its caller's worktree."""

import json
import os
import shutil

import pytest

from hook_events import Session
from okf_memory.clients.claude_code.hook_commands import OWN_TOOLS, repository_hooks
from okf_memory.clients.server_command import CALLER_FOLDER
from okf_memory.mcp.tools import TOOLS
from okf_memory.mcp.workspace import Workspace
from support import Project


class Client:
    """Launched in a folder, it passes each call through the hook and then to the server."""

    def __init__(self, project, monkeypatch, bundle=None):
        monkeypatch.chdir(project.root)
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
        self.session = Session(project)
        self.workspace = Workspace(bundle)

    def hook(self, folder, name="okf_search", **arguments):
        call = {"tool_name": f"mcp__okf__{name}", "tool_input": arguments}
        return self.session.send("PreToolUse", cwd=str(folder), **call)

    def call(self, caller, name, fails=False, **arguments):
        reply = self.hook(caller.root, name, **arguments)
        assert set(reply) <= {"hookEventName", "updatedInput"}
        result = self.workspace.call(name, reply.get("updatedInput", arguments))
        assert result["isError"] is fails, result
        return result["structuredContent"]

    def found(self, caller, query, **arguments):
        hits = self.call(caller, "okf_search", query=query, **arguments)["results"]
        return [hit["concept_id"] for hit in hits]


def add_worktree(project, path=".claude/worktrees/feat"):
    project.git("worktree", "add", "-q", "-b", "feat", path)
    return Project((project / path).resolve())


@pytest.fixture
def client(project, monkeypatch):
    return Client(project, monkeypatch)


def test_every_tool_is_hooked_under_both_prefixes_and_no_schema_has_the_folder(client):
    prefixes = ("mcp__okf__", "mcp__plugin_okf-memory_okf__")
    assert set(OWN_TOOLS) == {prefix + name for prefix in prefixes for name in TOOLS}
    assert set(OWN_TOOLS) < set(repository_hooks()["PreToolUse"]["matcher"].split("|"))
    assert CALLER_FOLDER not in json.dumps(client.workspace.listing())


@pytest.mark.parametrize("path", [".claude/worktrees/feat", "../beside it"])
def test_every_tool_works_where_its_caller_is(project, client, path):
    tree = add_worktree(project, path)
    tree.write("only_here.py", "x = 1\n")
    made = client.call(tree, "okf_create", concept_id="a", code_refs=["only_here.py"])
    assert made["bundle"] == "knowledge" and "warning" not in made
    client.call(tree, "okf_batch", operations=[{"op": "create", "concept_id": "b"}])
    client.call(tree, "okf_update", concept_id="a", description="Queues drain.")
    client.call(tree, "okf_relate", source_id="a", target_id="b")
    tree.write("only_here.py", "x = 2\n")
    assert client.found(tree, "queues") == ["a"]
    assert client.found(tree, "", for_path=str(tree / "only_here.py")) == ["a"]
    assert client.found(tree, "queues", bundle="knowledge") == ["a"]
    assert client.call(tree, "okf_show", concept_id="a")["outbound"] == ["b"]
    assert client.call(tree, "okf_check", sync=True)["total"] == 1
    assert client.call(tree, "okf_validate")["concept_count"] == 2
    assert client.call(tree, "okf_changes", since="1d")["total"] == 2
    assert client.found(project, "queues") == []
    assert project.git("status", "--porcelain", "knowledge") == ""
    assert os.getcwd() == str(project.root)


def test_the_hook_is_silent_unless_the_caller_is_in_another_worktree(project, client, tmp_path):
    add_worktree(project)
    nested = Project(project / "vendor/lib")
    other = Project(tmp_path / "other")
    for repository in (nested, other):
        repository.git("init", "-q")
        repository.commit()
    others_tree = add_worktree(other)
    for folder in (project.root, project / "knowledge", nested.root, others_tree.root, tmp_path):
        assert client.hook(folder) == {}


def test_a_repository_inside_a_worktree_counts_as_that_worktree(project, client):
    tree = add_worktree(project)
    nested = Project(tree / "vendor/lib")
    nested.git("init", "-q")
    client.call(nested, "okf_create", concept_id="a")
    assert (tree / "knowledge/a.md").exists()


def test_the_local_scope_is_one_for_all_worktrees(project, client):
    client.call(add_worktree(project), "okf_create", concept_id="local:a", description="Queues.")
    assert client.found(project, "queues") == ["local:a"]


def test_a_worktree_is_told_how_to_get_the_bundle_of_the_main_checkout(repo, monkeypatch):
    repo.commit()
    tree = add_worktree(repo)
    repo.okf("init")
    repo.okf("create", "a", "--desc", "Queues drain.")
    repo.commit()
    client = Client(repo, monkeypatch)
    advice = client.call(tree, "okf_search", query="queues")["warning"]
    assert "this worktree's branch lacks: knowledge/" in advice and "init" not in advice
    assert "branch lacks" in str(client.call(tree, "okf_create", fails=True, concept_id="b"))
    assert not (tree / "knowledge").exists()
    tree.git(*advice.rpartition(": git ")[2].split())
    assert client.found(tree, "queues") == ["a"]


def test_a_worktree_without_a_bundle_gets_its_own(repo, monkeypatch):
    repo.commit()
    tree = add_worktree(repo)
    client = Client(repo, monkeypatch)
    assert client.found(tree, "queues") == []
    client.call(tree, "okf_create", concept_id="b")
    assert (tree / "knowledge/b.md").exists() and not (repo / "knowledge/b.md").exists()


def test_a_named_bundle_is_the_same_folder_in_the_callers_worktree(repo, monkeypatch):
    repo.okf("init", "docs/kb")
    repo.commit()
    tree = add_worktree(repo)
    Client(repo, monkeypatch, "docs/kb").call(tree, "okf_create", concept_id="a")
    assert (tree / "docs/kb/a.md").exists()


@pytest.mark.parametrize("lost", [".claude/worktrees/feat", ".git/worktrees/feat"])
def test_a_call_from_a_removed_worktree_is_refused(project, client, lost):
    tree = add_worktree(project)
    client.found(tree, "queues")
    shutil.rmtree(project / lost)
    refusal = client.call(tree, "okf_create", concept_id="a", fails=True)
    assert "Your working folder" in refusal["error"]
    assert not list(project.root.rglob("a.md"))


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_server_that_started_in_a_worktree_follows_the_session_out(
    project, monkeypatch, is_removed
):
    tree = add_worktree(project)
    client = Client(tree, monkeypatch)
    assert client.hook(tree.root) == {}
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    client.session = Session(project)
    if is_removed:
        os.chdir(project.root)
        project.git("worktree", "remove", str(tree.root))
    client.call(project, "okf_create", concept_id="a")
    assert list(project.root.rglob("a.md")) == [project / "knowledge/a.md"]


def test_no_call_reaches_outside_the_repositorys_worktrees(project, client, tmp_path):
    tree = add_worktree(project, "../tree")
    other = Project(tmp_path / "other")
    other.git("init", "-q")
    copy = shutil.copytree(tree.root, tmp_path / "copy")
    (tree / "link").symlink_to(other.root)
    for folder in (other.root, copy, tree / "link", tree / "..", "\0", 7):
        result = client.workspace.call("okf_create", {"concept_id": "a", CALLER_FOLDER: folder})
        assert result["isError"], folder
    for bundle in ("../project/knowledge", "link", str(project / "knowledge")):
        client.call(tree, "okf_create", concept_id="a", bundle=bundle, fails=True)
    assert not list(tmp_path.rglob("a.md"))
