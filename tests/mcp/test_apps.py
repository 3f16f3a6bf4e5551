"""MCP Apps on the server's side. tests/slow/test_app_in_browser.py has the view itself."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.server import apps as sdk

from graphs import concept
from okf_memory.mcp.caller_workspace import CallerWorkspace, user_folder_for
from okf_memory.mcp.protocol import APP_MIME_TYPE, APPS_EXTENSION, answer_text
from okf_memory.mcp.workspace import Workspace
from secret_texts import PASSWORD
from support import LAUNCHER

SHOWS_APPS = {"extensions": {APPS_EXTENSION: {"mimeTypes": [APP_MIME_TYPE]}}}


def message(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def ask(workspace, method, **params):
    reply = answer_text(workspace, message(method, **params))
    return reply.get("result") or reply["error"]


def view(workspace, opened="", listed=()):
    reply = workspace.call("okf_show", {"concept_id": opened, "_view": list(listed)})
    return reply["structuredContent"]


@pytest.fixture
def workspace(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return Workspace(None)


@pytest.mark.parametrize(
    "extensions",
    [None, [], {APPS_EXTENSION: {}}, {APPS_EXTENSION: {"mimeTypes": ["text/html"]}}],
)
def test_a_client_that_shows_no_apps_hears_of_none(workspace, extensions):
    greeting = ask(workspace, "initialize", capabilities={"extensions": extensions})
    assert greeting["capabilities"] == {"tools": {}}
    assert "ui://" not in json.dumps(ask(workspace, "tools/list"))
    assert ask(workspace, "resources/list")["code"] == -32601


def test_such_a_client_loads_no_code_for_them(project, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    search = message("tools/call", name="okf_search", arguments={"query": "queue"})
    lines = [message("initialize"), message("tools/list"), search, ""]
    _, imports = project.spawn("mcp", stdin=subprocess.PIPE).communicate("\n".join(lines))
    assert "mcp.handlers" in imports
    assert "mcp.apps" not in imports and "viewer" not in imports


def test_a_host_gets_the_same_tools_and_a_view_with_no_memory_in_it(project, workspace):
    concept(project, "a", description="Zanzibar")
    plain = ask(workspace, "tools/list")["tools"]
    ask(workspace, "initialize", capabilities=SHOWS_APPS)
    tools = ask(workspace, "tools/list")["tools"]
    [uri] = {tool["_meta"].pop("ui")["resourceUri"] for tool in tools[:2]}
    assert tools == plain
    [content] = ask(workspace, "resources/read", uri=uri)["contents"]
    assert content["mimeType"] == APP_MIME_TYPE and "Zanzibar" not in content["text"]
    assert ask(workspace, "resources/read", uri="file:///etc")["code"] == -32602


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_finds_the_view(project, mode):
    server = StdioServerParameters(
        command=sys.executable, args=[str(LAUNCHER), "mcp"], cwd=project.root, env=dict(os.environ)
    )

    async def read_view():
        extensions = [advertise(sdk.EXTENSION_ID, {"mimeTypes": [sdk.APP_MIME_TYPE]})]
        async with Client(server, mode=mode, extensions=extensions) as client:
            search = (await client.list_tools()).tools[0]
            [listed] = (await client.list_resources()).resources
            assert (await client.list_resource_templates()).resource_templates == []
            assert str(listed.uri) == search.meta["ui"]["resourceUri"]
            return (await client.read_resource(str(listed.uri))).contents[0]

    view = asyncio.run(read_view())
    assert view.mime_type == APP_MIME_TYPE and view.text.startswith("<!doctype html>")


def test_an_excerpt_has_one_body_and_a_bounded_number_of_neighbours(project, workspace):
    concept(project, "hub", "The centre.")
    for number in range(45):
        concept(project, f"spoke{number}", "[Hub](hub.md), and [further](far.md).")
    concept(project, "far")
    excerpt = view(workspace, "hub")
    hub, *spokes = excerpt["concepts"]
    assert (hub["html"], len(spokes), excerpt["left_out"]) == ("<p>The centre.</p>\n", 40, 5)
    assert all(each["links"] == [("related", "hub")] and not each["html"] for each in spokes)


def test_a_list_keeps_its_order_and_follows_moves(project, workspace):
    concept(project, "a")
    concept(project, "b")
    project.okf("move", "b", "c")
    assert view(workspace, listed=["b", "gone", "a"])["listed"] == ["c", "a"]
    assert view(workspace, "b")["opened"] == "c"
    assert "not found" in view(workspace, "gone")["error"]
    assert "array of strings" in view(workspace, listed=[1])["error"]


def test_a_secret_that_another_concept_names_is_left_out(project, workspace):
    concept(project, "a", f"password = {PASSWORD}")
    concept(project, "b", f"Type {PASSWORD} there.", description=f"Try {PASSWORD}")
    for excerpt in (view(workspace, "b"), view(workspace, listed=["b"])):
        assert "[redacted]" in json.dumps(excerpt) and PASSWORD not in json.dumps(excerpt)


def test_a_caller_views_nothing_personal_to_the_host(project):
    project.okf("create", "user:a", "--desc", "Mine.")
    project.okf("create", "local:b", "--desc", "Also for me alone.")
    caller = CallerWorkspace(str(project.root), user_folder_for("ann"))
    assert view(caller, listed=["user:a", "local:b"])["concepts"] == []
    assert "error" in view(caller, "user:a") and "error" in view(caller, "local:b")
