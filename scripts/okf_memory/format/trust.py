"""Trust tiers, from a concept's verifications."""

import re
from typing import Any, NamedTuple

from okf_memory.format.concept import Concept, as_list, as_text
from okf_memory.format.times import parse_time

DIGEST_KEY = "x-okf-digest"


class Trust(NamedTuple):
    tier: str  # "unverified", "machine-confirmed" or "human-reviewed"
    changed_since_review: bool


def verifications(concept: Concept) -> list[dict[str, Any]]:
    return [item for item in as_list(concept.fields.get("verified")) if isinstance(item, dict)]


def human_verifications(concept: Concept) -> list[dict[str, Any]]:
    return [item for item in verifications(concept) if claims_human(as_text(item.get("by")))]


def claims_human(actor: str) -> bool:
    """Whether any OKF tool would take `actor` for a person. Only `human:` earns the tier."""
    return actor.strip().lower().replace("/", ":").partition(":")[0] == "human"


def trust_of(concept: Concept) -> Trust:
    recorded = verifications(concept)
    actors = [as_text(item["by"]) for item in recorded if _counts(item, concept)]
    if any(actor.startswith("human:") for actor in actors):
        return Trust("human-reviewed", False)
    lapsed = any(not _counts(item, concept) for item in human_verifications(concept))
    return Trust("machine-confirmed" if actors else "unverified", lapsed)


def _counts(verification: dict[str, Any], concept: Concept) -> bool:

    verified_at, written_at = parse_time(verification.get("at")), parse_time(concept.written_at)
    return bool(
        verification.get("by")
        and verified_at
        and (written_at is None or verified_at >= written_at)
        and as_text(verification.get(DIGEST_KEY, concept.wording)) == concept.wording
    )


def is_actor(text: str) -> bool:
    return bool(re.fullmatch(r"[^\s:/]+[:/]\S.{0,200}", text)) and text.isprintable()
