"""Pending entries, and the files that store them. docs/format.md describes the files."""

import json
import re
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from okf_memory.format.log_file import LogEntry

FORMAT = 1

_JsonObject = dict[str, Any]  # one line of a file from outside, not yet checked

_DAMAGED = "it is damaged"
# For example, 20260928T214002123456-9dba2544.
_ENTRY_ID = r"(?P<seconds>2\d{7}T\d{6})(?P<microseconds>\d{6})-[0-9a-f]{8}"
_OPERATION = r"\w+"
_TIMESTAMP = r"\d{4}-\d\d-\d\dT[\d:]{8}Z"
# NUL, a line break, or a character that UTF-8 cannot hold.
_UNSAFE_CHARACTER = "[\0\r\n\ud800-\udfff]"
# An absolute path, a part that starts with a dot, or a backslash.
_OUTSIDE_BUNDLE = r"^/|(^|/)\.|\\"


class HashChange(NamedTuple):
    """A change to one file in a baseline."""

    was: list[str]  # the hashes that it replaces
    now: str | None  # None if the file is gone


class Snapshot(NamedTuple):
    """What an entry does to the baseline of the text whose digest is `claims`."""

    claims: str
    replaces: bool  # whether this is the whole baseline, and not a change to it
    commit: str
    files: dict[str, HashChange]
    names: dict[str, str | None]  # a quoted name, and a file that has it (None: no longer)
    traces: dict[tuple[str, str], str | None] = {}  # noqa: RUF012 (by kind and key)


class PendingEntry(NamedTuple):
    """The bookkeeping of one write, kept until it is folded into the log and the indexes."""

    id: str
    at: str
    op: str
    concept: str
    text: str  # for the log; empty when the write asked for no log line
    actor: str
    moved_from: str = ""
    copied: tuple[str, ...] = ()  # hashes of the title and description that the write replaced
    unlisted: bool = False  # the write asked for no index entry
    snapshot: Snapshot | None = None

    @property
    def log_entry(self) -> "LogEntry":
        from okf_memory.format.log_file import LogEntry  # deferred: searches and hooks read no log

        return LogEntry(self.at, self.op, self.text)


def entry_id_at(moment: datetime, four_bytes: bytes) -> str:
    """An id for an entry written at `moment`. Random bytes make it unique across branches."""
    return f"{moment:%Y%m%dT%H%M%S%f}-{four_bytes.hex()}"


def moment_in_id(entry_id: str) -> datetime:
    """The moment in an entry's id. Raises ValueError for text that is not such an id."""
    match = re.fullmatch(_ENTRY_ID, entry_id)
    if match is None:
        raise ValueError(_DAMAGED)
    return datetime.fromisoformat(f"{match['seconds']}.{match['microseconds']}Z")


def write_entry(entry: PendingEntry) -> str:
    """The text of an entry's file. It is ASCII, so a name that is not UTF-8 survives too."""
    head = {"format": FORMAT}
    for key, value in entry._asdict().items():
        if value and key not in ("id", "snapshot"):
            head[key] = value
    lines = [json.dumps(head)]
    if entry.snapshot:
        lines += _snapshot_lines(entry.snapshot)
    # Every line starts with the id, or git would take similar entries for renames.
    return "".join(f"{entry.id} {line}\n" for line in lines)


def _snapshot_lines(snapshot: Snapshot) -> list[str]:
    head = {"claims": snapshot.claims, "replaces": snapshot.replaces, "commit": snapshot.commit}
    lines = [json.dumps(head)]
    for path, change in sorted(snapshot.files.items()):
        lines.append(json.dumps({"file": path, "was": change.was, "now": change.now}))
    for name, found_in in sorted(snapshot.names.items()):
        lines.append(json.dumps({"name": name, "in": found_in}))
    for (kind, key), trace in sorted(snapshot.traces.items()):
        lines.append(json.dumps({"trace": kind, "of": key, "is": trace}))
    return lines


def read_entry(text: str) -> PendingEntry:
    """The entry in a file's text. Raises ValueError, with the reason, if it cannot be used."""
    try:
        entry = _parse_entry(text)
        _check_entry(entry)
    except (LookupError, TypeError, AttributeError, RecursionError, json.JSONDecodeError) as error:
        raise ValueError(_DAMAGED) from error
    return entry


def _parse_entry(text: str) -> PendingEntry:
    entry_id = text.split(maxsplit=1)[0]
    head, *snapshot_records = [_parse_line(line) for line in text.strip().split("\n")]
    if head.pop("format") != FORMAT:
        raise ValueError("a newer okf wrote it")
    # The file leaves out values that are empty.
    head.setdefault("concept", "")
    head.setdefault("text", "")
    head["copied"] = tuple(head.get("copied", ()))
    snapshot = None
    if snapshot_records:
        snapshot = _parse_snapshot(snapshot_records)
    return PendingEntry(id=entry_id, snapshot=snapshot, **head)


def _parse_line(line: str) -> _JsonObject:
    _entry_id, _, json_text = line.partition(" ")
    record: _JsonObject = json.loads(json_text)
    return record


def _parse_snapshot(records: list[_JsonObject]) -> Snapshot:
    files = {}
    names = {}
    traces = {}
    for record in records:
        if "file" in record:
            files[record["file"]] = HashChange(was=list(record["was"]), now=record["now"])
        if "name" in record:
            names[record["name"]] = record["in"]
        if "trace" in record:
            traces[record["trace"], record["of"]] = record["is"]
    head = records[0]
    return Snapshot(files=files, names=names, traces=traces, **head)


def _check_entry(entry: PendingEntry) -> None:
    """Refuse an entry that could forge a log line or name a file outside the bundle.

    An entry can arrive in a merge, so anyone may have written it.
    """
    moment_in_id(entry.id)  # raises for a malformed id
    texts = [entry.concept, entry.moved_from, entry.text, entry.actor, *entry.copied]
    if entry.snapshot:
        _check_snapshot(entry.snapshot)
        texts += [entry.snapshot.claims, entry.snapshot.commit]
    if re.search(_UNSAFE_CHARACTER, "".join(texts)):
        raise ValueError(_DAMAGED)
    if not re.fullmatch(_OPERATION, entry.op) or not re.fullmatch(_TIMESTAMP, entry.at):
        raise ValueError(_DAMAGED)
    for concept_id in (entry.concept, entry.moved_from):
        if re.search(_OUTSIDE_BUNDLE, concept_id):
            raise ValueError(_DAMAGED)


def _check_snapshot(snapshot: Snapshot) -> None:
    """Refuse a snapshot in which a path, a name or a hash is not text."""
    values = []
    for path, change in snapshot.files.items():
        values += [path, *change.was, change.now or ""]
    for name, found_in in snapshot.names.items():
        values += [name, found_in or ""]
    for key, trace in snapshot.traces.items():
        values += [*key, trace or ""]
    if not all(isinstance(value, str) for value in values):
        raise ValueError(_DAMAGED)
