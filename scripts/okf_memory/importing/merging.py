"""Staging a note: as a new concept, or into the one that an earlier run made.

A concept's mark has a digest of each part as import last wrote it. A part that still has that
digest follows the source. One that does not was edited, and stays.
"""

import posixpath
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import IMPORT_KEY, as_list, as_text
from okf_memory.format.links import find_links, related_section, target_path
from okf_memory.format.splice import compose_concept, set_body, set_fields
from okf_memory.format.text import apply_edits, escape_markdown
from okf_memory.importing.notes import Note
from okf_memory.importing.origins import FORMAT, OUTSIDE, Imported, digest
from okf_memory.importing.outline import prose_lines
from okf_memory.write.transaction import Write

_POINTER = re.compile(r"(?i)\b(?:okf|memory|concepts?\b|knowledge/|instructions/)")


class Incoming(NamedTuple):
    """A note as it would be written under the id `id`."""

    id: str
    note: Note
    parts: dict[str, Any]  # the body, and the frontmatter keys that follow the source
    origin: dict[str, str]  # for `sources`
    mark: dict[str, str]  # its source, section and text


class Merged(NamedTuple):
    outcome: str  # "created", "updated", "unchanged" or "kept"
    reason: str = ""
    differs: bool = False  # the source says something that the concept does not


def create(write: Write, new: Incoming) -> Merged:
    parts = {name: value for name, value in new.parts.items() if value}
    digests = {name: _digest(write, new.id, name, value) for name, value in parts.items()}
    body = parts.pop("body", "")
    fields = {
        "type": new.note.type,
        **parts,
        "generated": write.authorship,
        "sources": [new.origin],
        IMPORT_KEY: {"format": FORMAT, **new.mark, **digests},
    }
    draft = write.save(new.id, compose_concept(fields, body), None)
    line = f"Imported concept `{draft.concept.path}` ({escape_markdown(draft.concept.title)})."
    write.record("Creation", new.id, line, snapshot=write.snapshot(draft))
    return Merged("created")


def merge(write: Write, new: Incoming, old: Imported, overwrite: bool) -> Merged:
    before = old.concept
    if before.problem:
        return Merged("kept", f"line {before.problem.line}: {before.problem.message}")
    draft = write.open(new.id)
    body, relations = _without_relations(write, old, draft.body)
    current = {**before.fields, "body": body}
    now = {name: _digest(write, new.id, name, current.get(name)) for name in new.parts}
    wanted = {name: _digest(write, new.id, name, value) for name, value in new.parts.items()}
    changed = {name for name in wanted if wanted[name] != old.get(name)}
    edited = {name for name in now if now[name] not in (old.get(name), wanted[name])}
    if new.note.refs is None and new.mark["text"] == old.get("text"):
        # Only the code differs. Dropping a ref now would hide that the concept is broken.
        changed.discard("code_refs")
    if overwrite:
        changed, edited = changed | (edited & {"body"}), set()
    if changed and before.holds:
        return Merged("kept", "it is a hold now, and its source has changed")
    is_slimmed = new.note.can_be_slimmed and "body" in changed - edited and not overwrite
    if is_slimmed and _shrinks(body, new.parts["body"]):
        return Merged("kept", "it has text that the source has dropped", True)
    conflicts, mark = changed & edited, {**old.mark, **new.mark}
    taken = changed - edited
    if "body" in conflicts:
        taken -= {"description", "code_refs"}
        mark["text"] = old.get("text")
    mark |= {name: wanted[name] for name in sorted(taken)}
    fields = {name: new.parts[name] or None for name in sorted(taken - {"body"})}
    fields[IMPORT_KEY] = {key: value for key, value in mark.items() if value}
    if any(new.mark.get(key, "") != old.get(key) for key in ("source", "section")):
        fields["sources"] = _sources(old, new)
    text = set_fields(draft.text, fields)
    text = set_body(text, f"{new.parts['body']}\n\n{relations}") if "body" in taken else text
    if text != draft.text:
        after = write.save(new.id, write.with_authorship(text, before) if taken else text, before)
        rewritten = after.concept.claims != before.claims or after.concept.refs != before.refs
        snapshot = write.snapshot(after) if rewritten else None
        line = f"Updated concept `{before.path}` from its source."
        write.record("Update", new.id, line, before=before, snapshot=snapshot)
    if conflicts:
        names = " and ".join(sorted(conflicts))
        return Merged("kept", f"its {names} changed both here and in the source", True)
    if text != draft.text:
        return Merged("updated")
    return (
        Merged("kept", "edited since it was imported") if "body" in edited else Merged("unchanged")
    )


def _sources(old: Imported, new: Incoming) -> list[Any]:
    """The origin in place of the one that import wrote, and any that were added since."""
    name = posixpath.basename(old.get("source").removeprefix(OUTSIDE))
    sources = as_list(old.concept.fields.get("sources"))
    first = sources[0] if sources and isinstance(sources[0], dict) else {}
    is_ours = name in as_text(first.get("title"))
    return [new.origin, *(sources[1:] if is_ours else sources)]


def _digest(write: Write, concept_id: str, name: str, value: Any) -> str:
    """The same after `move` has repaired links, and after a formatter has respaced the text."""

    def first_path(href: str) -> str:
        path = target_path(concept_id, href)
        return write.bundle.ledger.ids_of(path.removesuffix(".md"))[-1] if path else href

    text = as_text(value)
    if name == "superseded_by":
        text = first_path(text)
    elif name == "body":
        edits = [
            (start, end, "" if link.kind == "wiki" else first_path(link.href))
            for link, start, end in find_links(text)
        ]
        text = apply_edits(text, edits)
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    return digest("\n".join(lines)) if lines else ""


def _without_relations(write: Write, old: Imported, body: str) -> tuple[str, str]:
    """The imported text, and what `relate` has put after it."""
    body = body.replace("\r\n", "\n")
    if span := related_section(without_code_blocks(body)):
        text = body[: span[0]]
        if _digest(write, old.concept.id, "body", text) == old.get("body"):
            return text, body[span[0] :]
    return body, ""


def _shrinks(old: str, new: str) -> bool:
    """Whether some passage was cut, condensed or replaced by a pointer, not merely corrected."""
    before, after = prose_lines(old), prose_lines(new)
    in_before, in_after = set(before), set(after)
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        gone = [line for line in before[start:end] if line not in in_after]
        come = [line for line in after[new_start:new_end] if line not in in_before]
        lost, gained = sum(map(len, gone)), sum(map(len, come))
        if 3 * gained < 2 * lost or (len(come) < len(gone) and gained < lost - len(gone)):
            return True
        if gone and any(map(_POINTER.search, come)) and not any(map(_POINTER.search, gone)):
            return True
    return False
