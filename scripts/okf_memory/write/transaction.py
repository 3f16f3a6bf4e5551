"""The one path by which a bundle changes: lock it, stage the changes, then commit all or none.

For example:

    with open_write(memory, bundle, author) as write:
        draft = write.open("decisions/queue")
        write.save("decisions/queue", new_text, draft.concept)
        write.record("Update", "decisions/queue", "The line for the log.")
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from okf_memory import limits
from okf_memory.disk.durable import make_folders
from okf_memory.errors import Refusal
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.index_file import copy_hash
from okf_memory.format.pending_entries import (
    PendingEntry,
    Snapshot,
    entry_id_at,
    moment_in_id,
    write_entry,
)
from okf_memory.format.splice import set_fields
from okf_memory.format.text import MISNAMED, escape_markdown
from okf_memory.format.times import format_time, now
from okf_memory.freshness import snapshots
from okf_memory.governance.authority import (
    NeedsPerson,
    advice_on_refused_write,
    change_needing_person,
)
from okf_memory.locations import okf_command
from okf_memory.secrets.redaction import redact, redact_parsed
from okf_memory.specs.progress_guard import refuse_unearned_progress
from okf_memory.store import journal
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_place import refuse_foreign_folder
from okf_memory.store.discovery import notice_bundle
from okf_memory.store.ignored_files import refuse_if_ignored
from okf_memory.store.ledger import PENDING, baseline_path
from okf_memory.store.memory import Memory
from okf_memory.write import safeguards
from okf_memory.write.emptied_folders import keep_emptied_folders
from okf_memory.write.fold_policy import Folding, folding_of
from okf_memory.write.folding import fold
from okf_memory.write.own_files import add_missing_own_files
from okf_memory.write.staging import Staging
from okf_memory.write.unshared_entries import NewLink, advice_on_unshared, unshared_among

if TYPE_CHECKING:
    from okf_memory.search.similarity import Profile

_OWNER_ONLY = 0o700  # the mode of a personal scope's folder


class Author(NamedTuple):
    actor: str = "agent/cli"
    is_person: bool = False  # someone at a terminal has agreed to this write


class WriteOptions(NamedTuple):
    dry_run: bool = False  # stage everything, and change no file
    logs: bool = True  # add a line to the log
    lists: bool = True  # add new concepts to their indexes
    adopts: bool = False  # the folder may have other files, and not be a bundle yet


_USUAL_OPTIONS = WriteOptions()


class Draft(NamedTuple):
    """A concept opened for editing."""

    concept: Concept
    body: str
    text: str  # the whole file


class Write(Staging):
    """Changes to one bundle. `open_write` commits them together, or none of them."""

    def __init__(
        self, memory: Memory, bundle: Bundle, author: Author, options: WriteOptions
    ) -> None:
        super().__init__(bundle)
        self.memory = memory
        self.author = author
        self.options = options
        self.moment = now()
        self.entries: list[PendingEntry] = []
        self._new_links: list[NewLink] = []
        self.folded = False
        self.profiles: dict[str, Profile] = {}  # for finding duplicates, by the file's hash

    @property
    def awaits_fold(self) -> bool:
        """Whether the log and the indexes have yet to show this write."""
        return bool(self.entries) and not self.folded

    @property
    def authorship(self) -> dict[str, str]:
        """Who is writing and when, as the `generated` key says it."""
        return {"by": self.author.actor, "at": format_time(self.moment)}

    def open(self, concept_id: str, expected_hash: str | None = None) -> Draft:
        """The concept, ready to edit. Refuses one that is missing, unreadable or changed."""
        self._existing(concept_id)
        parsed = self.parse(concept_id)
        if parsed is None:
            raise self.memory.missing_concept_refusal(self.bundle, concept_id)
        concept, body = parsed
        if expected_hash is not None:
            safeguards.check_expected_hash(self, concept, expected_hash)
        if concept.problem:
            line, message = concept.problem
            raise Refusal(f"{concept.path}:{line}: {message}. It is not rewritten until then.")
        return Draft(concept, body, self.read(concept.path) or "")

    def link_target(self, source_id: str, target_id: str) -> Concept:
        """A concept to link to. Unlike one to edit, it need not parse."""
        self.note_link(source_id, target_id)
        return self._existing(target_id)

    def note_link(self, source_id: str, target_id: str) -> None:
        """The write is refused if this link would name an ignored concept in a shared one."""
        self._new_links.append(NewLink(source_id, target_id))

    def _existing(self, concept_id: str) -> Concept:
        concept = self.current(concept_id)
        if concept is None:
            raise self.memory.missing_concept_refusal(self.bundle, concept_id)
        if not concept.ending:
            raise Refusal(f"{concept.path}: {MISNAMED}.")
        return concept

    def with_authorship(self, text: str, before: Concept | None) -> str:
        """A concept's text, naming this write in `generated`. Other keys under that one stay."""
        generated = self.authorship
        if before:
            generated = {**before.generated, **generated}
        return set_fields(text, {"generated": generated})

    def save(self, concept_id: str, text: str, before: Concept | None) -> Draft:
        """Stage a concept's new text, if it passes every check. `before` is None for a new one."""
        path = f"{concept_id}.md"
        safeguards.check_size(path, text)
        old_text = ""
        if before:
            old_text = self.read(before.path) or ""
        if before is None or before.id != concept_id:
            safeguards.refuse_secrets(self.bundle, "the id", concept_id)
        safeguards.check_new_text(self.bundle, path, text, old_text)
        if warning := safeguards.redacted_copy_warning(self.bundle, path, text, old_text):
            self.memory.warnings.append(warning)
        self.put(path, text)
        parsed = self.touched[concept_id]
        assert parsed  # it was put just now
        concept, body = parsed
        if concept.problem:
            raise Refusal(f"{path} would be unreadable: {concept.problem.message}.")
        if not self.author.is_person:
            reserved_change = change_needing_person(before, concept, self.bundle.path)
            if reserved_change:
                raise NeedsPerson(reserved_change, advice_on_refused_write(before, concept))
        refuse_unearned_progress(self.bundle, self.touched, before, concept)
        return Draft(concept, body, text)

    def snapshot(
        self, draft: Draft, *, confirming: bool = False, in_hook: bool = False
    ) -> Snapshot | None:
        """The state of the code that the concept is bound to, or None if it has no baseline.

        A rewrite takes the code in full; a confirm takes only what differs from the baseline.
        """
        concept = draft.concept
        if not concept.is_watched or self.bundle.scope == "user":
            return None
        if not in_hook:
            snapshots.wait_for_parser(concept)
        baseline = None
        if confirming:
            recorded = self.bundle.ledger.baselines(concept.id)
            baseline = recorded.get(concept.claims) or Baseline()
        # A baseline keeps some of the concept's words.
        concept, body = redact_parsed(concept, draft.body, draft.text, self.bundle.path)
        snapshot = snapshots.take_snapshot(self.bundle.code, concept, body, baseline)
        if not (concept.refs or snapshot.traces):
            return None
        if obstacle := snapshots.why_code_is_unseen(self.bundle.code, concept):
            if confirming:
                raise Refusal(f"{concept.path} cannot be checked against the code. {obstacle}")
            self.memory.warnings.append(f"{concept.path} got no new baseline. {obstacle}")
            return None
        return snapshot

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
        log_text = _log_text(self.bundle, text, note)
        if not self.options.logs:
            log_text = ""
        moved_from = ""
        # A name that holds a secret is not copied, so its history ends here.
        if before and before.id != concept_id and redact(before.id) == before.id:
            moved_from = before.id
        entry = PendingEntry(
            id=self._next_entry_id(),
            at=format_time(self.moment),
            op=op,
            concept=concept_id,
            text=log_text,
            actor=self.author.actor,
            moved_from=moved_from,
            copied=_copy_hashes(before) + _copy_hashes(self.current(concept_id)),
            unlisted=not self.options.lists,
            snapshot=snapshot,
        )
        self.entries.append(entry)
        self.bundle.ledger.add(entry)

    def stage_bookkeeping(self) -> None:
        """Fold the recorded entries where this branch may, or else stage a file for each."""
        self._drop_unshared_entries()
        if not self.entries:
            return
        add_missing_own_files(self)
        if folding_of(self.bundle) is Folding.ON_WRITE:
            self._try_to_fold()
        if not self.folded:
            for entry in self.entries:
                self.put(f"{PENDING}/{entry.id}.entry", write_entry(entry))
        keep_emptied_folders(self)

    def _drop_unshared_entries(self) -> None:
        """Keep no record of a concept that git ignores: the record would be committed."""
        if not self.entries or self.bundle.is_for_guest:  # a guest's write there is refused
            return
        unshared = unshared_among(self.bundle, self.entries, self._new_links)
        if not unshared:
            return
        for concept_id in sorted(unshared):
            self.memory.warnings.append(advice_on_unshared(self.bundle, concept_id))
            # One from before it was ignored could never be renewed.
            self.put(baseline_path(concept_id), None)
        self.entries = [entry for entry in self.entries if entry.concept not in unshared]
        self.bundle.forget_ledger()
        for entry in self.entries:
            self.bundle.ledger.add(entry)

    def _try_to_fold(self) -> None:
        """A log or index that cannot be rewritten leaves the entries pending; the write stands."""
        try:
            with self.unstaging_on_failure():
                self.memory.warnings += fold(self, whole=False)
            self.folded = True
        except Refusal as refusal:
            self.memory.warnings.append(f"{refusal} Then run: {okf_command('index')}")

    def _next_entry_id(self) -> str:
        """An id that sorts after every pending entry's, even one from a clock that runs ahead."""
        if self.entries:
            latest = moment_in_id(self.entries[-1].id)
        else:
            moments = [moment_in_id(entry.id) for entry in self.bundle.ledger.pending]
            latest = max(moments, default=self.moment)
        just_after = latest + timedelta(microseconds=1)
        return entry_id_at(max(self.moment, just_after), os.urandom(4))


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
            safeguards.check_may_write(bundle, author.actor, is_person=author.is_person)
            safeguards.refuse_if_not_checked_out(bundle)
            if not options.adopts:
                refuse_foreign_folder(bundle.path)
            if not options.dry_run:
                if bundle.scope != "project":
                    make_folders(bundle.path, mode=_OWNER_ONLY)
                locks.enter_context(journal.hold_write_lock(bundle.path))
            bundle.refresh()
            writes.append(Write(memory, bundle, author, options))
        try:
            yield writes
            for write in writes:
                write.stage_bookkeeping()
        except UnicodeEncodeError:
            raise Refusal("The text is not valid Unicode. Pass it as UTF-8.") from None
        finally:
            for bundle in bundles:
                bundle.forget_ledger()
        if not options.dry_run:
            _commit([write for write in writes if write.replacements])


