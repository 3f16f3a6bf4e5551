"""`okf mcp --http --push`: replicas that share a git remote."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

from http_servers import Issuer, serving
from okf_memory.mcp.http.commits import identity_from
from okf_memory.mcp.http.replica import Replica
from okf_memory.mcp.http.served_tools import READ, WRITE, Caller, ServedTools
from support import ROOT, Project


@pytest.fixture
def remote(project, tmp_path):
    """A bare repository with the branches main and memory. `project` is a clone, on memory."""
    project.okf("create", "a", "--desc", "Zebras.", "--body", "One.")
    project.write("code.py", "x = 1\n")
    project.commit()
    remote = Project(tmp_path / "remote.git")
    remote.git("init", "-q", "--bare")
    project.git("remote", "add", "origin", str(remote.root))
    project.git("switch", "-qc", "memory")
    project.git("push", "-qu", "origin", "main", "memory")
    return remote


def clone_of(remote, name, *options):
    clone = Project(remote.root.parent / name)
    clone.git("clone", "-q", "-b", "memory", *options, remote.root.as_uri(), ".")
    return clone


def set_hook(repository, path, script):
    repository.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Served:
    """A replica's tools in this process, which starts far sooner than a server."""

    def __init__(self, clone, **claims):
        self.replica = Replica(str(clone.root))
        self.replica.start([])
        identity = identity_from({"sub": "ann", **claims})
        caller = Caller(str(clone.root.parent / "notes"), identity, (READ, WRITE))
        self.workspace = ServedTools(str(clone.root), self.replica).workspace_of(caller)

    def call(self, name, fails=False, **arguments):
        result = self.workspace.call(name, arguments)
        assert result["isError"] == fails, result
        return result["structuredContent"]

    def refusal(self):
        return self.call("okf_create", fails=True, concept_id="refused")["error"]


def state_of(clone):
    return clone.files(), clone.git("rev-parse", "HEAD"), clone.git("status", "--porcelain")


def test_two_replicas_take_200_writes_at_once_and_lose_none(project, remote):
    issuer = Issuer()
    other = clone_of(remote, "other")
    flags = ["--push", *issuer.flags]
    with serving(project, *flags) as one, serving(other, *flags) as two:

        def write(number):
            token = issuer.token(f"caller{number}", name=f"Replica {number % 2}")
            server = (one, two)[number % 2]
            server.call(token, "okf_create", concept_id=f"n/{number}", allow_duplicate=True)

        with ThreadPoolExecutor(200) as pool:
            list(pool.map(write, range(200)))
        for server in (one, two):
            wait_until(
                lambda s=server: s.call(issuer.token(), "okf_changes", since="1d")["total"] > 200
            )
    issuer.stop()
    assert len(remote.git("ls-tree", "memory:knowledge/n").splitlines()) == 200
    winners = remote.git("log", "--reverse", "--format=%an", "main..memory").splitlines()
    assert len(winners) == 200
    # Neither replica had to wait until the other was done.
    assert len(list(groupby(winners))) > 6
    assert project.files() == other.files()
    assert project.okf("validate").status == 0


@pytest.mark.parametrize("options", [[], ["--single-branch"], ["--depth", "1"]])
def test_a_write_is_the_callers_commit_with_a_pending_entry(remote, options):
    clone = clone_of(remote, "clone", *options)
    served = Served(clone, name="Ann Lee", email="ann@example.com")
    served.call("okf_create", concept_id="b", description="Yaks.", code_refs=["code.py"])
    commit = remote.git("log", "-1", "--format=%an <%ae>%n%cn%n%B", "memory")
    assert commit == "Ann Lee <ann@example.com>\nTester\nUpdate knowledge/b.md\n\nOkf-Caller: ann"
    changed = remote.git("diff", "--name-only", "main", "memory").splitlines()
    assert [os.path.dirname(path) for path in changed] == [
        "knowledge/.okf-memory/pending",
        "knowledge",
    ]
    served.call("okf_batch", operations=[{"op": "move", "concept_id": "b", "new_id": "c/ü"}])
    assert served.call("okf_show", concept_id="c/ü")["freshness"] == "fresh"
    assert clone.files() == clone_of(remote, "fresh").files()

    tip = remote.git("rev-parse", "memory")
    served.call("okf_create", concept_id="user:mine", description="Private.")
    served.call("okf_batch", operations=[{"op": "create", "concept_id": "d"}], dry_run=True)
    served.call("okf_update", concept_id="a", description="Zebras.")  # no change
    assert state_of(clone)[1:] == (tip, "") and remote.git("rev-parse", "memory") == tip


def test_claims_and_ids_stay_text(project, remote):
    name = "Eve <boss@example.com>\ncommitter X\0\ud800 $(id)"
    claims = {"sub": "e\n[skip ci]", "name": name, "email": "boss@example.com"}
    Served(project, **claims, email_verified=False).call("okf_create", concept_id="[skip ci]")
    assert remote.git("log", "-1", "--format=%an|%ae|%B", "memory") == (
        "Eve boss@example.com committer X $(id)|caller@okf-memory.invalid|"
        "Update memory\n\nOkf-Caller: e%0A%5Bskip%20ci%5D"
    )
    Served(project, sub="<>", name=["a"], email=7).call("okf_create", concept_id="b")
    assert remote.git("log", "-1", "--format=%an", "memory") == "okf caller"


