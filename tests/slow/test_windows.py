"""The installed pack in a real Windows Python, under wine. See wine.py for the machine."""

import gzip
import json
import shutil
import subprocess
import sys
import time
import uuid

import pytest

from support import ROOT, Project
from wine import running_wine

LAUNCHER = ".agents/scripts/okf.py"
ARCHIVE = ".agents/scripts/okf-memory.tar.gz"
# Code page 1252 has the ö and the dash, as other bytes than UTF-8, and lacks the rest.
TEXT = "Größe — 請求書 🧾"
HOLD = f"Billing is frozen. {TEXT}"


class WindowsProject(Project):
    """A repository on drive D:. Git runs on the Linux side, and okf on the Windows side."""

    def __init__(self, wine):
        super().__init__(wine.drive / uuid.uuid4().hex[:8] / "My Shöp 店")
        self.wine = wine
        self.path = wine.path(self.root)

    def install(self, *options, source=ROOT):
        installer = self.wine.path(source / "install.py")
        return self.wine.run(installer, self.path, *options, cwd=self.wine.drive)

    def run(self, *words, **options):
        """What the installed launcher prints, which must be UTF-8 with plain line feeds."""
        output = self.wine.run(LAUNCHER, *words, cwd=self.root, **options).stdout
        assert b"\r" not in output
        return output.decode()

    def hook(self, name, session, **fields):
        event = {"session_id": session, "cwd": self.path, "hook_event_name": name} | fields
        payload = json.dumps(event, ensure_ascii=False).encode()
        output = self.wine.run(LAUNCHER, "hook", cwd=self.root, stdin=payload).stdout
        reply = json.loads(output or "{}")
        return reply.pop("hookSpecificOutput", {}) | reply

    def edit(self, path, old="1", new="2", event="PreToolUse", session=None, **fields):
        edit = {"file_path": path, "old_string": old, "new_string": new}
        session = session or uuid.uuid4().hex
        return self.hook(event, session, tool_name="Edit", tool_input=edit, **fields)


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with running_wine(tmp_path_factory.mktemp("windows")) as machine:
        yield machine


@pytest.fixture(scope="module")
def first_install(wine):
    """A repository with the pack and a hold. okf has had to install its own packages."""
    project = WindowsProject(wine)
    project.git("init", "-q")
    project.write("billing/tax.py", "rate = 1\r\n")
    project.write("plain.py", "a = 1\r\n")
    project.install()
    project.run("init")
    options = "--governance", "hold", "--code-ref", "billing\\", "--desc", HOLD
    project.run("create", r"holds\billing", *options)
    return project


@pytest.fixture
def shop(wine, first_install):
    project = WindowsProject(wine)
    shutil.copytree(first_install.root, project.root, dirs_exist_ok=True)
    return project


def test_checks_run_and_a_runaway_pattern_is_stopped(shop):
    shop.write("slow.txt", "a" * 80 + "!")
    create = "create", "--json", "--code-ref", "**"
    assert '"offences": 1' in shop.run(*create, "a", "--forbid", "^a = 1$", "--example", "a = 1")
    assert "time limit" in shop.run(*create, "b", "--forbid", "(a+)+$", "--example", "a", status=1)


def test_the_program_and_its_packages_go_into_local_app_data(wine, shop):
    cache = wine.local_app_data / "okf-memory"
    assert list(cache.glob("programs/*/scripts/okf_memory/launch.py"))
    assert list(cache.glob("packages/core-*/yaml/*.pyd"))
    assert not list(shop.root.rglob("*.pyc"))
    with_returns = {name for name, content in shop.files().items() if b"\r" in content}
    assert with_returns - {ARCHIVE} == {"billing/tax.py", "plain.py"}


def test_windows_and_linux_install_the_same_pack(wine, repo):
    windows = WindowsProject(wine)
    windows.git("init", "-q")
    windows.install("--no-symlinks")
    install = [sys.executable, ROOT / "install.py", repo.root, "--no-symlinks"]
    subprocess.run(install, check=True, capture_output=True)
    ours, theirs = repo.files(), windows.files()
    assert gzip.decompress(ours[ARCHIVE]) == gzip.decompress(theirs[ARCHIVE])
    assert ours == theirs


def test_create_search_and_show(shop):
    body = f"# Rounding\r\n\r\nWalruses round half up. {TEXT}\r\n".encode()
    options = "--desc", TEXT, "--code-ref", rf"{shop.path.lower()}\BILLING\tax.py"
    shop.run("create", "décisions/rounding", *options, "--body-file", "-", stdin=body)
    stored = shop.read("knowledge/décisions/rounding.md")
    assert f"Walruses round half up. {TEXT}\n" in stored
    assert "code_refs: [billing/tax.py]" in stored
    assert shop.run("show", r"décisions\rounding", "--raw") == stored
    found = shop.run("search", "walrus")
    assert "décisions/rounding" in found
    assert TEXT in found
    assert "holds/billing" in shop.run("search", "--for-path", r"Billing\tax.py")
    assert "décisions/rounding" in shop.run("log", "--query", "rounding")

    shop.okf("validate")


