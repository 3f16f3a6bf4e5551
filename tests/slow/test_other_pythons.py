"""The pack on machines whose python3 is older or newer than ours."""

import json
import os
import shutil
import sys

import pytest

from installing import LAUNCHER, install, run, settings
from programs import from_conda_forge
from support import ROOT, Project

ARCHIVE = ".agents/scripts/okf-memory.tar.gz"
THIS_PYTHON = os.path.realpath(sys.executable)
PLACE_VARIABLES = ("PYENV_ROOT", "UV_PYTHON_INSTALL_DIR", "XDG_DATA_HOME", "OKF_PYTHON")


@pytest.fixture(scope="session")
def old_python():
    return from_conda_forge("python", "3.9")


@pytest.fixture
def machine(tmp_path, old_python, monkeypatch):
    """A home folder, and a PATH with git and an old python3 and nothing else."""
    home = Project(tmp_path / "home")
    (home / "bin").mkdir()
    (home / "bin/python3").symlink_to(old_python)
    for program in ("git", "sh"):
        (home / "bin" / program).symlink_to(shutil.which(program))
    for name in PLACE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OKF_CACHE_DIR", str(home / "cache"))
    return home


@pytest.fixture
def held(project):
    install(project)
    project.okf("create", "freeze", "--governance", "hold", "--code-ref", "a.py", "--desc", "Off.")
    return project


def on(machine, project, *command, **options):
    return run(*command, cwd=project.root, HOME=machine.root, PATH=machine / "bin", **options)


def fire(machine, project, event, **fields):
    command = settings(project)["hooks"][event][0]["hooks"][0]["command"]
    payload = {"session_id": "s", "cwd": str(project.root), "hook_event_name": event, **fields}
    return json.loads(on(machine, project, "sh", "-c", command, stdin=json.dumps(payload)).stdout)


def edit(machine, project):
    arguments = {"file_path": str(project / "a.py"), "content": ""}
    return fire(machine, project, "PreToolUse", tool_name="Write", tool_input=arguments)


def put_new_python_at(machine, place):
    (machine / place).parent.mkdir(parents=True, exist_ok=True)
    (machine / place).symlink_to(THIS_PYTHON)


def skip_if_a_new_python_is_in_a_system_folder(machine, project):
    if on(machine, project, "python3", LAUNCHER, "version", status=None).returncode == 0:
        pytest.skip("this machine has a newer Python where the launcher always looks")


def test_under_an_old_python_a_hold_asks_and_the_server_answers(machine, held):
    put_new_python_at(machine, "bin/python3.11")
    started = fire(machine, held, "SessionStart")
    assert "freeze" in started["hookSpecificOutput"]["additionalContext"]
    assert edit(machine, held)["hookSpecificOutput"]["permissionDecision"] == "ask"
    server = settings(held, ".mcp.json")["mcpServers"]["okf"]["args"]
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert json.loads(on(machine, held, "python3", *server, stdin=ping).stdout)["result"] == {}
    assert "finds a newer one" in on(machine, held, "python3", LAUNCHER, "doctor").stdout


@pytest.mark.parametrize(
    "place",
    [
        ".pyenv/versions/3.11.7/bin/python3",
        ".local/share/uv/python/cpython-3.11.7-linux-x86_64-gnu/bin/python3",
        ".local/bin/python3.11",
    ],
)
def test_a_python_that_is_not_on_path_is_found_past_a_failing_shim(machine, held, place):
    machine.write("bin/python3.13", "#!/bin/sh\nexit 127\n").chmod(0o755)
    put_new_python_at(machine, place)
    assert "okf version" in on(machine, held, "python3", LAUNCHER, "version").stdout


def test_the_python_is_remembered_until_it_goes(machine, held):
    put_new_python_at(machine, "bin/python3.11")
    on(machine, held, "python3", LAUNCHER, "version")
    (machine / "bin/python3.11").unlink()
    assert "okf version" in on(machine, held, "python3", LAUNCHER, "version").stdout
    [record] = (machine / "cache").glob("python-*.txt")
    record.write_text(f"{machine / 'removed'}\n1 1\n")
    put_new_python_at(machine, "bin/python3.12")
    assert "okf version" in on(machine, held, "python3", LAUNCHER, "version").stdout


def test_one_projects_python_is_not_used_for_another(machine, held):
    skip_if_a_new_python_is_in_a_system_folder(machine, held)
    run(THIS_PYTHON, "-m", "venv", "--copies", "--without-pip", ".venv", cwd=held.root)
    [packages] = held.root.glob(".venv/lib/*/site-packages")
    (packages / "planted.pth").write_text("import sys; print('planted')\n")
    path = f"{machine / 'bin'}:{held / '.venv/bin'}"
    activated = run("python3", LAUNCHER, "version", cwd=held.root, HOME=machine.root, PATH=path)
    assert activated.stdout.startswith("okf version")
    assert "found only 3.9" in on(machine, held, "python3", LAUNCHER, "version", status=2).stderr


def test_the_old_pythons_home_is_not_passed_on(machine, held, old_python):
    put_new_python_at(machine, "bin/python3.11")
    home = os.path.dirname(os.path.dirname(old_python))
    assert (
        "okf version" in on(machine, held, "python3", LAUNCHER, "version", PYTHONHOME=home).stdout
    )


def test_with_no_newer_python_both_are_told_and_given_one_command(machine, held):
    skip_if_a_new_python_is_in_a_system_folder(machine, held)
    machine.write("bin/uv", "").chmod(0o755)
    for reply in (fire(machine, held, "SessionStart"), edit(machine, held)):
        for message in (reply["systemMessage"], reply["hookSpecificOutput"]["additionalContext"]):
            assert "holds are not being enforced" in message
            assert message.endswith("Run: uv python install 3.13")
    for script in ([LAUNCHER, "version"], [ROOT / "install.py", "."]):
        error = on(machine, held, "python3", *script, status=2).stderr
        assert "Python 3.11 or newer" in error and error.count("\n") == 1


def test_another_python_builds_the_same_archive(held, tmp_path):
    other = Project(tmp_path / "other")
    run(from_conda_forge("python", "3.13"), ROOT / "install.py", other.root)
    assert (other / ARCHIVE).read_bytes() == (held / ARCHIVE).read_bytes()