def test_a_checkout_with_other_line_ends_and_no_identity_pushes_plain_files(remote, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    clone = clone_of(remote, "clone", "-c", "core.autocrlf=true", "-c", "user.useConfigOnly=true")
    Served(clone).call("okf_update", concept_id="a", title="Stripes")
    assert "i/lf" in clone.git("ls-files", "--eol", "knowledge/a.md")
    assert clone.git("status", "--porcelain") == ""


def test_a_hash_is_judged_against_a_commit_that_wins_the_race(project, remote):
    rival = clone_of(remote, "rival")
    served = Served(project)
    hash_read = served.call("okf_show", concept_id="a")["hash"]
    rival.okf("update", "a", "--body", "Theirs.")
    rival.commit()
    set_hook(project, ".git/hooks/pre-push", f"git -C '{rival.root}' push -q")
    mine = {"concept_id": "a", "body": "Mine.", "expected_hash": hash_read}
    assert "has changed" in served.call("okf_update", fails=True, **mine)["error"]
    assert project.files() == rival.files()
    assert remote.git("rev-parse", "memory") == rival.git("rev-parse", "HEAD")


def test_a_write_that_cannot_be_pushed_leaves_nothing(project, remote):
    served = Served(project)
    before = state_of(project)
    set_hook(remote, "hooks/pre-receive", "exit 1")
    assert "may be protected" in served.refusal()
    set_hook(remote, "hooks/pre-receive", "kill -9 $PPID")
    assert "may or may not" in served.refusal()
    os.remove(remote / "hooks/pre-receive")

    away = remote.root.rename(remote.root.with_name("away"))
    assert "Nothing was written" in (refusal := served.refusal())
    assert "remote.git" not in refusal
    wait_until(
        lambda: "latest changes" in served.call("okf_show", concept_id="a").get("warning", "")
    )
    served.call("okf_create", concept_id="user:mine")
    assert state_of(project) == before

    away.rename(remote.root)
    served.call("okf_create", concept_id="b")
    assert "warning" not in served.call("okf_show", concept_id="b")
    assert "refused" not in remote.git("log", "--stat", "memory")


def test_a_push_whose_answer_is_lost_counts_once(project, remote):
    set_hook(remote, "hooks/reference-transaction", '[ "$1" != committed ] || kill -9 $PPID')
    Served(project).call("okf_create", concept_id="b")
    assert remote.git("rev-list", "--count", "main..memory") == "1"
    assert (project / "knowledge/b.md").exists()


@pytest.mark.parametrize("arrives", [False, True])
def test_a_kill_during_the_push_leaves_all_or_nothing(project, remote, tmp_path, arrives):
    before = state_of(project)
    with serving(project, "--push") as server:
        hook = f"kill -9 {server.process.pid}; exit {int(not arrives)}"
        set_hook(remote, "hooks/pre-receive", hook)
        with pytest.raises(ConnectionError):
            server.call(None, "okf_create", concept_id="cut")
    assert state_of(project) == before
    os.remove(remote / "hooks/pre-receive")
    if arrives:
        wait_until(lambda: project.git("rev-parse", "origin/memory") != before[1])
    Served(project).call("okf_create", concept_id="later")
    assert (project / "knowledge/cut.md").exists() == arrives
    assert project.files() == clone_of(remote, "fresh").files()


OPERATORS_WORK = {
    "edit": lambda clone: clone.write("code.py", "x = 2\n"),
    "concept": lambda clone: clone.write("knowledge/new/draft.md", "---\ntype: Fact\n---\n"),
    "staged": lambda clone: (clone.write("new.py", ""), clone.git("add", "new.py")),
    "commit": lambda clone: (clone.write("new.py", ""), clone.commit()),
    "detached": lambda clone: clone.git("switch", "-q", "--detach"),
    "new branch": lambda clone: clone.git("switch", "-qc", "other"),
    "branch of main": lambda clone: clone.git("switch", "-qc", "other", "origin/main"),
}


@pytest.mark.parametrize("work", OPERATORS_WORK)
def test_the_operators_work_is_neither_lost_nor_pushed(project, remote, work):
    served = Served(project)
    OPERATORS_WORK[work](project)
    before = state_of(project)
    assert "operator" in served.refusal()
    rival = clone_of(remote, "rival")
    tip = rival.commit()
    rival.git("push", "-q")
    assert "operator" in served.refusal()
    at_start = project.okf("mcp", "--http", "127.0.0.1:0", "--push", status=2).err
    assert "operator must" in at_start or "Run: git" in at_start
    assert project.files() == before[0] and project.git("status", "--porcelain") == before[2]
    assert project.git("merge-base", "HEAD", before[1]) == before[1]
    assert remote.git("rev-parse", "memory") == tip


def test_files_that_git_does_not_track_stay_here(project, remote):
    project.write("knowledge/.okf-memory/settings.json", '{"fold": "on-write"}')
    project.git("switch", "-q", "main")
    project.commit()
    project.git("push", "-q")
    project.write("server.log", "")
    project.write(".git/info/exclude", "draft.md\n")
    project.write("knowledge/draft.md", "---\ntype: Fact\n---\n")
    served = Served(project)
    served.call("okf_create", concept_id="b")
    served.call("okf_show", fails=True, concept_id="draft")
    served.call("okf_update", fails=True, concept_id="draft", title="Draft")
    assert "draft" not in remote.git("show", "main:knowledge/index.md")
    assert "(b.md)" in remote.git("show", "main:knowledge/index.md")
    assert not {"server.log", "knowledge/draft.md"} & set(project.git("ls-files").splitlines())


def test_a_path_that_git_will_not_take_is_refused(project, remote, monkeypatch):
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},knowledge/sub")
    (project / "knowledge/sub").mkdir()
    project.git("commit", "-qm", "Add a submodule")
    project.git("push", "-q")
    served = Served(project)
    tip = remote.git("rev-parse", "memory")
    refusal = served.call("okf_create", fails=True, concept_id="sub/b")
    assert "knowledge/sub is in another repository" in refusal["error"]
    # As if git came to dislike a name that ids allow.
    monkeypatch.setattr("okf_memory.write.free_ids.check_new_id", lambda _: None)
    refusal = served.call("okf_create", fails=True, concept_id="GIT~1/x")
    assert "does not take knowledge/GIT~1/x.md" in refusal["error"]
    move = {"op": "move", "concept_id": "a", "new_id": "git~1/a"}
    served.call("okf_batch", fails=True, operations=[move])
    assert remote.git("rev-parse", "memory") == tip


