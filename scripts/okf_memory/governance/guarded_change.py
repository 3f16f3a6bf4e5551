"""The commit or pull request that `okf guard` or `okf review` judges, as git tells it."""

import os
from pathlib import Path
from typing import NamedTuple

from okf_memory.errors import CannotRun
from okf_memory.format.concept import may_be_concept
from okf_memory.format.refs import is_at_or_below
from okf_memory.git.faults import git_fault, git_or_fail, version_fault
from okf_memory.git.run import git, git_bytes, git_paths, read_blobs, resolve_commit, split_fields
from okf_memory.git.worktrees import worktree_root
from okf_memory.governance.changed_submodules import (
    SUBMODULE_MODE,
    ChangedSubmodule,
    readdressed_submodules,
)

# In place of a revision, and of the id of a file's content: what is on disk now.
WORK_TREE = "work tree"
# As a revision: `:0:path` is the staged version of a file.
_STAGING_AREA = ":0"
# `git replace` makes one commit pass for another in this clone, but the real one is pushed.
_REAL_COMMITS = "--no-replace-objects"
# .gitmodules, or the user's settings, can tell git to leave a submodule out of a diff.
_DIFF = ("diff", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_FILE_MODES = ("100644", "100755")
_NO_FILE = ("000000", "")

# Each changed path, with its mode and the id of its object at each end.
_Differences = dict[str, list[tuple[str, str]]]


class GuardedChange(NamedTuple):
    root: str  # of the worktree
    holds_from: str  # the revision whose holds apply
    before: str  # the revisions at the two ends of the change
    after: str
    paths: list[str]  # the files that it adds, edits or removes, sorted
    submodules: dict[str, ChangedSubmodule]  # those among the paths
    blobs: dict[str, tuple[str, ...]]  # by path, the id at each end; "" where it is no plain file
    merged: str = ""  # the other commit, while a merge is staged


def read_change(start: str, base: str | None) -> GuardedChange:
    """The commits since `base`, or with no `base` what is staged, in the repository at `start`."""
    root = working_repository(start, "guard")
    if base is None:
        return _read_staged_change(root)
    return _make_change(root, *_base_and_fork(root, base, ["HEAD"]), "HEAD")


def read_work_since(root: str, base: str) -> GuardedChange:
    """The commits since `base`, with all that is not yet committed or tracked."""
    if base == "HEAD" and resolve_commit(root, base) is None:  # before the first commit
        no_files = git(root, "hash-object", "-t", "tree", "--stdin") or ""
        return _make_change(root, no_files, no_files, WORK_TREE)
    heads = ["HEAD"]
    if resolve_commit(root, "MERGE_HEAD"):
        heads.append("MERGE_HEAD")  # what it brings from the base is no part of the change
    return _make_change(root, *_base_and_fork(root, base, heads), WORK_TREE)


def working_repository(start: str, command: str) -> str:
    """The root of the worktree around `start`, in which git works."""
    root = worktree_root(os.path.realpath(start))
    if root is None:
        raise CannotRun(f"{command} needs a git repository. Run it inside one.")
    if fault := git_fault(root) or version_fault(root):
        raise CannotRun(fault)
    return root


def read_versions(root: str, revision: str, paths: list[str]) -> list[bytes | None]:
    """The content of each file at one end of a change, or None where there is no such file."""
    if revision != WORK_TREE:
        return read_blobs(root, [f"{revision}:{path}" for path in paths])
    versions: list[bytes | None] = []
    for path in paths:
        if _is_plain_file(root, path):
            versions.append(Path(root, path).read_bytes())
        else:
            versions.append(None)
    return versions


def read_bundle_at_base(change: GuardedChange, folder: str) -> dict[str, bytes]:
    """The concept files whose holds apply, by their paths in the bundle `folder`.

    A file that git cannot read may be a hold, so it is an error.
    """
    command = (_REAL_COMMITS, "ls-tree", "-z", "-r", change.holds_from, "--", folder)
    listing = git_bytes(change.root, *command)
    if listing is None:
        if resolve_commit(change.root, change.holds_from) is None:
            return {}  # before the first commit
        raise CannotRun(f"git cannot list the holds. See why: git ls-tree -r HEAD -- {folder}")
    blob_ids = {}
    for entry in split_fields(listing):
        details, path = entry.split("\t", 1)
        _, kind, blob_id = details.split()
        name = path.removeprefix(f"{folder}/")
        if kind == "blob" and may_be_concept(name):
            blob_ids[name] = blob_id
    files = {}
    for name, blob in zip(blob_ids, read_blobs(change.root, list(blob_ids.values())), strict=True):
        if blob is None:
            raise CannotRun(
                f"git cannot read the holds in {folder}. Run git fsck to see why. "
                "A partial clone must be able to reach its remote."
            )
        files[name] = blob
    return files


def _read_staged_change(root: str) -> GuardedChange:
    """What is about to be committed."""
    change = _make_change(root, "HEAD", "HEAD", _STAGING_AREA)
    # What a merge brings in was guarded where it was committed.
    if merged_commit := git(root, "rev-parse", "-q", "--verify", "MERGE_HEAD"):
        ours = set(_make_change(root, "HEAD", merged_commit, _STAGING_AREA).paths)
        paths = [path for path in change.paths if path in ours]
        return change._replace(paths=paths, merged=merged_commit)
    return change


def _base_and_fork(root: str, base: str, heads: list[str]) -> tuple[str, str]:
    """The commit that `base` is now, whose holds apply, and that at which `heads` left it."""
    base_commit = resolve_commit(root, base)
    if base_commit and (fork := git(root, _REAL_COMMITS, "merge-base", base_commit, *heads)):
        return base_commit, fork
    if git(root, "rev-parse", "--is-shallow-repository") == "true":
        fix = "This clone is shallow. Fetch the branch, with: git fetch --unshallow"
    elif base_commit:
        fix = "Name the branch that this work started from, or fetch it in full"
    else:
        fix = "Check its spelling (git branch --all), or fetch it"
    raise CannotRun(
        f"'{base}' is not a revision that shares history with HEAD. {fix} "
        "(in GitHub Actions, check out with fetch-depth: 0)."
    )


def _make_change(root: str, holds_from: str, before: str, after: str) -> GuardedChange:
    differences = _read_differences(root, before, after)
    paths = set(differences)
    if ".gitmodules" in paths:
        # Git reads these settings from a revision, so an edit counts once it is staged.
        settled = _STAGING_AREA if after == WORK_TREE else after
        paths |= readdressed_submodules(root, before, settled)
    submodules = {}
    blobs = {}
    for path, sides in differences.items():
        blobs[path] = tuple(blob_id if mode in _FILE_MODES else "" for mode, blob_id in sides)
        if commits := [commit for mode, commit in sides if mode == SUBMODULE_MODE]:
            submodules[path] = ChangedSubmodule(root, path, commits)
    return GuardedChange(root, holds_from, before, after, sorted(paths), submodules, blobs)


def files_after(change: GuardedChange, places: set[str]) -> set[str]:
    """The files at or below `places` once the change is made."""
    files = set(
        git_paths(change.root, "ls-tree", "-r", "--name-only", change.before, "--", *places)
    )
    for path, (_, after) in change.blobs.items():
        if not after:
            files.discard(path)
        elif "." in places or any(is_at_or_below(path, place) for place in places):
            files.add(path)
    return files


def diff_ends(before: str, after: str) -> list[str]:
    """The arguments with which `git diff` compares two revisions."""
    if after == WORK_TREE:
        return [before]
    if after != _STAGING_AREA:
        return [before, after]
    if before != "HEAD":
        return ["--cached", before]
    return ["--cached"]  # which also works before the first commit


def _read_differences(root: str, before: str, after: str) -> _Differences:
    """What `git diff` lists between two revisions. A rename counts as both of its paths."""
    ends = diff_ends(before, after)
    fields = split_fields(git_or_fail(root, _REAL_COMMITS, *_DIFF, *ends, "--"))
    differences: _Differences = {}
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = details.removeprefix(":").split()
        differences[path] = [(old_mode, old_id), (new_mode, new_id)]
    if after == WORK_TREE:
        _add_files_on_disk(root, differences)
    return differences


def _add_files_on_disk(root: str, differences: _Differences) -> None:
    """Add the untracked files, and have each new version that git has no id for read from disk."""
    for sides in differences.values():
        mode, object_id = sides[1]
        if mode in _FILE_MODES and not object_id.strip("0"):
            sides[1] = (mode, WORK_TREE)
    for path in git_paths(root, "ls-files", "--others", "--exclude-standard"):
        if path.endswith("/"):
            continue  # another repository, or a worktree of this one
        sides = differences.setdefault(path, [_NO_FILE, _NO_FILE])
        if _is_plain_file(root, path):
            sides[1] = (_FILE_MODES[0], WORK_TREE)


def _is_plain_file(root: str, path: str) -> bool:
    place = os.path.join(root, path)
    return os.path.isfile(place) and not os.path.islink(place)
