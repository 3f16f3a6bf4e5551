"""A repository whose packages have bundles of their own."""

import json
import re
import shlex
import shutil
from unittest import mock

import pytest

from hook_events import Session
from okf_memory.clients.server_command import CALLER_FOLDER
from okf_memory.mcp.workspace import Workspace
from snapshots import built_once
from support import Project

API, WEB = "p/api/knowledge", "p/web/.okf"
BOTH = [f"{API}:queue", f"{WEB}:queue"]
CONCEPT = "---\ntype: Fact\ndescription: Queues drain at night.\n---\n"


@built_once
def add_packages(repo):
    for bundle in (API, WEB):
        package = bundle.rpartition("/")[0]
        repo.write(f"{package}/main.py", "x = 1\n")
        repo.okf("init", bundle)
        fact = f"Queues drain nightly in {package}."
        repo.okf("create", f"{bundle}:queue", "--desc", fact, "--code-ref", f"{package}/main.py")
    repo.commit()


@pytest.fixture
def packages(repo):
    """Two packages with the same id, and no bundle at the root."""
    add_packages(repo)
    return repo


@pytest.fixture
def monorepo(packages):
    """And the same id again at the root."""
    packages.okf("init")
    packages.okf("create", "queue", "--desc", "Queues are shared.")
    packages.commit()
    return packages


def found(project, *words, **options):
    hits = project.json("search", *(words or ["queues"]), **options)
    return sorted(hit["concept_id"] for hit in hits)


def follow(project, advice, **options):
    """Run the command that ends a piece of advice."""
    return project.okf(*shlex.split(advice.partition("okf.py ")[2]), **options)


@pytest.mark.parametrize("layout", ["packages", "monorepo"])
def test_the_root_sees_every_package(layout, request):
    project = request.getfixturevalue(layout)
    everything = BOTH + ["queue"] * (layout == "monorepo")
    assert found(project) == found(project, "queues", "--scope", "project") == everything
    assert found(project, "--for-path", "p/web/main.py") == [f"{WEB}:queue"]
    assert found(project, "--for-path", "p") == BOTH
    assert found(project, "queues", "--scope", "p/api") == [f"{API}:queue"]
    briefed = {
        line.split()[1].rstrip(":")
        for line in project.okf("brief").out.split("\n")
        if line[:2] == "- "
    }
    assert briefed >= set(everything)
    changes = project.json("changes", "--since", "1d")["changes"]
    assert sorted(change["concept_id"] for change in changes) == everything
    assert project.json("graph")["concept_count"] == len(everything)
    assert f"{WEB}:queue" in project.okf("graph", "p/web/main.py").out
    assert sorted(project.json("validate")["package_bundles"]) == [API, WEB]
    offer = Session(project).send("UserPromptSubmit", prompt="do queues drain nightly in api?")
    assert f"- {API}:queue [" in offer["additionalContext"]

    project.write("p/api/main.py", "x = 2\n")
    project.write("p/web/main.py", "x = 2\n")
    assert [item["concept_id"] for item in project.json("sync")["concepts"]] == BOTH
    assert project.json("sync")["uncovered"] == []
    findings = project.json("check", "--rule", "suspect")["findings"]
    assert len({finding["id"] for finding in findings}) == 2
    for finding in findings:
        follow(project, finding["fix"])
    assert project.json("sync")["total"] == 0


def test_every_command_takes_a_packages_id_and_changes_only_that_bundle(monorepo):
    queue, other, moved = f"{API}:queue", f"{API}:other", f"{API}:moved"
    assert monorepo.json("create", other, "--type", "Task")["concept_id"] == other
    monorepo.okf("update", queue, "--body", "At two.")
    monorepo.okf("relate", other, queue)
    assert monorepo.json("show", queue)["inbound"] == [other]
    assert monorepo.json("spec")["ready"] == [other]
    assert f"Open threads:\n- {other}" in monorepo.okf("brief").out
    assert monorepo.json("log", queue)[0]["concepts"] == [other, queue]
    assert [other, queue] in [event["concepts"] for event in monorepo.json("log")]
    result = monorepo.json("move", queue, moved)
    assert (result["from"], result["repaired"]) == (queue, [other])
    monorepo.okf("deprecate", other, "--by", moved)
    changed = monorepo.git("ls-files", "-mo", "--exclude-standard").splitlines()
    assert all(path.startswith(API) for path in changed)
    assert "same prefix" in monorepo.okf("relate", moved, "queue", status=1).err


