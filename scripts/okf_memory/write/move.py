"""Renaming a concept, with every link in and out repaired."""

import os

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, ref_for_path
from okf_memory.format.splice import set_fields
from okf_memory.governance.rules_for_path import renamed_refs
from okf_memory.requests.writes import MoveRequest
from okf_memory.secrets.redaction import redact
from okf_memory.write.free_ids import check_id_is_free
from okf_memory.write.relinking import Relinker
from okf_memory.write.results import MoveResult, describe_written
from okf_memory.write.transaction import Draft, Write


def move(write: Write, request: MoveRequest) -> MoveResult:
    """Stage the concept under its new id, and each other file whose links must follow it."""
    old = write.open(request.concept_id, request.expected_hash)
    before = old.concept
    new_id = request.new_id
    if os.path.islink(os.path.join(write.bundle.path, before.path)):
        raise Refusal(f"{before.path} is a link to another file. Move that file instead.")
    check_id_is_free(write, new_id)

    moves = {before.id: new_id}
    relinker = Relinker(write, moves)
    repaired_ids = []
    warnings = []
    for source in _files_that_may_link(write, relinker.names):
        if source.id == before.id or not relinker.changes_links_of(source):
            continue
        if source.problem:
            warnings.append(f"Links in {source.path} were not repaired: it does not parse.")
        elif repair_links(write, source, moves):
            repaired_ids.append(source.id)

    text = relinker.relinked_text(old)
    # The folder may be what gave it its tier.
    tier_in_new_folder = before._replace(id=new_id).governance
    if tier_in_new_folder != before.governance:
        text = set_fields(text, {"governance": before.governance})
    # Git may take the moved file for a new rule, which follows no earlier rename.
    if (before.holds or before.has_checks) and (followed := renamed_refs(write.bundle, before)):
        text = set_fields(text, {"code_refs": _with_refs(write.bundle.root, before.refs, followed)})
    new = write.save(new_id, text, before)
    write.put(before.path, None)
    for source_id in repaired_ids:
        write.note_link(source_id, new_id)
    line = f"Moved concept `{redact(before.path)}` to `{new.concept.path}`."
    write.record("Move", new_id, line, note=request.change_note, before=before)
    written = describe_written(write, new.concept, warnings)
    repaired = [write.bundle.address(source_id) for source_id in repaired_ids]
    return {"op": "move", **written, "from": write.bundle.address(before.id), "repaired": repaired}


def _with_refs(root: str, texts: list[str], refs: set[Ref]) -> list[str]:
    """The items of `code_refs`, and after them `refs` with their exclusions."""
    items = list(texts)
    for ref in sorted(refs):
        text = ref_for_path(ref.pattern)
        if os.path.isdir(os.path.join(root, ref.pattern)):
            text += "/"  # as `check --fix` writes it, which would otherwise add it again
        items.append(text)
        items += [f"!{exclusion.pattern}" for exclusion in ref.exclusions]
    return list(dict.fromkeys(items))


def repair_links(write: Write, source: Concept, moves: dict[str, str]) -> bool:
    """Point `source`'s links at the new ids; True if any changed. Authorship and reviews stay."""
    parsed = write.touched.get(source.id) or write.parse_or_recall(source.id)
    if parsed is None:
        return False
    concept, body = parsed
    draft = Draft(concept, body, write.read(source.path) or "")
    text = Relinker(write, moves).relinked_text(draft)
    write.save(source.id, text, concept)
    return text != draft.text


def _files_that_may_link(write: Write, names: set[str]) -> list[Concept]:
    """The files that may link to a concept with one of these names, in order of id.

    The cache knows the links of stored concepts. Files with no type, and those that this write
    has changed, are all included.
    """
    bundle = write.bundle
    linking_ids = set()
    for name in names:
        for source_id, _ in bundle.cache.links_naming(name):
            linking_ids.add(source_id)

    files = [file for file in bundle.untyped_files() if file.id not in write.touched]
    for source_id in linking_ids - write.touched.keys():
        stored = bundle.get(source_id)
        if stored:
            files.append(stored)
    for parsed in write.touched.values():
        if parsed:
            staged, _ = parsed
            files.append(staged)
    return sorted(files, key=lambda file: file.id)
