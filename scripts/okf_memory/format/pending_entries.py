"""Pending entries and baselines as text. docs/format.md describes both."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from okf_memory.format.log_file import LogEntry

FORMAT = 1


class HashChange(NamedTuple):
    """One file's step in a baseline: the hashes it replaces, and its hash now (None if gone)."""

    was: list[str]
    now: str | None


class Snapshot(NamedTuple):
    """What an entry does to the baseline of the text whose digest is `claims`."""

    claims: str
    replaces: bool
    commit: str
    files: dict[str, HashChange]
    names: dict[str, str | None]  # a quoted name, and a file that has it (None: no longer)


class PendingEntry(NamedTuple):
    """The bookkeeping of one write."""

    id: str
    at: str
    op: str
    concept: str
    text: str  # for the log; empty when the write asked for no log line
    actor: str
    moved_from: str = ""
    copied: tuple[str, ...] = ()  # hashes of the title and description that the write replaced
    unlisted: bool = False
    snapshot: Snapshot | None = None

    @property
    def log_entry(self) -> "LogEntry":
        from okf_memory.format.log_file import LogEntry

        return LogEntry(self.at, self.op, self.text)


def write_entry(entry: PendingEntry) -> str:
    """Every line starts with the id, or git would take similar entries for renames."""
    head = {key: value for key, value in entry._asdict().items() if value}
    del head["id"]
    records: list[dict[str, Any]] = [{"format": FORMAT, **head}]
    if snapshot := records[0].pop("snapshot", None):
        claims, replaces, commit, files, names = snapshot
        records.append({"claims": claims, "replaces": replaces, "commit": commit})
        records += [{"file": path, **change._asdict()} for path, change in sorted(files.items())]
        records += [{"name": name, "in": path} for name, path in sorted(names.items())]
    return "".join(f"{entry.id} {_dump(record)}\n" for record in records)


def read_entry(text: str) -> PendingEntry:
    """Raises ValueError for text that is not an entry of our format."""
    try:
        entry_id = text.split(maxsplit=1)[0]
        head, *rest = (json.loads(line.partition(" ")[2]) for line in text.strip().split("\n"))
        if head.pop("format") != FORMAT:
            raise ValueError("a newer okf wrote it")
        head = {"concept": "", "text": "", **head, "copied": tuple(head.get("copied", ()))}
        entry = PendingEntry(entry_id, **head, snapshot=_read_snapshot(rest) if rest else None)
        _check(entry)
    except (LookupError, TypeError, AttributeError, RecursionError, json.JSONDecodeError) as error:
        raise ValueError("it is damaged") from error
    return entry


def entry_id_at(moment: datetime, four_bytes: bytes) -> str:
    return f"{moment:%Y%m%dT%H%M%S%f}-{four_bytes.hex()}"


def moment_of(entry_id: str) -> datetime:
    """Raises ValueError for text that is not an entry's id."""
    if not re.fullmatch(r"2\d{7}T\d{12}-[0-9a-f]{8}", entry_id):
        raise ValueError("it is damaged")
    return datetime.fromisoformat(f"{entry_id[:15]}.{entry_id[15:21]}Z")


def _read_snapshot(records: list[dict[str, Any]]) -> Snapshot:
    files = {r["file"]: HashChange(list(r["was"]), r["now"]) for r in records if "file" in r}
    names = {r["name"]: r["in"] for r in records if "name" in r}
    return Snapshot(**records[0], files=files, names=names)


def _check(entry: PendingEntry) -> None:
    """An entry comes by way of a merge, so it must not forge log lines or name other files."""
    moment_of(entry.id)
    texts = [entry.concept, entry.moved_from, entry.text, entry.actor, *entry.copied]
    if snapshot := entry.snapshot:
        texts += [snapshot.claims, snapshot.commit]
        paths = [*snapshot.files, *snapshot.names, *filter(None, snapshot.names.values())]
        hashes = [known for was, now in snapshot.files.values() for known in (*was, now or "")]
        if not all(isinstance(value, str) for value in paths + hashes):
            raise ValueError("it is damaged")
    if (
        re.search("[\0\r\n\ud800-\udfff]", "".join(texts))
        or not re.fullmatch(r"\w+ \d{4}-\d\d-\d\dT[\d:]{8}Z", " ".join([entry.op, entry.at]))
        or any(re.search(r"^/|(^|/)\.|\\", known) for known in (entry.concept, entry.moved_from))
    ):
        raise ValueError("it is damaged")


def write_rows(rows: list[list[str]]) -> str:
    return "".join(_dump(row) + "\n" for row in rows)


def read_rows(text: str, width: int) -> Iterator[list[str]]:
    """Each row stands alone, so passing over conflict markers reads both sides of a merge."""
    for line in text.split("\n"):
        try:
            row = json.loads(line) if line.startswith("[") else ()
        except (ValueError, RecursionError):
            continue
        if len(row) == width and all(isinstance(cell, str) for cell in row):
            yield list(row)


def _dump(value: object) -> str:
    # ASCII, so that a file name that is not UTF-8 survives too.
    return json.dumps(value)