def test_a_baseline_that_windows_took_holds_on_linux_with_other_line_ends(shop):
    # In a repository, baselines need git, and there is none under wine.
    shutil.rmtree(shop / ".git")
    shop.run("create", "rates", "--desc", "Flat.", "--code-ref", r"billing\tax.py")
    shop.write("billing/tax.py", "rate = 1\n")
    assert shop.json("show", "rates")["freshness"] == "fresh"


def test_a_hold_is_met_by_every_spelling_of_a_path(shop):
    file = rf"{shop.path}\billing\tax.py"
    for path in (
        file,
        file.lower(),
        file.upper(),
        file.replace("\\", "/"),
        rf"\\?\{file}",
        "/d" + file[2:].replace("\\", "/"),
        r"Billing\New\file.py",
        rf"{shop.path}\api\..\billing.\tax.py",
    ):
        reply = shop.edit(path)
        assert reply.get("permissionDecision") == "ask", (path, reply)
        assert reply["permissionDecisionReason"].count(HOLD) == 1, path
    assert shop.edit(file, cwd=shop.path.lower())["permissionDecision"] == "ask"
    assert shop.edit(file, cwd="C:\\")["permissionDecision"] == "ask"
    assert shop.edit(rf"{shop.path}\plain.py") == {}
    assert shop.edit(r"C:\billing\tax.py") == {}


def test_a_hook_restores_a_deleted_cache(wine, shop):
    shutil.rmtree(wine.local_app_data / "okf-memory")
    shop.edit(rf"{shop.path}\plain.py")
    # On a busy machine the hook answers before the install that it started has ended.
    for _ in range(10):
        reply = shop.edit(rf"{shop.path}\billing\tax.py")
        if reply.get("permissionDecision") == "ask":
            break
        time.sleep(5)
    assert HOLD in reply["permissionDecisionReason"]


def test_a_failed_install_is_told_in_utf_8(wine, shop):
    variables = {"OKF_CACHE_DIR": rf"{shop.path}\cache", "PIP_FIND_LINKS": "D:\\"}
    failed = wine.run(LAUNCHER, "search", "--json", "a", cwd=shop.root, status=2, **variables)
    assert "My Shöp 店" in failed.stdout.decode()
    assert "My Shöp 店" in failed.stderr.decode()


def test_a_conversation(shop):
    session = uuid.uuid4().hex
    assert HOLD in shop.hook("SessionStart", session)["additionalContext"]
    file = rf"{shop.path}\billing\tax.py"
    assert shop.edit(file.lower(), session=session)["permissionDecision"] == "ask"
    assert shop.edit(file.lower(), event="PostToolUse", session=session) == {}
    assert shop.edit(file, session=session) == {}

    concept = rf"{shop.path}\knowledge\holds\billing.md".upper()
    reply = shop.edit(concept, "governance: hold", "governance: context", session=session)
    assert "holds/billing" in reply["permissionDecisionReason"]
    shop.write("knowledge/holds/billing.md", shop.read("knowledge/holds/billing.md") + "More.\n")
    shop.edit(concept, event="PostToolUse", session=session)
    shop.hook("Stop", session)
    assert shop.read("knowledge/log.md").count("Updated concept `holds/billing.md`") == 1


def test_a_shell_command_that_changes_a_held_file_is_reported(shop):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
    session = uuid.uuid4().hex
    assert shop.hook("PreToolUse", session, **call) == {}
    shop.write("billing/tax.py", "rate = 2\r\n")
    assert "changed billing/tax.py" in shop.hook("PostToolUse", session, **call)["systemMessage"]


def test_the_server_that_clients_start(wine, shop):
    def call(tool, **arguments):
        return "tools/call", {"name": tool, "arguments": arguments}

    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test"}}
    body = f"{TEXT}\n\nIn text mode, Windows stops reading at \x1a."
    requests = [
        ("initialize", hello),
        call("okf_create", concept_id="facts/größe", description=TEXT, body=body),
        call("okf_search", query="請求書"),
        call("okf_show", concept_id="facts/größe"),
    ]
    lines = ""
    for number, (method, params) in enumerate(requests):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        lines += json.dumps(message, ensure_ascii=False) + "\n"
    arguments = json.loads(shop.read(".mcp.json"))["mcpServers"]["okf"]["args"]
    output = wine.run(*arguments, cwd=shop / "billing", stdin=lines.encode()).stdout
    assert b"\r" not in output
    _, created, found, shown = (json.loads(line)["result"] for line in output.splitlines())
    assert not created["isError"], created
    assert "facts/größe" in found["content"][0]["text"]
    assert TEXT in shown["content"][0]["text"]
    assert body in shop.read("knowledge/facts/größe.md")


