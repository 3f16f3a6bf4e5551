"""Running on a commit or pull request the checks that its base has."""

import os
import posixpath
from typing import NamedTuple

from okf_memory.checks.code_languages import language_name
from okf_memory.checks.engine import ChangedFile, check_change, check_edits, text_of
from okf_memory.checks.faults import held_to_its_files
from okf_memory.checks.rules import CheckedRule, Verdict, checked_rule, rule_in
from okf_memory.errors import CannotRun
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, is_at_or_below
from okf_memory.git.run import git, read_blobs
from okf_memory.governance.guarded_change import (
    WORK_TREE,
    GuardedChange,
    diff_ends,
    files_after,
    read_bundle_at_base,
    read_versions,
)
from okf_memory.governance.moved_holds import moved_in_change, moved_in_history
from okf_memory.governance.vanished_places import followable_refs
from okf_memory.secrets.parsed_files import parse_redacted
from okf_memory.store.bundle import Bundle
from okf_memory.store.database import retry_without_cache
from okf_memory.store.guests import is_serving_guest
from okf_memory.store.scope_folders import shared_bundle, sources_in
from okf_memory.store.settings import SETTINGS, SharedSource, parse_settings

# A file with checks has one of these, however the key above them is spelled.
_SIGNS_OF_CHECKS = (b"forbid", b"require", b"change_with")
_START_BYTES = 2**16


class SharedChecks(NamedTuple):
    """The concepts with checks that one shared bundle has, at the base and after the change."""

    name: str  # without the @
    folder: str  # from the repository root
    at_base: list[Concept]
    after: list[Concept] | None  # None if the change leaves its source as it is
    fault: str  # why it cannot be read, with the fix
    has_checks: bool  # as its source records, which is known even if it cannot be read


def concepts_with_checks(files: dict[str, bytes], bundle: str) -> list[Concept]:
    """The concepts with checks in force among a bundle's files. Few others are parsed."""
    concepts = []
    for name, blob in files.items():
        text = blob.replace(b"\0", b"")  # UTF-16 has a NUL beside each letter
        frontmatter, _, _ = text.lstrip().partition(b"\n---")
        if b"okf-checks" in text or any(sign in frontmatter for sign in _SIGNS_OF_CHECKS):
            concept, _ = parse_redacted(name, blob, bundle)
            if concept.has_checks:
                concepts.append(concept)
    return concepts


def own_rules(
    change: GuardedChange, concepts: list[Concept], folder: str, package: str
) -> list[CheckedRule]:
    """The rules of the repository's bundle `folder`, over their files as those are named now."""
    written = {}
    for concept in concepts:
        rule = checked_rule(concept, concept.id, change.root, folder, package)
        written[f"{folder}/{concept.path}"] = rule
    refs = {file: set(rule.refs) for file, rule in written.items()}
    moved = moved_in_history(change.root, change.holds_from, refs)
    rules = []
    for file, rule in written.items():
        rule = rule.also_over(moved[file])
        rule = rule.also_over(_moved_by(change, followable_refs(rule.refs)))
        has_code_check = any(check.kind == "forbid_code" for check in rule.checks)
        if has_code_check and (changed := list(filter(rule.governs, change.paths))):
            rule = _tried_on_its_files(change, rule, changed)
        rules.append(rule)
    return rules


def with_followed_refs(change: GuardedChange, bundle: Bundle, concept: Concept) -> Concept:
    """A rule of the base, with refs to where its files were renamed as well."""
    [followed] = own_rules(change, [concept], bundle.folder, bundle.package)
    moved = set(followed.refs).difference(rule_in(bundle, concept).refs)
    refs = concept.refs + [ref.pattern for ref in moved]
    return concept._replace(fields={**concept.fields, "code_refs": refs})


def _moved_by(change: GuardedChange, refs: list[Ref]) -> set[Ref]:
    """The further refs that the change's own renames make of `refs`."""
    removed = [path for path, (_, after) in change.blobs.items() if not after]
    emptied = set()
    for place in {ref.fixed_folder for ref in refs}:
        has_lost_files = any(is_at_or_below(path, place) for path in removed)
        if has_lost_files and not files_after(change, {place}):
            emptied.add(place)
    if not emptied:
        return set()
    ends = diff_ends(change.before, change.after)
    return moved_in_change(change.root, change.before, ends, emptied, refs)


def _tried_on_its_files(
    change: GuardedChange, rule: CheckedRule, changed: list[str]
) -> CheckedRule:
    """A code pattern may skip the changed files' language, but must suit some file of the rule."""
    if any(map(language_name, changed)) and held_to_its_files(rule, changed) == rule:
        return rule  # which spares the listing
    places = {ref.fixed_folder for ref in rule.refs}
    return held_to_its_files(rule, [*changed, *filter(rule.governs, files_after(change, places))])


