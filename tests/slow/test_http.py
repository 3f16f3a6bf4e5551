"""`okf mcp --http`: who gets in, and what they reach."""

import asyncio
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from mcp import Client
from mcp.client import advertise
from mcp.client.streamable_http import streamable_http_client
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from http_servers import AUDIENCE, OPENID, Issuer, serving
from okf_memory import limits
from okf_memory.errors import OkfError
from okf_memory.mcp.http import issuer as verifying
from support import LAUNCHER

GITHUB_TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"


@pytest.fixture
def issuer():
    issuer = Issuer()
    yield issuer
    issuer.stop()


@pytest.fixture
def server(project, issuer):
    with serving(project, *issuer.flags) as server:
        yield server


def test_the_sdks_client_calls_every_tool(server, issuer):
    def calls(name):
        return {
            "okf_create": {"concept_id": name, "description": f"The {name} zebra."},
            "okf_batch": {"operations": [{"op": "create", "concept_id": f"b/{name}"}]},
            "okf_update": {"concept_id": name, "title": f"Zebra {name}"},
            "okf_relate": {"source_id": name, "target_id": f"b/{name}"},
            "okf_search": {"query": f"{name} zebra"},
            "okf_show": {"concept_id": name},
            "okf_check": {},
            "okf_review": {},
            "okf_validate": {},
            "okf_changes": {"since": "1d"},
        }

    async def use(mode):
        headers = {"Authorization": f"Bearer {issuer.token()}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
            Client(streamable_http_client(server.url, http_client=http), mode=mode) as client,
        ):
            assert {tool.name for tool in (await client.list_tools()).tools} == set(calls(mode))
            return {name: await client.call_tool(name, it) for name, it in calls(mode).items()}

    for mode in ("legacy", "auto"):
        results = asyncio.run(use(mode))
        assert not [result for result in results.values() if result.is_error]
        assert results["okf_search"].structured_content["results"][0]["concept_id"] == mode
    assert (
        "There is no tool" in server.request("tools/call", issuer.token(), name="x").body.decode()
    )


def test_a_host_of_apps_gets_the_view_and_only_its_callers_concepts(server, issuer):
    async def use(mode, extensions):
        headers = {"Authorization": f"Bearer {issuer.token()}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http:
            transport = streamable_http_client(server.url, http_client=http)
            async with Client(transport, mode=mode, extensions=extensions) as client:
                search = (await client.list_tools()).tools[0]
                if client.server_capabilities.resources is None:
                    return search.meta
                [view] = (await client.read_resource(search.meta["ui"]["resourceUri"])).contents
                return view.mime_type

    shows_apps = [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})]
    for mode in ("legacy", "auto"):
        assert asyncio.run(use(mode, shows_apps)) == APP_MIME_TYPE
    assert "ui" not in asyncio.run(use("auto", []))
    assert asyncio.run(use("legacy", [])) != APP_MIME_TYPE
    assert server.request("resources/list").status == 401

    ann, bob = issuer.token(sub="ann"), issuer.token(sub="bob")
    server.call(ann, "okf_create", concept_id="user:tea", body="Oolong.")
    [tea] = server.call(ann, "okf_show", concept_id="user:tea", _view=[])["concepts"]
    assert "Oolong." in tea["html"]
    assert server.call(bob, "okf_show", concept_id="", _view=["user:tea"])["concepts"] == []
    server.call(bob, "okf_show", fails=True, concept_id="user:tea", _view=[])


