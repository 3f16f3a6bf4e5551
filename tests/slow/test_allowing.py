"""Where a client cannot ask, the person allows a change with a message."""

import re

import pytest

from client_events import CLIENTS, SILENT, Codex, Copilot, Cursor, Gemini
from hook_events import add_checked_rules, add_rules
from okf_memory.hooks import dispatch

HELD = "billing/ledger.py"
PHRASE = f"okf allow {HELD}"


@pytest.fixture
def ruled(project):
    add_rules(project)
    return project


def phrase_in(reply):
    assert reply.verdict == "deny"
    return re.search("okf allow .*", reply.reason)[0]


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode", "cursor"])
def test_the_message_allows_that_file_for_that_conversation(ruled, name):
    client = CLIENTS[name](ruled)
    refusal = client.before(client.write(HELD, "new\n"))
    assert phrase_in(refusal) == PHRASE and PHRASE in refusal.notice
    client.prompt(PHRASE)
    assert client.before(client.write(HELD, "other\n")) == SILENT
    assert client.before(client.shell(f"rm {HELD}")) == SILENT
    assert phrase_in(client.before(client.write("billing/new.py", "new\n"))) != PHRASE
    assert CLIENTS[name](ruled).before(client.write(HELD, "new\n")).verdict == "deny"


def test_the_message_works_where_copilot_shows_no_question(ruled):
    client = Copilot(ruled)
    question = client.before(client.write(HELD, "new\n"))
    assert question.verdict == "ask" and question.reason.endswith(PHRASE)
    client.prompt(PHRASE)
    assert client.before(client.write(HELD, "new\n")).verdict == ""


def test_the_message_as_people_type_it_even_before_a_refusal(ruled):
    brief = "<hook_context>The brief.</hook_context>\n\n"
    spellings = [f" `{PHRASE}`\n", f"Okf allow  {HELD}.", f'"{PHRASE}"', f"okf allow @{HELD}"]
    spellings += [f"okf allow `{HELD}`", f"okf allow “{HELD}”.", f"{PHRASE} and 'plain.py'"]
    for text in [*spellings, f"okf allow {ruled / HELD}", brief + PHRASE]:
        client = Gemini(ruled)
        assert "has allowed" in client.prompt(text).context, text
        assert client.before(client.write(HELD, "new\n")).verdict == ""


def test_several_files_in_any_order_and_all_or_none(ruled):
    client = Codex(ruled)
    call = client.patch(f"*** Add File: billing/new.py\n+x\n*** Delete File: {HELD}\n")
    client.before(call)
    assert "`typo.py` is no file" in client.prompt(f"{PHRASE} typo.py").notice
    assert HELD in phrase_in(client.before(call))
    client.prompt(f"{PHRASE}, billing/new.py")
    assert client.before(call) == SILENT


def test_nothing_else_allows_it(ruled):
    client = Codex(ruled)
    call = client.write(HELD, "new\n")
    refusal = client.before(call)
    for text in [refusal.reason, refusal.notice, f"> {PHRASE}", f"do not {PHRASE}", "yes"]:
        client.prompt(text)
    for text in ["okf allow", "okf allow billing", f"{PHRASE}?", f"{PHRASE}\nis what it says"]:
        assert "nothing was allowed" in client.prompt(text).notice
    assert client.prompt(PHRASE, agent_id="subagent") == SILENT
    assert "as a message" in ruled.okf("allow", HELD, status=None).err
    client.after(call)  # as if the client had reported the refused call as done
    assert client.before(call).verdict == "deny"


def test_a_refused_command_that_is_reported_as_failed_allows_nothing(ruled):
    client = Cursor(ruled)
    command = client.shell(f"rm {HELD}")
    assert phrase_in(client.before(command)) == PHRASE
    client.send("postToolUseFailure", **client.tool_fields(*command))
    assert client.before(command).verdict == "deny"


def test_many_files_or_odd_names_are_allowed_by_a_code(ruled):
    client = Codex(ruled)
    many = client.patch("".join(f"*** Add File: billing/{name}\n+x\n" for name in "abcd"))
    for call in (many, client.write("billing/a `b`.py", "x\n")):
        phrase = phrase_in(client.before(call))
        assert re.fullmatch("okf allow [0-9a-f]{6}", phrase)
        client.prompt(phrase)
        assert client.before(call) == SILENT


def test_any_other_question_is_allowed_for_that_call_alone(project):
    add_checked_rules(project)
    client = Gemini(project)
    push = client.shell("git push --force")
    assert "okf allow" not in client.before(push).reason  # first it is only turned back
    tampering = client.write(".agents/scripts/okf.py", "")
    for call, other in [
        (push, client.shell("git push origin --force")),
        (tampering, client.write(".agents/scripts/okf.py", "other")),
    ]:
        client.prompt(phrase_in(client.before(call)))
        assert client.before(other).verdict == "deny"
        assert client.before(call).verdict == ""
    assert client.before(tampering).verdict == "deny"


def test_it_works_while_the_hooks_fail(ruled, monkeypatch):
    monkeypatch.setattr(dispatch, "decide", lambda *_: 1 / 0)
    client = Codex(ruled)
    call = client.write(HELD, "new\n")
    client.prompt(phrase_in(client.before(call)))
    assert "Not applied yet" in client.before(call).reason  # as is any first edit then
    assert client.before(call).verdict == ""
