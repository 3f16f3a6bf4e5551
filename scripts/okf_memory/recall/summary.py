"""What every recall says about a concept: what it is, and how far to trust it."""

from typing import NotRequired, TypedDict

from okf_memory.format.concept import CHECKS_KEY, Concept, Tier, as_list
from okf_memory.format.text import one_line
from okf_memory.format.trust import TrustTier, trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.states import FreshnessState
from okf_memory.governance.tiers import tier_of
from okf_memory.store.bundle import Bundle

# The most files or linked concepts that one list in a result names.
MOST_LISTED = 20
CAPTURE_FOLDER = "capture/"
# The frontmatter keys whose values a summary gives.
SUMMARISED = ("type", "title", "description", "tags", "status", "governance", "code_refs")
REASON_WIDTH = 300


class LastTouched(TypedDict):
    last_touched_at: str
    provider: str  # where the time was read


class SummaryFields(TypedDict):
    """A summary without the concept's id, for which `show` has another key."""

    title: str
    type: str
    description: str
    governance: Tier
    scope: str
    hash: str
    trust_tier: TrustTier
    freshness: FreshnessState
    suspect: bool  # the change bears on what the concept says
    drifted_files: list[str]
    staleness: LastTouched
    status: NotRequired[str]
    tags: NotRequired[list[str]]
    code_refs: NotRequired[list[str]]
    checks: NotRequired[list[object]]  # as they are written
    changed_since_review: NotRequired[bool]
    drift: NotRequired[str]  # why the concept may be out of date
    parse_warnings: NotRequired[list[str]]


class Summary(SummaryFields):
    concept_id: str


class LinkedIds(TypedDict, total=False):
    """The concepts that link to a concept, and those that it links to. No list is empty."""

    inbound: list[str]
    outbound: list[str]


def is_captured(bundle: Bundle, concept: Concept) -> bool:
    """Whether the concept is a record that session capture wrote."""
    return bundle.scope == "local" and concept.id.startswith(CAPTURE_FOLDER)


def summary_of(bundle: Bundle, concept: Concept) -> Summary:
    return {"concept_id": bundle.address(concept.id), **summary_fields_of(bundle, concept)}


def summary_fields_of(bundle: Bundle, concept: Concept) -> SummaryFields:
    freshness = freshness_of(bundle, concept)
    trust = trust_of(concept)
    summary: SummaryFields = {
        "title": concept.title,
        "type": concept.type,
        "description": concept.description,
        "governance": tier_of(bundle, concept),
        "scope": bundle.scope,
        "hash": concept.hash,
        "trust_tier": trust.tier,
        "freshness": freshness.state,
        "suspect": freshness.suspect,
        "drifted_files": list(freshness.files[:MOST_LISTED]),
        "staleness": {"last_touched_at": concept.written_at, "provider": "frontmatter"},
    }
    if status := concept.text("status"):
        summary["status"] = status
    if tags := concept.tags:
        summary["tags"] = tags
    if refs := concept.refs:
        summary["code_refs"] = refs
    if checks := as_list(concept.fields.get(CHECKS_KEY)):
        summary["checks"] = checks
    if trust.changed_since_review:
        summary["changed_since_review"] = True
    if freshness.reason:
        summary["drift"] = freshness.reason
    if problem := concept.problem:
        summary["parse_warnings"] = [f"line {problem.line}: {problem.message}"]
    return summary


def linked_ids_of(bundle: Bundle, concept: Concept, most: int | None = None) -> LinkedIds:
    """The ids linked with the concept, sorted, and at most `most` in each direction."""
    sources = {bundle.address(source) for source, _ in bundle.links_in(concept.id)}
    targets = {bundle.address(target) for target, _ in bundle.links_out(concept)}
    linked: LinkedIds = {}
    if sources:
        linked["inbound"] = sorted(sources)[:most]
    if targets:
        linked["outbound"] = sorted(targets)[:most]
    return linked


def trust_text(summary: SummaryFields) -> str:
    """The trust tier for a reader, as in "unverified (changed since review)"."""
    if summary.get("changed_since_review"):
        return f"{summary['trust_tier']} (changed since review)"
    return summary["trust_tier"]


def freshness_text(summary: SummaryFields) -> str:
    """The freshness state for a reader, with its reason in brackets if it has one."""
    label = freshness_label(summary["freshness"], is_suspect=summary["suspect"])
    if "drift" in summary:
        return f"{label} ({one_line(summary['drift'], REASON_WIDTH)})"
    return label


def freshness_label(state: FreshnessState, *, is_suspect: bool) -> str:
    """The state, and whether it is suspect where the state does not say."""
    if is_suspect and state == "changed":
        return "changed, suspect"
    return state
