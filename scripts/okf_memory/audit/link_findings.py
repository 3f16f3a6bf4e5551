"""Findings on the links between concepts: broken links, bad successors and orphans."""

import os
import posixpath
from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.audit.wikilink_findings import WikilinkAudit
from okf_memory.findings import Finding
from okf_memory.format.concept import IMPORT_KEY, Concept, Link
from okf_memory.format.links import candidate_ids, target_path
from okf_memory.graph.orphans import needs_links
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle


def link_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """The broken links and bad successors of each concept in turn, and then the orphans."""
    # An imported concept hangs from its source, as one that links to a page outside does.
    linked_ids = {concept.id for concept in concepts if IMPORT_KEY in concept.fields}
    known_chains: dict[str, bool] = {}
    wikilinks = WikilinkAudit(bundle, concepts)
    for concept in concepts:
        unresolved_wikilinks = []
        for link in concept.links:
            target_id = bundle.resolve(concept.id, link)
            if target_id and target_id != concept.id:
                linked_ids.update((concept.id, target_id))
            elif link.kind == "wiki":
                unresolved_wikilinks.append(link)
            elif link.kind == "markdown":
                path = target_path(concept.id, link.href) or ""
                if _is_page_outside_bundle(path):
                    linked_ids.add(concept.id)
                elif is_missing_page(bundle, path):
                    yield _broken_link_in_concept(bundle, concept, link)
        if unresolved_wikilinks:
            body = bundle.body(concept.id)
            yield from wikilinks.findings_in(concept.path, body, unresolved_wikilinks)
        if concept.deprecated and not _successor_chain_ends(bundle, concept, known_chains):
            yield _bad_successor_finding(bundle, concept)
    # A bundle's only concept has nothing to link to.
    if len(concepts) > 1:
        for concept in concepts:
            if concept.id not in linked_ids and not concept.deprecated and needs_links(concept):
                yield Finding(rules.ORPHAN, "orphan (no concept links in or out)", concept.path)


def broken_links_by_path(bundle: Bundle, concepts: list[Concept]) -> dict[str, list[str]]:
    """The hrefs of each concept's broken links, by its path. Concepts with none are left out."""
    hrefs: dict[str, list[str]] = {}
    for finding in link_findings(bundle, concepts):
        if finding.rule in (rules.BROKEN_LINK, rules.BROKEN_WIKILINK):
            hrefs.setdefault(finding.path, []).append(finding.subject)
    return hrefs


def broken_link_finding(path: str, link: Link) -> Finding:
    """The finding on a link, in the file at `path`, that leads nowhere."""
    message = f"broken link to {link.href}"
    return Finding(rules.BROKEN_LINK, message, path, link.line, "mend or remove it", link.href)


def _broken_link_in_concept(bundle: Bundle, concept: Concept, link: Link) -> Finding:
    return _with_fix_if_moved(bundle, concept, link, broken_link_finding(concept.path, link))


def _bad_successor_finding(bundle: Bundle, concept: Concept) -> Finding:
    message = "`superseded_by` names no concept, or leads in a circle"
    finding = Finding(rules.BAD_SUCCESSOR, message, concept.path, fix="name the concept in use")
    link = next(link for link in concept.links if link.kind == "superseded_by")
    if bundle.resolve(concept.id, link):
        return finding
    return _with_fix_if_moved(bundle, concept, link, finding)


def _with_fix_if_moved(bundle: Bundle, concept: Concept, link: Link, finding: Finding) -> Finding:
    if bundle.ledger.moves and any(map(bundle.moved_from, candidate_ids(concept.id, link))):
        return finding._replace(fix=f"its target has moved; run {okf_command('check', '--fix')}")
    return finding


def is_missing_page(bundle: Bundle, path: str) -> bool:
    """Whether `path` names a Markdown file inside the bundle, and there is no such file."""
    if not path.endswith(".md") or path.startswith("../") or path in bundle.files.fingerprints:
        return False
    folder, name = posixpath.split(path)
    if name == "index.md":
        # An index that a pending fold will create counts as present.
        return not os.path.exists(os.path.join(bundle.path, folder))
    return not os.path.exists(os.path.join(bundle.path, path))


def _is_page_outside_bundle(path: str) -> bool:
    return path.startswith("../") and path.endswith(".md")


def _successor_chain_ends(bundle: Bundle, concept: Concept, known: dict[str, bool]) -> bool:
    """Whether following `superseded_by` reaches a last concept, and not a gap or a circle.

    `known` has the answers so far by concept id, and gains those found on the way.
    """
    followed_ids = []
    current: Concept | None = concept
    while current is not None and current.id not in known:
        successor_links = [link for link in current.links if link.kind == "superseded_by"]
        if not (current.deprecated and successor_links):
            known[current.id] = True
            break
        # False for now, which is the right answer if the chain comes back here.
        known[current.id] = False
        followed_ids.append(current.id)
        successor_id = bundle.resolve(current.id, successor_links[0])
        current = bundle.get(successor_id or "")
    ends = current is not None and known[current.id]
    for concept_id in followed_ids:
        known[concept_id] = ends
    return ends
