"""A broad ref's baseline through an upgrade, a revert and a submodule."""

import pytest

from okf_memory.freshness import baselines
from support import Project

BASELINE = "knowledge/.okf-memory/baselines/all.jsonl"


def write_files(project):
    for number in range(200):
        project.write(f"src/f{number}.py", f"value = {number}\n")
    project.commit()


def bind(project):
    project.okf("create", "all", "--desc", "Each has a value.", "--code-ref", "**/*.py")
    project.commit()


def verdict(project):
    shown = project.json("show", "all")
    return shown["freshness"], shown["drifted_files"]


def test_a_baseline_that_lists_every_file_keeps_its_meaning_and_shrinks_at_a_confirm(project):
    write_files(project)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baselines, "MOST_FILES_LISTED", 1_000)
        bind(project)
    assert '"src/f7.py"' in project.read(BASELINE)
    assert verdict(project) == ("fresh", [])
    project.write("src/f7.py", "edited = 1\n")
    assert verdict(project) == ("changed", ["src/f7.py"])
    project.okf("confirm", "all")
    assert '"src/f8.py"' not in project.read(BASELINE)
    assert verdict(project) == ("fresh", [])


def test_reverting_a_confirmed_change_after_a_fold_raises_no_flag(project):
    write_files(project)
    bind(project)
    project.git("checkout", "-qb", "work")
    project.write("src/f7.py", "edited = 1\n")
    project.okf("confirm", "all")
    change = project.commit()
    project.git("checkout", "-qB", "main")
    project.okf("index")
    project.commit()
    project.git("revert", "--no-edit", change)
    assert verdict(project) == ("fresh", [])


def test_two_clones_that_confirm_and_fold_merge_as_fresh_and_stay_small(project):
    write_files(project)
    bind(project)
    other = Project(project.root.parent / "other")
    project.git("clone", "-q", str(project.root), str(other.root))
    for turn in range(3):
        for clone, numbers in ((project, range(100)), (other, range(100, 200))):
            for number in numbers:
                clone.write(f"src/f{number}.py", f"turn = {turn}\n")
            clone.okf("confirm", "all")
            clone.commit()
    assert len(project.read(BASELINE)) < 20_000
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    assert verdict(other) == ("fresh", [])
    other.write("src/f7.py", "edited = 1\n")
    assert verdict(other) == ("changed", ["src/f7.py"])


def test_files_in_a_submodule_are_watched(project):
    library = Project(project.root.parent / "library")
    library.git("init", "-q")
    write_files(library)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root))
    bind(project)
    assert verdict(project) == ("fresh", [])
    project.write("library/src/f7.py", "edited = 1\n")
    assert verdict(project)[0] == "changed"
    project.git("submodule", "deinit", "-f", "library")
    assert verdict(project) == ("unknown", [])
    project.write("own.py", "own = 1\n")
    assert verdict(project)[0] == "unknown"


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_overlooks_is_watched(project, mark):
    write_files(project)
    bind(project)
    project.git("update-index", mark, "src/f3.py")
    assert verdict(project) == ("fresh", [])
    project.write("src/f3.py", "edited = 1\n")
    assert verdict(project) == ("changed", ["src/f3.py"])
    project.okf("confirm", "all")
    assert verdict(project) == ("fresh", [])
    (project / "src/f3.py").unlink()
    assert verdict(project)[0] == "changed"