def test_other_spellings_of_an_address(monorepo):
    for address in ("p/api:queue", f"{API}/queue.md", f"./{API}/:queue", r"p\api\knowledge:queue"):
        assert monorepo.json("show", address)["id"] == f"{API}:queue"
    assert monorepo.json("show", "knowledge:queue")["id"] == "queue"
    Project(monorepo / "../outside").okf("init")
    for address in ("p:new", "../outside/knowledge:new", "p/none/knowledge:new"):
        monorepo.okf("create", address, status=1)


@pytest.mark.parametrize("package", ["user", "@acme/ui", "my app"])
def test_a_package_may_have_any_name(project, package):
    project.write(f"{package}/knowledge/queue.md", CONCEPT)
    [address] = found(project)
    assert project.json("show", address)["id"] == f"{package}/knowledge:queue"


def test_a_plain_id_is_never_guessed_to_be_a_packages(packages):
    guess = f"Did you mean {' or '.join(BOTH)}?"
    assert guess in packages.okf("update", "queue", "--body", "x", status=2).err
    assert f"{API}:new" in packages.okf("create", "new", status=2).err
    packages.okf("init")
    assert guess in packages.okf("update", "queue", "--body", "x", status=1).err


def test_mcp_sees_and_writes_the_packages(packages, monkeypatch):
    monkeypatch.chdir(packages.root)
    workspace = Workspace(None)

    def call(name, **arguments):
        result = workspace.call(name, arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    assert sorted(hit["concept_id"] for hit in call("okf_search", query="queue")["results"]) == BOTH
    packages.write("p/web/main.py", "x = 2\n")
    [item] = call("okf_check", sync=True)["concepts"]
    call("okf_show", concept_id=item["concept_id"])
    call("okf_batch", operations=[{"op": "confirm", "concept_id": item["concept_id"]}])
    assert call("okf_update", concept_id=item["concept_id"], body="At two.")["bundle"] == WEB
    assert call("okf_search", report="stats")["concept_count"] == 2
    assert not (packages / "knowledge").exists()
    packages.okf("init", "lib/knowledge")
    call("okf_create", concept_id="lib/knowledge:a")
    assert call("okf_create", concept_id="a")["bundle"] == "knowledge"
    assert call("okf_check")["concept_count"] == 4


def test_a_package_sees_itself_and_the_root_and_audits_itself(monorepo):
    inside = {"cwd": "p/api"}
    assert found(monorepo, **inside) == ["knowledge:queue", "queue"]
    assert found(monorepo, "--for-path", "../web/main.py", **inside) == [f"{WEB}:queue"]
    for address, text in [("queue", "p/api"), ("knowledge:queue", "shared"), (BOTH[1], "p/web")]:
        assert text in monorepo.json("show", address, **inside)["description"]
    assert monorepo.json("check", **inside)["concept_count"] == 1


def test_a_named_bundle_stands_alone_and_its_advice_still_runs(monorepo):
    assert found(monorepo, "queues", API) == found(monorepo, "queues", "knowledge") == ["queue"]
    monorepo.write("p/api/main.py", "x = 2\n")
    [finding] = monorepo.json("check", API, "--rule", "suspect")["findings"]
    follow(monorepo, finding["fix"])
    assert monorepo.json("sync")["total"] == 0


def test_validate_fix_and_index_cover_the_packages(packages):
    packages.write(f"{WEB}/bad.md", "---\ntype: Fact\ndescription: a: b\n---\n")
    [error] = packages.json("validate", status=1)["errors"]
    assert error.startswith(f"{WEB}/bad.md")
    packages.git("switch", "-qc", "topic")
    assert packages.json("check", "--fix")["repaired"][0]["path"] == f"{WEB}/bad.md"
    packages.okf("update", f"{API}:queue", "--body", "At two.")
    packages.git("switch", "-q", "main")
    assert packages.json("sync")["pending_entries"] == 2
    result = packages.json("index")
    assert result["folded"] == 2
    assert {f"{API}/log.md", f"{WEB}/log.md"} <= set(result["changed"])
    packages.okf("index", "--check")


@pytest.mark.parametrize("cwd", [".", "p/api"])
def test_hooks_give_ids_that_work_from_anywhere(monorepo, cwd):
    session = Session(Project(monorepo / cwd))
    file = monorepo / "p/api/main.py"
    assert f"- {API}:queue [" in session.read(file)["additionalContext"]
    file.unlink()
    session.tool("PostToolUse", "Write", file)
    [address] = re.findall(r"- (\S+) \(\S+ is gone", session.send("Stop")["reason"])
    monorepo.okf("deprecate", address, cwd=cwd)
    assert monorepo.json("sync")["total"] == 0


def test_what_is_not_the_projects_own_stays_out(project, tmp_path):
    library = Project(tmp_path / "library")
    library.git("init", "-q")
    library.write("knowledge/queue.md", CONCEPT)
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "sub")
    project.write(".gitignore", "build/\n")
    others = "build tests/app src/__fixtures__/a Examples/shop vendor/a node_modules/a .cache/a"
    for folder in [*others.split(), "templates/app", "samples", "own", "own/knowledge/.deep"]:
        project.write(f"{folder}/knowledge/queue.md", CONCEPT)
    project.write("site/knowledge/index.html", "Queues")
    (project / "link").mkdir()
    (project / "link/knowledge").symlink_to(library / "knowledge")
    project.commit()
    project.git("worktree", "add", "-q", "trees/one")
    shutil.copytree(library.root, project / "clone")
    assert found(project) == ["own/knowledge:queue"]

    settings = project / "knowledge/.okf-memory/settings.json"
    settings.write_text(json.dumps({"packages": ["Examples/*", "!own"]}))
    assert found(project) == ["Examples/shop/knowledge:queue"]
    settings.write_text(json.dumps({"packages": "own"}))
    assert '"packages"' in project.okf("search", "queues").err
    assert '"packages"' in project.okf("validate", status=None).err


