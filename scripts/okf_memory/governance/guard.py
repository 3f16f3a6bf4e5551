"""Enforcing holds and checks on a commit or pull request.

They are read from the base of the change, so that no change can lift its own.
"""

import os
import posixpath
from contextlib import suppress
from typing import NamedTuple

from okf_memory.checks.rules import CheckedRule
from okf_memory.codebase.path_kinds import may_have_own_bundle
from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.errors import CannotRun
from okf_memory.format.concept import BUNDLE_NAMES, HOLD_SPELLINGS, Concept, may_be_concept
from okf_memory.format.refs import Ref, folders_above, parse_refs
from okf_memory.format.text import decode_any
from okf_memory.format.trust import human_verifications
from okf_memory.git.run import git_paths, read_blob
from okf_memory.governance.added_secrets import added_secrets
from okf_memory.governance.authority import (
    gains_review,
    how_check_is_loosened,
    how_hold_is_weakened,
)
from okf_memory.governance.guard_report import (
    GuardReport,
    NewVerification,
    Violation,
    exceptions_in,
    unread_bundle,
    violation_of,
    violations_in,
)
from okf_memory.governance.guarded_change import GuardedChange, read_bundle_at_base, read_versions
from okf_memory.governance.guarded_checks import (
    SharedChecks,
    concepts_with_checks,
    judge,
    own_rules,
    shared_checks,
    shared_rules,
)
from okf_memory.governance.moved_holds import moved_in_history
from okf_memory.locations import relative_path
from okf_memory.secrets.parsed_files import parse_redacted
from okf_memory.store.bundle_signs import version_in
from okf_memory.store.discovery import bundles_above, find_bundle, package_of, repository_bundles
from okf_memory.store.settings import SETTINGS


class ConceptEdit(NamedTuple):
    """A concept at the two ends of the change. None means that it does not exist there."""

    before: Concept | None
    after: Concept | None


def guard(change: GuardedChange, start: str, bundle: str | None, approved: set[str]) -> GuardReport:
    """Judge the change against the rules.

    `start` is a folder in the repository. `approved` holds concept ids, or "all".
    """
    report = GuardReport(
        passed=True, violations=[], new_human_verifications=[], new_exceptions=[], warnings=[]
    )
    by_bundle: dict[str, list[Violation]] = {}
    shared: list[SharedChecks] = []
    nearest = _nearest_folder(change, start, bundle)
    for folder in bundle_folders(change, start, bundle):
        edits = concept_edits(change, folder)
        package = package_of(folder)
        if bundle and folder == nearest:
            package = ""  # a named bundle is the whole project's, wherever it lies
        files = read_bundle_at_base(change, folder)
        on_disk = os.path.join(change.root, folder)
        checked = concepts_with_checks(files, on_disk)
        rules = own_rules(change, checked, folder, package)
        by_bundle[folder] = [
            *added_secrets(change, folder),
            *_changes_to_held_files(change, _holds_in(files, on_disk), folder, package),
            *_weakened_rules(edits, folder),
            *_failed_checks(change, rules, report),
        ]
        report["new_human_verifications"] += _new_verifications(edits)
        shared += [each for each in shared_checks(change, folder) if each not in shared]
    for each in shared:
        # One that is a package's bundle as well has been judged as that.
        if each.folder not in by_bundle:
            by_bundle.setdefault(f"@{each.name}", []).extend(_against_shared(change, each, report))
    _mark_approved(by_bundle, nearest, approved)
    report["violations"] = [each for violations in by_bundle.values() for each in violations]
    report["passed"] = all(violation["approved"] for violation in report["violations"])
    return report


def _failed_checks(
    change: GuardedChange, rules: list[CheckedRule], report: GuardReport
) -> list[Violation]:
    """The violations of the rules' checks. New exceptions go straight into the report."""
    verdict = judge(change, rules)
    report["new_exceptions"] += exceptions_in(verdict)
    return violations_in(verdict)


