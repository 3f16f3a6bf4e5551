"""The one write path: lock, check, stage, replace, record."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.index_file import copy_hash
from okf_memory.format.pending_entries import (
    PendingEntry,
    Snapshot,
    entry_id_at,
    moment_of,
    write_entry,
)
from okf_memory.format.splice import set_fields
from okf_memory.format.text import escape_markdown
from okf_memory.format.times import format_time, now
from okf_memory.format.trust import claims_human, is_actor
from okf_memory.freshness import baselines
from okf_memory.governance.authority import NeedsPerson, change_needing_person
from okf_memory.governance.secrets import find_secrets
from okf_memory.locations import okf_command
from okf_memory.requests.advice import suggest
from okf_memory.requests.lookups import ShowRequest
from okf_memory.specs.progress_guard import refuse_unearned_progress
from okf_memory.store import journal
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import PENDING
from okf_memory.store.memory import Memory, not_found
from okf_memory.store.settings import bundle_settings
from okf_memory.write.folding import Folding, fold, folding_of, keep_own_files
from okf_memory.write.staging import Staging


class Author(NamedTuple):
    actor: str = "agent/cli"
    is_person: bool = False  # someone at a terminal has agreed to this write


class WriteOptions(NamedTuple):
    dry_run: bool = False  # stage everything, and change no file
    logs: bool = True  # add a line to the log
    lists: bool = True  # add new concepts to their indexes


_USUAL_OPTIONS = WriteOptions()


class Draft(NamedTuple):
    """A concept opened for editing."""

    concept: Concept
    body: str
    text: str


class Write(Staging):
    """Changes to one bundle. `open_write` commits them together, or none of them."""

    def __init__(
        self, memory: Memory, bundle: Bundle, author: Author, options: WriteOptions
    ) -> None:
        super().__init__(bundle)
        self.memory, self.author = memory, author
        self.moment = now()
        self.entries: list[PendingEntry] = []
        self.folded = False
        self.profiles: dict[str, Any] = {}  # for finding duplicates, by the file's hash
        self.options = options

    @property
    def awaits_fold(self) -> bool:
        """Whether the log and the indexes have yet to show this write."""
        return bool(self.entries) and not self.folded

    def open(self, concept_id: str, expected_hash: str | None = None) -> Draft:
        parsed = self.parse(concept_id) if self.current(concept_id) else None
        if parsed is None:
            raise not_found(self.bundle, concept_id)
        concept, body = parsed
        if expected_hash is not None:
            self._compare(concept, expected_hash)
        if concept.problem:
            line, message = concept.problem
            raise Refusal(f"{concept.path}:{line}: {message}. It is not rewritten until then.")
        return Draft(concept, body, self.read(concept.path) or "")

    def existing(self, concept_id: str) -> Concept:
        """A concept to link to. Unlike one to edit, it need not parse."""
        concept = self.current(concept_id)
        if concept is None:
            raise not_found(self.bundle, concept_id)
        return concept

    def with_authorship(self, text: str, before: Concept | None) -> str:
        generated = {**(before.generated if before else {}), **self.authorship}
        return set_fields(text, {"generated": generated})

    @property
    def authorship(self) -> dict[str, str]:
        return {"by": self.author.actor, "at": format_time(self.moment)}

    def save(self, concept_id: str, text: str, before: Concept | None) -> Draft:
        """Stage a concept's new text, if it passes every guard."""
        path = f"{concept_id}.md"
        size = len(text.encode(errors="replace"))
        limits.enforce(f"The size of {path}", size, limits.CONCEPT_BYTES, "Split the concept.")
        earlier = (self.read(before.path) or "") if before else ""
        if "\0" in text and "\0" not in earlier:
            raise Refusal(f"{path} would hold NUL bytes, as UTF-16 text does. Pass it as UTF-8.")
        _refuse_secrets(path, text, earlier)
        self.put(path, text)
        parsed = self.touched[concept_id]
        assert parsed  # it was put just now
        concept, body = parsed
        if concept.problem:
            raise Refusal(f"{path} would be unreadable: {concept.problem.message}.")
        if not self.author.is_person and (what := change_needing_person(before, concept)):
            raise NeedsPerson(what)
        refuse_unearned_progress(self.bundle, self.touched, before, concept)
        return Draft(concept, body, text)

    def snapshot(self, draft: Draft, *, confirming: bool = False) -> Snapshot | None:
        """A rewrite takes the code in full; a confirm takes only what differs."""
        concept = draft.concept
        if not concept.refs or self.bundle.scope == "user":
            return None
        base = None
        if confirming:
            recorded = self.bundle.ledger.baselines(concept.id)
            base = recorded.get(concept.claims) or Baseline()
        return baselines.take_snapshot(self.bundle.code, concept, draft.body, base)

    def record(
        self,
        op: str,
        concept_id: str,
        text: str,
        *,
        note: str = "",
        before: Concept | None = None,
        snapshot: Snapshot | None = None,
    ) -> None:
        """Add a pending entry. `before` is the concept as it was, under the id it had."""
        limits.enforce("The note's length", len(note), limits.QUERY_CHARACTERS, "Shorten it.")
        text += f" — {escape_markdown(note)}" if note.strip() else ""
        _refuse_secrets("the log line", text, "")
        entry = PendingEntry(
            id=self._next_entry_id(),
            at=format_time(self.moment),
            op=op,
            concept=concept_id,
            text=text if self.options.logs else "",
            actor=self.author.actor,
            moved_from=before.id if before and before.id != concept_id else "",
            copied=_copy_hashes(before) + _copy_hashes(self.current(concept_id)),
            unlisted=not self.options.lists,
            snapshot=snapshot,
        )
        self.entries.append(entry)
        self.bundle.ledger.add(entry)

    def finish(self) -> None:
        if not self.entries:
            return
        keep_own_files(self)
        if folding_of(self.bundle) is Folding.ON_WRITE:
            self._fold()
        for entry in () if self.folded else self.entries:
            self.put(f"{PENDING}/{entry.id}.entry", write_entry(entry))

    def _fold(self) -> None:
        """A log or index that cannot be rewritten leaves the entries pending; the write stands."""
        try:
            with self.attempt():
                fold(self, whole=False)
            self.folded = True
        except Refusal as refusal:
            self.memory.warnings.append(f"{refusal} Then run: {okf_command('index')}")

    def _compare(self, concept: Concept, expected_hash: str) -> None:
        """Within a batch too, the hash is that of the file which the caller could have read."""
        stored = self.stored(concept.path)
        current = concept.hash if stored is None else hashlib.sha256(stored).hexdigest()
        if expected_hash.strip().lower() != current:
            raise Refusal(
                f"{concept.path} has changed; its hash is now {current}. Nothing was "
                f"written. Read it again: {suggest(ShowRequest(self.bundle.address(concept.id)))}",
                current_hash=current,
            )

    def _next_entry_id(self) -> str:
        """It sorts after every pending entry, even one from a clock that runs ahead."""
        ids = (entry.id for entry in self.entries[-1:] or self.bundle.ledger.pending)
        latest = max(map(moment_of, ids), default=self.moment)
        return entry_id_at(max(self.moment, latest + timedelta(microseconds=1)), os.urandom(4))


