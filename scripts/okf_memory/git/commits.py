"""Commits with their messages, and the files that they changed. Nothing is ever fetched."""

import os
import re
from typing import NamedTuple

from okf_memory.git.faults import git_or_fail
from okf_memory.git.run import WITHOUT_FETCHING, git_bytes, split_fields

# The user's settings may ask for another encoding, for notes, or to follow a lone path.
_LOG = (*WITHOUT_FETCHING, "log", "-z", "--encoding=UTF-8", "--no-notes", "--no-follow")
_FIELDS = ("%H", "%P", "%as", "%an", "%B")
# Seeing that an edited file was renamed takes its contents, which a partial clone lacks.
_WAYS_TO_FIND_RENAMES = (("-M", "-l30"), ("-M100%",))


class Commit(NamedTuple):
    id: str
    parents: list[str]
    date: str
    author: str
    subject: str
    body: str

    @property
    def year(self) -> int:
        return int(self.date[:4] or 0)  # git gives no date for a malformed commit


class FileChange(NamedTuple):
    status: str  # git's letter, such as A, D, M or R
    old_path: str
    path: str


def read_commits(root: str, folder: str, most: int) -> list[Commit]:
    """The newest commits that changed `folder`, or anything if it is "". Children come first."""
    layout = "--format=" + "%x00".join(_FIELDS)
    paths = [folder] if folder else []
    output = git_or_fail(root, *_LOG, layout, "--date-order", f"-{most}", "HEAD", "--", *paths)
    fields = output.decode(errors="replace").split("\0")
    commits = []
    for start in range(0, len(fields) - 1, len(_FIELDS)):
        commit_id, parents, date, author, message = fields[start : start + len(_FIELDS)]
        subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
        commits.append(Commit(commit_id, parents.split(), date, author, subject, body))
    return commits


def read_file_changes(root: str, commits: list[Commit]) -> dict[str, list[FileChange]] | None:
    """What each commit changed from its first parent, by its id. None if the clone lacks that."""
    lines = [" ".join([commit.id, *commit.parents[:1]]) + "\n" for commit in commits]
    command = (*WITHOUT_FETCHING, "diff-tree", "--stdin", "--root", "-r", "-z", "--name-status")
    for options in _WAYS_TO_FIND_RENAMES:
        output = git_bytes(root, *command, *options, stdin=os.fsencode("".join(lines)))
        if output is not None:
            return _parse_changes(output)
    return None


def _parse_changes(output: bytes) -> dict[str, list[FileChange]]:
    # A commit's id is followed by a status and a path for each file. A rename has two paths.
    changes: dict[str, list[FileChange]] = {}
    current: list[FileChange] = []
    fields = iter(split_fields(output))
    for field in fields:
        if re.match("[0-9a-f]", field):
            current = changes[field] = []
            continue
        old_path = path = next(fields)
        if field.startswith("R"):
            path = next(fields)
        current.append(FileChange(field[0], old_path, path))
    return changes
