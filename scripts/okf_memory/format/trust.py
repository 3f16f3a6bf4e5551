"""How far a concept can be trusted, judging by who has verified its present text."""

import re
from typing import Literal, NamedTuple

from okf_memory.format.concept import Concept, Frontmatter, as_list, as_text
from okf_memory.format.times import parse_time

DIGEST_KEY = "x-okf-digest"

TrustTier = Literal["unverified", "machine-confirmed", "human-reviewed"]

# A kind and a name, such as `human:ana` or `agent/cli`.
_ACTOR = r"[^\s:/]+[:/]\S.{0,200}"


class Trust(NamedTuple):
    tier: TrustTier
    changed_since_review: bool  # a person verified it, but that no longer counts


def verifications(concept: Concept) -> list[Frontmatter]:
    """The items under `verified`, whether or not they still count."""
    items = as_list(concept.fields.get("verified"))
    return [item for item in items if isinstance(item, dict)]


def human_verifications(concept: Concept) -> list[Frontmatter]:
    """The items under `verified` that say a person made them."""
    return [item for item in verifications(concept) if claims_human(as_text(item.get("by")))]


def claims_human(actor: str) -> bool:
    """Whether any OKF tool would take `actor` for a person. Only `human:` earns the tier."""
    spelling = actor.strip().lower().replace("/", ":")
    kind, _, _ = spelling.partition(":")
    return kind == "human"


def is_actor(text: str) -> bool:
    """Whether `text` has the form of an actor, such as `human:ana` or `agent/cli`."""
    return bool(re.fullmatch(_ACTOR, text)) and text.isprintable()


def trust_of(concept: Concept) -> Trust:
    """The tier that the verifications of the concept's present text earn it."""
    current = [item for item in verifications(concept) if _still_counts(item, concept)]
    actors = [as_text(item["by"]) for item in current]
    if any(actor.startswith("human:") for actor in actors):
        return Trust("human-reviewed", changed_since_review=False)
    has_lapsed = any(not _still_counts(item, concept) for item in human_verifications(concept))
    if actors:
        return Trust("machine-confirmed", changed_since_review=has_lapsed)
    return Trust("unverified", changed_since_review=has_lapsed)


def _still_counts(verification: Frontmatter, concept: Concept) -> bool:
    """Whether a verification is complete, and is of the text that the concept has now."""
    verified_at = parse_time(verification.get("at"))
    if not verification.get("by") or verified_at is None:
        return False
    written_at = parse_time(concept.written_at)
    if written_at is not None and verified_at < written_at:
        return False
    # Other tools record no digest, so for theirs the times must do.
    if DIGEST_KEY not in verification:
        return True
    return as_text(verification[DIGEST_KEY]) == concept.wording