def test_two_writers_and_a_reader_at_once(wine, shop):
    names = []
    for round_number in range(3):
        pair = [f"facts/{animal}-{round_number}" for animal in ("walrus", "heron")]
        commands = [("create", name, "--desc", uuid.uuid4().hex) for name in pair]
        commands.append(("search", "billing"))
        processes = [wine.start(LAUNCHER, *words, cwd=shop.root) for words in commands]
        for process in processes:
            _, errors = process.communicate(timeout=300)
            assert process.returncode == 0, errors
        names += pair
    for name in names:
        assert shop.read("knowledge/log.md").count(f"`{name}.md`") == 1
    assert shop.read("knowledge/facts/index.md").count(".md)") == len(names)


def test_a_write_waits_for_a_program_that_has_the_log_open(wine, shop):
    # It lets go soon after the write has begun to replace files.
    script = """if True:
        import os, time
        with open("knowledge/log.md"):
            print("open", flush=True)
            for _ in range(6000):
                if os.path.exists("knowledge/a.md"):
                    break
                time.sleep(0.01)
            time.sleep(0.2)
    """
    with wine.start("-c", script, cwd=shop.root) as reader:
        reader.stdout.readline()
        shop.run("create", "a")
    assert "`a.md`" in shop.read("knowledge/log.md")


def test_an_import_keeps_its_links_and_drops_the_users_name(shop):
    shop.write("notes/a/one.md", "# One\r\n\r\nSee [two](../b/two.md) in c:/users/tester/x.\r\n")
    shop.write("notes/b/two.md", "# Two\r\n\r\nHerons stand still.\r\n")
    shop.run("import", "notes")
    [one] = (shop / "knowledge").rglob("one.md")
    [two] = (shop / "knowledge").rglob("two.md")
    one_id, two_id = (str(file.relative_to(shop / "knowledge"))[:-3] for file in (one, two))
    assert shop.json("show", one_id)["outbound"] == [two_id]
    assert "in ~/x." in one.read_text()


def test_a_program_named_git_in_the_repository_is_not_taken_for_git(wine, shop):
    shutil.copy(wine.prefix / "drive_c/windows/system32/hostname.exe", shop / "git.exe")
    refused = wine.run(LAUNCHER, "guard", "--staged", cwd=shop.root, status=2)
    assert b"git, which is not on PATH" in refused.stderr


def test_a_printed_command_runs_in_cmd(wine, shop):
    refused = wine.run(LAUNCHER, "search", "x", "new folder", cwd=shop.root, status=2)
    _, command = refused.stderr.decode().strip().split("a new bundle: ")
    wine.run("-c", "import os, sys; sys.exit(os.system(sys.argv[1]))", command, cwd=shop.root)
    assert (shop / "new folder/index.md").is_file()


def assert_doctor_misses_only_git(shop):
    report = shop.run("doctor", status=1)
    assert "the server answers" in report
    failed = [line.split()[1] for line in report.splitlines() if line.startswith("fail")]
    assert failed == ["git"]


def test_doctor_upgrade_and_uninstall(wine, shop, tmp_path):
    assert_doctor_misses_only_git(shop)

    newer = tmp_path / "newer"
    for name in ("scripts", "skills", "commands", "templates"):
        shutil.copytree(ROOT / name, newer / name)
    for name in ("install.py", "LICENSE"):
        shutil.copy(ROOT / name, newer)
    (newer / "scripts/okf_memory/__init__.py").write_text('__version__ = "99.0.0"\n')
    # As git checks them out on Windows.
    for name in ("AGENTS.md", ".mcp.json", ".agents/commands/okf-init.md"):
        shop.write(name, shop.read(name).replace("\n", "\r\n"))
    shop.install(source=newer)
    assert "99.0.0" in shop.run("version")
    assert_doctor_misses_only_git(shop)

    shop.install("--uninstall", source=newer)
    left = {name for name in shop.files() if not name.startswith("knowledge/")}
    assert left == {"billing/tax.py", "plain.py"}


# The hub's work on the files. The rest, and merging lines, needs git, which this machine lacks.
HUB_MERGE = """
import os, sys
sys.path.insert(0, sys.argv[1])
from okf_memory import dependencies
dependencies.provide()
from okf_memory.hub.merge import merge_files
from okf_memory.hub.scope_files import read_scope, write_scope
from okf_memory.store.journal import hold_write_lock
folder = os.path.realpath("user")
base = {"tools/shell.md": b"one\\ntwo\\n"}
theirs = {"Tools/Shell.md": b"one\\ntwo\\n"}
with hold_write_lock(folder):
    scope = read_scope(folder)
    write_scope(scope, merge_files(folder, base, scope.files, theirs, set()).files, "0" * 40)
"""


def test_a_hub_merges_a_name_that_changed_case(wine, first_install):
    machine = WindowsProject(wine)
    machine.write("user/tools/shell.md", "one\r\n2\r\n")
    wine.run("-B", "-c", HUB_MERGE, wine.path(ROOT / "scripts"), cwd=machine.root)
    [note] = machine.root.glob("user/[Tt]ools/[Ss]hell.md")  # Wine keeps the old case.
    assert note.read_bytes() == b"one\r\n2\r\n"