def test_only_a_valid_token_gets_in_and_only_with_its_scopes(project, server, issuer):
    header = {"kid": issuer.key_id}
    other_key = ec.generate_private_key(ec.SECP256R1())
    refused = {
        "missing": None,
        "malformed": "a.b.c",
        "expired": issuer.token(exp=time.time() - 2),
        "endless": issuer.token(exp=None),
        "early": issuer.token(nbf=time.time() + 600),
        "for another server": issuer.token(aud="https://other.example/mcp"),
        "for the inner address": issuer.token(aud=server.url),
        "for nobody": issuer.token(aud=None),
        "of another issuer": issuer.token(iss="https://other.example"),
        "of nobody": issuer.token(sub=None),
        "of a blank name": issuer.token(sub=""),
        "of a number": issuer.token(sub=7),
        "of another key": jwt.encode(issuer.claims(), other_key, "ES256", header),
        "symmetric": jwt.encode(issuer.claims(), "k" * 32, "HS256", header),
        "unsigned": jwt.encode(issuer.claims(), None, "none", header),
    }
    statuses = {kind: server.status_for(token) for kind, token in refused.items()}
    assert statuses == dict.fromkeys(refused, 401)
    assert server.status_for(issuer.token(scope="openid okf:reader")) == 403
    assert server.status_for(issuer.token(aud=["other", f"{AUDIENCE}/"])) == 200
    assert server.status_for(issuer.token(), Host="memory.example") == 200
    assert server.status_for(issuer.token(), Origin="https://memory.example") == 200
    assert server.status_for(issuer.token(), Origin="https://other.example") == 403

    path = "/.well-known/oauth-protected-resource/mcp"
    challenge = server.request("tools/list").headers["www-authenticate"]
    assert f"https://memory.example{path}" in challenge and "okf:read okf:write" in challenge
    metadata = json.loads(server.send(None, method="GET", path=path).body)
    assert (metadata["resource"], metadata["authorization_servers"]) == (AUDIENCE, [issuer.url])

    reader = issuer.token(scope=None, scp=["okf:read"])
    writer = issuer.token(scope=None, scp="okf:write")
    server.call(writer, "okf_create", concept_id="a", description="Zebras.")
    before = project.files()
    confirm = [{"op": "confirm", "concept_id": "a"}]
    for token, name, arguments in [
        (reader, "okf_create", {"concept_id": "b"}),
        (reader, "okf_create", {"concept_id": "user:b"}),
        (reader, "okf_update", {"concept_id": "a", "title": "A"}),
        (reader, "okf_relate", {"source_id": "a", "target_id": "a"}),
        (reader, "okf_batch", {"operations": confirm}),
        (writer, "okf_batch", {"operations": confirm, "dry_run": True}),
        (writer, "okf_show", {"concept_id": "a"}),
    ]:
        assert "lacks the scope" in server.call(token, name, fails=True, **arguments)["error"]
    server.call(reader, "okf_check", fails=True, fix=True)
    for name in ("okf_check", "okf_review", "okf_validate"):
        server.call(reader, name)
    assert project.files() == before


def test_callers_at_once_see_only_their_own_notes(project, server, issuer):
    project.okf("create", "user:note", "--desc", "Zebra of the host.")
    names = [f"caller{number}" for number in range(18)] + ["../user", "CALLER1"]

    def notes_seen_by(name):
        token = issuer.token(name)
        server.call(token, "okf_create", concept_id="user:note", description=f"Zebra of {name}.")
        return [
            hit["description"] for hit in server.call(token, "okf_search", query="zebra")["results"]
        ]

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(notes_seen_by, names)) == [[f"Zebra of {name}."] for name in names]
    shown = server.call(issuer.token(names[0]), "okf_show", concept_id="user:note")
    assert shown["description"] == "Zebra of caller0."
    assert project.git("status", "--porcelain") == ""


def test_the_safeguards_hold(project, server, issuer):
    token = issuer.token()

    def refusal(name, **arguments):
        return server.call(token, name, fails=True, **arguments)["error"]

    server.call(token, "okf_create", concept_id="a", body="One.")
    update = {"op": "update", "concept_id": "a", "body": "Two."}
    for body in ("Two.", ""):
        assert "expected_hash" in refusal("okf_update", concept_id="a", body=body)
    assert "expected_hash" in refusal("okf_batch", operations=[update])
    update["expected_hash"] = server.call(token, "okf_show", concept_id="a")["hash"]
    server.call(token, "okf_batch", operations=[update])
    assert "has changed" in refusal("okf_batch", operations=[update])
    own = [{"op": "create", "concept_id": "b"}, {"op": "update", "concept_id": "b", "body": "B."}]
    server.call(token, "okf_batch", operations=own)

    server.call(token, "okf_create", concept_id="frozen", governance="hold", code_refs=["src/"])
    token = issuer.token("human:ann")
    assert "person" in refusal("okf_update", concept_id="frozen", governance="context")
    assert "person" in refusal("okf_batch", operations=[{"op": "verify", "concept_id": "a"}])
    assert "person" in refusal("okf_update", concept_id="a", set={"verified": [{"by": "human:a"}]})

    assert GITHUB_TOKEN not in refusal("okf_create", concept_id="key", body=GITHUB_TOKEN)
    project.write("knowledge/key.md", f"---\ntype: Fact\n---\nUse {GITHUB_TOKEN}\n")
    assert server.call(token, "okf_show", concept_id="key")["body"].strip() == "Use [redacted]"

    project.commit()
    project.write(os.fsdecode(b"src/caf\xe9.py"), "x = 1\n")
    assert server.call(token, "okf_review")["counts"]["hold"] == 1
    too_long = {"Content-Length": str(limits.MCP_LINE_BYTES + 1)}
    assert server.send(None, token, too_long).status == 413


def test_with_no_issuer_only_this_machine_gets_in(project):
    project.okf("create", "user:note", "--desc", "Zebra of the host.")
    with serving(project) as server:
        port = server.address.partition(":")[2]
        assert server.status_for(Host=f"localhost:{port}", Origin=f"http://localhost:{port}") == 200
        assert server.status_for(Host=f"rebound.example:{port}") == 421
        for origin in ("https://site.example", "null", "http://localhost:1"):
            assert server.status_for(Origin=origin) == 403
        assert server.call(None, "okf_search", query="zebra")["results"] == []
        server.call(None, "okf_create", concept_id="user:note", description="Zebra of a caller.")
        assert project.json("show", "user:note")["description"] == "Zebra of the host."
        taken = project.okf("mcp", "--http", server.address, status=2)
        assert "Cannot listen" in taken.err