def test_a_samples_hold_is_found_for_its_own_files_as_the_hooks_find_it(project):
    hold = "---\ntype: Fact\ngovernance: hold\ncode_refs: ['**/*.py']\n---\n"
    project.write("examples/shop/knowledge/frozen.md", hold)
    assert found(project, "--for-path", "a.py") == []
    [address] = found(project, "--for-path", "examples/shop/a.py")
    assert project.json("show", address)["governance"] == "hold"


def test_a_packages_rule_stays_within_it_and_check_names_one_that_strays(monorepo):
    hold = "--governance", "hold", "--code-ref"
    monorepo.okf("create", f"{API}:all", *hold, "**/*.py")
    assert monorepo.json("check", "--rule", "outside-package")["findings"] == []
    assert f"{API}:all" in found(monorepo, "--for-path", "p/api/main.py")
    assert found(monorepo, "--for-path", "p/web/main.py") == [f"{WEB}:queue"]
    monorepo.okf("create", f"{API}:web", *hold, "p/web/")
    assert f"{API}:web" in found(monorepo, "--for-path", "p/web/main.py")
    [finding] = monorepo.json("check", "--rule", "outside-package")["findings"]
    assert finding["file"] == f"{API}/web.md"


def who_holds(project, path, cwd):
    """Whether search, the edit hook, the shell hook and guard each find `path` held."""
    hits = project.json("search", "--for-path", project / path, cwd=cwd)
    edit = Session(Project(project / cwd)).send(
        "PreToolUse",
        tool_name="Write",
        tool_input={"file_path": str(project / path), "content": ""},
    )
    shell = Session(Project(project / cwd)).send(
        "PreToolUse", tool_name="Bash", tool_input={"command": f"echo 2 > {project / path}"}
    )
    project.write(path, "changed")
    project.git("add", "-A")
    report = project.json("guard", "--staged", cwd=cwd, status=None)
    return [
        any(hit["governance"] == "hold" for hit in hits),
        "ask" in str(edit),
        "ask" in str(shell),
        any(path in violation["files"] for violation in report["violations"]),
    ]


