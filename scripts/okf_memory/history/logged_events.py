"""The events in a bundle's pending entries and in its logs."""

from collections import Counter
from collections.abc import Iterator

from okf_memory.disk.files import read_text
from okf_memory.format import log_file
from okf_memory.history.log_event import LogEvent, entry_id_prefix
from okf_memory.history.log_text import MAIN_LOG, ids_named_in, is_worded_by_tool
from okf_memory.secrets.redaction import redact_data
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import FoldedEntry


def logged_events(bundle: Bundle) -> list[LogEvent]:
    """The pending entries, newest first, and then each log from its top."""
    # Redacted here, since a line that is cut to fit may keep part of a secret.
    return redact_data([*_pending_events(bundle), *_events_in_logs(bundle)])


def _pending_events(bundle: Bundle) -> Iterator[LogEvent]:
    for pending in sorted(bundle.ledger.pending, key=lambda pending: pending.id, reverse=True):
        if not pending.text:
            continue
        entry = pending.log_entry
        yield {
            "at": entry.at,
            "op": entry.op,
            "text": entry.text,
            "concepts": _concepts_named_in(bundle, entry.text, MAIN_LOG, pending.id),
            "actor": pending.actor,
            "source": "pending",
        }


def _events_in_logs(bundle: Bundle) -> Iterator[LogEvent]:
    origins_by_hash = _origins_of_folded_lines(bundle)
    line_counts = Counter(folded.line_hash for folded in bundle.ledger.folded_entries)
    log_paths = sorted(path for path in bundle.files.reserved if path.endswith("log.md"))
    for log_path in log_paths:
        log = log_file.without_repeats(read_text(bundle.path, log_path), line_counts)
        for entry in log_file.read_log(log):
            origins = []
            if found := log_file.as_folded(entry, origins_by_hash):
                entry, digest = found
                origins = origins_by_hash[digest]
            if origins:
                # Lines can be alike. A log has its newest first, and the origins have it last.
                origin = origins.pop()
                entry_id = origin.id
                actor = origin.actor
            else:
                # A person or another tool wrote the line.
                entry_id = entry_id_prefix(entry.at)
                actor = ""
            yield {
                "at": entry.at,
                "op": entry.op,
                "text": entry.text,
                "concepts": _concepts_named_in(bundle, entry.text, log_path, entry_id),
                "actor": actor,
                "source": log_path,
            }


def _origins_of_folded_lines(bundle: Bundle) -> dict[str, list[FoldedEntry]]:
    """The folded entries, oldest first, by the hash of the line that each became in the log."""
    origins: dict[str, list[FoldedEntry]] = {}
    for folded in sorted(bundle.ledger.folded_entries):
        origins.setdefault(folded.line_hash, []).append(folded)
    return origins


def _concepts_named_in(bundle: Bundle, text: str, log_path: str, entry_id: str) -> list[str]:
    """The present ids of the concepts that an entry names, each once."""
    named_ids = ids_named_in(text, log_path)
    present_ids = dict.fromkeys(_present_id(bundle, named, entry_id) for named in named_ids)
    # Logs name all kinds of files. One that is no concept now counts only where a tool wrote it.
    if is_worded_by_tool(text):
        return list(present_ids)
    return [concept_id for concept_id in present_ids if bundle.cache.has(concept_id)]


def _present_id(bundle: Bundle, named_id: str, entry_id: str) -> str:
    """The id now of the concept that an entry called `named_id`, which may have moved since."""
    later_ids = bundle.ledger.later_ids(named_id, entry_id)
    # A person may have written the path from the repository's root.
    id_in_bundle = named_id.removeprefix(f"{bundle.folder}/")
    later_ids_in_bundle = bundle.ledger.later_ids(id_in_bundle, entry_id)
    for candidate in (*later_ids, named_id, *later_ids_in_bundle, id_in_bundle):
        if bundle.cache.has(candidate):
            return candidate
    # Or they may have written just the file's name.
    if "/" not in named_id:
        namesakes = bundle.cache.ids_named(named_id)
        if len(namesakes) == 1:
            return namesakes[0]
    if later_ids:
        return later_ids[0]
    return named_id
