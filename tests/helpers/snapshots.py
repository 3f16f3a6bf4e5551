"""Sharing the work of setting up a project between tests."""

import atexit
import functools
import hashlib
import shutil
import tempfile
from pathlib import Path

_SNAPSHOTS = Path(tempfile.mkdtemp(prefix="okf-snapshots-"))
atexit.register(shutil.rmtree, _SNAPSHOTS, ignore_errors=True)


def built_once(build):
    """Run `build(project)` once for each state that a project starts in, and then copy its result.

    `build` must change nothing outside the project, and must not store the project's own path.
    """

    @functools.wraps(build)
    def build_or_copy(project):
        snapshot = _SNAPSHOTS / f"{build.__module__}.{build.__name__}-{_state_of(project)}"
        if snapshot.exists():
            _empty(project.root)
            shutil.copytree(snapshot, project.root, symlinks=True, dirs_exist_ok=True)
            project.git("update-index", "-q", "--refresh")  # or git takes the copies for edits
        else:
            build(project)
            shutil.copytree(project.root, snapshot, symlinks=True)

    return build_or_copy


def _state_of(project):
    """A digest of every file's name and content, git's own included."""
    digest = hashlib.sha256()
    for path in sorted(project.root.rglob("*")):
        digest.update(bytes(path.relative_to(project.root)))
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _empty(folder):
    """Moved aside and not deleted, since Windows refuses to delete git's read-only files."""
    aside = tempfile.mkdtemp(dir=folder.parent.parent)
    for path in list(folder.iterdir()):
        shutil.move(path, aside)
