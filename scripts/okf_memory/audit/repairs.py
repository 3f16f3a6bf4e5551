"""`okf check --fix`: repairs that change no meaning, so authorship and baselines stay in force."""

from contextlib import suppress

from okf_memory.audit.cited_paths import cited_paths
from okf_memory.audit.moved_refs import follow_moved_files
from okf_memory.audit.upgrades import Repair, authorship_from_timestamp
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, Frontmatter
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.links import candidate_ids
from okf_memory.format.parse import parse_file
from okf_memory.format.salvage import quote_broken_values
from okf_memory.format.splice import set_fields
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.move import repair_links
from okf_memory.write.transaction import Author, Write, open_writes


def repair(memory: Memory, bundles: list[Bundle]) -> list[Repair]:
    """Repair the bundles' concepts in one write each, and return what was done to each concept."""
    repairs: list[Repair] = []
    with open_writes(memory, bundles, Author()) as writes:
        for write in writes:
            for concept in write.bundle.concepts():
                if summary := _repair_concept(write, concept):
                    path = write.bundle.shown_path(concept.path)
                    repairs.append({"path": path, "repair": summary})
    for bundle in bundles:
        bundle.refresh()
    return repairs


def _repair_concept(write: Write, concept: Concept) -> str:
    """Stage each repair that the concept needs. Returns them in words, or "" if there are none."""
    bundle = write.bundle
    done = []
    snapshot = None
    # What is refused is beyond a mechanical repair, and the audit still reports it.
    with suppress(Refusal):
        if concept.problem:
            _quote_broken_yaml(write, concept)
            done.append("quoted broken YAML")
        if authorship := authorship_from_timestamp(concept):
            _stage_fields(write, concept, {"timestamp": None, "generated": authorship})
            done.append("timestamp to generated")
        if paths := cited_paths(bundle, concept):
            _stage_fields(write, concept, {"code_refs": paths})
            done.append("added code_refs")
        if followed := follow_moved_files(bundle, concept):
            _stage_fields(write, concept, {"code_refs": followed.refs})
            snapshot = followed.snapshot
            done.append("followed moved files")
        new_ids = _moved_link_targets(bundle, concept)
        if new_ids and repair_links(write, concept, new_ids):
            done.append("followed moved concepts")
    summary = ", ".join(done)
    if summary:
        log_line = f"Repaired concept `{concept.path}` ({summary})."
        write.record("Repair", concept.id, log_line, before=concept, snapshot=snapshot)
    return summary


def _quote_broken_yaml(write: Write, concept: Concept) -> None:
    """Stage quotes around values such as `Frozen: ask first`. Refuses if that is not enough."""
    text = write.read(concept.path) or ""
    layout = layout_of(text)
    if layout:
        quoted = quote_broken_values(text[layout.yaml_start : layout.yaml_end])
        text = text[: layout.yaml_start] + quoted + text[layout.yaml_end :]
    # Checked before it is staged, since a refusal here must leave the file as it is.
    mended, _body = parse_file(concept.path, text.encode())
    governs_the_same = mended.governance == concept.governance and mended.refs == concept.refs
    if mended.problem or not governs_the_same:
        raise Refusal(f"Quoting does not mend {concept.path}.")
    write.save(concept.id, text, mended)


def _stage_fields(write: Write, concept: Concept, fields: Frontmatter) -> None:
    """Set frontmatter keys, on top of what is already staged. None removes a key."""
    draft = write.open(concept.id)
    write.save(concept.id, set_fields(draft.text, fields), draft.concept)


def _moved_link_targets(bundle: Bundle, concept: Concept) -> dict[str, str]:
    """The new id, by old id, of each concept that this one links to and that has moved.

    Such a link was made on one branch while another branch moved its target.
    """
    if not bundle.ledger.moves:
        return {}
    new_ids = {}
    for link in concept.links:
        if bundle.resolve(concept.id, link):
            continue
        for old_id in candidate_ids(concept.id, link):
            if moved := bundle.moved_from(old_id):
                new_ids[old_id] = moved.id
    return new_ids
