"""The checks that every write must pass, whatever its kind. Each raises a refusal or returns."""

import hashlib
import os

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.trust import claims_human, is_actor
from okf_memory.git.worktrees import may_be_sparse
from okf_memory.governance.authority import NeedsPerson
from okf_memory.requests.advice import suggest
from okf_memory.requests.lookups import ShowRequest
from okf_memory.secrets.new_text import has_new_mark, objection_to
from okf_memory.secrets.redaction import REDACTED
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import is_bundle
from okf_memory.store.settings import bundle_settings
from okf_memory.write.staging import Staging


def check_may_write(bundle: Bundle, actor: str, *, is_person: bool) -> None:
    """Refuse a bundle that we may not write to, and an actor that the writer may not claim."""
    if bundle.scope.startswith("@"):
        raise Refusal(f"{bundle.scope} is read-only. Change it where it comes from.")
    if claims_human(actor) and not is_person:
        raise NeedsPerson(f"writes as {actor}")
    if not is_actor(actor):
        raise Refusal(f"{actor!r} is not an actor. Use producer/version or scheme:id.")
    if objection := objection_to(actor, "", "the actor", bundle.path):
        raise Refusal(objection)
    bundle_settings(bundle.path)  # refuses a format that we do not know


def check_expected_hash(staging: Staging, concept: Concept, expected_hash: str) -> None:
    """Refuse a concept whose file has changed since the caller read it.

    Within a batch too, the hash is that of the file which the caller could have read.
    """
    current_hash = concept.hash  # right for a file that the batch itself made
    stored = staging.stored(concept.path)
    if stored is not None:
        current_hash = hashlib.sha256(stored).hexdigest()
    if expected_hash.strip().lower() != current_hash:
        read_again = suggest(ShowRequest(staging.bundle.address(concept.id)))
        raise Refusal(
            f"{concept.path} has changed; its hash is now {current_hash}. Nothing was "
            f"written. Read it again: {read_again}",
            current_hash=current_hash,
        )


def check_size(path: str, text: str) -> None:
    size = len(text.encode(errors="replace"))
    limits.enforce(f"The size of {path}", size, limits.CONCEPT_BYTES, "Split the concept.")


def check_new_text(bundle: Bundle, path: str, text: str, old_text: str) -> None:
    """Refuse NUL bytes and secrets in a concept. What `old_text` has already may stay."""
    if "\0" in text and "\0" not in old_text:
        raise Refusal(f"{path} would hold NUL bytes, as UTF-16 text does. Pass it as UTF-8.")
    refuse_secrets(bundle, path, text, old_text)


def refuse_secrets(bundle: Bundle, place: str, text: str, old_text: str = "") -> None:
    """Refuse a secret that `old_text` lacks, or a redacted copy. `place` says what the text is."""
    if objection := objection_to(text, old_text, place, bundle.path, bundle.cache.secret_values()):
        raise Refusal(objection)


def redacted_copy_warning(bundle: Bundle, path: str, text: str, old_text: str) -> str | None:
    """A warning if the text may be a redacted copy of another concept, as when one is split."""
    if not has_new_mark(text, old_text) or not bundle.cache.secret_values():
        return None
    return f"{path} now says {REDACTED}. The text that this mark hides elsewhere was not copied."


def refuse_if_not_checked_out(bundle: Bundle) -> None:
    """A write would take an id that is in use, drop index entries, or start a second bundle."""
    if bundle.scope != "project" or not (bundle.in_git and may_be_sparse(bundle.root)):
        return
    from okf_memory.store.left_out import advice_on_bundle, advice_on_left_out

    advice = advice_on_bundle(bundle.path, bundle.root)
    if not is_bundle(bundle.path):
        advice = advice_on_left_out(os.path.dirname(bundle.path), bundle.root)
    if advice:
        raise Refusal(advice)
