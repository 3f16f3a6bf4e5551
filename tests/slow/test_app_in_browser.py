"""The MCP App in a sandboxed frame in Chromium, between the SDK's AppBridge and our real server."""

import json
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sample_bundle
from browsers import chromium
from graphs import concept
from okf_memory.mcp.protocol import APP_MIME_TYPE, APPS_EXTENSION
from programs import from_npm

SETTINGS = {"mimeTypes": [APP_MIME_TYPE]}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def host_script():
    modules = from_npm("@modelcontextprotocol/ext-apps", "2.2.0")
    esbuild = next(from_npm("esbuild", "0.28.2").glob("@esbuild/*/bin/esbuild"))
    command = [esbuild, "--bundle", Path(__file__).with_name("app_host.js")]
    return subprocess.check_output(command, env={"NODE_PATH": str(modules)}, encoding="utf-8")


class Host:
    """Reads the resource once, at the start, as a host that caches it does."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.frame = page.frame_locator("iframe")
        self.heading = self.frame.locator("article > h1")
        self.status = self.frame.get_by_role("status")
        self.ask("initialize", {"capabilities": {"extensions": {APPS_EXTENSION: SETTINGS}}})
        uri = self.ask("tools/list", {})["tools"][0]["_meta"]["ui"]["resourceUri"]
        self.html = self.ask("resources/read", {"uri": uri})["contents"][0]["text"]
        page.expose_function("askServer", self.ask)

    def ask(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())["result"]

    def show(self, tool, arguments, capabilities=("serverTools", "openLinks"), **context):
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        app = {"html": self.html, "input": arguments, "result": result, "hostContext": context}
        app["capabilities"] = {name: {} for name in capabilities}
        self.page.evaluate("(app) => showApp(app)", app)

    def click(self, role, name):
        self.frame.get_by_role(role, name=name).first.click()

    def await_height(self, condition):
        self.page.wait_for_function(f"document.querySelector('iframe').offsetHeight {condition}")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def host(project, browser, host_script):
    """At the end, the view must have loaded nothing and raised nothing."""
    faults = []
    with project.spawn("mcp", stdin=subprocess.PIPE) as server:
        page = browser.new_page(viewport={"width": 720, "height": 800}, offline=True)
        page.on("request", lambda request: faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.add_script_tag(content=host_script)
        yield Host(page, server)
        page.close()
    assert faults == []


def test_from_a_search_along_links_and_back(project, host):
    sample_bundle.fill(project)
    host.show("okf_search", {"query": "retry charge"})
    hits = project.json("search", "retry charge", "--limit", "5")
    expect(host.frame.locator(".title")).to_have_text([hit["title"] for hit in hits])
    host.click("link", "Idempotent charges")
    expect(host.frame.locator(".diff")).to_contain_text("order.attempt")
    for title in ["One Postgres", "Server sessions", "No card data in logs"]:
        host.click("link", title)
        expect(host.heading).to_have_text(title)
    host.click("button", "Back")
    expect(host.heading).to_have_text("Server sessions")

    host.click("button", "Graph")
    expect(host.frame.locator("canvas[data-settled=true]")).to_be_visible()
    node = "graph.layout.nodes.find((node) => node.id === 'decisions/postgres')"
    x, y = host.page.frames[1].evaluate(f"[{node}.left, {node}.top]")
    host.frame.locator("canvas").click(position={"x": x, "y": y})
    expect(host.heading).to_have_text("One Postgres")

    host.show("okf_show", {"concept_id": "src/ledger/entries.py", "graph": "in"})
    expect(host.frame.locator(".title").first).to_have_text("Append-only ledger")
    host.show("okf_search", {"report": "specs"})
    host.click("link", "Partial refunds")
    expect(host.frame.locator("section", has_text="Tasks").first.locator(".row")).to_have_count(3)


def test_it_shows_what_is_true_now(project, host):
    concept(project, "a", "Old text.")
    host.show("okf_show", {"concept_id": "a"})
    expect(host.frame.locator(".body")).to_have_text("Old text.")
    update = {"concept_id": "a", "body": "New text."}
    assert not host.ask("tools/call", {"name": "okf_update", "arguments": update})["isError"]
    host.click("button", "Refresh")
    expect(host.frame.locator(".body")).to_have_text("New text.")
    host.show("okf_show", {"concept_id": "a"})
    expect(host.frame.locator(".body")).to_have_text("New text.")
    (project / "knowledge/a.md").unlink()
    host.click("button", "Refresh")
    expect(host.status).to_contain_text("not found")

    project.okf("init", "other")
    project.write("other/a.md", "---\ntype: Fact\n---\nElsewhere.\n")
    host.show("okf_show", {"concept_id": "a", "bundle": "other"})
    expect(host.frame.locator(".body")).to_have_text("Elsewhere.")


def test_it_follows_the_hosts_theme_and_size(project, host):
    concept(project, "a", "A line.\n\n" * 100)
    body = host.frame.locator("body")
    context = {"theme": "dark", "availableDisplayModes": ["inline", "fullscreen"]}
    host.show("okf_show", {"concept_id": "a"}, containerDimensions={"maxHeight": 400}, **context)
    host.await_height("=== 400")
    expect(body).to_have_css("background-color", "rgb(21, 24, 30)")
    styles = {"variables": {"--color-background-primary": "rgb(250, 249, 245)"}}
    changes = {"theme": "light", "styles": styles}
    host.page.evaluate("(changes) => bridge.sendHostContextChange(changes)", changes)
    expect(body).to_have_css("background-color", "rgb(250, 249, 245)")
    expect(body).to_have_css("color", "rgb(27, 32, 41)")
    host.click("button", "Full screen")
    expect(body).to_have_css("height", "800px")
    host.click("button", "Full screen")
    host.await_height("=== 400")
    assert host.page.evaluate("bridge.teardownResource({})") == {}

    host.show("okf_show", {"concept_id": "a"}, containerDimensions={"height": 700})
    expect(body).to_have_css("height", "700px")


def test_a_list_marks_what_is_not_the_projects(project, host):
    concept(project, "queue", description="The mail queue.")
    for scope in ("user", "local"):
        project.okf("create", f"{scope}:queue", "--desc", f"A {scope} queue.")
    host.show("okf_search", {"query": "queue"})
    expect(host.frame.locator("a.row")).to_have_count(3)
    assert sorted(host.frame.locator("a.row .badge").all_text_contents()) == ["local", "user"]


def test_a_result_with_nothing_to_view_takes_one_line(project, host):
    concept(project, "queue")
    for tool, arguments, words in [
        ("okf_search", {"query": "zanzibar"}, "No concepts"),
        ("okf_search", {"report": "stats"}, "The statistics"),
        ("okf_show", {"concept_id": "gone"}, "not found"),
    ]:
        host.show(tool, arguments)
        expect(host.status).to_contain_text(words)
        host.await_height("< 70")
    host.show("okf_search", {"query": "queue"}, capabilities=[])
    expect(host.status).to_have_text("queue")


def test_text_stays_text_and_links_stay_in_the_frame(project, host):
    markup = "</script><img src=x onerror='window.ran = 1'>"
    links = "[web](https://example.com/a) [there](sub/é%20b.md#100%25-done) [folder](sub/)"
    concept(project, "a", f"{markup} [bad](javascript:alert(1)) {links}", title=markup)
    concept(project, "sub/é b", "Text.\n\n" * 60 + "# 100% done\n\nThe end.", title="Second")
    host.show("okf_show", {"concept_id": "a"})
    expect(host.heading).to_have_text(markup)
    expect(host.frame.locator(".body a[href]")).to_have_text(["web", "there"])
    host.click("link", "web")
    host.page.wait_for_function("openedLinks[0] === 'https://example.com/a'")
    host.click("link", "there")
    expect(host.frame.get_by_role("heading", name="100% done")).to_be_in_viewport()
    assert host.page.frames[1].evaluate("[location.href, window.ran]") == ["about:srcdoc", None]
