"""What every recall says about a concept: what it is, and how far to trust it."""

from collections.abc import Mapping
from typing import Any

from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.format.trust import trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.governance.tiers import tier_of
from okf_memory.store.bundle import Bundle

MOST_LISTED = 20
CAPTURE_FOLDER = "capture/"
SUMMARISED = ("type", "title", "description", "tags", "status", "governance", "code_refs")


def is_captured(bundle: Bundle, concept: Concept) -> bool:
    return bundle.scope == "local" and concept.id.startswith(CAPTURE_FOLDER)


def summary_of(bundle: Bundle, concept: Concept) -> dict[str, Any]:
    freshness, trust = freshness_of(bundle, concept), trust_of(concept)
    problem = concept.problem
    optional = {
        "status": concept.text("status"),
        "tags": concept.tags,
        "code_refs": concept.refs,
        "changed_since_review": trust.changed_since_review,
        "drift": freshness.reason,
        "parse_warnings": [f"line {problem.line}: {problem.message}"] if problem else [],
    }
    return {
        "concept_id": bundle.address(concept.id),
        "title": concept.title,
        "type": concept.type,
        "description": concept.description,
        "governance": tier_of(bundle, concept),
        "scope": bundle.scope,
        "hash": concept.hash,
        "trust_tier": trust.tier,
        "freshness": freshness.state,
        "drifted_files": list(freshness.files[:MOST_LISTED]),
        "staleness": {"last_touched_at": concept.written_at, "provider": "frontmatter"},
        **{key: value for key, value in optional.items() if value},
    }


def neighbours_of(
    bundle: Bundle, concept: Concept, most: int | None = None
) -> dict[str, list[str]]:
    ends = {"inbound": bundle.links_in(concept.id), "outbound": bundle.links_out(concept)}
    found = {
        key: sorted({bundle.address(other) for other, _ in links}) for key, links in ends.items()
    }
    return {key: ids[:most] for key, ids in found.items() if ids}


def trust_text(summary: Mapping[str, Any]) -> str:
    lapsed = " (changed since review)" if summary.get("changed_since_review") else ""
    return f"{summary['trust_tier']}{lapsed}"


def freshness_text(summary: Mapping[str, Any]) -> str:
    reason = f" ({one_line(summary['drift'], 300)})" if "drift" in summary else ""
    return f"{summary['freshness']}{reason}"