def test_every_answer_of_a_stale_replica_says_so_in_its_text(project, remote):
    served = Served(project)
    project.write(".git/index.lock", "")
    served.call("okf_create", concept_id="late")
    for name, arguments in [
        ("okf_show", {"concept_id": "late"}),
        ("okf_show", {"concept_id": "a"}),
        ("okf_search", {"for_path": "code.py"}),
        ("okf_search", {"report": "stats"}),
        ("okf_batch", {"operations": [{"op": "confirm", "concept_id": "late"}], "dry_run": True}),
    ]:
        reply = served.workspace.call(name, arguments)
        assert "may lack the latest changes" in str(reply["content"])
        assert "may lack the latest changes" in reply["structuredContent"]["warning"]


def test_the_documented_steps_after_a_squash_keep_later_writes(project, remote):
    served = Served(project)
    served.call("okf_create", concept_id="b", title="Before")
    merger = clone_of(remote, "merger")
    merger.git("switch", "-q", "main")
    merger.write("code.py", "x = 2\n")
    merger.commit()
    merger.git("merge", "--squash", "memory")
    squash = merger.commit()
    merger.okf("index")
    merger.commit()
    merger.git("push", "-q")
    served.call("okf_update", concept_id="b", title="After")

    steps = (ROOT / "docs/http.md").read_text().partition("git switch memory && git pull")
    for step in (steps[1] + steps[2]).partition("```")[0].replace("&&", "\n").splitlines():
        merger.git(*step.partition("#")[0].replace("SQUASH", squash).split()[1:])
    served.call("okf_create", concept_id="c")
    assert served.call("okf_show", concept_id="b")["title"] == "After"
    assert project.read("code.py") == "x = 2\n"
    assert project.okf("validate").status == 0


def test_the_operator_is_told_what_is_amiss_at_the_start(remote):
    clone = clone_of(remote, "clone", "--depth", "1")
    clone.write("knowledge/my draft.md", "")
    start = ["mcp", "--http", "127.0.0.1:0", "--push"]
    said = clone.spawn(*start, stderr=subprocess.STDOUT).communicate()[0]
    assert "git fetch --unshallow" in said and "such as knowledge/my draft.md." in said
    clone.git("add", "-A")
    assert "such as knowledge/my draft.md." in clone.okf(*start, status=2).err


def test_a_replica_follows_a_rewritten_branch_and_revives_no_deleted_one(remote, caplog):
    clone = clone_of(remote, "clone")
    served = Served(clone)
    served.call("okf_create", concept_id="dropped")
    old_tip = remote.git("rev-parse", "memory")
    remote.git("branch", "-f", "memory", "main")
    served.call("okf_create", concept_id="b")
    assert f"git branch dropped {old_tip}" in caplog.text
    assert not (clone / "knowledge/dropped.md").exists()
    assert remote.git("rev-list", "--count", "main..memory") == "1"
    remote.git("branch", "-D", "memory")
    assert "Nothing was written" in served.refusal()
    assert remote.git("branch", "--list", "memory") == ""
