import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from hook_events import add_rules
from okf_memory import limits
from okf_memory.mcp.protocol import HANDSHAKE_VERSIONS
from support import LAUNCHER


class Server:
    def __init__(self, project, *words):
        self.process = project.spawn("mcp", *words, stdin=subprocess.PIPE)

    def line(self, text):
        self.process.stdin.write(text + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        return self.line(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        )

    def call(self, name, fails=False, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)["result"]
        assert result["isError"] is fails, result
        return result["structuredContent"]


@pytest.fixture
def start():
    servers = []

    def started(project, *words):
        servers.append(Server(project, *words))
        return servers[-1]

    yield started
    for server in servers:
        _, errors = server.process.communicate(timeout=30)
        assert (server.process.returncode, errors) == (0, "")


def test_a_first_write_leaves_the_projects_own_knowledge_folder_alone(repo, start):
    repo.write("knowledge/index.md", "# Help centre\n")
    server = start(repo)
    concept = {"concept_id": "a", "description": "Jobs go through one queue."}
    refusal = server.call("okf_create", fails=True, bundle="knowledge", **concept)
    assert "not a bundle" in refusal["error"]
    assert ".knowledge/" in server.call("okf_create", **concept)["note"]
    assert os.listdir(repo / "knowledge") == ["index.md"]
    assert (repo / ".knowledge/a.md").exists()


def test_a_request_in_an_unknown_revision_is_refused_with_those_that_work(repo, start):
    server = start(repo)
    key = "io.modelcontextprotocol/protocolVersion"
    write = {"name": "okf_create", "arguments": {"concept_id": "a"}}
    for method, params in [("server/discover", {}), ("tools/call", write)]:
        error = server.request(method, _meta={key: "2099-01-01"}, **params)["error"]
        assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")
    assert not (repo / "knowledge/a.md").exists()
    for version in error["data"]["supported"]:
        assert server.request("tools/list", _meta={key: version})["result"]["tools"]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_calls_every_tool(repo, mode):
    calls = {
        "okf_create": {"concept_id": "a", "type": "Decision", "description": "Queues drain."},
        "okf_batch": {"operations": [{"op": "create", "concept_id": "b"}]},
        "okf_update": {"concept_id": "a", "body": "At night."},
        "okf_relate": {"source_id": "a", "target_id": "b"},
        "okf_search": {"query": "queue"},
        "okf_show": {"concept_id": "a"},
        "okf_review": {},
        "okf_validate": {},
        "okf_check": {},
        "okf_changes": {"since": "1d"},
    }
    server = StdioServerParameters(
        command=sys.executable, args=[str(LAUNCHER), "mcp"], cwd=repo.root, env=dict(os.environ)
    )

    async def use():
        async with Client(server, mode=mode) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == set(calls)
            return {name: await client.call_tool(name, given) for name, given in calls.items()}

    results = asyncio.run(use())
    assert not any(result.is_error for result in results.values())
    assert json.loads(results["okf_search"].content[0].text)[0]["outbound"] == ["b"]
    assert results["okf_validate"].structured_content["gate_passed"]
    assert results["okf_changes"].structured_content["total"] == 2


def test_each_revision_is_echoed_and_holds_are_said_to_be_off(repo, start):
    server = start(repo)
    for asked in [*HANDSHAKE_VERSIONS, "1999-01-01"]:
        result = server.request("initialize", protocolVersion=asked)["result"]
        assert result["protocolVersion"] == asked.replace("1999-01-01", "2025-11-25")
        assert "Holds are off" in result["instructions"]
    assert server.call("okf_search", query="anything")["results"] == []
    assert repo.files() == {}


def test_bad_requests_get_errors_and_the_server_carries_on(project, start):
    server = start(project)
    lines = ["{", "7", "[]", '{"id": 1}', "[" * 100_000, "x" * (limits.MCP_LINE_BYTES + 1)]
    assert all("error" in server.line(line) for line in lines)
    assert server.request("nope")["error"]["code"] == -32601
    assert server.request("tools/call", name=["x"])["error"]["code"] == -32602
    for arguments in [{}, {"concept_id": 1}, {"concept_id": "a", "x": 1}, {"concept_id": "a\0"}]:
        server.call("okf_create", fails=True, **arguments)
    server.call("okf_create", fails=True, concept_id="a", title="\ud800")
    server.call("okf_show", fails=True, concept_id="\ud800")
    notification = '{"method": "notifications/initialized"}'
    assert server.line(notification + '\n{"id": "x", "method": "ping"}')["id"] == "x"


def test_it_is_confined_to_the_workspace(project, start, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/x.md").write_text("---\ntype: Secret\n---\n")
    (project / "link").symlink_to(tmp_path / "private")
    server = start(project, "knowledge")
    for bundle in ("../private", str(tmp_path / "private"), "link"):
        assert "outside" in server.call("okf_show", True, concept_id="x", bundle=bundle)["error"]
    server.call("okf_show", fails=True, concept_id="../../private/x")


def test_it_sees_edits_and_refuses_to_replace_a_body_changed_since_it_was_read(project, start):
    server = start(project)
    server.call("okf_create", concept_id="a", body="Mine.")
    server.call("okf_create", concept_id="b")
    server.call("okf_relate", source_id="a", target_id="b")
    server.call("okf_update", concept_id="a", body="Mine again.")
    project.okf("update", "a", "--body", "Theirs, about zebras.")
    assert server.call("okf_search", query="zebra")["results"][0]["concept_id"] == "a"
    server.call("okf_update", concept_id="a", tags=["fine"])
    refusal = server.call("okf_update", fails=True, concept_id="a", body="Blind.")
    assert refusal["current_hash"] == server.call("okf_show", concept_id="a")["hash"]
    server.call("okf_update", concept_id="a", body="Merged.")


def test_it_can_neither_verify_nor_weaken(project, start):
    add_rules(project)
    before, server = project.files(), start(project)
    review = {"by": "human:someone", "at": "2999-01-01T00:00:00Z"}
    for operation in [
        {"op": "update", "governance": "context"},
        {"op": "update", "code_refs": []},
        {"op": "update", "set": {"verified": [review]}},
        {"op": "update", "set": {"generated": review}},
        {"op": "deprecate"},
        {"op": "verify"},
    ]:
        server.call("okf_batch", True, operations=[{"concept_id": "holds/billing", **operation}])
    assert project.files() == before


def test_a_repository_named_as_the_bundle_gets_its_bundle_inside(repo, start):
    assert start(repo, ".").call("okf_create", concept_id="a")["bundle"] == "knowledge"


@pytest.mark.parametrize(
    ("tool", "arguments", "problem"),
    [
        ("okf_show", {"concept_id": "a", "limit": 5}, "'limit' of okf_show goes only with 'graph'"),
        ("okf_show", {"concept_id": "a", "rel": "x"}, "'rel' of okf_show goes only with 'graph'"),
        ("okf_check", {"sync": True, "rule": "orphan"}, "'rule' of okf_check does not go with"),
        ("okf_search", {"report": "stats", "query": "a"}, "'query' of okf_search does not go with"),
        ("okf_validate", {"drift_git": False}, "'drift_git' is always on"),
    ],
)
def test_an_argument_that_would_have_no_effect_is_refused(project, start, tool, arguments, problem):
    project.okf("create", "a")
    assert problem in start(project).call(tool, fails=True, **arguments)["error"]


def test_blank_arguments_choose_no_other_form(project, start):
    project.okf("create", "a")
    server = start(project)
    assert server.call("okf_show", concept_id="a", graph="", rel="", limit=None)["id"] == "a"
    assert "findings" in server.call("okf_check", sync=False)
    assert server.call("okf_search", query="zebra", with_git_freshness=True)["results"] == []


def test_sync_takes_a_limit(project, start):
    add_rules(project)
    project.write("core/auth.py", "changed")
    project.okf("create", "b", "--code-ref", "plain.py")
    project.write("plain.py", "changed")
    report = start(project).call("okf_check", sync=True, limit=1)
    assert (report["total"], len(report["concepts"])) == (2, 1)


def test_refusals_name_tools_and_their_arguments(project, start):
    fact = "Jobs drain from one queue each night."
    project.write("gone.py", "x = 1\n")
    project.okf("create", "a", "--desc", fact, "--code-ref", "gone.py")
    (project / "gone.py").unlink()
    confirm = [{"op": "confirm", "concept_id": "a"}]
    server = start(project)
    for tool, arguments, advice in [
        ("okf_create", {"concept_id": "b", "description": fact}, "pass allow_duplicate"),
        ("okf_create", {"concept_id": "a"}, 'okf_update {"concept_id": "a", "description"'),
        ("okf_update", {"concept_id": "a"}, 'okf_batch {"operations": [{"op": "confirm"'),
        ("okf_update", {"concept_id": "a", "set": {"generated": 1}}, "Leave it out"),
        ("okf_update", {"concept_id": "a", "title": "A", "expected_hash": "0"}, "okf_show {"),
        ("okf_batch", {"operations": confirm}, '"code_refs": ["PATH"]'),
        ("okf_search", {}, "for_path, filter or stale_within"),
        ("okf_show", {"concept_id": "nope"}, 'okf_search {"query": "nope"}'),
    ]:
        error = server.call(tool, fails=True, **arguments)["error"]
        assert advice in error
        assert " --" not in error


def test_a_refused_first_write_makes_no_bundle(repo, start):
    server = start(repo)
    server.call("okf_create", fails=True, concept_id="index")
    server.call("okf_batch", fails=True, operations=[{"op": "confirm", "concept_id": "a"}])
    assert repo.files() == {}
    assert not (repo / "knowledge").exists()
