"""Every way onto a machine, each from outside the checkout and in a Python without our packages."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from installing import LAUNCHER, copy_of_source, install, python, run, tree
from programs import from_pypi
from support import Project

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def release(tmp_path):
    source = Project(copy_of_source(tmp_path / "release"))
    source.git("init", "-q")
    source.commit()
    return source


@pytest.fixture
def teammate(project):
    install(project)
    project.okf("create", "decisions/queue", "--title", "Queue", "--desc", "Jobs wait in Postgres.")
    project.write("src/deep/a.py", "")
    project.commit()
    project.git("clone", "-q", ".", "../team mate's clone")
    return Project(project.root.parent / "team mate's clone")


def new_python(folder, *options):
    python("-m", "venv", *options, folder)
    return folder / "bin" / "python"


def search(interpreter, clone, **options):
    command = [interpreter, f"../../{LAUNCHER}", "search", "postgres"]
    return run(*command, cwd=clone / "src/deep", **options)


def test_a_clone_installs_its_packages_once_however_many_start_together(teammate, tmp_path):
    interpreter = new_python(tmp_path / "venv")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: search(interpreter, teammate), range(3)))
    assert all("decisions/queue" in done.stdout for done in runs)
    assert sum("installing Python packages" in done.stderr for done in runs) == 1
    assert "yaml" not in run(interpreter, "-m", "pip", "list").stdout.lower()
    ranked = run(interpreter, LAUNCHER, "log", "--query", "queue", cwd=teammate.root)
    assert "queue" in ranked.stdout.lower() and "for ranking the log" in ranked.stderr
    assert teammate.git("status", "--porcelain") == "" and not list(teammate.root.rglob("*.pyc"))


def test_the_command_in_a_failed_installs_message_mends_it(teammate, tmp_path):
    interpreter = new_python(tmp_path / "venv")
    error = search(interpreter, teammate, status=2, PIP_NO_INDEX=1).stderr
    run("sh", "-c", error.partition("Run: ")[2])
    assert "decisions/queue" in search(interpreter, teammate, PIP_NO_INDEX=1).stdout


def test_a_venv_that_uv_made_uses_uv(teammate, tmp_path, uv):
    run(uv, "venv", "--python", sys.executable, tmp_path / "venv")
    interpreter = tmp_path / "venv/bin/python"
    path = f"{uv.parent}{os.pathsep}{os.environ['PATH']}"
    assert "decisions/queue" in search(interpreter, teammate, PATH=path, PIP_NO_INDEX=1).stdout
    shutil.rmtree(tmp_path / "empty cache")
    offline = {"PATH": path, "UV_OFFLINE": 1, "UV_NO_CACHE": 1}
    error = search(interpreter, teammate, status=2, **offline).stderr
    assert "uv said: " in error
    run("sh", "-c", error.partition("Run: ")[2])
    assert "decisions/queue" in search(interpreter, teammate, **offline).stdout


@pytest.mark.parametrize("tool", ["pip", "uv"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_okf_bootstraps_what_a_checkout_does(release, uv, tmp_path, tool, source):
    package = f"git+{release.root.as_uri()}"
    if source == "wheel":
        run(uv, "build", "--python", sys.executable, "-o", tmp_path / "dist", release.root)
        [package] = (tmp_path / "dist").glob("*.whl")
    if tool == "pip":
        run(new_python(tmp_path / "venv"), "-m", "pip", "install", "--no-compile", package)
    else:
        folders = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "venv/bin"}
        run(uv, "tool", "install", "--python", sys.executable, package, **folders)
    okf = tmp_path / "venv/bin/okf"
    ours, reference = Project(tmp_path / "my project"), Project(tmp_path / "reference")
    assert run(okf, "bootstrap", ours.root, "--name", "Demo").stderr == ""
    assert "Conformant" in run(okf, "validate", cwd=ours.root).stdout
    python(release / "install.py", reference.root, "--makefile")
    shutil.rmtree(ours / "knowledge")
    assert tree(ours) == tree(reference)


def test_an_editable_install_reads_the_pack_from_the_checkout(release, uv, tmp_path, folder):
    interpreter = new_python(tmp_path / "venv", "--without-pip")
    run(uv, "pip", "install", "--python", interpreter, "--editable", release.root)
    release.write("commands/okf-init.md", "edited after the install")
    run(interpreter.parent / "okf", "bootstrap", folder.root)
    assert folder.read(".claude/commands/okf-init.md") == "edited after the install"


def test_pre_commit_runs_both_hooks(release, project, tmp_path):
    project.write("held.py", "")
    hold = ["--desc", "Frozen for the audit.", "--governance", "hold", "--code-ref", "held.py"]
    project.okf("create", "freeze", *hold)
    project.commit()
    command = [from_pypi("pre-commit", "4.7.0"), "try-repo", release.root]
    project.write("held.py", "changed")
    project.git("add", "held.py")
    report = run(*command, cwd=project.root, status=1, PRE_COMMIT_HOME=tmp_path / "home").stdout
    verdicts = [line.split(".") for line in report.splitlines() if "....." in line]
    assert {words[0]: words[-1] for words in verdicts} == {
        "okf validate": "Passed",
        "okf guard": "Failed",
    }
    assert "held.py" in report
