"""The changes to a concept that only a person may make.

Each function takes the concept `before` and `after` a change. None means that it does not exist.
"""

from typing import TYPE_CHECKING

from okf_memory.errors import Refusal
from okf_memory.format.concept import CHECKS_KEY, Concept, as_text
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.format.trust import claims_human, human_verifications, trust_of

if TYPE_CHECKING:
    from okf_memory.format.checks import Check

_ASK_THE_USER = "Ask the user to run it themselves."


class NeedsPerson(Refusal):
    """The refusal of such a change. `what` is a phrase that follows "This"."""

    def __init__(self, what: str, advice: str = _ASK_THE_USER) -> None:
        super().__init__(f"This {what}, which needs a person at a terminal. {advice}")
        self.what = what


def advice_on_refused_write(before: Concept | None, after: Concept) -> str:
    """A write that has new checks in place of old ones was most likely meant to add them."""
    if before is None or not before.has_checks:
        return _ASK_THE_USER
    old = {(check.kind, check.pattern) for check in _patterns_of(before)}
    new = {(check.kind, check.pattern) for check in _patterns_of(after)}
    if old - new and new - old:
        return (
            "The checks that a write gives replace the whole list. To add one, give the old ones "
            "too, with their examples. To replace them, ask the user to run it themselves."
        )
    return _ASK_THE_USER


def change_needing_person(before: Concept | None, after: Concept | None, bundle: str) -> str | None:
    """What the change does that an agent may not, as a phrase that follows "This", or None.

    `bundle` is the folder of the concept's bundle.
    """
    if before is not None:
        how = how_hold_is_weakened(before, after)
        if how:
            return f"weakens the hold {before.id} ({how})"
        how = _how_committed_check_is_loosened(before, after, bundle)
        if how:
            return f"loosens the checks of {before.id} ({how})"
    if after is None:
        return None
    if gains_review(before, after):
        return f"adds a human verification to {after.id}"
    if _gains_human_authorship(before, after):
        return f"names a person as the author of {after.id}"
    return None


def how_hold_is_weakened(before: Concept, after: Concept | None) -> str | None:
    """A phrase such as "removes it" or "drops src/auth/". None if no hold is weakened."""
    if not before.holds:
        return None
    return how_rule_is_weakened(before, after)


def how_rule_is_weakened(before: Concept, after: Concept | None) -> str | None:
    """The same for any hold or constraint that is in force."""
    if after is None or not after.is_concept:
        return "removes it"
    if after.governance not in ("hold", before.governance):
        return f"makes it {after.governance}"
    if after.status.lower() not in ("stable", before.status.lower()):
        return f"marks it {after.status}"
    return _how_refs_are_narrowed(before.refs, after.refs)


def how_check_is_loosened(
    before: Concept, after: Concept | None, also_in: Concept | None = None
) -> str | None:
    """A phrase such as "drops forbid `TODO`". None if every check still covers all that it did.

    With `also_in`, only the checks count that this other version has too.
    """
    if not before.has_checks:
        return None
    patterns = _patterns_of(before)
    if also_in is not None:
        shared = {(each.kind, each.pattern) for each in _patterns_of(also_in)}
        patterns = [each for each in patterns if (each.kind, each.pattern) in shared]
    if not patterns:
        return None
    if after is None or not after.is_concept:
        return "removes it"
    if after.status.lower() not in ("stable", before.status.lower()):
        return f"marks it {after.status}"
    if after.fields.get(CHECKS_KEY) and after.governance == "context":
        return "makes it context"
    for pattern in patterns:
        if pattern in _patterns_of(after):
            continue
        if any(kept._replace(example=pattern.example) == pattern for kept in _patterns_of(after)):
            return f"changes the example of {pattern}, which decides how it is read"
        return f"drops or changes {pattern}"
    if all(pattern.kind == "forbid_command" for pattern in patterns):
        return None
    return _how_refs_are_narrowed(before.refs, after.refs)


def _patterns_of(concept: Concept) -> list["Check"]:
    """The checks in force. The example of a `forbid` decides nothing, and so is left out."""
    from okf_memory.format.checks import checks_in_force  # few concepts have any

    patterns = []
    for check in checks_in_force(concept):
        if check.kind in ("forbid_code", "forbid_command"):
            patterns.append(check)
        else:
            patterns.append(check._replace(example=""))
    return patterns


def _how_committed_check_is_loosened(
    before: Concept, after: Concept | None, bundle: str
) -> str | None:
    if not how_check_is_loosened(before, after):
        return None
    from okf_memory.governance.committed_checks import committed_versions  # it runs git

    for committed in committed_versions(bundle, before):
        how = how_check_is_loosened(before, after, committed)
        if how and how_check_is_loosened(committed, after, before):
            return how
    return None


def gains_review(before: Concept | None, after: Concept) -> bool:
    """Whether the change adds a human verification, or revives a lapsed one.

    Back-dating the text is one way to revive it.
    """
    if before is None:
        return bool(human_verifications(after))
    earlier = human_verifications(before)
    if any(verification not in earlier for verification in human_verifications(after)):
        return True
    return _is_human_reviewed(after) and not _is_human_reviewed(before)


def _is_human_reviewed(concept: Concept) -> bool:
    return trust_of(concept).tier == "human-reviewed"


def _gains_human_authorship(before: Concept | None, after: Concept) -> bool:
    """Whether the change writes an authorship, the `generated` field, that names a person."""
    if before is not None and after.generated == before.generated:
        return False
    return claims_human(as_text(after.generated.get("by")))


def _how_refs_are_narrowed(old_texts: list[str], new_texts: list[str]) -> str | None:
    """A phrase such as "excludes src/dev". None if the new refs match all that the old did."""
    new_refs = parse_refs(new_texts).values()
    for text, old_ref in parse_refs(old_texts).items():
        heirs = [new_ref for new_ref in new_refs if new_ref.includes(old_ref)]
        if not heirs:
            return f"drops {text}"
        added = [_exclusions_added(old_ref, heir) for heir in heirs]
        if all(added):
            return f"excludes {added[0][0].pattern}"
    return None


def _exclusions_added(old_ref: Ref, new_ref: Ref) -> list[Ref]:
    """The exclusions of `new_ref` that may take out a file which `old_ref` matches."""
    added = []
    for exclusion in new_ref.exclusions:
        was_excluded = any(old.includes(exclusion) for old in old_ref.exclusions)
        if exclusion.may_overlap(old_ref) and not was_excluded:
            added.append(exclusion)
    return added
