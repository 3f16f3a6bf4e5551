"""The same rules in every client, on the payloads that each one sends."""

import json

import pytest

from client_events import CLIENTS, SILENT, Codex, Copilot, Cursor, Gemini
from hook_events import add_rules
from okf_memory.hooks import dispatch

HOLD, CONSTRAINT = "Billing is frozen for the audit.", "The constraint in detail."
HELD = "billing/ledger.py"
OLD, NEW = "    return 1", "    return 2"


@pytest.fixture
def ruled(project):
    add_rules(project)
    return project


@pytest.fixture(params=CLIENTS)
def client_type(request):
    return CLIENTS[request.param]


def test_the_brief_holds_and_silence(ruled, client_type):
    client = client_type(ruled)
    assert HOLD in client.start().context
    plain = client.edit("plain.py", OLD, NEW)
    assert (client.before(plain), client.after(plain)) == (SILENT, SILENT)
    calls = [client.edit(HELD, OLD, NEW), client.shell(f"rm {HELD}")]
    if hasattr(client, "patch"):
        calls.append(client.patch(f"*** Add File: new.py\n+x\n*** Delete File: {HELD}\n"))
    for call in calls:
        reply = client.before(call)
        assert reply.verdict == ("ask" if client_type is Copilot else "deny")
        assert HOLD in reply.reason


@pytest.mark.parametrize("name", ["codex", "gemini", "copilot"])
def test_a_resumed_conversation_is_told_again_what_its_client_drops(ruled, name):
    client = CLIENTS[name](ruled)
    client.start()
    client.around(client.read("api/routes.py"))
    resumed = client.send("SessionStart", source="resume")
    edit = client.before(client.edit("api/routes.py", OLD, NEW))
    assert (HOLD in resumed.context) == (CONSTRAINT in edit.reason) == (name != "codex")


def test_no_edit_of_a_batch_passes_before_its_constraint_is_read(ruled, client_type):
    client = client_type(ruled)
    first = client.before(client.edit("api/routes.py", OLD, NEW))
    assert first.verdict == "deny" and CONSTRAINT in first.reason
    assert client.before(client.write("api/new.py", "x\n"), together=True).verdict == "deny"
    assert client.before(client.edit("api/routes.py", OLD, "    return 3")) == SILENT


def test_a_read_brings_the_rules_once(ruled, client_type):
    client = client_type(ruled)
    assert client.around(client.read("api/routes.py")).count(CONSTRAINT) == 1
    assert client.before(client.edit("api/routes.py", OLD, NEW)) == SILENT


def test_odd_payloads_get_no_answer(project, client_type):
    client = client_type(project)
    tool, _ = client.write("a", "")
    for arguments in (None, 7, [], "", "[", {"path": 1, "file_path": "\0", "patch": [], "cwd": 2}):
        assert client.before((tool, arguments), together=True) == SILENT
    for text in ("{}", '{"hook_event_name": [], "tool_name": {}, "workspace_roots": 3}'):
        assert project.okf("hook", *client.flags, stdin=text).out == ""


@pytest.mark.parametrize(
    ("name", "key"),
    [("gemini", "dir_path"), ("opencode", "workdir"), ("cursor", "working_directory")],
)
def test_a_command_runs_in_the_folder_that_it_names(ruled, name, key):
    client = CLIENTS[name](ruled)
    assert HOLD in client.before(client.shell("rm ledger.py", **{key: "billing"})).reason


def test_context_that_would_be_dropped_comes_with_the_result(ruled, monkeypatch):
    client = Gemini(ruled)
    call = client.edit("plain.py", OLD, NEW)
    with monkeypatch.context() as patched:
        patched.setattr(dispatch, "decide", lambda *_: 1 / 0)
        assert "Not applied yet" in client.before(call).reason
        assert client.before(call).verdict == ""
    assert "a hold may not be enforced" in client.after(call).context


def test_copilots_one_tool_for_reading_and_editing(ruled):
    client = Copilot(ruled)
    for command, verdict in [("view", ""), ("insert", "ask"), ("create", "ask")]:
        reply = client.before(("str_replace_editor", {"command": command, "path": HELD}))
        assert reply.verdict == verdict and HOLD in reply.context + reply.reason


def test_codex_without_a_transcript_takes_a_sent_rule_for_read(ruled):
    client = Codex(ruled)
    for new, verdict in [(NEW, "deny"), ("    return 3", "")]:
        tool, arguments = client.edit("api/routes.py", OLD, new)
        assert client.send("PreToolUse", tool_name=tool, tool_input=arguments).verdict == verdict


def test_cursor_tools_by_their_likely_keys(ruled):
    client = Cursor(ruled)
    patch = f"*** Begin Patch\n*** Delete File: {HELD}\n*** End Patch"
    calls = [
        *(("Write", {key: HELD}) for key in ("file_path", "path", "filePath", "target_file")),
        ("Write", json.dumps({"path": HELD, "contents": ""})),
        ("StrReplace", {"path": HELD, "old_string": "1", "new_string": "2"}),
        ("Delete", {"file_path": client.path(HELD)}),
        ("ApplyPatch", patch),
    ]
    for call in calls:
        assert HOLD in client.before(call).reason, call
    # On Windows, a byte order mark stands before the payload.
    marked = "\ufeff" + json.dumps(client.payload)
    assert '"deny"' in ruled.okf("hook", *client.flags, stdin=marked).out


def test_cursor_gets_offers_with_the_next_result_and_no_rule_unseen(ruled):
    client = Cursor(ruled)
    assert client.prompt("how are session tokens signed in api/routes.py?") == SILENT
    assert CONSTRAINT in client.before(client.edit("api/routes.py", OLD, NEW)).reason
    assert "rotating keys" in client.around(client.read("plain.py"))
