"""Bookkeeping for concepts that an agent edited directly, not through okf."""

from okf_memory.format.concept import Concept, may_be_concept
from okf_memory.git.run import read_blobs
from okf_memory.secrets.finding import find_secrets
from okf_memory.store.bundle import Bundle
from okf_memory.store.journal import was_written_here
from okf_memory.store.memory import Memory
from okf_memory.write.create import creation_line
from okf_memory.write.transaction import Author, Write, open_write

_NOTE = "edited directly"


def record_direct_edits(memory: Memory, commits: dict[str, str], actor: str) -> list[str]:
    """Give each directly edited concept its authorship, index entry and log line. Returns the ids.

    `commits` gives, for each bundle path, the commit checked out before the agent touched it.
    """
    bundle = memory.project
    paths = [path for path in sorted(commits) if _may_be_direct_edit(bundle, path)]
    if not paths:
        return []
    blob_names = []
    for path in paths:
        commit = commits[path] or "HEAD"
        blob_names.append(f"{commit}:{bundle.folder}/{path}")

    edited_ids = []
    with open_write(memory, bundle, Author(actor)) as write:
        committed_contents = read_blobs(bundle.root, blob_names)
        for path, committed in zip(paths, committed_contents, strict=True):
            if _is_as_committed(write.read_bytes(path), committed):
                continue
            concept_id = path.removesuffix(".md")
            _record_direct_edit(write, concept_id, is_committed=committed is not None)
            edited_ids.append(concept_id)
    return edited_ids


def _may_be_direct_edit(bundle: Bundle, path: str) -> bool:
    """Whether `path` is a concept's, and was not left as it is now by a write of ours."""
    # An entry would copy a secret in the file's name.
    if not may_be_concept(path) or find_secrets(path, [bundle.path]):
        return False
    concept = bundle.get(path.removesuffix(".md"))
    return concept is None or not was_written_here(bundle.path, concept.hash)


def _is_as_committed(content: bytes | None, committed: bytes | None) -> bool:
    if content is None or committed is None:
        return False
    # Git may have checked the file out with other line ends.
    return content.replace(b"\r\n", b"\n") == committed.replace(b"\r\n", b"\n")


def _record_direct_edit(write: Write, concept_id: str, *, is_committed: bool) -> None:
    """Record a removal, an update or a creation. A file that does not parse is left alone."""
    bundle = write.bundle
    existed = is_committed or _has_entries(bundle, concept_id)
    concept = bundle.get(concept_id)
    if concept is None:
        path = f"{concept_id}.md"
        if existed and not write.exists(path) and not bundle.moved_from(concept_id):
            write.record("Removal", concept_id, f"Removed concept `{path}`.", note=_NOTE)
    elif not concept.problem:
        _record_new_text(write, concept, existed=existed)


def _record_new_text(write: Write, concept: Concept, *, existed: bool) -> None:
    edited = write.open(concept.id)
    draft = write.save(concept.id, write.with_authorship(edited.text, concept), concept)
    if existed:
        # No baseline: nothing says that the new text was checked against the code.
        write.record("Update", concept.id, f"Updated concept `{concept.path}`.", note=_NOTE)
    else:
        line = creation_line(concept)
        snapshot = write.snapshot(draft, in_hook=True)
        write.record("Creation", concept.id, line, note=_NOTE, snapshot=snapshot)


def _has_entries(bundle: Bundle, concept_id: str) -> bool:
    """Whether any entry, pending or folded, is about the concept."""
    if bundle.ledger.pending_for(concept_id):
        return True
    return any(entry.concept == concept_id for entry in bundle.ledger.folded_entries)
