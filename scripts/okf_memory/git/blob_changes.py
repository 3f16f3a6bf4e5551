"""Which files differ between two commits, or in the work tree, by git's ids for their content."""

import os

from okf_memory.git.run import IN_LITTLE_MEMORY, git, git_bytes, split_fields

# For each path, its id before and after. An id is empty where there is no file.
BlobChanges = dict[str, tuple[str, str]]

_NO_FILE_MODES = ("000000", "160000")  # nothing, or a submodule
# In `git status --porcelain=v2`, how many fields precede the path, by the kind of line.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def changes_between(root: str, old_commit: str, new_commit: str) -> BlobChanges | None:
    """What differs between two commits, or None if one is missing. "" is a commit with no files."""
    if old_commit == new_commit:
        return {}
    old_commit = old_commit or git(root, "hash-object", "-t", "tree", "--stdin") or ""
    options = ("-r", "-z", "--no-renames", "--end-of-options")
    output = git_bytes(root, "diff-tree", *options, old_commit, new_commit, "--")
    if output is None:
        return None
    fields = split_fields(output)
    changes = {}
    for status, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = status[1:].split(" ")
        changes[path] = (_file_id(old_mode, old_id), _file_id(new_mode, new_id))
    return changes


def uncommitted_paths(root: str, folder: str) -> dict[str, str] | None:
    """The files in `folder` that differ from HEAD, each with its id there. None if git fails."""
    options = ("--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
    output = git_bytes(root, *IN_LITTLE_MEMORY, "status", *options, "--", folder)
    if output is None:
        return None
    head_ids: dict[str, str] = {}
    for line in split_fields(output):
        if line[0] not in _FIELDS_BEFORE_PATH:
            continue
        *fields, path = line.split(" ", _FIELDS_BEFORE_PATH[line[0]])
        if line[0] == "1":
            head_ids[path] = _file_id(mode=fields[3], object_id=fields[6])
        elif line[0] == "u":  # in a conflict, HEAD's side is the second of three
            head_ids[path] = _file_id(mode=fields[4], object_id=fields[8])
        else:
            head_ids.setdefault(path, "")
    return head_ids


def ids_on_disk(root: str, paths: list[str]) -> dict[str, str]:
    """The id that each of the plain files among `paths` would get from `git add`."""
    plain = []
    for path in paths:
        place = os.path.join(root, path)
        # Git reads one path from each line, and would unquote one that starts with a quote.
        if path.isprintable() and os.path.isfile(place) and not os.path.islink(place):
            plain.append(path)
    if not plain:
        return {}
    lines = b"".join(os.fsencode(f"./{path}\n") for path in plain)
    output = git_bytes(root, *IN_LITTLE_MEMORY, "hash-object", "--stdin-paths", stdin=lines) or b""
    return dict(zip(plain, output.decode().split(), strict=False))


def _file_id(mode: str, object_id: str) -> str:
    if mode in _NO_FILE_MODES:
        return ""
    return object_id
