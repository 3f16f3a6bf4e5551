"""Holds, enforced on a commit or pull request. They come from the base: no change lifts its own."""

import os
import posixpath
from collections.abc import Iterator
from typing import Any

from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.errors import CannotRun
from okf_memory.format.concept import BUNDLE_NAMES, Concept, may_be_concept
from okf_memory.format.parse import parse_concept
from okf_memory.format.refs import folders_above, parse_ref
from okf_memory.format.trust import human_verifications
from okf_memory.git.run import git, git_bytes, git_paths, read_blobs, resolve_commit
from okf_memory.git.worktrees import worktree_root
from okf_memory.governance.authority import gains_review, how_hold_is_weakened
from okf_memory.locations import relative_path
from okf_memory.store.discovery import bundles_above


def guard(start: str, bundle: str | None, base: str | None, approved: set[str]) -> dict[str, Any]:
    """With no `base`, the staged change. `approved` holds concept ids, or "all"."""
    root = worktree_root(os.path.realpath(start))
    if root is None:
        raise CannotRun("guard needs a git repository. Run it inside one.")
    if git(root, "rev-parse", "--git-dir") is None:
        raise CannotRun("git cannot read this repository. Run git status to see why.")
    policy, before, after = _revisions(root, base)
    changed = _changed(root, before, base)
    named = [os.path.realpath(bundle)] if bundle else bundles_above(start)
    folders = {relative_path(path, root) for path in named} | _bundles_over(root, policy, changed)
    violations: list[dict[str, Any]] = []
    reviews = []
    for folder in sorted(folders):
        violations += _held_changes(root, policy, folder, changed)
        old, new = (list(_read(root, end, folder, changed)) for end in (before, after))
        for was, now in _paired(old, new):
            if was and (how := how_hold_is_weakened(was, now)):
                files = [f"{folder}/{was.path}"]
                violations.append(_violation(was, f"weakens the hold ({how})", files))
            if now and gains_review(was, now):
                latest = human_verifications(now)[-1]
                reviews.append({"concept_id": now.id, "by": latest["by"], "at": latest.get("at")})
    for violation in violations:
        violation["approved"] = bool({"all", violation["concept_id"]} & approved)
    passed = all(violation["approved"] for violation in violations)
    return {"passed": passed, "violations": violations, "new_human_verifications": reviews}


def _revisions(root: str, base: str | None) -> tuple[str, str, str]:
    """Where the holds come from, and the two ends of the change. "" is the staging area."""
    if base is None:
        return "HEAD", "HEAD", ""
    tip = resolve_commit(root, base)
    fork = tip and git(root, "merge-base", tip, "HEAD")
    if not (tip and fork):
        raise CannotRun(
            f"'{base}' is not a revision that shares history with HEAD. Fetch it in full "
            "(in GitHub Actions, check out with fetch-depth: 0)."
        )
    return tip, fork, "HEAD"


def _changed(root: str, before: str, base: str | None) -> list[str]:
    def diff(*ends: str) -> set[str]:
        listing = git_bytes(root, "diff", "-z", "--name-only", "--no-renames", *ends, "--")
        if listing is None:
            raise CannotRun("git cannot list the change. Run git status to see why.")
        return set(map(os.fsdecode, filter(None, listing.split(b"\0"))))

    if base is not None:
        return sorted(diff(before, "HEAD"))
    # What a merge brings in was guarded where it was committed.
    merging = git(root, "rev-parse", "-q", "--verify", "MERGE_HEAD")
    return sorted(diff("--cached") & diff("--cached", merging) if merging else diff("--cached"))


def _bundles_over(root: str, policy: str, changed: list[str]) -> set[str]:
    """Bundles in any folder above a changed file, even if the change removes them."""
    above = {folder for path in changed for folder in folders_above(path)}
    present = above | set(git_paths(root, "ls-tree", "-r", "-d", "--name-only", policy))
    return present & {posixpath.join(f, name) for f in {"", *above} for name in BUNDLE_NAMES}


def _held_changes(
    root: str, policy: str, folder: str, changed: list[str]
) -> Iterator[dict[str, Any]]:
    code = [path for path in changed if not path.startswith(f"{folder}/")]
    for hold in _read(root, policy, folder, _mentioning_hold(root, policy, folder)):
        refs = {ref for text in hold.refs for ref in ref_spellings(root, parse_ref(text))}
        # A submodule or link changes as one path, above the files that are held.
        files = [
            p for p in code if any(r.matches(p) or r.pattern.startswith(f"{p}/") for r in refs)
        ]
        if hold.holds and files:
            yield _violation(hold, "changes held files", files)


def _paired(
    old: list[Concept], new: list[Concept]
) -> Iterator[tuple[Concept | None, Concept | None]]:
    """Each concept before and after. One that has only moved keeps its claims and its refs."""
    earlier = {concept.id: concept for concept in old}
    staying = {concept.id for concept in new}
    left = {(c.claims, *c.refs): c.id for c in old if c.id not in staying}
    for concept in new:
        former = concept.id if concept.id in earlier else left.get((concept.claims, *concept.refs))
        yield earlier.pop(former or "", None), concept
    yield from ((concept, None) for concept in earlier.values())


def _mentioning_hold(root: str, revision: str, folder: str) -> list[str]:
    found = git_paths(root, "grep", "-a", "-l", "-i", "-F", "hold", revision, "--", folder)
    return [name.partition(":")[2] for name in found]


def _read(root: str, revision: str, folder: str, paths: list[str]) -> Iterator[Concept]:
    prefix = "" if folder == "." else f"{folder}/"
    below = (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
    inside = list(filter(may_be_concept, below))
    blobs = read_blobs(root, [f"{revision or ':0'}:{prefix}{name}" for name in inside])
    for name, blob in zip(inside, blobs, strict=True):
        if blob is not None:
            yield parse_concept(name.removesuffix(".md"), blob)[0]


def _violation(hold: Concept, what: str, files: list[str]) -> dict[str, Any]:
    return {
        "concept_id": hold.id,
        "what": what,
        "reason": hold.description or hold.title,
        "files": files,
    }
