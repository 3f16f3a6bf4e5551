"""Patches in the `*** Begin Patch` form, sent to a client's own tool or through the shell."""

import shlex

import pytest

from checked_session import LOG, informed_session, reason, verdict
from hook_events import OLD_CODE, Session, add_rules
from okf_memory.clients.patches import changes_in_patch


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def heredoc(*lines):
    return f"apply_patch <<'EOF'\n{patch(*lines)}\nEOF"


def outcome(folder, text):
    """By file name, the new text, or "gone"."""
    found = {}
    for change in changes_in_patch(text, str(folder)):
        name = change.path.removeprefix(f"{folder}/")
        found[name] = "gone" if change.removes else change.text_after("")
    return found


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_patch_adds_changes_moves_and_deletes(tmp_path, line_end):
    for name in ("a", "b", "c"):
        (tmp_path / name).write_text(f"one{line_end}two{line_end}", newline="")
    text = patch(
        *["*** Add File: new/my file", "+first", "+*** Delete File: a"],
        *[f"*** Update File: {tmp_path}/a", "@@", " one", "-two", "+2"],
        *["*** Update File: b", "*** Move to: sub/../d", "@@ one", "-two", "+II"],
        "  *** Delete File: c  ",
    )
    assert outcome(tmp_path, text.replace("\n", line_end)) == {
        "new/my file": "first\n*** Delete File: a\n",
        "a": "one\n2\n",
        "b": "gone",
        "d": "one\nII\n",
        "c": "gone",
    }


def test_sections_on_one_file_run_in_order(tmp_path):
    (tmp_path / "a").write_text("old\n")
    text = patch("*** Delete File: a", "*** Add File: a", "+x", "*** Update File: a", "-x", "+y")
    assert outcome(tmp_path, text) == {"a": "y\n"}


def test_a_hunk_that_fits_nowhere_still_names_its_file(tmp_path):
    (tmp_path / "a").write_text("old\n")
    assert outcome(tmp_path, patch("*** Update File: a", "-other", "+x")) == {"a": None}


CHANGE = ["@@", "-    return 1", "+    return 2"]
HELD = patch("*** Update File: billing/ledger.py", *CHANGE)


@pytest.mark.parametrize(
    "command",
    [
        heredoc("*** Update File: plain.py", *CHANGE, "*** Delete File: billing/ledger.py"),
        heredoc("*** Update File: billing/ledger.py", "*** Move to: free.py", *CHANGE),
        heredoc("*** Update File: plain.py", "*** Move to: billing/ledger.py", *CHANGE),
        "cd billing && " + heredoc("*** Update File: ledger.py", *CHANGE),
        heredoc("*** Add File: a", "+a") + "\ncd billing\n" + heredoc("*** Delete File: ledger.py"),
        f"cat <<EOF | applypatch\n{HELD}\nEOF",
        f"apply_patch {shlex.quote(HELD)}",
        f"bash -lc {shlex.quote(heredoc('*** Delete File: billing/ledger.py'))}",
    ],
)
def test_a_patch_through_the_shell_needs_the_person_for_a_held_file(project, command):
    add_rules(project)
    response = Session(project).before(command)
    assert verdict(response) == "ask"
    assert "billing/ledger.py is on hold" in reason(response)


def test_a_patch_through_powershell_needs_the_person_too(project):
    add_rules(project)
    response = Session(project).before(f"@'\n{HELD}\n'@ | apply_patch", tool="PowerShell")
    assert verdict(response) == "ask"


def test_an_allowed_patch_raises_no_alarm_and_is_not_asked_again(project):
    add_rules(project)
    session = Session(project)
    command = heredoc("*** Update File: billing/ledger.py", *CHANGE)
    assert verdict(session.before(command)) == "ask"
    assert session.run("sed -i s/1/2/ billing/ledger.py") == {}
    assert session.before(command) == {}


def test_a_patch_that_is_only_saved_or_is_ungoverned_adds_no_text(project):
    add_rules(project)
    session = Session(project)
    assert session.before(f"cat > later.patch <<EOF\n{HELD}\nEOF") == {}
    assert session.before(heredoc("*** Update File: plain.py", *CHANGE)) == {}


def test_a_constraint_is_seen_before_a_patch_through_the_shell(project):
    add_rules(project)
    response = Session(project).before(heredoc("*** Update File: api/routes.py", *CHANGE))
    assert verdict(response) == "deny"
    assert "rules/errors" in reason(response)


def test_checks_judge_what_a_patch_adds(project):
    session = informed_session(project, "src/a.js", "src/old.js", "lib/a.py")
    offending = session.before(heredoc("*** Update File: src/a.js", " const n = 1", f"+{LOG}"))
    assert verdict(offending) == "deny"
    assert "src/a.js:2" in reason(offending)
    # A file that is gone needs no licence, and an old offence moves with its file.
    assert session.before(heredoc("*** Delete File: lib/a.py")) == {}
    first_line = f" {OLD_CODE.splitlines()[0]}"
    move = heredoc("*** Update File: src/old.js", "*** Move to: src/new.js", first_line)
    assert session.before(move) == {}
