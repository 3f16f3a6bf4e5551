"""Names that differ in case or accents. tests/slow/test_two_spellings.py has disks that fold."""

import os
import sys

import pytest

from hook_events import Session, add_rules
from okf_memory.disk.spelling import distinct_folders, stored_path, stored_real_path
from okf_memory.locations import is_inside, relative_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that heeds case")
PAIRS = [("shop", "Shop"), ("caf\u00e9", "cafe\u0301"), ("caf\u00e9", "CAFE\u0301")]


@pytest.mark.parametrize(("name", "other"), PAIRS)
def test_two_folders_with_like_names_stay_apart(tmp_path, name, other):
    one, two = str(tmp_path / name), str(tmp_path / other)
    os.mkdir(one)
    assert not is_inside(f"{two}/a.py", one)
    assert stored_path(str(tmp_path), f"{other}/a.py") == f"{other}/a.py"
    os.mkdir(two)
    assert not is_inside(f"{two}/a.py", one)
    assert relative_path(f"{two}/a.py", one) == f"../{other}/a.py"
    assert stored_real_path(two) == two
    assert distinct_folders([one, two, one]) == [one, two]


@pytest.mark.parametrize(("name", "other"), PAIRS)
def test_two_spellings_of_one_folder_are_one(tmp_path, name, other):
    (tmp_path / name / "src").mkdir(parents=True)
    (tmp_path / other).symlink_to(name)
    one, two = str(tmp_path / name / "src"), str(tmp_path / other / "src")
    assert is_inside(two, one)
    assert not is_inside(f"{two}2/a.py", one)
    assert relative_path(f"{two}/New/a.py", one) == "New/a.py"
    assert distinct_folders([two, one]) == [two]


def test_a_hold_does_not_reach_a_folder_with_a_like_name(project):
    add_rules(project)
    for path in ("Billing/ledger.py", "../Project/billing/ledger.py"):
        project.write(path, "1")
        assert Session(project).edit(path) == {}
    hold = project.read("knowledge/holds/billing.md")
    project.write("KNOWLEDGE/holds/billing.md", hold)
    weaken = "governance: hold", "governance: context"
    assert Session(project).edit("KNOWLEDGE/holds/billing.md", *weaken) == {}


def test_an_ordinary_path_needs_no_listing(project, monkeypatch):
    add_rules(project)
    monkeypatch.delattr(os, "listdir")
    assert stored_path(str(project.root), "billing/ledger.py") == "billing/ledger.py"