def _against_shared(
    change: GuardedChange, shared: SharedChecks, report: GuardReport
) -> list[Violation]:
    """What the change does against a shared bundle's checks, or to them."""
    address = f"@{shared.name}"
    if shared.fault and shared.has_checks:
        return [unread_bundle(address, shared.fault)]
    if shared.fault:
        report["warnings"].append(f"Any checks of {address} were not run. {shared.fault}")
    edits = concept_edits(change, shared.folder)
    if shared.after is not None:
        after = {concept.id: concept for concept in shared.after}
        edits += [ConceptEdit(concept, after.get(concept.id)) for concept in shared.at_base]
    violations = [each for each in _weakened_rules(edits, address) if each["kind"] == "loosened"]
    for violation in violations:
        violation["concept_id"] = violation["address"] = f"{address}/{violation['concept_id']}"
    return violations + _failed_checks(change, shared_rules(change, shared), report)


def _mark_approved(by_bundle: dict[str, list[Violation]], nearest: str, approved: set[str]) -> None:
    """Give each violation its address and its approval.

    A plain id means the hold in the `nearest` bundle, or else the only violated one of that id.
    """
    folders_by_id: dict[str, set[str]] = {}
    for folder, violations in by_bundle.items():
        for violation in violations:
            folders_by_id.setdefault(violation["concept_id"], set()).add(folder)
    for folder, violations in by_bundle.items():
        for violation in violations:
            plain_id = violation["concept_id"]
            in_full = f"{folder}:{plain_id}"
            names = {"all", in_full}
            if folder == nearest or len(folders_by_id[plain_id]) == 1:
                names.add(plain_id)
            if "/" in folder or plain_id not in names:
                violation["address"] = in_full
            violation["approved"] = bool(approved & names)


def _nearest_folder(change: GuardedChange, start: str, bundle: str | None) -> str:
    """The bundle to which a plain id leads. Empty if there is none."""
    nearest = bundle or find_bundle(start)
    if nearest is None:
        return ""
    return relative_path(os.path.realpath(nearest), change.root)


def bundle_folders(change: GuardedChange, start: str, bundle: str | None) -> list[str]:
    """The bundles above the changed files, and the named `bundle` or else all that count."""
    folders = _bundles_above_changed_files(change)
    if bundle:
        folders.add(relative_path(os.path.realpath(bundle), change.root))
    else:
        folders.update(relative_path(path, change.root) for path in bundles_above(start))
        folders.update(_bundles_that_count(change))
    return sorted(folders)


def _bundles_that_count(change: GuardedChange) -> list[str]:
    """The packages' bundles, whose holds may name files outside them."""
    # The settings choose the packages, so a change to them could leave out its own hold's.
    if not any(path.endswith(f"/{SETTINGS}") for path in change.paths):
        with suppress(CannotRun):  # faulty settings
            return repository_bundles(change.root)
    base_folders = git_paths(change.root, "ls-tree", "-r", "-d", "--name-only", change.holds_from)
    packages = {folder: package_of(folder) for folder in base_folders}
    return [
        folder for folder, package in packages.items() if package and may_have_own_bundle(package)
    ]


def _bundles_above_changed_files(change: GuardedChange) -> set[str]:
    """The bundles in any folder above a changed file, even if the change removes them."""
    changed_folders = set()
    for path in change.paths:
        changed_folders.update(folders_above(path))
    possible_bundles: set[str] = set()
    for parent in ["", *changed_folders]:
        possible_bundles.update(posixpath.join(parent, name) for name in BUNDLE_NAMES)
    base_folders = git_paths(change.root, "ls-tree", "-r", "-d", "--name-only", change.holds_from)
    bundles = possible_bundles & changed_folders.union(base_folders)
    if set(BUNDLE_NAMES).isdisjoint(base_folders):
        index = read_blob(change.root, f"{change.holds_from}:index.md") or b""
        if version_in(decode_any(index)):
            bundles.add(".")  # the whole repository
    return bundles


def _changes_to_held_files(
    change: GuardedChange, in_force: list[Concept], folder: str, package: str
) -> list[Violation]:
    """A violation for each hold in the bundle `folder` whose files the change touches."""
    changed_code = [path for path in change.paths if not path.startswith(f"{folder}/")]
    holds = {f"{folder}/{hold.path}": hold for hold in in_force}
    written = {file: set(parse_refs(hold.refs).values()) for file, hold in holds.items()}
    moved = moved_in_history(change.root, change.holds_from, written)
    violations = []
    for file, hold in holds.items():
        refs = moved[file]
        for ref in written[file]:
            refs.update(ref_spellings(change.root, ref.in_package(package)))
        held_files = [path for path in changed_code if _is_held(change, path, refs)]
        if held_files:
            violations.append(violation_of(hold, "changes held files", held_files))
    return violations


