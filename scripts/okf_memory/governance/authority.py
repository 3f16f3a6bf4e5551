"""Changes that only a person may make."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_text
from okf_memory.format.refs import parse_ref
from okf_memory.format.trust import claims_human, human_verifications, trust_of


class NeedsPerson(Refusal):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"This {what}, which needs a person at a terminal. Ask the user to run it themselves."
        )
        self.what = what


def change_needing_person(before: Concept | None, after: Concept | None) -> str | None:
    """What the change does that an agent may not, as a phrase that follows "This"."""
    if before and (how := how_hold_is_weakened(before, after)):
        return f"weakens the hold {before.id} ({how})"
    if after and gains_review(before, after):
        return f"adds a human verification to {after.id}"
    restamped = after and (before is None or after.generated != before.generated)
    if after and restamped and claims_human(as_text(after.generated.get("by"))):
        return f"names a person as the author of {after.id}"
    return None


def how_hold_is_weakened(before: Concept, after: Concept | None) -> str | None:
    if not before.holds:
        return None
    if after is None or not after.is_concept:
        return "removes it"
    if after.governance != "hold":
        return f"makes it {after.governance}"
    if after.status.lower() not in ("stable", before.status.lower()):
        return f"marks it {after.status}"
    remaining = [parse_ref(ref) for ref in after.refs]
    for text in before.refs:
        old = parse_ref(text)
        # A glob that matches a folder's name need not match the files in it.
        probes = [old.fixed_folder, f"{old.fixed_folder}/any/file"]
        if not any(
            new.pattern == old.pattern or all(map(new.matches, probes)) for new in remaining
        ):
            return f"drops {text}"
    return None


def gains_review(before: Concept | None, after: Concept) -> bool:
    """A new human verification, or a lapsed one revived, as by back-dating the text."""
    earlier = human_verifications(before) if before else []
    if any(item not in earlier for item in human_verifications(after)):
        return True
    was_reviewed = before is not None and trust_of(before).tier == "human-reviewed"
    return trust_of(after).tier == "human-reviewed" and not was_reviewed