def test_the_audience_is_the_servers_own_url_by_default(project, issuer):
    with serving(project, "--issuer", issuer.url + "/") as server:
        assert server.status_for(issuer.token(aud=server.url)) == 200
        assert server.status_for(issuer.token()) == 401


def test_a_place_that_cannot_be_served_is_refused(repo, monkeypatch):
    assert "no bundle" in repo.okf("mcp", "--http", "127.0.0.1:0", status=2).err
    repo.okf("init")
    monkeypatch.setenv("OKF_DATA_DIR", str(repo / "data"))
    assert "OKF_DATA_DIR" in repo.okf("mcp", "--http", "127.0.0.1:0", status=2).err


def accepts(verifier, token):
    return asyncio.run(verifier.verify_token(token)) is not None


def test_keys_are_found_by_either_kind_of_metadata(issuer):
    issuer.pages["/.well-known/oauth-authorization-server/realm"] = issuer.pages.pop(OPENID)
    keys = {"RS256": rsa.generate_private_key(65537, 2048)}
    keys["EdDSA"] = ed25519.Ed25519PrivateKey.generate()
    for algorithm, key in keys.items():
        issuer.rotate("key", key, algorithm)
        verifier = verifying.Issuer(issuer.url, AUDIENCE)
        assert accepts(verifier, issuer.token())
        assert accepts(verifier, jwt.encode(issuer.claims(), key, algorithm))  # names no key


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        (OPENID, {"issuer": "https://other.example"}, "says that the issuer is"),
        (OPENID, {"jwks_uri": "http://keys.invalid/"}, "Use https"),
        (OPENID, {"jwks_uri": None}, "jwks_uri"),
        ("/realm/keys", {"keys": [{"kty": "oct", "kid": "a", "k": "a" * 43}]}, "no public signing"),
        ("/realm/keys", {"keys": []}, "no key"),
    ],
)
def test_an_unusable_issuer_is_refused_at_the_start(issuer, path, change, cause):
    issuer.pages[path].update(change)
    with pytest.raises(OkfError, match=cause):
        verifying.Issuer(issuer.url, AUDIENCE)


def test_keys_follow_a_rotation_and_outlast_an_outage(issuer, monkeypatch):
    monkeypatch.setattr(verifying, "_SECONDS_BETWEEN_FETCHES", 0.05)
    verifier = verifying.Issuer(issuer.url, AUDIENCE)
    old = issuer.token()
    issuer.rotate("second")
    issuer.requests.clear()

    async def many():
        return await asyncio.gather(*(verifier.verify_token(issuer.token()) for _ in range(20)))

    assert all(asyncio.run(many()))
    assert issuer.requests == ["/realm/keys"]
    assert not accepts(verifier, old)

    # A key that was withdrawn stops working, though no token has named a new one.
    withdrawn = issuer.token()
    issuer.rotate("third")
    assert accepts(verifier, withdrawn)
    monkeypatch.setattr(verifying, "_FRESH_SECONDS", 0)
    monkeypatch.setattr(verifying, "_RETRY_SECONDS", 0)
    assert not accepts(verifier, withdrawn)

    pages, issuer.pages = issuer.pages, {}
    assert accepts(verifier, issuer.token())
    with pytest.raises(OkfError, match="Cannot read from the issuer"):
        verifying.Issuer(issuer.url, AUDIENCE)
    with monkeypatch.context() as later:
        later.setattr(verifying, "_OUTAGE_SECONDS", 0)
        assert not accepts(verifier, issuer.token())
    issuer.pages = pages
    assert accepts(verifier, issuer.token())


def test_hooks_search_and_stdio_import_none_of_it(project):
    project.okf("create", "a", "--desc", "Zebras.", "--governance", "hold", "--code-ref", "a.py")
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": str(project.root)}
    edit |= {"session_id": "s", "tool_input": {"file_path": str(project / "a.py"), "content": ""}}
    call = {"id": 1, "method": "tools/call"}
    call["params"] = {"name": "okf_search", "arguments": {"query": "zebras"}}
    for words, given in [(["hook"], edit), (["search", "zebras"], {}), (["mcp"], call)]:
        command = [sys.executable, "-X", "importtime", LAUNCHER, *words]
        done = subprocess.run(
            command, cwd=project.root, input=json.dumps(given), capture_output=True, text=True
        )
        assert "Zebras" in done.stdout
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "okf_memory" in loaded
        assert not loaded & {"okf_memory.mcp.http", "mcp", "mcp_types", "jwt", "uvicorn", "asyncio"}
