"""The history that the page shows for each concept, from the logs and from git."""

from collections import defaultdict
from typing import NamedTuple

from okf_memory.format.text import one_line
from okf_memory.format.times import format_time, parse_time
from okf_memory.git.run import git
from okf_memory.history.commit_events import has_git_history
from okf_memory.history.logged_events import logged_events
from okf_memory.secrets.redaction import redact
from okf_memory.store.bundle import Bundle

_MOST_COMMITS = 5_000
_TEXT_WIDTH = 240
# Each commit opens with \x01. Its hash, time, author, subject and paths follow, with NULs between.
_COMMIT_FORMAT = "--format=%x01%h%x00%aI%x00%an%x00%s"
_FIELDS_BEFORE_PATHS = 4


class HistoryRow(NamedTuple):
    """One event. The page's script gets it as an array, in this order."""

    at: str
    op: str
    actor: str
    text: str


class BundleHistory:
    """The events of all of a bundle's concepts, read with one run of git."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._rows_by_id: dict[str, list[HistoryRow]] = defaultdict(list)
        self._add_log_entries()
        if has_git_history(bundle):
            self._add_commits()

    def rows_of(self, concept_id: str) -> list[HistoryRow]:
        """What happened to a concept under any id that it has had, newest first."""
        rows = list(self._rows_by_id[concept_id])
        # Log entries come under the present id, and commits under the id of their day.
        former_ids = self._bundle.ledger.ids_of(concept_id)[1:]
        for former_id in former_ids:
            rows += [row for row in self._rows_by_id[former_id] if row.op == "Commit"]
        return sorted(rows, key=lambda row: row.at, reverse=True)

    def _add_log_entries(self) -> None:
        for event in logged_events(self._bundle):
            text = one_line(event["text"], _TEXT_WIDTH)
            row = HistoryRow(event["at"], event["op"], event["actor"], text)
            for concept_id in event["concepts"]:
                self._rows_by_id[concept_id].append(row)

    def _add_commits(self) -> None:
        options = [f"-{_MOST_COMMITS}", "-z", "--name-only", "--relative", _COMMIT_FORMAT]
        listing = git(self._bundle.path, "log", *options, "--", ".") or ""
        for record in f"\0{listing}".split("\0\x01"):
            fields = record.split("\0")
            if len(fields) <= _FIELDS_BEFORE_PATHS:
                continue  # it names no file, as with a merge
            short_hash, authored_at, author, subject, *paths = fields
            if moment := parse_time(authored_at):
                authored_at = format_time(moment)
            text = f"{short_hash} {one_line(redact(subject), _TEXT_WIDTH)}"
            row = HistoryRow(authored_at, "Commit", author, text)
            for path in paths:
                concept_id = path.lstrip("\n").removesuffix(".md")
                self._rows_by_id[concept_id].append(row)
