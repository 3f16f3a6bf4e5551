"""Bookkeeping for concepts that an agent edited directly, not through okf."""

from okf_memory.format.concept import may_be_concept
from okf_memory.format.text import escape_markdown
from okf_memory.git.run import read_blobs
from okf_memory.store.journal import was_written_here
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, Write, open_write

_NOTE = "edited directly"


def adopt(memory: Memory, commits: dict[str, str], actor: str) -> list[str]:
    """Stamp, list and log the concepts that need it, and return their ids.

    `commits` gives, for each bundle path, the commit checked out before the agent touched it.
    """
    bundle = memory.project
    ids = []
    for path in filter(may_be_concept, sorted(commits)):
        concept = bundle.get(concept_id := path.removesuffix(".md"))
        if not (concept and was_written_here(bundle.path, concept.hash)):
            ids.append(concept_id)
    if not ids:
        return []
    names = [f"{commits[f'{i}.md'] or 'HEAD'}:{bundle.folder}/{i}.md" for i in ids]
    edited = []
    with open_write(memory, bundle, Author(actor)) as write:
        for concept_id, old in zip(ids, read_blobs(bundle.root, names), strict=True):
            if not _is_as_committed(write.read_bytes(f"{concept_id}.md"), old):
                _adopt(write, concept_id, is_committed=old is not None)
                edited.append(concept_id)
    return edited


def _is_as_committed(content: bytes | None, committed: bytes | None) -> bool:
    if content is None or committed is None:
        return False
    # Git may have checked the file out with other line ends.
    return content.replace(b"\r\n", b"\n") == committed.replace(b"\r\n", b"\n")


def _adopt(write: Write, concept_id: str, *, is_committed: bool) -> None:
    bundle, ledger = write.bundle, write.bundle.ledger
    booked = ledger.pending_for(concept_id) or any(row[2] == concept_id for row in ledger.folded)
    is_known, concept = is_committed or booked, bundle.get(concept_id)
    if concept is None:
        if is_known and not write.exists(f"{concept_id}.md") and not bundle.moved_from(concept_id):
            write.record("Removal", concept_id, f"Removed concept `{concept_id}.md`.", note=_NOTE)
    elif not concept.problem:
        old = write.open(concept_id)
        draft = write.save(concept_id, write.with_authorship(old.text, concept), concept)
        if is_known:
            # No baseline: nothing says that the new text was checked against the code.
            write.record("Update", concept_id, f"Updated concept `{concept.path}`.", note=_NOTE)
        else:
            line = f"Documented concept `{concept.path}` ({escape_markdown(concept.title)})."
            write.record("Creation", concept_id, line, note=_NOTE, snapshot=write.snapshot(draft))
