"""Installing with real pip from a local wheelhouse, in a Python that has none of our packages."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from installing import copy_of_source, python, run
from wheelhouse import build_core

HOLD = ["--governance", "hold", "--code-ref", "held.py", "--desc", "Billing is frozen."]
HOLDS_OFF = "holds are not being enforced"


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    python("-m", "venv", folder)
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


class Machine:
    """A user's machine, with a release of ours whose core is pinned to local wheels."""

    def __init__(self, project, interpreter, folder):
        self.project = project
        self.source = copy_of_source(folder / "release")
        self.command = [interpreter, self.source / "scripts/okf.py"]
        self.cache = folder / "my cache"
        self.wheels = folder / "wheels"
        self.wheels.mkdir()
        self.pin(build_core(self.wheels))

    def pin(self, text):
        (self.source / "scripts/okf_memory/dependencies/pins/core.txt").write_text(text)

    def okf(self, *words, **options):
        return run(*self.command, *words, cwd=self.project.root, **options)

    def hook(self, event="PreToolUse", tool="Edit", session="s", **env):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.project.root)}
        if event == "PreToolUse":
            payload |= {"tool_name": tool, "tool_input": {"file_path": "held.py"}}
        reply = json.loads(self.okf("hook", stdin=json.dumps(payload), **env).stdout or "{}")
        return reply | reply.get("hookSpecificOutput", {})

    def holds(self, **options):
        return self.hook(**options).get("permissionDecision") == "ask"

    def core_file(self, pattern):
        [file] = self.cache.glob(f"packages/core-{pattern}")
        return file


