"""The secrets that a commit or pull request adds to concepts."""

import os
import posixpath

from okf_memory.format.concept import may_be_concept
from okf_memory.format.text import decode_any, short_hash
from okf_memory.governance.guard_report import Place, Violation
from okf_memory.governance.guarded_change import GuardedChange, read_versions
from okf_memory.locations import CLEARED, okf_command
from okf_memory.secrets.copies import secrets_and_copies
from okf_memory.store.bundle_signs import is_bundle


def added_secrets(change: GuardedChange, folder: str) -> list[Violation]:
    """A violation for each concept of the bundle `folder` that gains a secret."""
    bundle = os.path.join(change.root, folder)
    prefix = f"{folder}/".removeprefix("./")
    in_bundle = [path for path in change.paths if path.startswith(prefix)]
    paths = [path for path in in_bundle if may_be_concept(path.removeprefix(prefix))]
    if not paths or not is_bundle(bundle):
        return []
    texts = _texts(change.root, change.after, paths)
    found = {path: secrets_and_copies(text, bundle) for path, text in texts.items()}
    if not any(found.values()):
        return []
    # In CI, what the change itself clears may not be on disk.
    passed = {posixpath.basename(path) for path in in_bundle if path.startswith(prefix + CLEARED)}
    # A secret that only moves between files is not added.
    for text in _texts(change.root, change.before, paths).values():
        for old in secrets_and_copies(text, bundle):
            passed.add(short_hash(text[old.start : old.end]))
    violations = []
    for path, secrets in found.items():
        places = [
            Place(file=path, line=line, what=f"adds {kind}")
            for kind, line, start, end in secrets
            if short_hash(texts[path][start:end]) not in passed
        ]
        if places:
            violations.append(_violation(path.removeprefix(prefix).removesuffix(".md"), places))
    return violations


def _texts(root: str, revision: str, paths: list[str]) -> dict[str, str]:
    blobs = read_versions(root, revision, paths)
    return {path: decode_any(blob) for path, blob in zip(paths, blobs, strict=True) if blob}


def _violation(concept_id: str, places: list[Place]) -> Violation:
    return Violation(
        kind="secret",
        concept_id=concept_id,
        address=concept_id,
        what="adds a secret",
        reason=f"Remove the secret and revoke it. If it is none, run {okf_command('allow')}",
        files=[places[0]["file"]],
        places=places,
        approved=False,
    )
