"""No command, hook or tool rewrites git's index or takes its lock."""

import json
import os
import subprocess
import tempfile

import pytest

from hook_events import Session, add_rules
from okf_memory.cli.catalog import COMMANDS
from okf_memory.git.run import git_paths
from okf_memory.mcp.tools import TOOLS
from support import Project

COMMAND_LINES = """
sync; brief; search tokens; show decisions/sessions; graph core/auth.py; log decisions/sessions
changes --since 7d; spec; view; check; check --fix; validate --drift; guard; guard --staged
guard --base HEAD~; scan; agents lint; import .; scopes; config; version; init; index
create a; update a --desc New; relate a decisions/sessions; confirm decisions/sessions; verify a
move a b; deprecate b; batch -; bootstrap; doctor
"""
CALLS = {
    "okf_search": {"query": "tokens"},
    "okf_show": {"concept_id": "decisions/sessions"},
    "okf_check": {"sync": True},
    "okf_review": {},
    "okf_validate": {},
    "okf_changes": {"since": "7d"},
    "okf_create": {"concept_id": "c", "title": "C", "description": "Of its own kind."},
    "okf_update": {"concept_id": "c", "description": "Changed."},
    "okf_relate": {"source_id": "c", "target_id": "rules/errors"},
    "okf_batch": {"operations": [{"op": "confirm", "concept_id": "rules/errors"}]},
}


@pytest.fixture
def touched(project):
    """Code that is changed, moved, and only touched. The last makes git want to refresh."""
    add_rules(project)
    project.git("mv", "billing", "payments")
    project.write("core/auth.py", "def verify_token():\n    return 2\n")
    os.utime(project / "plain.py", (1, 1))
    return project


def index_state(project):
    index = (project / ".git/index").stat()
    return index.st_ino, index.st_ctime_ns


def test_plain_git_would_rewrite_it(touched):
    before = index_state(touched)
    touched.git("--no-optional-locks", "diff")
    assert index_state(touched) != before


def test_no_command_does(touched):
    before = index_state(touched)
    lines = [line.split() for line in COMMAND_LINES.strip().replace("\n", ";").split(";")]
    unlisted = COMMANDS.keys() - {words[0] for words in lines} - {"mcp", "hook"}
    for words in [[name] for name in sorted(unlisted)] + lines:
        touched.okf(*words, status=None, stdin="[]")
        assert index_state(touched) == before, words


def test_no_hook_does(touched):
    before, session = index_state(touched), Session(touched)
    session.send("SessionStart", source="startup")
    session.send("UserPromptSubmit", prompt="Look at core/auth.py and its session tokens")
    session.edit("payments/ledger.py")
    session.write("api/routes.py", "changed = True\n")
    session.before("git reset --hard")
    session.script("echo more >> core/auth.py")
    session.send("Stop")
    assert index_state(touched) == before


def test_no_tool_does(touched):
    before, lines = index_state(touched), ""
    for name, arguments in CALLS.items():
        call = {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
        lines += json.dumps({"jsonrpc": "2.0", "id": name, **call}) + "\n"
    replies, _ = touched.spawn("mcp", stdin=subprocess.PIPE).communicate(lines)
    assert replies.count('"result"') == len(TOOLS)
    assert index_state(touched) == before


@pytest.mark.parametrize("place", ["root", "subfolder", "worktree", "split index", "git hook"])
def test_a_diff_still_passes_over_a_file_that_was_only_touched(touched, place, monkeypatch):
    folder = touched.root
    if place == "subfolder":
        folder = touched / "core"
    elif place == "worktree":
        touched.git("worktree", "add", "-q", "../linked")
        linked = Project(touched.root.with_name("linked"))
        linked.write("core/auth.py", "")
        os.utime(linked / "plain.py", (1, 1))
        folder = linked.root
    elif place == "split index":
        touched.git("update-index", "--split-index")
    elif place == "git hook":
        os.rename(touched / ".git/index", touched / ".git/next-index")
        monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    indexes = {path: path.read_bytes() for path in (touched / ".git").rglob("*index*")}
    assert git_paths(str(folder), "diff", "--name-only") == ["core/auth.py"]
    assert {path: path.read_bytes() for path in (touched / ".git").rglob("*index*")} == indexes


def test_with_no_room_for_a_copy_a_diff_misses_no_change(touched, monkeypatch):
    before = index_state(touched)
    monkeypatch.setattr(tempfile, "tempdir", str(touched / "missing"))
    assert "core/auth.py" in git_paths(str(touched.root), "diff", "--name-only")
    assert index_state(touched) == before
