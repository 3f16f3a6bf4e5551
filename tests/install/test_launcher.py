import json
import os
import re
import sys
import tomllib

import pytest

from installing import install, python
from okf_memory import dependencies
from okf_memory.locations import cache_folder
from support import LAUNCHER, ROOT


def without_packages(*words, **options):
    """-S hides every installed package, and a file in the cache's place stops their install."""
    return python("-S", LAUNCHER, *words, OKF_CACHE_DIR=__file__, **options)


def test_the_oldest_versions_are_those_of_pyproject():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [f"{name}>={'.'.join(map(str, at))}" for name, at in dependencies.OLDEST.items()]
    assert sorted(oldest) == sorted(name.lower().replace("-", "_") for name in declared)
    pinned = {pin.lower().replace("-", "_").split("==")[0] for pin in dependencies.PINS}
    assert pinned >= set(dependencies.OLDEST)


def test_the_first_copy_on_the_path_decides(tmp_path):
    (tmp_path / "PyYAML-5.4.1-py3.11.egg-info").mkdir()
    assert dependencies.lacking([*sys.path, str(tmp_path)]) == []
    assert dependencies.lacking([str(tmp_path), *sys.path]) == ["pyyaml"]


def test_starting_imports_nothing_slow():
    timings = python("-X", "importtime", LAUNCHER, "version").stderr.partition("| site\n")[2]
    imported = set(re.findall(r"\| +(\S+)$", timings, re.MULTILINE))
    assert "okf_memory.launch" in imported
    assert not imported & {"importlib.metadata", "pathlib", "subprocess", "shutil"}


@pytest.mark.parametrize("writable", [True, False])
def test_bytecode_goes_to_the_cache_or_nowhere(folder, tmp_path, writable):
    install(folder)
    cache = tmp_path / "cache"
    if not writable:
        cache.write_text("a file in the way")
    python(
        ".agents/scripts/okf.py", "version", cwd=folder.root, OKF_CACHE_DIR=cache, TMPDIR=tmp_path
    )
    assert not list(folder.root.rglob("*.pyc"))
    assert not writable or list(cache.rglob("launch.*.pyc"))


def test_help_version_and_doctor_need_no_packages(folder):
    assert "search" in without_packages("--help").stdout
    assert without_packages("version").stderr == ""
    assert "pip install" in without_packages("doctor", cwd=folder.root, status=1).stdout


def test_a_failed_install_gives_the_command_and_blocks_no_client(folder):
    options = {"cwd": folder.root}
    failed = without_packages("search", "x", "--json", status=2, **options)
    assert "not being enforced" in failed.stderr
    assert "pip install" in json.loads(failed.stdout)["error"]
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert json.loads(without_packages("mcp", stdin=ping, **options).stdout)["id"] == 1
    assert without_packages("hook", "--nope", status=None, **options).returncode != 2


def test_pinned_copies_in_the_cache_are_used(tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(sys, "path", [os.path.dirname(os.__file__)])
    assert not dependencies.activate()
    for pin in dependencies.PINS:
        name = pin.replace("-", "_").replace("==", "-")
        os.makedirs(f"{dependencies.pinned_folder()}/{name}.dist-info")
    assert dependencies.activate() and sys.path[0] == dependencies.pinned_folder()


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "OKF_CACHE_DIR"])
def test_the_launcher_and_the_program_agree_on_the_cache(folder, tmp_path, monkeypatch, variable):
    for name in ("XDG_CACHE_HOME", "OKF_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    folder.spawn("version").communicate()
    assert os.listdir(os.path.join(cache_folder(), "bytecode"))
