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


@pytest.mark.parametrize("by_patch", [False, True])
@pytest.mark.parametrize("is_refused_first", [False, True])
def test_what_was_allowed_follows_a_rename(ruled, by_patch, is_refused_first):
    ruled.okf("create", "one", "--governance=hold", "--desc=Frozen.", "--code-ref=plain.py")
    ruled.commit()
    client = Codex(ruled)
    move = client.shell("git mv plain.py moved.py")
    if by_patch:
        move = client.patch("*** Update File: plain.py\n*** Move to: moved.py\n")
    if is_refused_first:
        assert phrase_in(client.before(move)) == "okf allow plain.py"
    client.prompt("okf allow plain.py")
    assert client.before(move).verdict == ""
    ruled.git("mv", "plain.py", "moved.py")
    after = client.after(move)
    assert not after.notice and "ask the user" not in after.context
    edit = client.write("moved.py", "new\n")
    assert client.before(edit).verdict == ""
    assert Codex(ruled).before(edit).verdict == "deny"
    assert phrase_in(client.before(client.shell("mv moved.py billing/"))).endswith("g/moved.py")


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode", "cursor"])
def test_one_refusal_has_the_rule_the_hold_and_the_words(ruled, name):
    ruled.okf("create", "cents", "--governance=constraint", "--desc=In cents.", "--code-ref", HELD)
    client = CLIENTS[name](ruled)
    call = client.write(HELD, "new\n")
    refusal = client.before(call)
    assert phrase_in(refusal) == PHRASE and "In cents." in refusal.reason + refusal.context
    client.prompt(PHRASE)
    assert client.before(call).verdict == ""


def test_the_words_come_wherever_the_agent_is_told_to_ask(ruled):
    client = Gemini(ruled)
    assert "okf allow PATH" in client.start().context
    assert PHRASE in client.around(client.read(HELD))
    client = Copilot(ruled)
    assert "okf allow" not in client.start().context + client.around(client.read(HELD))


def test_the_message_brings_the_rules_that_a_resume_lost(ruled):
    ruled.okf("create", "cents", "--governance=constraint", "--desc=In cents.", "--code-ref", HELD)
    client = Gemini(ruled)
    call = client.write(HELD, "new\n")
    client.before(call)
    client.send("SessionStart", source="resume")
    context = client.prompt(PHRASE).context
    assert "In cents." in context and "already allowed" in context and "ask the" not in context
    assert client.before(call) == SILENT


def test_an_edit_that_is_turned_back_after_the_message_says_that_it_counted(ruled):
    ruled.okf("create", "cents", "--governance=constraint", "--desc=In cents.", "--code-ref", HELD)
    client = Copilot(ruled)
    client.prompt(PHRASE)
    client.send("SessionStart", source="resume")  # Copilot sends this after the prompt
    assert "already allowed" in client.before(client.write(HELD, "new\n")).reason


def test_a_message_that_allows_nothing_says_why(ruled):
    client = Codex(ruled)
    assert "is a folder" in client.prompt("okf allow billing/").notice
    assert "other words" in client.prompt(f"yes, {PHRASE}.").context
    assert client.prompt("what does okf allow do?") == SILENT


def test_a_hold_is_quoted_once_and_a_code_says_what_it_covered(ruled):
    client = Codex(ruled)
    refusal = client.before(
        client.patch("".join(f"*** Add File: billing/{name}\n+x\n" for name in "abcd"))
    )
    assert refusal.reason.count("frozen") == 1 and "billing/d" in refusal.reason
    assert "allowed billing/a, billing/b" in client.prompt(phrase_in(refusal)).notice
