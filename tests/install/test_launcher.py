import os
import re

import pytest

from installing import install, python
from okf_memory.locations import cache_folder
from support import LAUNCHER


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


def test_help_and_version_need_no_packages():
    # -S hides every installed package.
    assert "search" in python("-S", LAUNCHER, "--help").stdout
    assert python("-S", LAUNCHER, "version").stderr == ""


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "OKF_CACHE_DIR"])
def test_the_launcher_and_the_program_agree_on_the_cache(folder, tmp_path, monkeypatch, variable):
    for name in ("XDG_CACHE_HOME", "OKF_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    folder.spawn("version").communicate()
    assert os.listdir(os.path.join(cache_folder(), "bytecode"))
