"""A ref that matches too many files to list is flagged just as a narrow one is."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf_memory.codebase.ref_selection import select
from okf_memory.format.refs import parse_refs
from support import Project

FILES = 160


def path_of(number):
    return f"src/m{number % 4}/f{number}.py"


def write_files(project):
    for number in range(FILES):
        project.write(path_of(number), f"value_{number} = {number}\n")


def bind(project, ref="**/*.py"):
    project.okf("create", "all", "--desc", "Each has a value, as `value_7`.", "--code-ref", ref)


@pytest.fixture
def broad(project):
    """The files and the concept come in one commit, so the baseline's own commit lacks them."""
    write_files(project)
    bind(project)
    project.commit()
    return project


def verdict(project):
    shown = project.json("show", "all")
    return shown["freshness"], shown["drifted_files"]


def shallow_clone(project):
    target = project.root.parent / "clone"
    shutil.rmtree(target, ignore_errors=True)
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), str(target))
    return Project(target)


def test_the_baseline_is_small_and_changes_are_named(broad):
    assert len(broad.read("knowledge/.okf-memory/baselines/all.jsonl")) < 6_000
    broad.write("notes.txt", "not matched\n")
    assert verdict(broad) == ("fresh", [])
    broad.write(path_of(1), "edited = 1\n")
    broad.write("new.py", "added = 2\n")
    (broad / path_of(2)).unlink()
    expected = ("changed", ["new.py", path_of(1), path_of(2)])
    assert verdict(broad) == expected
    broad.commit()
    assert verdict(broad) == expected
    assert "+edited = 1" in broad.okf("sync").out
    assert verdict(shallow_clone(broad)) == ("changed", ["**/*.py"])
    broad.okf("confirm", "all")
    assert verdict(broad) == ("fresh", [])
    broad.commit()
    assert verdict(shallow_clone(broad)) == ("fresh", [])
    broad.write(path_of(7), "renamed = 7\n")
    assert verdict(broad)[0] == "broken"


def test_line_ends_do_not_count_even_where_git_lacks_the_old_text(broad):
    for number in range(0, FILES, 3):
        broad.write(path_of(number), f"value_{number} = {number} \r\n")
    assert verdict(broad) == ("fresh", [])
    broad.commit()
    assert verdict(broad) == verdict(shallow_clone(broad)) == ("fresh", [])


def test_an_edit_to_a_file_that_was_never_committed_is_named(project):
    write_files(project)
    project.commit()
    project.write(path_of(1), "first = 1\n")
    bind(project)
    project.write(path_of(1), "second = 1\n")
    assert verdict(project) == ("changed", [path_of(1)])


def test_confirms_on_two_squashed_branches_add_up(broad):
    for branch, start in (("one", 10), ("two", 60)):
        broad.git("checkout", "-qb", branch, "main")
        for batch in (start, start + 25):
            for number in range(batch, batch + 25):
                broad.write(path_of(number), f"{branch} = {number}\n")
            broad.okf("confirm", "all")
            broad.commit()
    broad.git("checkout", "-q", "main")
    for branch in ("one", "two"):
        broad.git("merge", "--squash", branch)
        broad.commit()
    assert verdict(shallow_clone(broad)) == ("fresh", [])
    broad.write(path_of(11), "later = 1\n")
    assert verdict(broad) == ("changed", [path_of(11)])


def test_a_moved_folder_is_followed_and_a_removed_one_breaks(project):
    write_files(project)
    bind(project, "src/")
    project.commit()
    project.git("mv", "src", "lib")
    assert verdict(project)[0] == "changed"
    project.okf("check", "--fix", status=None)
    assert project.json("show", "all")["code_refs"] == ["lib/"]
    assert verdict(project) == ("fresh", [])
    project.commit()
    project.git("rm", "-rq", "lib")
    assert verdict(project)[0] == "broken"


def test_a_concept_with_no_baseline_is_compared_with_history(project):
    write_files(project)
    project.write("knowledge/all.md", "---\ntype: Fact\ncode_refs: [src/]\n---\nValues.\n")
    project.commit()
    assert verdict(project) == ("fresh", [])
    project.write(path_of(1), "value_1 = 1\r\n")
    project.write(path_of(2), "edited = 1\n")
    project.commit()
    assert verdict(project) == ("changed", [path_of(2)])


def test_a_damaged_group_raises_a_flag_that_a_confirm_clears(broad):
    path = "knowledge/.okf-memory/baselines/all.jsonl"
    broad.write(path, broad.read(path).replace('//01/", "', '//01/", "ffff'))
    assert verdict(broad) == ("changed", ["**/*.py"])
    broad.okf("confirm", "all")
    assert verdict(broad) == ("fresh", [])


def test_outside_git_a_change_is_seen(folder):
    folder.okf("init")
    write_files(folder)
    bind(folder)
    assert verdict(folder) == ("fresh", [])
    folder.write(path_of(1), "edited = 1\n")
    assert verdict(folder) == ("changed", ["**/*.py"])


def test_files_that_are_not_checked_out_raise_no_flag(broad):
    broad.git("sparse-checkout", "set", "knowledge", "src/m0")
    assert verdict(broad) == ("unknown", [])


NAMES = ["a", "b", "a.py", "b.py", "[ab]", "{a,b}"]
PARTS = [*NAMES, "*", "**", "*.py", "?", "{a,b/*}", "[!a]*"]


def joined(parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


@given(joined(PARTS), joined(PARTS))
def test_selecting_agrees_with_matching_each_path(pattern, exclusion):
    folders = ["", "a/", "b/", "a/b/", "[ab]/"]
    paths = [folder + name for folder in folders for name in NAMES]
    for ref in parse_refs([pattern, f"!{exclusion}"]).values():
        assert list(select(ref, paths)) == list(filter(ref.matches, paths))
