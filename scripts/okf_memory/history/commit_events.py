"""The commits that changed a concept, as events."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.format.times import format_time
from okf_memory.git.run import git
from okf_memory.history.log_event import LogEvent, entry_id_prefix, moment_at
from okf_memory.secrets.redaction import redact
from okf_memory.store.bundle import Bundle
from okf_memory.store.id_lineage import NOW, Tenure

# The fields of a _Commit, each after a NUL. Git itself adds the last, for --name-status.
_FORMAT = "--format=%x00%h%x00%aI%x00%cI%x00%an%x00%s%x00"


class _Commit(NamedTuple):
    short_hash: str
    authored_at: str
    committed_at: str
    author: str
    subject: str
    file_status: str  # a letter such as M (modified) or C (copied), and then the path


def has_git_history(bundle: Bundle) -> bool:
    """Whether commits are part of the bundle's history. Only the project's own count."""
    return bundle.in_git and bundle.scope == "project"


def commit_events(bundle: Bundle, concept_id: str) -> list[LogEvent]:
    """The commits that changed a concept, each once, under any id that it has had."""
    if not has_git_history(bundle):
        return []
    events_by_hash: dict[str, LogEvent] = {}
    for tenure in bundle.ledger.lineage.tenures(concept_id):
        for commit in _commits_during(bundle, tenure):
            events_by_hash[commit.short_hash] = {
                "at": format_time(moment_at(commit.authored_at)),
                "op": "Commit",
                "text": f"{commit.short_hash} {redact(commit.subject)}",
                "actor": commit.author,
                "concepts": [concept_id],
                "source": "git",
            }
    return list(events_by_hash.values())


def _commits_during(bundle: Bundle, tenure: Tenure) -> Iterator[_Commit]:
    """The commits to an id's file from the period when that id named this concept."""
    path = posixpath.normpath(f"{bundle.folder}/{tenure.id}.md")
    for commit in _commits_to(bundle.root, path):
        # With NOW after it, a time sorts after every entry of the same second.
        is_late_enough = entry_id_prefix(commit.committed_at) + NOW >= tenure.since
        is_early_enough = entry_id_prefix(commit.authored_at) < tenure.until
        if is_late_enough and is_early_enough:
            yield commit
        # Git takes a new concept for a copy of any that is like it, and would follow that one.
        if commit.file_status.lstrip().startswith("C"):
            return


def _commits_to(root: str, path: str) -> Iterator[_Commit]:
    """The commits that changed a file, newest first, following it through renames."""
    listing = git(root, "log", "--follow", "--name-status", _FORMAT, "--", path) or ""
    values = listing.split("\0")[1:]
    field_count = len(_Commit._fields)
    for end in range(field_count, len(values) + 1, field_count):
        yield _Commit._make(values[end - field_count : end])