def _commit(writes: list[Write]) -> None:
    # A fault in a cache reruns the operation, so it must come before anything lands.
    for write in writes:
        write.bundle.cache.save()
        if write.bundle.is_for_guest:
            refuse_if_ignored(write.bundle, [f"{each}.md" for each in write.touched])
    for write in writes:
        if write.memory.publish and write.bundle.scope == "project":
            write.memory.publish(write.bundle, write.replacements)
        else:
            journal.replace_files(write.bundle.path, write.replacements, _origins(write.entries))
        if write.bundle.scope == "project":
            notice_bundle(write.bundle.root, write.bundle.folder)


def _origins(entries: list[PendingEntry]) -> dict[str, str]:
    """By the path of each moved concept, its path before the write."""
    origins: dict[str, str] = {}
    for entry in entries:
        if entry.moved_from:
            old_path = f"{entry.moved_from}.md"
            origins[f"{entry.concept}.md"] = origins.get(old_path, old_path)
    return origins


def _log_text(bundle: Bundle, text: str, note: str) -> str:
    """The text of a log line, followed by the writer's note if there is one."""
    limits.enforce("The note's length", len(note), limits.QUERY_CHARACTERS, "Shorten it.")
    safeguards.refuse_secrets(bundle, "the log line", note)
    safeguards.refuse_secrets(bundle, "the log line", text)
    if note.strip():
        text += f" — {escape_markdown(note)}"
    return text


def _copy_hashes(concept: Concept | None) -> tuple[str, ...]:
    """Hashes by which a fold knows an index entry as a copy of this title or description."""
    if concept is None:
        return ()
    return copy_hash(concept.path, concept.title), copy_hash(concept.path, concept.description)
