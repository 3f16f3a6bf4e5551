"""`okf check --fix`: repairs that change no meaning, so stamps and baselines stay in force."""

import re
from collections.abc import Iterator
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_list, as_text
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.links import candidate_ids, target_path
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import parse_ref
from okf_memory.format.salvage import quote_broken_values
from okf_memory.format.splice import set_fields
from okf_memory.format.times import format_time, parse_time
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.baselines import covers
from okf_memory.freshness.moved_files import moved_folder
from okf_memory.git.run import git
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.move import repair_links
from okf_memory.write.transaction import Author, Write, open_write

# OKF 0.1 did not record who wrote a concept.
_UNKNOWN_AUTHOR = "process:unknown"


def repair(memory: Memory) -> list[dict[str, str]]:
    bundle, done = memory.project, []
    with open_write(memory, bundle, Author()) as write:
        for concept in bundle.concepts():
            what: list[str] = []
            snapshot = None
            try:
                if concept.problem:
                    _quote(write, concept)
                    what.append("quoted broken YAML")
                what += _set(write, concept, new_stamp(concept), "timestamp to generated")
                what += _set(
                    write, concept, {"code_refs": cited_paths(bundle, concept)}, "added code_refs"
                )
                if snapshot := _follow_moved_files(write, concept):
                    what.append("followed moved files")
                if moves := _moved_targets(bundle, concept):
                    repair_links(write, concept, moves)
                    what.append("followed moved concepts")
            except Refusal:
                pass  # beyond a mechanical repair; the audit still reports it
            if what:
                line = f"Repaired concept `{concept.path}` ({', '.join(what)})."
                write.record("Repair", concept.id, line, before=concept, snapshot=snapshot)
                done.append({"path": concept.path, "repair": ", ".join(what)})
    bundle.refresh()
    return done


def new_stamp(concept: Concept) -> dict[str, Any]:
    written = parse_time(concept.text("timestamp"))
    if not written or concept.fields.get("generated"):
        return {}
    return {"timestamp": None, "generated": {"by": _UNKNOWN_AUTHOR, "at": format_time(written)}}


def cited_paths(bundle: Bundle, concept: Concept) -> list[str]:
    """Repository paths in `resource` and `sources`. A rule is left alone: refs would widen it."""
    if concept.refs or concept.governance != "context" or concept.deprecated:
        return []
    cited = [concept.fields.get("resource"), *as_list(concept.fields.get("sources"))]
    texts = (as_text(item.get("resource") if isinstance(item, dict) else item) for item in cited)
    found = (next(_existing_paths(bundle, concept, text), None) for text in texts if text)
    return list(dict.fromkeys(filter(None, found)))


def _existing_paths(bundle: Bundle, concept: Concept, text: str) -> Iterator[str]:
    candidates = [target_path("", text.removeprefix("repo://"))]
    if text.startswith("."):
        candidates.insert(0, target_path(f"{bundle.folder}/{concept.path}", text))
    if url := re.match(r"https://[^/]+/(.+?)/(?:-/)?(?:blob|tree)/[^/]+/(.+)", text):
        if "remotes" not in bundle.code.answers:
            bundle.code.answers["remotes"] = (git(bundle.root, "remote", "-v") or "").lower()
        remotes = bundle.code.answers["remotes"]
        # With no hosted remote to compare, only a path in some folder is specific enough.
        is_hosted = re.search("://|@", remotes)
        is_ours = (
            re.search(rf"{re.escape(url[1].lower())}(\.git|/)? ", remotes)
            if is_hosted
            else "/" in url[2]
        )
        candidates = [target_path("", url[2])] if is_ours else []
    for path in filter(None, candidates):
        ref = parse_ref(path)
        is_code = bundle.code.is_code(f"{ref.pattern}/") and ref.pattern != "."
        if is_code and "*" not in path and bundle.code.matching(ref):
            yield ref.pattern


def _quote(write: Write, concept: Concept) -> None:
    from okf_memory.format.parse import parse_concept

    text = write.read(concept.path) or ""
    layout = layout_of(text)
    if layout:
        start, end, _ = layout
        text = text[:start] + quote_broken_values(text[start:end]) + text[end:]
    # Checked before it is staged, since a refusal here must leave the file as it is.
    after, _ = parse_concept(concept.id, text.encode())
    if after.problem or (after.governance, after.refs) != (concept.governance, concept.refs):
        raise Refusal(f"Quoting does not mend {concept.path}.")
    write.save(concept.id, text, after)


def _set(write: Write, concept: Concept, fields: dict[str, Any], label: str) -> list[str]:
    if not any(fields.values()):
        return []
    draft = write.open(concept.id)
    write.save(concept.id, set_fields(draft.text, fields), draft.concept)
    return [label]


def _follow_moved_files(write: Write, concept: Concept) -> Snapshot | None:
    """Point refs at their files' new places, and carry the baseline's hashes there."""
    freshness = freshness_of(write.bundle, concept)
    if not (freshness.moves and freshness.lost_refs):
        return None
    baseline, claims = baseline_of(write.bundle, concept)
    assert baseline  # there are no moves without one
    moves, refs = dict(freshness.moves), []
    for text in concept.refs:
        ref = parse_ref(text)
        own = {old: new for old, new in moves.items() if covers(ref, old)}
        if text not in freshness.lost_refs or not own:
            refs.append(text)
            continue
        old_folder, new = ref.fixed_folder, sorted(own.values())
        left_behind = [key for key in baseline.files if covers(ref, key) and key not in own]
        if f"{ref.pattern}/" in own:
            new = [new[0].removesuffix("/") + ("/" if text.endswith("/") else "")]
        elif folder := moved_folder(write.bundle.code, old_folder, own):
            new = [folder + text.removeprefix("./").removeprefix(old_folder)]
            # Under the new ref too, so that what was deleted on the way still raises its flag.
            moves |= {key: folder + key.removeprefix(old_folder) for key in left_behind}
        else:
            new += left_behind
        # Dropping a hold's ref is for a person, even when nothing is there now.
        refs += [text, *new] if concept.holds else new
    if refs == concept.refs:
        return None
    _set(write, concept, {"code_refs": list(dict.fromkeys(refs))}, "")
    files = {key: HashChange([], min(hashes)) for key, hashes in baseline.files.items()}
    for old, new_key in moves.items():
        files[new_key], files[old] = files[old], HashChange(sorted(baseline.files[old]), None)
    names = {n: parse_ref(moves.get(path, path)).pattern for n, path in baseline.names.items()}
    return Snapshot(claims, False, baseline.commit, files, dict(names))


def _moved_targets(bundle: Bundle, concept: Concept) -> dict[str, str]:
    """Links made on one branch to a concept that another branch moved."""
    dead = (
        link
        for link in concept.links
        if bundle.ledger.moves and not bundle.resolve(concept.id, link)
    )
    old_ids = (old for link in dead for old in candidate_ids(concept.id, link))
    return {old: new.id for old in old_ids if (new := bundle.moved_from(old))}
