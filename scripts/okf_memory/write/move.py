"""Renaming a concept, with every link in and out repaired."""

import os

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.splice import set_fields
from okf_memory.requests.writes import MoveRequest
from okf_memory.write.create import check_free
from okf_memory.write.relinking import Relinker
from okf_memory.write.results import WriteResult, result_for
from okf_memory.write.transaction import Draft, Write


def move(write: Write, request: MoveRequest) -> WriteResult:
    old = write.open(request.concept_id, request.expected_hash)
    before, new_id = old.concept, request.new_id
    if os.path.islink(os.path.join(write.bundle.path, before.path)):
        raise Refusal(f"{before.path} is a link to another file. Move that file instead.")
    check_free(write, new_id)
    moves = {before.id: new_id}
    relinker = Relinker(write, moves)
    repaired, warnings = [], []
    for source in _upset_by(write, relinker, before.id):
        if source.problem:
            warnings.append(f"Links in {source.path} were not repaired: it does not parse.")
        else:
            repair_links(write, source, moves)
            repaired.append(source.id)
    text = relinker.relinked(old)
    # The folder may be what gave it its tier.
    if before._replace(id=new_id).governance != before.governance:
        text = set_fields(text, {"governance": before.governance})
    new = write.save(new_id, text, before)
    write.put(before.path, None)
    line = f"Moved concept `{before.path}` to `{new.concept.path}`."
    write.record("Move", new_id, line, note=request.change_note, before=before)
    return {**result_for(write, new.concept, warnings), "from": before.id, "repaired": repaired}


def repair_links(write: Write, source: Concept, moves: dict[str, str]) -> None:
    """Point `source`'s links at the new ids in `moves`. Its stamp and reviews stay."""
    if parsed := write.touched.get(source.id) or write.parse(source.id):
        draft = Draft(*parsed, write.read(source.path) or "")
        write.save(source.id, Relinker(write, moves).relinked(draft), draft.concept)


def _upset_by(write: Write, relinker: Relinker, moving: str) -> list[Concept]:
    """The other files with a link that must change."""
    bundle = write.bundle
    naming = {source for name in relinker.names for source, _ in bundle.cache.links_naming(name)}
    stored = [*filter(None, map(bundle.get, naming - write.touched.keys())), *bundle.other_files()]
    sources = [source for source in stored if source.id not in write.touched]
    sources += [parsed[0] for parsed in write.touched.values() if parsed]
    return [
        source
        for source in sorted(sources, key=lambda source: source.id)
        if source.id != moving
        and any(relinker.href(source.id, link) != link.href for link in source.links)
    ]