@pytest.fixture
def machine(project, bare_python, tmp_path, monkeypatch):
    project.write("held.py", "")
    project.okf("create", "holds/billing", *HOLD)
    machine = Machine(project, bare_python, tmp_path)
    for name in [name for name in os.environ if name.startswith(("PIP_", "PYTHONPATH"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OKF_CACHE_DIR", str(machine.cache))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", machine.wheels.as_uri())
    return machine


def index_at(port):
    """The variables that give pip this index alone."""
    url = f"http://me:secret@127.0.0.1:{port}"
    return {"PIP_NO_INDEX": 0, "PIP_FIND_LINKS": "", "PIP_INDEX_URL": url, "NO_PROXY": "*"}


@pytest.fixture
def forbidding_index():
    """An index that refuses everything. Gives pip's variables for it, and the requests so far."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield index_at(server.server_port), requests
        server.shutdown()


def test_hooks_that_run_together_restore_a_deleted_cache(machine):
    machine.hook("SessionStart")
    shutil.rmtree(machine.cache)
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda session: machine.holds(session=session), "abc"))


def test_a_running_server_restores_a_deleted_cache(machine):
    machine.okf("search", "billing")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*machine.command, "mcp"], cwd=machine.project.root, **pipes) as server:

        def call(name, **arguments):
            params = {"name": name, "arguments": arguments}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        assert not call("okf_show", concept_id="holds/billing")["isError"]
        shutil.rmtree(machine.cache / "packages", ignore_errors=True)
        assert not call("okf_create", concept_id="a", description="Queues drain.")["isError"]


def test_after_a_failure_hooks_back_off_but_still_warn(machine, forbidding_index):
    offline, requests = forbidding_index
    first = machine.hook(**offline)
    for message in (first["systemMessage"], first["additionalContext"]):
        assert HOLDS_OFF in message and "403" in message and "secret" not in message
    assert machine.hook(tool="Read", **offline) == {}
    later = machine.hook(**offline)
    assert HOLDS_OFF in later["systemMessage"] and HOLDS_OFF in later["additionalContext"]
    assert "403" in machine.hook("SessionStart", **offline)["systemMessage"]
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}})
    told = json.loads(machine.okf("mcp", stdin=f"{hello}\n", **offline).stdout)["result"]
    assert HOLDS_OFF in told["instructions"] and "403" in told["instructions"]
    assert len(requests) == 1

    an_hour_ago = time.time() - 3600
    os.utime(machine.core_file("*.failure"), (an_hour_ago, an_hour_ago))
    assert machine.holds()


def test_a_hanging_install_is_waited_for_once_and_goes_on(machine):
    background = machine.source / "scripts/okf_memory/dependencies/background.py"
    background.write_text(background.read_text().replace("WAIT_SECONDS = 20", "WAIT_SECONDS = 1"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = index_at(silent.getsockname()[1]) | {"PIP_FIND_LINKS": machine.wheels.as_uri()}
        assert "not installed yet" in machine.hook(**hanging)["systemMessage"]
        connection, _ = silent.accept()
        assert "not installed yet" in machine.hook(session="other", **hanging)["systemMessage"]
        connection.close()
    # With the index gone, pip takes the local wheels. This waits for it, and has none of its own.
    done = machine.okf("search", "billing", PIP_FIND_LINKS="")
    assert "holds/billing" in done.stdout and done.stderr == ""


def test_the_command_in_a_failure_mends_it(machine):
    failed = machine.okf("search", "billing", "--json", status=2, PIP_FIND_LINKS="")
    assert HOLDS_OFF in failed.stderr.lower() and "no index" in failed.stderr
    _, _, command = json.loads(failed.stdout)["error"].partition("Run: ")
    assert command in machine.okf("doctor", status=1, PIP_FIND_LINKS="").stdout
    assert machine.okf("hook", "--nope", status=None).returncode != 2
    machine.project.write("pip.py", "raise SystemExit('not pip')")
    subprocess.run(command, shell=True, cwd=machine.project.root, check=True)
    assert machine.holds(PIP_FIND_LINKS="")


def test_a_wheel_with_another_hash_is_refused(machine):
    with open(next(machine.wheels.glob("bracex*")), "ab") as wheel:
        wheel.write(b"changed")
    error = machine.okf("search", "billing", status=2).stderr
    assert "DO NOT MATCH THE HASHES" in error and "bracex" in error
    assert not list(machine.cache.glob("packages/*/bracex"))


def test_packages_for_ranking_the_log_cost_nothing_else(machine):
    error = machine.okf("log", "--query", "billing", status=2).stderr
    assert "for ranking the log" in error and "numpy" in error and "enforced" not in error
    assert "holds/billing" in machine.okf("log").stdout
    assert "holds/billing" in machine.okf("search", "frozen").stdout
    assert machine.holds()


def test_pyyaml_needs_no_wheel_for_this_platform(machine):
    next(machine.wheels.glob("pyyaml*")).unlink()
    machine.pin(build_core(machine.wheels, yaml_tag="cp311-cp311-win_amd64"))
    assert machine.holds()
    assert "holds/billing" in machine.okf("search", "frozen").stdout


def test_a_cache_that_cannot_be_written_has_a_spare(machine, tmp_path):
    machine.cache.write_text("a file in the way")
    (tmp_path / "temporary").mkdir()
    assert machine.holds(TMPDIR=tmp_path / "temporary")
    assert list(tmp_path.glob("temporary/okf-memory*/packages/core-*/yaml"))
    found = machine.okf("search", "frozen", TMPDIR=tmp_path / "temporary", PIP_FIND_LINKS="")
    assert "holds/billing" in found.stdout


def test_doctor_mends_packages_that_have_lost_a_file(machine):
    machine.okf("search", "billing")
    machine.core_file("*/yaml/parser.py").unlink()
    assert "ok    dependencies" in machine.okf("doctor", status=None).stdout
    assert machine.core_file("*/yaml/parser.py").exists()


def test_a_warm_start_loads_no_installing_code(machine):
    machine.okf("search", "billing")
    imports = machine.okf("search", "billing", PYTHONPROFILEIMPORTTIME=1).stderr
    assert "okf_memory.dependencies\n" in imports and "okf_memory.dependencies." not in imports


def test_with_no_pip_at_all_one_command_is_named(machine, tmp_path):
    # -S hides pip. The wheel that ensurepip keeps is looked for where sysconfig says.
    program = (
        "import runpy, sys, sysconfig; sysconfig.get_path = lambda name: 'nowhere'; "
        "sysconfig.get_config_var = lambda name: None; runpy.run_path(sys.argv.pop(1))"
    )
    machine.command = [sys.executable, "-S", "-c", program, machine.command[1]]
    nowhere = dict.fromkeys(["PATH", "HOME", "USERPROFILE"], tmp_path)
    message = machine.hook(**nowhere)["systemMessage"]
    assert "has no pip" in message and "uv" in message.partition("Run: ")[2]
    assert not list(machine.cache.glob("packages/*.failure"))
