"""What happened to a bundle, from its logs, its pending entries and git."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from okf_memory.disk.files import read_text
from okf_memory.format import log_file
from okf_memory.format.links import find_links, target_path
from okf_memory.format.times import format_time, parse_time
from okf_memory.git.run import git
from okf_memory.store.bundle import Bundle
from okf_memory.store.id_lineage import NOW, Tenure

# Its keys are at, op, text, concepts (under their present ids), actor and source.
LogEvent = dict[str, Any]
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def moment_at(time: str) -> datetime:
    return parse_time(time) or _LONG_AGO


def logged_events(bundle: Bundle) -> Iterator[LogEvent]:
    """Pending entries, newest first, then each log from its top."""
    for entry in sorted(bundle.ledger.pending, key=lambda entry: entry.id, reverse=True):
        if entry.text:
            event = _event(bundle, "log.md", entry.log_entry, entry.id)
            yield {**event, "actor": entry.actor, "source": "pending"}
    folded: dict[str, list[tuple[str, str]]] = {}
    for entry_id, line_hash, _, actor in sorted(bundle.ledger.folded):
        folded.setdefault(line_hash, []).append((entry_id, actor))
    for path in sorted(path for path in bundle.files.reserved if path.endswith("log.md")):
        for line in log_file.read_log(read_text(bundle.path, path)):
            ours = folded.get(log_file.line_hash(log_file.log_line(line)))
            entry_id, actor = ours.pop() if ours else (_sortable(line.at), "")
            yield {**_event(bundle, path, line, entry_id), "actor": actor, "source": path}


def commit_events(bundle: Bundle, concept_id: str) -> list[LogEvent]:
    """The commits that changed a concept, under any id that it has had."""
    if not bundle.in_git or bundle.scope != "project":
        return []
    tenures = bundle.ledger.lineage.tenures(concept_id)
    found = {event["text"]: event for tenure in tenures for event in _commits_in(bundle, tenure)}
    return [{**event, "concepts": [concept_id], "source": "git"} for event in found.values()]


def named_ids(log_path: str, text: str) -> list[str]:
    """The Markdown files that a log entry quotes or links to, as ids."""
    paths = re.findall(r"`([^`\n]+\.md)`", text)
    for link, _, _ in find_links(text):
        is_wiki = link.kind == "wiki"
        paths.append(f"{link.href}.md" if is_wiki else target_path(log_path, link.href) or "")
    return [path.lstrip("/").removesuffix(".md") for path in paths if path.endswith(".md")]


def _event(bundle: Bundle, log_path: str, entry: log_file.LogEntry, when: str) -> LogEvent:
    ids = [_present_id(bundle, named, when) for named in named_ids(log_path, entry.text)]
    # Logs name all kinds of files. One that is no concept now counts only where a tool wrote it.
    is_by_tool = re.match(r"(\w+ concept|Concept|Linked) `", entry.text)
    concepts = [known for known in dict.fromkeys(ids) if is_by_tool or bundle.cache.has(known)]
    return {**entry._asdict(), "concepts": concepts}


def _present_id(bundle: Bundle, named: str, when: str) -> str:
    later, within = bundle.ledger.later_ids, named.removeprefix(f"{bundle.folder}/")
    for known in (*later(named, when), named, *later(within, when), within):
        if bundle.cache.has(known):
            return known
    namesakes = [] if "/" in named else bundle.cache.ids_named(named)
    return namesakes[0] if len(namesakes) == 1 else next(iter(later(named, when)), named)


def _sortable(time: str) -> str:
    """A time as it opens an entry's id."""
    return re.sub("[-:Z]", "", format_time(moment_at(time)))


def _commits_in(bundle: Bundle, tenure: Tenure) -> Iterator[LogEvent]:
    path = posixpath.normpath(f"{bundle.folder}/{tenure.id}.md")
    fields = "--format=%x00%h%x00%aI%x00%cI%x00%an%x00%s%x00"
    listing = git(bundle.root, "log", "--follow", "--name-status", fields, "--", path) or ""
    values = iter(listing.split("\0")[1:])
    for commit, written, committed, author, subject, status in zip(*[values] * 6, strict=False):
        if _sortable(committed) + NOW >= tenure.since and _sortable(written) < tenure.until:
            at = format_time(moment_at(written))
            yield {"at": at, "op": "Commit", "text": f"{commit} {subject}", "actor": author}
        # Git takes a new concept for a copy of any that is like it, and would follow that one.
        if status.lstrip().startswith("C"):
            return


def newest_first(events: Iterable[LogEvent]) -> list[LogEvent]:
    return sorted(events, key=lambda event: moment_at(event["at"]), reverse=True)
