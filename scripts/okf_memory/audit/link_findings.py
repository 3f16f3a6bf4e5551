"""Links between concepts, and from indexes to them."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress

from okf_memory.audit.findings import Finding
from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.format.concept import IMPORT_KEY, Concept
from okf_memory.format.index_file import Mention, entries_of, mentions, plain_wording
from okf_memory.format.links import target_path
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle


def link_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    # An imported concept hangs from its source, as one that links to a page outside does.
    linked = {concept.id for concept in concepts if IMPORT_KEY in concept.fields}
    chains: dict[str, bool] = {}
    for concept in concepts:
        for link in concept.links:
            target = bundle.resolve(concept.id, link)
            path = target_path(concept.id, link.href) or ""
            if target and target != concept.id:
                linked.update((concept.id, target))
            elif link.kind == "markdown" and path.startswith("../") and path.endswith(".md"):
                linked.add(concept.id)
            elif link.kind == "markdown" and _is_missing(bundle, path):
                yield _broken(concept.path, link.line, link.href)
        if concept.deprecated and not _chain_ends(bundle, concept, chains):
            message = "`superseded_by` names no concept, or leads in a circle"
            yield Finding("bad-successor", concept.path, 0, message, "name the concept in use")
    for concept in concepts if len(concepts) > 1 else ():
        if concept.id not in linked and not concept.deprecated:
            yield Finding("orphan", concept.path, 0, "orphan (no concept links in or out)")


def broken_links_by_path(bundle: Bundle, concepts: list[Concept]) -> dict[str, list[str]]:
    """The hrefs of each concept's broken links, by its path. Concepts with none are left out."""
    hrefs: dict[str, list[str]] = {}
    for finding in link_findings(bundle, concepts):
        if finding.rule == "broken-link":
            hrefs.setdefault(finding.path, []).append(finding.subject)
    return hrefs


def index_findings(
    bundle: Bundle, concepts: list[Concept], awaiting_fold: set[str], with_drift: bool
) -> Iterator[Finding]:
    """Nothing is said of the paths in `awaiting_fold`: the next fold puts their entries right."""
    said: dict[tuple[str, str], set[str]] = {}
    for index in (path for path in bundle.files.reserved if path.endswith("index.md")):
        with suppress(Refusal, OSError):
            text = read_text(bundle.path, index)
            found = mentions(index, text)
            for path, link in found:
                is_checked = link.kind == "markdown" and path not in awaiting_fold
                if is_checked and _is_missing(bundle, path):
                    yield _broken(index, link.line, link.href)
            for path, wording in _wordings(index, text, found) if with_drift else ():
                said.setdefault((index, path), set()).add(wording)
    for concept in concepts if with_drift else ():
        index = posixpath.join(posixpath.dirname(concept.path), "index.md")
        wordings, description = (
            said.get((index, concept.path)),
            plain_wording(concept.description).lower(),
        )
        if concept.path in awaiting_fold:
            continue
        if wordings is None:
            fix = f"run {okf_command('index')}"
            yield Finding("index-drift", concept.path, 0, f"is not listed in {index}", fix)
        elif not any(description in wording for wording in wordings):
            message = f"its entry in {index} lacks its description"
            fix = f"add it, or run {okf_command('index')} (--reword replaces wording by hand)"
            yield Finding("index-drift", concept.path, 0, message, fix)


def _wordings(index: str, text: str, found: list[Mention]) -> Iterator[tuple[str, str]]:
    """Each path that an index names, with the text of the entry or line that does."""
    lines = dict(enumerate(text.split("\n"), 1))
    lines |= {entry.lines[0] + 1: entry.text for entry in entries_of(index, text, found)}
    wordings = {
        number: plain_wording(lines[number]).lower() for number in {m.link.line for m in found}
    }
    return ((path, wordings[link.line]) for path, link in found)


def _broken(path: str, line: int, href: str) -> Finding:
    return Finding("broken-link", path, line, f"broken link to {href}", "mend or remove it", href)


def _is_missing(bundle: Bundle, path: str) -> bool:
    if not path.endswith(".md") or path.startswith("../") or path in bundle.files.fingerprints:
        return False
    # An index that a pending fold will create counts as present.
    folder, name = posixpath.split(path)
    return not os.path.exists(os.path.join(bundle.path, folder if name == "index.md" else path))


def _chain_ends(bundle: Bundle, concept: Concept, known: dict[str, bool]) -> bool:
    """Whether `superseded_by` leads to a last concept. `known` keeps the answers so far."""
    chain = []
    current: Concept | None = concept
    while current and current.id not in known:
        links = [link for link in current.links if link.kind == "superseded_by"]
        known[current.id] = not (links and current.deprecated)
        if not known[current.id]:
            chain.append(current.id)
            current = bundle.get(bundle.resolve(current.id, links[0]) or "")
    ends = current is not None and known[current.id]
    known.update(dict.fromkeys(chain, ends))
    return ends
