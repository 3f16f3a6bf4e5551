"""Leads from which files change: those fixed again and again, and those that change together."""

import posixpath
from collections import Counter, defaultdict
from itertools import permutations

from okf_memory.codebase.path_kinds import is_product_source, is_sample_or_vendored, is_test
from okf_memory.git.commits import Commit
from okf_memory.importing.leads import messages
from okf_memory.importing.leads.changed_files import ChangedFiles
from okf_memory.importing.leads.lead import MOST_COMMITS, Kind, Lead, quote, short_id
from okf_memory.importing.sources.package_manifests import is_manifest

_MOST_FILES_OF_A_FIX = 3
_LEAST_FIXES = 3
_LEAST_SHARE_OF_FIXES = 0.3
_YEARS_TO_SETTLE = 3
_MOST_FILES_OF_A_CHANGE = 15
_LEAST_TOGETHER = 5
_LEAST_SHARE_TOGETHER = 0.9
_LEAST_SHARE_OF_SECOND = 0.25
_MOST_LEADS = 30
_SUBJECT_WIDTH = 70


def repeated_fixes(commits: list[Commit], files: ChangedFiles) -> list[Lead]:
    """The source files for which fixes are both many, and a large share of all changes."""
    changes: Counter[str] = Counter()
    fixes = defaultdict(list)
    for commit in _deliberate(commits, files):
        paths = [path for path in files.paths[commit.id] if is_product_source(path)]
        changes.update(paths)
        is_narrow = len(paths) <= _MOST_FILES_OF_A_FIX
        if is_narrow and messages.is_fix(commit):
            for path in paths:
                fixes[path].append(commit)

    scores = {}
    for path, found in fixes.items():
        share = len(found) / changes[path]
        is_settled = commits[0].year - found[0].year > _YEARS_TO_SETTLE
        if is_settled or is_manifest(path):
            continue
        if len(found) >= _LEAST_FIXES and share >= _LEAST_SHARE_OF_FIXES:
            scores[path] = len(found) * share**2
    leads = []
    for path in sorted(scores, key=lambda path: -scores[path])[:_MOST_LEADS]:
        lead = _lead("fixes", [path], fixes[path])
        lead["quotes"] = [quote(fix.subject, _SUBJECT_WIDTH) for fix in fixes[path][:MOST_COMMITS]]
        leads.append(lead)
    return leads


def pairs(commits: list[Commit], files: ChangedFiles) -> list[Lead]:
    """Pairs in which the first file hardly ever changes without the second."""
    changes: Counter[str] = Counter()
    together = defaultdict(list)
    for commit in _deliberate(commits, files):
        paths = [path for path in files.paths[commit.id] if _may_be_paired(path)]
        changes.update(paths)
        for pair in permutations(paths, 2):
            together[pair].append(commit)

    scores = {}
    for (first, second), found in together.items():
        share = len(found) / changes[first]
        if len(found) >= _LEAST_TOGETHER and share >= _LEAST_SHARE_TOGETHER:
            # A second file that changes all the time would go with anything.
            share_of_second = len(found) / changes[second]
            if share_of_second >= _LEAST_SHARE_OF_SECOND and not _is_obvious(first, second):
                scores[first, second] = len(found) * share * share_of_second
    leads = []
    paired: set[str] = set()
    for pair in sorted(scores, key=lambda pair: -scores[pair]):
        if not paired.issuperset(pair):  # n files that go together need no n² lines
            paired.update(pair)
            leads.append(_lead("pair", list(pair), together[pair]))
    return leads[:_MOST_LEADS]


def _deliberate(commits: list[Commit], files: ChangedFiles) -> list[Commit]:
    """The commits without chores, those of bots, sweeping ones, and the first of a clone."""
    found = []
    for commit in commits:
        is_small = files.sizes[commit.id] <= _MOST_FILES_OF_A_CHANGE
        is_routine = messages.is_by_bot(commit) or messages.is_chore(commit)
        if is_small and commit.parents and not is_routine:
            found.append(commit)
    return found


def _may_be_paired(path: str) -> bool:
    """That tests change with their code is no news."""
    return not (is_test(path) or is_sample_or_vendored(path))


def _is_obvious(first: str, second: str) -> bool:
    """Whether they are a header and its source, or manifests that take the same versions."""
    stem, extension = posixpath.splitext(posixpath.basename(first))
    if not posixpath.basename(second).startswith(f"{stem}."):
        return False
    return extension in (".h", ".hpp") or is_manifest(first)


def _lead(kind: Kind, paths: list[str], commits: list[Commit]) -> Lead:
    ids = [short_id(commit.id) for commit in commits[:MOST_COMMITS]]
    date = commits[0].date
    return Lead(kind=kind, commits=ids, date=date, paths=paths, count=len(commits), quotes=[])