@contextmanager
def open_write(
    memory: Memory, bundle: Bundle, author: Author, options: WriteOptions = _USUAL_OPTIONS
) -> Iterator[Write]:
    """A write to one bundle, committed when the block ends without an error."""
    with open_writes(memory, [bundle], author, options) as [write]:
        yield write


@contextmanager
def open_writes(
    memory: Memory, bundles: list[Bundle], author: Author, options: WriteOptions = _USUAL_OPTIONS
) -> Iterator[list[Write]]:
    """A write to each bundle. None is committed until all have passed every check.

    The locks are taken in the order given, so every caller must list scopes in the same order.
    """
    with ExitStack() as locks:
        writes = []
        for bundle in bundles:
            _check_may_write(bundle, author)
            if not options.dry_run:
                if bundle.scope != "project":
                    os.makedirs(bundle.path, mode=0o700, exist_ok=True)
                locks.enter_context(journal.hold_write_lock(bundle.path))
            bundle.refresh()
            writes.append(Write(memory, bundle, author, options))
        try:
            yield writes
            for write in writes:
                write.finish()
        except UnicodeEncodeError:
            raise Refusal("The text is not valid Unicode. Pass it as UTF-8.") from None
        finally:
            for bundle in bundles:
                bundle.forget_ledger()
        if not options.dry_run:
            _commit([write for write in writes if write.replacements])


def _check_may_write(bundle: Bundle, author: Author) -> None:
    if bundle.scope.startswith("@"):
        raise Refusal(f"{bundle.scope} is read-only. Change it where it comes from.")
    if claims_human(author.actor) and not author.is_person:
        raise NeedsPerson(f"writes as {author.actor}")
    if not is_actor(author.actor):
        raise Refusal(f"{author.actor!r} is not an actor. Use producer/version or scheme:id.")
    _refuse_secrets("the actor", author.actor, "")
    bundle_settings(bundle.path)  # refuses a format that we do not know


def _commit(writes: list[Write]) -> None:
    # A fault in a cache reruns the operation, so it must come before anything lands.
    for write in writes:
        write.bundle.cache.database.save()
    for write in writes:
        journal.replace_files(write.bundle.path, write.replacements)


def _copy_hashes(concept: Concept | None) -> tuple[str, ...]:
    if concept is None:
        return ()
    return copy_hash(concept.path, concept.title), copy_hash(concept.path, concept.description)


def _refuse_secrets(place: str, text: str, already_there: str) -> None:
    for secret in find_secrets(text):
        if text[secret.start : secret.end] not in already_there:
            raise Refusal(
                f"Line {secret.line} of {place} would hold {secret.kind}, so nothing was written. "
                "Say where the secret is kept, or use a placeholder such as <token>."
            )