def shared_checks(change: GuardedChange, folder: str) -> list[SharedChecks]:
    """What the shared bundles have that the bundle `folder` names at the base."""
    file = f"{folder}/{SETTINGS}"
    settings = _settings_at(change, change.holds_from, file)
    try:
        sources = sources_in(parse_settings(file, settings))
    except CannotRun as error:
        return _unknown_sources(change, file, settings, str(error))
    sources_before = sources_after = sources
    if file in change.paths:
        sources_before = _sources_at(change, change.before, file)
        sources_after = _sources_at(change, change.after, file)
    found = []
    for name, source in sources.items():
        at_base, fault = _read_shared(change, name, source)
        after: list[Concept] | None = None
        if sources_after.get(name) != sources_before.get(name):
            after = []
            if name in sources_after:
                after, _ = _read_shared(change, name, sources_after[name])
        place = posixpath.normpath(source.get("path", ".."))
        found.append(SharedChecks(name, place, at_base, after, fault, "checks" in source))
    return found


def shared_rules(change: GuardedChange, shared: SharedChecks) -> list[CheckedRule]:
    rules = []
    for concept in shared.at_base:
        address = f"@{shared.name}/{concept.id}"
        rules.append(checked_rule(concept, address, change.root, shared.folder))
    return rules


def judge(change: GuardedChange, rules: list[CheckedRule]) -> Verdict:
    """The verdict on the change. Each search has its bound, but all of them may take any time."""
    if not rules:
        return Verdict([], [], [])
    with_patterns = [rule for rule in rules if _reads_files(rule)]
    governed = {path for path in change.paths if any(rule.governs(path) for rule in with_patterns)}
    texts = _read_texts(change, governed)
    files = []
    for path in change.paths:
        before, after = change.blobs.get(path, ("", ""))
        text_after = texts.get(after)
        if after == WORK_TREE and path in governed:
            text_after = _text_on_disk(os.path.join(change.root, path))
        text_before = texts.get(before)
        if before and not after:
            text_before = text_before or ""  # which tells a removed file from an unread one
        files.append(ChangedFile(path, text_before, text_after))
    if not change.merged:
        return check_change(rules, files, float("inf"))
    # What either side of a merge had is old, and each side was finished where it was committed.
    return check_edits(rules, files, float("inf"), _their_changes(change, sorted(governed)))


def _their_changes(change: GuardedChange, paths: list[str]) -> list[ChangedFile]:
    """What the other side of a merge has made of the files since the common ancestor."""
    theirs = read_versions(change.root, change.merged, paths)
    inherited: list[bytes | None] = [None] * len(paths)
    if ancestor := git(change.root, "merge-base", change.before, change.merged):
        inherited = read_versions(change.root, ancestor, paths)
    versions = zip(paths, map(text_of, inherited), map(text_of, theirs), strict=True)
    return list(map(ChangedFile._make, versions))


def _reads_files(rule: CheckedRule) -> bool:
    return any(check.kind not in ("change_with", "forbid_command") for check in rule.checks)


def _read_texts(change: GuardedChange, paths: set[str]) -> dict[str, str | None]:
    """The text of both versions of each file, by the id of its blob."""
    blob_ids = [each for path in paths for each in change.blobs.get(path, ())]
    blob_ids = [each for each in blob_ids if each not in ("", WORK_TREE)]
    texts = {}
    for blob_id, blob in zip(blob_ids, read_blobs(change.root, blob_ids), strict=True):
        if blob is None:
            raise CannotRun("git cannot read a changed file to check it. Run git fsck to see why.")
        texts[blob_id] = text_of(blob)
    return texts


def _text_on_disk(file: str) -> str | None:
    with open(file, "rb") as opened:
        start = opened.read(_START_BYTES)
        if text_of(start) is None:
            return None  # a binary file that nobody has ignored may be huge
        return text_of(start + opened.read())


def _settings_at(change: GuardedChange, revision: str, file: str) -> str:
    [content] = read_versions(change.root, revision, [file])
    return text_of(content) or ""


def _sources_at(change: GuardedChange, revision: str, file: str) -> dict[str, SharedSource]:
    """The shared bundles in a settings file. A faulty one has none."""
    try:
        return sources_in(parse_settings(file, _settings_at(change, revision, file)))
    except CannotRun:
        return {}


def _unknown_sources(
    change: GuardedChange, file: str, settings: str, fault: str
) -> list[SharedChecks]:
    """One unread bundle, `@*`, that stands for all which the base's faulty `settings` may name."""
    if "shared" not in settings:
        return []
    # Faulty settings must not stop the change that mends them.
    has_checks = "checks" in settings and file not in change.paths
    return [SharedChecks("*", "..", [], None, fault, has_checks)]


def _read_shared(
    change: GuardedChange, name: str, source: SharedSource
) -> tuple[list[Concept], str]:
    """A shared bundle's concepts with checks, or else why they cannot be read."""
    folder = posixpath.normpath(source.get("path", ".."))
    is_inside = not folder.startswith("..") and not os.path.isabs(folder)
    if is_inside and (files := read_bundle_at_base(change, folder)):  # a submodule gives none
        return concepts_with_checks(files, os.path.join(change.root, folder)), ""
    try:
        path = shared_bundle(change.root, name, source)
    except CannotRun as error:
        return [], str(error)

    def read_concepts() -> list[Concept]:
        bundle = Bundle(path, f"@{name}", change.root, is_for_guest=is_serving_guest())
        return bundle.cache.checked_concepts()

    return retry_without_cache(read_concepts), ""