@pytest.mark.parametrize("cwd", [".", "p/api", "p/web"])
def test_all_agree_on_what_a_packages_hold_reaches(packages, cwd):
    held = {"src/billing/a.py": True, "p/api/a.ts": True, "p/web/w.ts": False, "src/b.py": False}
    for path in held:
        packages.write(path, "")
    refs = "--code-ref", "**/*.ts", "--code-ref", "src/billing/"
    packages.okf("create", f"{API}:frozen", "--governance", "hold", *refs)
    packages.commit()
    for path, is_held in held.items():
        assert who_holds(packages, path, cwd) == [is_held] * 4, path
    lines = packages.json("guard", "--codeowners", "--owner", "@a", cwd="p/api")
    assert "/p/api/**/*.ts @a" in lines
    assert any(line.startswith("/src/billing") for line in lines)
    assert not any(line.lstrip("/").startswith("*") for line in lines)


def test_a_samples_hold_does_not_reach_the_project(project):
    hold = "---\ntype: Fact\ngovernance: hold\ncode_refs: [src/]\n---\n"
    project.write("examples/shop/knowledge/frozen.md", hold)
    project.write("src/a.py", "")
    project.commit()
    project.okf("brief", cwd="examples/shop")
    assert who_holds(project, "src/a.py", ".") == [False] * 4


def test_a_change_cannot_leave_out_the_package_that_holds_it(monorepo):
    monorepo.okf("create", f"{API}:web", "--governance", "hold", "--code-ref", "p/web/")
    monorepo.commit()
    monorepo.write("knowledge/.okf-memory/settings.json", '{"format": 1, "packages": ["!p/api"]}')
    monorepo.write("p/web/main.py", "x = 2\n")
    monorepo.git("add", "-A")
    monorepo.okf("guard", "--staged", status=1)


def test_the_workflows_find_a_bundle_though_the_root_has_none(packages):
    assert "no_bundle" not in packages.json("changes", "--since", "1d")
    shutil.rmtree(packages / "p")
    assert packages.json("changes", "--since", "1d", status=None)["no_bundle"]


def test_a_named_bundle_holds_the_whole_project(packages):
    packages.okf("create", f"{API}:all", "--governance", "hold", "--code-ref", "**/*.py")
    packages.commit()
    packages.write("p/web/main.py", "x = 2\n")
    packages.git("add", "-A")
    packages.okf("guard", "--staged")
    packages.okf("guard", API, "--staged", status=1)
    assert found(packages, "--for-path", "p/web/main.py", API) == ["all"]


@pytest.mark.parametrize("index", ["--index-version=2", "--index-version=4", "--split-index"])
def test_the_first_package_is_found_once_git_has_it(project, index):
    project.write("p/knife.py", "")
    project.git("update-index", index)
    assert found(project) == []
    project.commit()
    if index.endswith("2"):
        with mock.patch("subprocess.Popen", side_effect=AssertionError):
            assert found(project) == []
    project.write("p/knowledge/queue.md", CONCEPT)
    project.commit()
    assert found(project) == ["p/knowledge:queue"]


