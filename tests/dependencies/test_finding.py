"""Which copy of a package is imported."""

import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from okf_memory import dependencies
from okf_memory.dependencies import CORE, FAST_STEMS, GROUPS, SEMANTIC, Group
from okf_memory.install.pack import read_pack
from support import ROOT

STANDARD_LIBRARY = os.path.dirname(os.__file__)


def pins_of(group):
    """Each requirement of a group, with its hashes."""
    lines = Path(group.pins_file).read_text().replace("\\\n", "").splitlines()
    return [line for line in lines if not line.startswith("#")]


def versions_of(group):
    return {re.match(r"(\S+)==(\S+)", pin).groups() for pin in pins_of(group)}


def add_package(folder, name):
    (Path(folder) / f"{name}.dist-info").mkdir(parents=True)
    (Path(folder) / f"{name}.dist-info" / "RECORD").touch()


@pytest.fixture
def group(tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cache"))
    return Group("core", "a test", {"pyyaml": (6, 0)})


def test_the_oldest_versions_are_those_of_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["semantic"] + extras["code-parser"]
    declared += extras["http"] + extras["hub"]
    oldest = set()
    for group in GROUPS.values():
        oldest |= {f"{name}>={'.'.join(map(str, at))}" for name, at in group.oldest.items()}
    oldest.remove("numpy>=1")  # which others bring
    assert oldest == {each.partition(";")[0].lower().replace("-", "_") for each in declared}


@pytest.mark.parametrize("name", GROUPS)
def test_a_group_is_pinned_by_hash_names_no_host_and_is_in_the_archive(name):
    group = GROUPS[name]
    assert {name.replace("-", "_") for name, _ in versions_of(group)} >= set(group.oldest)
    assert all("--hash=sha256:" in pin and "://" not in pin for pin in pins_of(group))
    assert f"scripts/okf_memory/dependencies/pins/{name}.txt" in read_pack()


def test_groups_agree_on_what_they_share():
    semantic = versions_of(SEMANTIC)
    for group in GROUPS.values():
        assert {pin for pin in versions_of(group) if pin[0] in dict(semantic)} <= semantic
    assert dict(versions_of(CORE))["snowballstemmer"] == dict(versions_of(FAST_STEMS))["pystemmer"]


def test_the_first_copy_on_the_path_decides(tmp_path):
    (tmp_path / "PyYAML-5.4.1-py3.11.egg-info").mkdir()
    assert dependencies.lacking(CORE, [*sys.path, str(tmp_path)]) == []
    assert dependencies.lacking(CORE, [str(tmp_path), *sys.path]) == ["pyyaml"]


@pytest.mark.parametrize(
    ("stemmer", "will_do"),
    [("PyStemmer-3.1.0", True), ("snowballstemmer-3.1.0", True), ("PyStemmer-2.0.1", False)],
)
def test_either_stemmer_will_do(tmp_path, stemmer, will_do):
    add_package(tmp_path, stemmer)
    assert ("snowballstemmer" not in dependencies.lacking(CORE, [str(tmp_path)])) == will_do


def test_pins_come_after_the_standard_library_and_before_any_old_copy(group, tmp_path, monkeypatch):
    python_path, site_packages = str(tmp_path / "PYTHONPATH"), str(tmp_path / "site-packages")
    add_package(python_path, "PyYAML-5.4")
    monkeypatch.setattr(sys, "path", [python_path, STANDARD_LIBRARY, site_packages])
    assert not dependencies.activate(group)
    folder = dependencies.install_folder(group)
    add_package(folder, "PyYAML-6.0.5")
    assert dependencies.activate(group) and dependencies.activate(group)
    assert sys.path == [STANDARD_LIBRARY, folder, python_path, site_packages]


def test_a_folder_that_a_cleaner_has_emptied_is_not_used(group, monkeypatch):
    monkeypatch.setattr(sys, "path", [STANDARD_LIBRARY])
    os.makedirs(os.path.join(dependencies.install_folder(group), "PyYAML-6.0.5.dist-info"))
    assert not dependencies.activate(group)
