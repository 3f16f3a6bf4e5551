"""`okf sync`, the work list: concepts whose code changed, and changed code with no concept."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple, TypedDict

from okf_memory.audit.evidence import evidence
from okf_memory.audit.uncovered_code import covered_among, program_files
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.refs import is_at_or_below
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.code_diffs import diffs_since
from okf_memory.freshness.concept_words import statement_of
from okf_memory.freshness.moved_members import hint_at_renames
from okf_memory.freshness.states import FLAGGED_STATES, Freshness, FreshnessState
from okf_memory.git.run import git, git_paths, resolve_commit
from okf_memory.progress import with_progress
from okf_memory.recall.summary import MOST_LISTED, is_captured
from okf_memory.requests.advice import name_argument
from okf_memory.requests.audits import SyncRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import area_of, bundles_in_area

# A shorter diff says too little, so the first concepts get this much even if the last get none.
_LEAST_DIFF_CHARACTERS = 600
_LEAST_ROOM_FOR_A_HUNK = 80
_MOST_AREAS = 10
_MOST_FILES_OF_AN_AREA = 5
_MOST_CAPTURED = 3

# Declared by a call, because `from` is a keyword.
MovedFile = TypedDict("MovedFile", {"from": str, "to": str})


class WorkItem(TypedDict):
    """A flagged concept. Only a suspect one needs a look, and has a diff."""

    concept_id: str
    description: str
    hash: str
    freshness: FreshnessState
    suspect: bool
    reason: str
    drifted_files: list[str]
    vanished_names: list[str]
    moved: list[MovedFile]
    diff: str


class UncoveredArea(TypedDict):
    """A folder with changed source files that no concept is bound to."""

    area: str
    count: int
    files: list[str]  # the first few


class SyncReport(TypedDict):
    total: int  # of flagged concepts, listed or not
    total_suspect: int
    concepts: list[WorkItem]
    uncovered: list[UncoveredArea]
    pending_entries: int
    captured: list[str]  # the addresses of the latest captured conversations


class _Flagged(NamedTuple):
    bundle: Bundle
    concept: Concept
    freshness: Freshness


def sync(memory: Memory, request: SyncRequest) -> SyncReport:
    """The work that would bring the project's bundles up to date. Nothing is written."""
    bundles = bundles_in_area(memory, afresh=True)
    _refuse_bad_arguments(bundles[0], request)
    flagged = _flagged_concepts(bundles)
    return {
        "total": len(flagged),
        "total_suspect": sum(each.freshness.suspect for each in flagged),
        "concepts": _work_items(flagged[: request.limit], request.budget),
        "uncovered": _uncovered_areas(memory, bundles, request.since),
        "pending_entries": sum(len(bundle.ledger.pending) for bundle in bundles),
        "captured": _captured_addresses(memory)[-_MOST_CAPTURED:],
    }


def _refuse_bad_arguments(bundle: Bundle, request: SyncRequest) -> None:
    if request.limit < 1:
        argument = name_argument(SyncRequest, "limit")
        raise Refusal(f"{argument} is {request.limit}. Give a number of concepts above 0.")
    if request.budget < 0:
        argument = name_argument(SyncRequest, "budget")
        raise Refusal(
            f"{argument} is {request.budget}. Give a number of characters, or 0 for no diffs."
        )
    if request.since and bundle.in_git and not resolve_commit(bundle.root, request.since):
        advice = f"'{request.since}' is not a revision. Give a commit, tag or branch."
        raise Refusal(bundle.code.git_fault or advice)


def _flagged_concepts(bundles: list[Bundle]) -> list[_Flagged]:
    """The live concepts that are flagged, most pressing first."""
    live = []
    for bundle in bundles:
        live += [(bundle, concept) for concept in bundle.concepts() if not concept.deprecated]
    flagged = []
    for bundle, concept in with_progress(live, "checking"):
        freshness = freshness_of(bundle, concept, needs_commit=False)
        if freshness.state in FLAGGED_STATES:
            flagged.append(_Flagged(bundle, concept, freshness))
    flagged.sort(key=lambda each: FLAGGED_STATES.index(each.freshness.state))
    return sorted(flagged, key=lambda each: not each.freshness.suspect)