def _is_held(change: GuardedChange, path: str, refs: set[Ref]) -> bool:
    # A submodule or link changes as one path, above the files that are held.
    if any(ref.points_at_or_into(path) for ref in refs):
        return True
    submodule = change.submodules.get(path)
    return submodule is not None and any(submodule.may_change(ref) for ref in refs)


def _weakened_rules(edits: list[ConceptEdit], folder: str) -> list[Violation]:
    violations = []
    for before, after in edits:
        if before is None:
            continue
        files = [f"{folder}/{before.path}".removeprefix("./")]
        if how := how_hold_is_weakened(before, after):
            violations.append(violation_of(before, f"weakens the hold ({how})", files))
        elif how := how_check_is_loosened(before, after):
            violation = violation_of(before, f"loosens its checks ({how})", files)
            violations.append({**violation, "kind": "loosened"})
    return violations


def _new_verifications(edits: list[ConceptEdit]) -> list[NewVerification]:
    """The latest human verification of each concept that gains a review."""
    verifications = []
    for before, after in edits:
        if after is not None and gains_review(before, after):
            latest = human_verifications(after)[-1]
            verifications.append(
                NewVerification(concept_id=after.id, by=latest["by"], at=latest.get("at"))
            )
    return verifications


def concept_edits(change: GuardedChange, folder: str) -> list[ConceptEdit]:
    """Each concept that the change adds, edits, moves or removes in the bundle `folder`."""
    old_concepts = read_concepts(change.root, change.before, folder, change.paths)
    new_concepts = read_concepts(change.root, change.after, folder, change.paths)
    new_ids = {concept.id for concept in new_concepts}
    vanished = [old for old in old_concepts if old.id not in new_ids]
    # A concept that has only moved keeps its claims and its refs, and is known by them.
    vanished_ids = {_content_of(old): old.id for old in vanished}
    # A hold may gain refs as it moves: those that it had by renames.
    vanished_holds = {old.claims: old.id for old in vanished if old.holds}
    unpaired = {concept.id: concept for concept in old_concepts}
    edits = []
    for after in new_concepts:
        old_id = after.id
        if old_id not in unpaired:
            old_id = vanished_ids.get(_content_of(after), after.id)
        if old_id not in unpaired and after.holds:
            old_id = vanished_holds.get(after.claims, after.id)
        edits.append(ConceptEdit(unpaired.pop(old_id, None), after))
    for removed in unpaired.values():
        _add_removal(edits, removed)
    return edits


def _add_removal(edits: list[ConceptEdit], removed: Concept) -> None:
    """A rule that was both moved and reworded is known by its checks, if they are all in force."""
    for position, (before, after) in enumerate(edits):
        if before is None and removed.has_checks and not how_check_is_loosened(removed, after):
            edits[position] = ConceptEdit(removed, after)
            return
    edits.append(ConceptEdit(removed, None))


def _content_of(concept: Concept) -> tuple[str, ...]:
    return (concept.claims, *concept.refs)


def _holds_in(files: dict[str, bytes], bundle: str) -> list[Concept]:
    """The holds in force among a bundle's files. Only files that may have one are parsed."""
    holds = []
    for name, blob in files.items():
        text = blob.replace(b"\0", b"").lower()  # UTF-16 has a NUL beside each letter
        if any(word.encode() in text for word in HOLD_SPELLINGS):
            concept, _ = parse_redacted(name, blob, bundle)
            if concept.holds:
                holds.append(concept)
    return holds


def read_concepts(root: str, revision: str, folder: str, paths: list[str]) -> list[Concept]:
    """The concepts of the bundle `folder` that are among `paths`, as they are in `revision`."""
    prefix = "" if folder == "." else f"{folder}/"
    in_bundle = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    names = [name for name in in_bundle if may_be_concept(name)]
    blobs = read_versions(root, revision, [prefix + name for name in names])
    concepts = []
    for name, blob in zip(names, blobs, strict=True):
        if blob is not None:
            concept, _ = parse_redacted(name, blob, os.path.join(root, folder))
            concepts.append(concept)
    return concepts
