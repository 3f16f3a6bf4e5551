"""After an edit, the alarm is for a file that was held before it, and that nobody allowed."""

import errno

import pytest

from client_events import CLIENTS, Client, Codex, Copilot, Gemini
from hook_events import add_checked_rules, add_rules
from okf_memory.hooks import note_folder

HELD = "billing/ledger.py"
ALARM = "puts on hold"
NEW_HOLD = "create", "new", "--governance=hold", "--desc=Frozen.", "--code-ref=core/"


class Claude(Client):
    name = "claude"

    def write(self, name, text):
        return "Write", {"file_path": self.path(name), "content": text}


EVERY_CLIENT = [Claude, *CLIENTS.values()]


@pytest.fixture
def ruled(project):
    add_rules(project)
    return project


@pytest.mark.parametrize("client_type", EVERY_CLIENT)
def test_a_hold_that_is_made_during_an_edit_brings_none(ruled, client_type):
    client = client_type(ruled)
    call = client.write("core/auth.py", "new\n")
    client.before(call)
    ruled.write("core/auth.py", "new\n")
    ruled.okf(*NEW_HOLD)
    assert ALARM not in client.after(call).context
    assert client.before(call).verdict in ("ask", "deny")


def test_nor_does_one_that_a_patch_in_the_shell_is_followed_by(ruled):
    client = Codex(ruled)
    _, patch = client.write("core/auth.py", "new\n")
    call = client.shell(f"apply_patch <<'EOF'\n{patch['command']}EOF\nokf {' '.join(NEW_HOLD)}")
    client.before(call)
    ruled.write("core/auth.py", "new\n")
    ruled.okf(*NEW_HOLD)
    assert ALARM not in client.after(call).context


@pytest.mark.parametrize("in_shell", [False, True])
def test_an_allowed_move_of_a_whole_folder_brings_none(ruled, in_shell):
    client = Codex(ruled)
    call = client.patch(f"*** Update File: {HELD}\n*** Move to: money/ledger.py\n")
    if in_shell:
        call = client.shell(f"apply_patch <<'EOF'\n{call[1]['command']}EOF")
    client.prompt(f"okf allow {HELD}")
    assert client.before(call).verdict == ""
    (ruled / "billing").rename(ruled / "money")
    assert ALARM not in client.after(call).context


@pytest.mark.parametrize("client_type", EVERY_CLIENT)
def test_a_question_that_was_declined_allows_no_later_call(ruled, client_type):
    client = client_type(ruled)
    held = client.write(HELD, "new\n")
    assert client.before(held).verdict in ("ask", "deny")
    if client_type is Copilot:  # its calls have no ids
        client.prompt("No, leave that file.")
    client.before(client.write("plain.py", "new\n"))
    assert ALARM in client.after(held).context  # as if another hook had rewritten the call
    assert client.before(held).verdict in ("ask", "deny")


def test_a_prompt_leaves_the_question_of_a_running_call_open(ruled):
    client = Claude(ruled)
    held = client.write(HELD, "new\n")
    assert client.before(held).verdict == "ask"
    client.prompt("Meanwhile, what is the time?")
    assert ALARM not in client.after(held).context
    assert client.before(held).verdict == ""


def test_a_declined_offence_is_not_allowed_by_a_later_call(project):
    add_checked_rules(project)
    client = Claude(project)
    offending = client.write("src/a.js", "console.log(1)\n")
    assert [client.before(offending).verdict for _ in range(2)] == ["deny", "ask"]
    client.before(client.write("free.js", "console.log(1)\n"))
    project.write("src/a.js", "console.log(1)\n")
    client.after(offending)
    assert "src/a.js:1" in client.stop().reason


def test_an_approved_edit_brings_none_where_no_note_can_be_saved(ruled, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(note_folder, "replace_file", fail)
    client = Claude(ruled)
    held = client.write(HELD, "new\n")
    assert client.before(held).verdict == "ask"
    assert ALARM not in client.after(held).context


def test_it_comes_on_a_disk_that_takes_only_empty_files(ruled, monkeypatch):
    replace_file = note_folder.replace_file

    def write_if_empty(path, content):
        if content:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace_file(path, content)

    monkeypatch.setattr(note_folder, "replace_file", write_if_empty)
    client = Claude(ruled)
    held = client.write(HELD, "new\n")
    client.before(client.write("plain.py", "new\n"))
    assert ALARM in client.after(held).context
    assert client.before(held).verdict == "ask"
    assert ALARM not in client.after(held).context


@pytest.mark.parametrize("client_type", EVERY_CLIENT)
def test_an_edit_that_never_went_through_excuses_no_later_one(ruled, client_type):
    client = client_type(ruled)
    client.before(client.write("core/auth.py", "new\n"))
    if client_type in (Copilot, Gemini):  # their calls have no ids
        client.stop()
    ruled.okf(*NEW_HOLD)
    client.before(client.write("plain.py", "new\n"))
    assert ALARM in client.after(client.write("core/auth.py", "new\n")).context