def _work_items(listed: list[_Flagged], budget: int) -> list[WorkItem]:
    """An item for each concept. Their diffs together have at most `budget` characters."""
    items: list[WorkItem] = []
    suspects = sum(each.freshness.suspect for each in listed)
    for bundle, concept, _ in listed:
        freshness = freshness_of(bundle, concept)  # now with the commit
        diff = ""
        if freshness.suspect and budget >= _LEAST_ROOM_FOR_A_HUNK:
            even_share = budget // (suspects - len(items))
            share = min(max(even_share, _LEAST_DIFF_CHARACTERS), budget)
            diff = evidence_against(bundle, concept, freshness, share)
        budget -= len(diff)
        items.append(_work_item(bundle, concept, freshness, diff))
    return items


def evidence_against(
    bundle: Bundle, concept: Concept, freshness: Freshness, most: int, *, shows_removed: bool = True
) -> str:
    """The changes that bear most on the concept, as a diff of at most `most` characters.

    Without `shows_removed`, it leaves out the text of files that were removed whole.
    """
    baseline, _claims = baseline_of(bundle, concept)
    if baseline is None:
        return ""
    # A reason quotes the words at which the code changed.
    quoted = re.findall(r"`([^`]+)`", freshness.reason)
    symbols = [ref.partition("#")[2] for ref in concept.refs]
    text = " ".join([statement_of(concept, bundle.body(concept.id)), *symbols])
    diffs = diffs_since(bundle.code, baseline, freshness)
    if not shows_removed:
        removed_files = [key for key in freshness.removed if "#" not in key]
        diffs = [diff for diff in diffs if diff.old_key not in removed_files]
    return evidence(diffs, [text, concept.description, " ".join(quoted)], most)


def _work_item(bundle: Bundle, concept: Concept, freshness: Freshness, diff: str) -> WorkItem:
    return {
        "concept_id": bundle.address(concept.id),
        "description": concept.description or concept.title,
        "hash": concept.hash,
        "freshness": freshness.state,
        "suspect": freshness.suspect,
        "reason": freshness.reason + hint_at_renames(bundle, concept, freshness.gone_refs),
        "drifted_files": list(freshness.files[:MOST_LISTED]),
        "vanished_names": list(freshness.gone_names),
        "moved": [{"from": old, "to": new} for old, new in freshness.moves[:MOST_LISTED]],
        "diff": diff,
    }


def _uncovered_areas(memory: Memory, bundles: list[Bundle], since: str) -> list[UncoveredArea]:
    """The folders with the most source files that have changed and are bound to no concept."""
    if not bundles[0].in_git or bundles[0].code.git_fault:
        return []
    area = area_of(memory)
    changed = [path for path in _changed_files(bundles, since) if is_at_or_below(path, area)]
    for bundle in bundles:
        changed = [path for path in changed if bundle.code.is_code(path)]
    changed = program_files(changed)
    uncovered = sorted(set(changed) - covered_among(memory, changed))
    count_by_folder = Counter(posixpath.dirname(path) for path in uncovered)
    areas: list[UncoveredArea] = []
    for folder, count in count_by_folder.most_common(_MOST_AREAS):
        files = [path for path in uncovered if posixpath.dirname(path) == folder]
        areas.append(
            {"area": folder or ".", "count": count, "files": files[:_MOST_FILES_OF_AN_AREA]}
        )
    return areas


def _changed_files(bundles: list[Bundle], since: str) -> list[str]:
    """Files edited or added since `since`, or else since the last commit to touch a bundle."""
    root = bundles[0].root
    start = since
    if not start:
        folders = [bundle.folder for bundle in bundles]
        start = git(root, "log", "-1", "--format=%H", "--", *folders) or "HEAD"
    without_deleted = "--diff-filter=d"
    edited = git_paths(
        root, "diff", "--name-only", without_deleted, "--end-of-options", start, "--"
    )
    untracked = git_paths(root, "ls-files", "--others", "--exclude-standard")
    return edited + untracked


def _captured_addresses(memory: Memory) -> list[str]:
    """The addresses of the conversations captured in the local bundle."""
    addresses = []
    for bundle in memory.bundles("local"):
        for concept in bundle.concepts():
            if is_captured(bundle, concept):
                addresses.append(bundle.address(concept.id))
    return addresses
