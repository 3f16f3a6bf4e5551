"""Hooks do not wait for a whole bundle to be parsed, and a new worktree starts from another's."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import count
from subprocess import PIPE
from unittest import mock

import pytest

from hook_events import Session, add_rules
from okf_memory.format import parse
from okf_memory.store import cache_seeding
from okf_memory.store.bundle import RULES_ONLY
from okf_memory.store.database import file_for
from okf_memory.store.memory import Memory
from searching import add, found
from support import Project

WORDS = ["walrus", "narwhal", "beluga"]
RULES = ["holds/billing", "rules/errors"]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache_seeding, "_LEAST_BYTES", 0)
    return tmp_path / "cache" / "bundles"


@pytest.fixture
def wiki(project, cache_folder):
    """Three concepts with refs and twelve without, none of them cached."""
    add_rules(project)
    for number in range(12):
        add(project, f"notes/n{number}", f"{WORDS[number % 3]} [next](n{number + 1}.md)")
    project.commit()
    shutil.rmtree(cache_folder, ignore_errors=True)
    return project


@pytest.fixture
def parsed(monkeypatch):
    """A function that gives the ids parsed since its last call."""
    parsing = mock.Mock(wraps=parse.parse_concept)
    monkeypatch.setattr(parse, "parse_concept", parsing)

    def take():
        ids = sorted(call.args[0] for call in parsing.call_args_list)
        parsing.reset_mock()
        return ids

    return take


@pytest.fixture
def slow_machine(monkeypatch):
    """Each look at the CPU time finds that it has moved on."""
    ticks = count()
    monkeypatch.setattr(time, "process_time", lambda: next(ticks) / 10)


def everything(project):
    return project.json("search", " ".join(WORDS), "--limit", "100")


def without_any_cache(project):
    elsewhere = project.root.parent / "other-cache"
    shutil.rmtree(elsewhere, ignore_errors=True)
    with mock.patch.dict(os.environ, OKF_CACHE_DIR=str(elsewhere)):
        return everything(project)


def test_cold_hooks_parse_only_the_rules_and_answer_as_warm_ones(wiki, cache_folder, parsed):
    for send, also_parsed in [
        (lambda session: session.edit("billing/ledger.py"), []),
        (lambda session: session.edit("api/routes.py"), []),
        (lambda session: session.read("core/auth.py"), ["decisions/sessions"]),
        (lambda session: session.before("echo x > billing/ledger.py"), []),
        (lambda session: session.bash("cat core/auth.py"), ["decisions/sessions"]),
    ]:
        everything(wiki)
        warm = send(Session(wiki))
        shutil.rmtree(cache_folder)
        parsed()
        assert send(Session(wiki)) == warm != {}
        assert parsed() == sorted(RULES + also_parsed)


def test_a_search_after_a_hook_finds_what_the_hook_skimmed(wiki):
    everything(wiki)
    add(wiki, "notes/n0", "dugong")
    add(wiki, "notes/n1", "Frozen.", governance="hold", code_refs=["plain.py"])
    add(wiki, "holds/billing", "Lifted, walrus.")
    assert Session(wiki).edit("plain.py")["permissionDecision"] == "ask"
    assert Session(wiki).edit("billing/ledger.py") == {}
    assert found(wiki, "dugong") == ["notes/n0"]
    assert everything(wiki) == without_any_cache(wiki)


def test_a_skimmed_file_is_not_read_again_until_it_changes(wiki):
    time.sleep(0.06)  # so that the files have settled
    Session(wiki).edit("plain.py")
    with mock.patch("okf_memory.store.cache_update.CacheUpdate", side_effect=AssertionError):
        assert Session(wiki).edit("plain.py") == {}
    add(wiki, "notes/n1", "Frozen.", governance="hold", code_refs=["plain.py"])
    assert Session(wiki).edit("plain.py")["permissionDecision"] == "ask"


def test_a_command_that_lifts_a_hold_is_noticed_though_the_file_is_only_skimmed(wiki):
    reply = Session(wiki).script("cp knowledge/notes/n0.md knowledge/holds/billing.md")
    assert "weakens the hold holds/billing (makes it context)" in reply["systemMessage"]


def test_a_skimmed_concept_is_parsed_when_it_is_asked_for(wiki):
    bundle = Memory(start=wiki.root, deadline=RULES_ONLY).project
    assert bundle.get("notes/n3").type == "Fact"
    assert bundle.get("notes/none") is None


def test_a_brief_that_is_short_of_time_has_every_rule_and_says_so(wiki, slow_machine):
    def start():
        return Session(wiki).send("SessionStart", source="startup")["additionalContext"]

    first = start()
    assert "not all read yet" in first
    assert "- holds/billing [hold" in first
    assert "- rules/errors [constraint" in first
    later = [start() for _ in range(8)]
    _, _, quoted = later[-1].partition("\n")  # the first line depends on there being hooks
    assert quoted == wiki.okf("brief").out.strip().partition("\n")[2]


def test_prompts_that_are_short_of_time_build_the_index_between_them(wiki, slow_machine):
    prompt = "how are stateless sessions signed"
    replies = [Session(wiki).send("UserPromptSubmit", prompt=prompt) for _ in range(10)]
    assert replies[0] == {}
    assert "decisions/sessions" in replies[-1]["additionalContext"]
    assert everything(wiki) == without_any_cache(wiki)


def test_cold_hooks_and_a_search_at_the_same_moment(wiki):
    event = {"hook_event_name": "PreToolUse", "cwd": str(wiki.root), "tool_name": "Edit"}
    event["tool_input"] = {"file_path": str(wiki / "billing/ledger.py")}
    search = wiki.spawn("search", " ".join(WORDS), "--limit", "100", "--json")
    hooks = [wiki.spawn("hook", stdin=PIPE) for _ in range(2)]
    for number, hook in enumerate(hooks):
        hook.stdin.write(json.dumps({**event, "session_id": str(number)}))
        hook.stdin.close()
        hook.stdin = None
    assert all('"permissionDecision": "ask"' in hook.communicate()[0] for hook in hooks)
    assert json.loads(search.communicate()[0]) == without_any_cache(wiki)


def copy_of(project, *command):
    other = project.root.parent / "other"
    project.git(*command, str(other))
    return Project(other)


@pytest.mark.parametrize("command", [("worktree", "add", "-q"), ("clone", "-q", ".")])
def test_a_new_checkout_parses_only_what_differs(wiki, parsed, command):
    other = copy_of(wiki, *command)
    add(wiki, "notes/private", "walrus")
    add(wiki, "notes/n0", "beluga")
    add(wiki, "notes/n2", "Frozen.", governance="hold", code_refs=["plain.py"])
    before = everything(wiki)
    add(other, "notes/new", "walrus")
    parsed()
    hits = everything(other)
    assert parsed() == ["notes/n0", "notes/n2", "notes/new"]
    assert hits == without_any_cache(other)
    assert Session(other).edit("plain.py") == {}
    assert everything(wiki) == before


def test_another_bundles_cache_is_neither_copied_nor_kept_alive(wiki, cache_folder):
    everything(wiki)
    (cache,) = cache_folder.iterdir()
    long_ago = int(time.time()) - 10 * 24 * 3600
    os.utime(cache, (long_ago, long_ago))
    other = Project(wiki.root.parent / "other")
    for number in range(12):
        add(other, f"notes/n{number}", "dugong")
    cache_seeding.seed_cache(file_for(str(other / "knowledge")), str(other / "knowledge"))
    assert list(cache_folder.iterdir()) == [cache]
    assert cache.stat().st_atime == long_ago


@pytest.mark.parametrize("statement", ["UPDATE concepts SET record = '{'", "DROP TABLE concepts"])
def test_damage_is_not_copied_twice(wiki, cache_folder, parsed, statement):
    expected = everything(wiki)
    (cache,) = cache_folder.iterdir()
    with closing(sqlite3.connect(cache, isolation_level=None)) as connection:
        connection.execute(statement)
    other = copy_of(wiki, "clone", "-q", ".")
    assert everything(other) == expected
    with mock.patch("okf_memory.store.database._avoided_files", set()):  # as in a new process
        everything(other)
        parsed()
        assert everything(other) == expected
    assert parsed() == []