def test_a_write_to_a_packages_bundle_outdates_no_concept_on_the_package(monorepo):
    monorepo.okf("update", "queue", "--code-ref", "p/api/")
    monorepo.okf("create", "on-memory", "--code-ref", API)
    monorepo.okf("move", f"{API}:queue", f"{API}:moved")
    assert [item["concept_id"] for item in monorepo.json("sync")["concepts"]] == ["on-memory"]
    monorepo.write("p/api/main.py", "x = 2\n")
    assert monorepo.json("show", "queue")["drifted_files"] == ["p/api/main.py"]


def test_guard_tells_two_holds_of_one_id_apart(packages):
    for bundle, ref in [(API, "p/api/main.py"), (WEB, "**/*.ts")]:
        packages.okf("create", f"{bundle}:frozen", "--governance", "hold", "--code-ref", ref)
    packages.commit()
    lines = packages.json("guard", "--codeowners", "--owner", "@a")
    assert {"/p/api/main.py @a", "/p/web/**/*.ts @a"} < set(lines)
    packages.write("p/api/main.py", "x = 2\n")
    packages.write("p/web/a.ts", "")
    packages.git("add", "-A")
    refusal = packages.okf("guard", "--staged", "--approve", f"{API}:frozen", status=1)
    assert f"OKF_APPROVE={WEB}:frozen " in refusal.out
    packages.okf("guard", "--staged", "--approve", "frozen", status=1)
    both = "--approve", "frozen", "--approve", f"{WEB}:frozen"
    packages.okf("guard", "--staged", "--approve", "frozen", cwd="p/api", status=1)
    packages.okf("guard", "--staged", *both, cwd="p/api")
    packages.git("rm", "-qf", "p/web/a.ts")
    packages.okf("guard", "--staged", "--approve", "frozen")


@pytest.mark.parametrize(
    ("server", "caller", "bundle"),
    [("p/api", ".", API), (".", "p/api", "knowledge"), ("untracked", "p/api", "knowledge")],
)
def test_mcp_works_from_its_own_folder_in_any_worktree(
    monorepo, monkeypatch, server, caller, bundle
):
    tree = monorepo.root.parent / "tree"
    monorepo.git("worktree", "add", "-q", tree)
    (monorepo / server).mkdir(exist_ok=True)
    monkeypatch.chdir(monorepo / server)
    Workspace(None).call("okf_create", {"concept_id": "new", CALLER_FOLDER: str(tree / caller)})
    assert list(tree.rglob("new.md")) == [tree / bundle / "new.md"]


def test_a_shell_alarm_quotes_both_holds_of_one_id(packages):
    for bundle, ref in [(API, "p/api/"), (WEB, "p/web/")]:
        hold = "--governance", "hold", "--code-ref", ref, "--desc", f"Nothing moves in {ref}"
        packages.okf("create", f"{bundle}:frozen", *hold)
    packages.write("bump.sh", "echo 2 > p/api/main.py; echo 2 > p/web/main.py")
    packages.commit()
    alarm = Session(packages).bash("sh bump.sh")["additionalContext"]
    assert f"- {API}:frozen [" in alarm and f"- {WEB}:frozen [" in alarm


def test_a_package_that_is_also_shared_is_found_once(monorepo):
    monorepo.okf("scopes", "add", "api", API)
    assert found(monorepo) == [*BOTH, "queue"]
    assert monorepo.json("show", "@api/queue")["id"] == "@api/queue"


def test_bundles_come_and_go_and_a_warm_search_asks_git_nothing(monorepo):
    found(monorepo)
    with mock.patch("subprocess.Popen", side_effect=AssertionError):
        assert found(monorepo, "shared") == ["queue"]
    monorepo.write("p/new/knowledge/queue.md", CONCEPT)
    assert "p/new/knowledge:queue" in found(monorepo)
    monorepo.write("far/away/knowledge/queue.md", CONCEPT)
    monorepo.commit()
    assert "far/away/knowledge:queue" in found(monorepo)
    monorepo.git("switch", "-q", "--detach", "HEAD~")
    shutil.rmtree(monorepo / WEB)
    assert found(monorepo) == [f"{API}:queue", "queue"]
