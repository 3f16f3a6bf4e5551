"""Concepts as text pushed to a model: short, labelled, and unable to close their quotation."""

import re

from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.format.trust import trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.governance.tiers import tier_of
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle


def quotation(lines: list[str]) -> str:
    return "\n".join(["<okf-memory>", *map(escape_tags, lines), "</okf-memory>"])


def escape_tags(text: str) -> str:
    """No closing tag of any kind, and no opening one that a client gives meaning to."""
    return re.sub(r"(?i)<(?=\s*(?:/|okf|system|function|human|assistant))", "&lt;", text)


def headline(bundle: Bundle, concept: Concept, width: int = 200, *, with_refs: bool = False) -> str:
    """One line: the id, how far to trust it, and what it says."""
    freshness, trust, tier = (
        freshness_of(bundle, concept),
        trust_of(concept),
        tier_of(bundle, concept),
    )
    labels = [
        tier if tier != "context" else "",
        "draft" if concept.status == "draft" else "",
        freshness.state,
        trust.tier,
        "changed since review" if trust.changed_since_review else "",
    ]
    refs = f" ({one_line(', '.join(concept.refs), 120)})" if with_refs and concept.refs else ""
    said = one_line(concept.description or concept.title, width)
    address = one_line(bundle.address(concept.id), 200)
    return f"- {address} [{', '.join(filter(None, labels))}]{refs}{': ' + said if said else ''}"


def full_lines(bundle: Bundle, concept: Concept, most: int) -> list[str]:
    """The headline, the reason for any flag, and up to `most` characters of the body."""
    lines = [headline(bundle, concept, 600)]
    if reason := freshness_of(bundle, concept).reason:
        lines.append(f"  May be out of date: {one_line(reason, 300)}")
    body = bundle.body(concept.id).strip()
    room = most
    for line in filter(str.strip, body.splitlines()):
        if room < len(line):
            lines += [f"  > {line[:room]}…"] if room > 80 else []
            return [*lines, f"  The rest: {okf_command('show', bundle.address(concept.id))}"]
        lines.append(f"  > {line}")
        room -= len(line) + 5
    return lines
