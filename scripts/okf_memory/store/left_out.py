"""The files of bundles that a sparse checkout leaves out, and a copy of them for the hooks.

Most checkouts never load this. Git is asked again once its index or its patterns have changed.
"""

import json
import os
import posixpath
import zlib
from contextlib import suppress

from okf_memory.disk.files import replace_file
from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.errors import CannotRun
from okf_memory.format.concept import BUNDLE_NAMES, is_markdown
from okf_memory.git.faults import git_or_fail
from okf_memory.git.run import read_blobs, split_fields
from okf_memory.git.worktrees import git_folder, sparse_patterns_file
from okf_memory.locations import cache_folder, command_line, is_inside, relative_path
from okf_memory.store.bundle_signs import is_bundle
from okf_memory.store.discovery import COPY_SUFFIX, ORIGIN_SUFFIX

_Files = dict[str, str]  # git's id for each file, by its path in the bundle
# How `git ls-files -t --stage` begins the entry of a regular file that is left out.
_LEFT_OUT_FILE = "S 100"
_SETTINGS = ".okf-memory/settings.json"


def copies_above(folder: str, root: str) -> list[str]:
    """For each bundle above `folder` that has files left out, a bundle of just those files."""
    copies = []
    for bundle, files in _bundles_above(folder, root).items():
        copy = _copy_from_git(root, bundle, files)
        if is_bundle(copy):
            copies.append(copy)
    return copies


def advice_on_left_out(folder: str, root: str) -> str:
    """Sentences on the nearest bundle above `folder` that is not all there. Empty if none."""
    try:
        bundles = _bundles_above(folder, root)
    except CannotRun:
        return ""  # whatever needs git says why it fails
    for bundle in sorted(bundles, key=len, reverse=True):
        with suppress(CannotRun, OSError):  # then it may be a bundle
            copy = _copy_from_git(root, bundle, bundles[bundle])
            if not is_bundle(copy) and not is_bundle(os.path.join(root, bundle)):
                continue  # such as a help centre
        return _advice(bundle)
    return ""


def advice_on_bundle(path: str, root: str) -> str:
    """The same for the bundle at `path`, which need not exist."""
    bundle = relative_path(path, root)
    with suppress(CannotRun):
        if bundle in _bundles_above(os.path.dirname(path), root):
            return _advice(bundle)
    return ""


def _advice(bundle: str) -> str:
    return f"This sparse checkout leaves out files of the bundle {bundle}/. {_fix(bundle)}"


def _fix(bundle: str) -> str:
    return f"From the root, run: {command_line('git', 'sparse-checkout', 'add', bundle)}"


def _bundles_above(folder: str, root: str) -> dict[str, _Files]:
    """The missing files of each folder with a bundle's name in `folder` or above it."""
    found = {}
    for bundle, files in _left_out_files(root).items():
        path = os.path.normpath(os.path.join(root, bundle))
        if not is_inside(folder, os.path.dirname(path)):
            continue
        missing = {}
        for name, blob in files.items():
            if not os.path.lexists(os.path.join(path, name)):
                missing[name] = blob
        if missing:
            found[bundle] = missing
    return found


def _left_out_files(root: str) -> dict[str, _Files]:
    record = place_in_cache(root) + ".json"
    marks = [root]
    for file in (os.path.join(git_folder(root), "index"), sparse_patterns_file(root)):
        with suppress(OSError):
            marks.append(str(fingerprint_of(os.stat(file))))
    with suppress(OSError, ValueError, TypeError), open(record, "rb") as stream:
        known_marks, known = json.load(stream)
        if known_marks == marks:
            return dict(known)
    found = _ask_git(root)
    with suppress(OSError):  # then git is asked each time
        os.makedirs(os.path.dirname(record), mode=0o700, exist_ok=True)
        replace_file(record, json.dumps([marks, found]).encode())
    return found


def _ask_git(root: str) -> dict[str, _Files]:
    found: dict[str, _Files] = {}
    for entry in split_fields(git_or_fail(root, "ls-files", "-z", "-t", "--stage")):
        status, _, path = entry.partition("\t")
        is_wanted = is_markdown(path) or "/.okf-memory/" in path
        if not (status.startswith(_LEFT_OUT_FILE) and is_wanted):
            continue
        parts = path.split("/")
        for depth, name in enumerate(parts[:-1], start=1):
            if name in BUNDLE_NAMES and ".." not in parts:
                _, _, blob, _ = status.split()
                found.setdefault("/".join(parts[:depth]), {})["/".join(parts[depth:])] = blob
                break
    return found


def _copy_from_git(root: str, bundle: str, files: _Files) -> str:
    """Bring the cache's copy of the bundle's `files` up to date, and return its folder."""
    origin = os.path.normpath(os.path.join(root, bundle))
    copy = place_in_cache(origin) + COPY_SUFFIX
    wanted = {name: blob for name, blob in files.items() if is_markdown(name) or name == _SETTINGS}
    record = f"{copy}.json"  # each file's id, and its size, by which damage is seen
    copied = {}
    with suppress(OSError, ValueError, TypeError), open(record, "rb") as stream:
        copied = dict(json.load(stream))
    sizes = sizes_in(copy)
    stale = [name for name in wanted if copied.get(name) != [wanted[name], sizes.get(name)]]
    if not stale and sizes.keys() == wanted.keys() and os.path.exists(copy + ORIGIN_SUFFIX):
        return copy

    contents = read_blobs(root, [wanted[name] for name in stale], may_fetch=False)
    os.makedirs(copy, mode=0o700, exist_ok=True)
    for name, content in zip(stale, contents, strict=True):
        if content is None:  # as in a partial clone
            raise CannotRun(f"{bundle}/ is not checked out, and git has no copy. {_fix(bundle)}")
        os.makedirs(os.path.join(copy, posixpath.dirname(name)), exist_ok=True)
        replace_file(os.path.join(copy, name), content)
        copied[name] = [wanted[name], len(content)]
    for name in sizes.keys() - wanted.keys():
        with suppress(FileNotFoundError):
            os.remove(os.path.join(copy, name))
    replace_file(copy + ORIGIN_SUFFIX, os.fsencode(origin))
    replace_file(record, json.dumps(copied).encode())
    return copy


def sizes_in(copy: str) -> dict[str, int]:
    sizes = {}
    for parent, _, names in os.walk(copy):
        prefix = f"{relative_path(parent, copy)}/".removeprefix("./")
        for name in names:
            if not name.endswith(".tmp"):  # another hook is writing it
                sizes[prefix + name] = os.path.getsize(os.path.join(parent, name))
    return sizes


def place_in_cache(path: str) -> str:
    data = os.fsencode(path)
    name = f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
    return os.path.realpath(os.path.join(cache_folder(), "sparse", name))
