"""Gathering the leads of every kind, from the commits that a scan is about."""

from typing import TypedDict

from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.refs import is_at_or_below
from okf_memory.format.sources import commits_cited_by
from okf_memory.git.commits import Commit, read_commits
from okf_memory.git.faults import git_or_fail
from okf_memory.git.file_versions import read_shallow_edge
from okf_memory.git.run import WITHOUT_FETCHING, git, git_bytes, resolve_commit, split_fields
from okf_memory.git.worktrees import worktree_root
from okf_memory.importing.leads.changed_files import ChangedFiles
from okf_memory.importing.leads.generated import generated_files
from okf_memory.importing.leads.habits import pairs, repeated_fixes
from okf_memory.importing.leads.lead import Lead, short_id
from okf_memory.importing.leads.reasons import MessageLeads
from okf_memory.importing.scan import without_our_files
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import area_of, bundles_in_area

_MOST_COMMITS = 100_000


class HistoryReport(TypedDict):
    commits: int  # how many were searched
    folder: str  # the package that they changed, or "" for the whole repository
    notes: list[str]  # on what could not be read
    leads: list[Lead]  # the best first, within each kind


def gather_leads(memory: Memory, since: str, only_new: bool) -> HistoryReport:
    """The leads in the history of the package or project, or in its later part."""
    root = memory.root
    if worktree_root(root) is None:
        raise CannotRun("This folder is not in git, so it has no history. Leave out --history.")
    tracked = split_fields(git_or_fail(root, "ls-files", "-z"))
    area = area_of(memory)
    bundles = []
    if memory.project_if_any() or memory.package_folders():
        bundles = bundles_in_area(memory)
    present = {path for path in without_our_files(tracked, bundles) if is_at_or_below(path, area)}

    commits = []
    if resolve_commit(root, "HEAD"):
        commits = read_commits(root, area, _MOST_COMMITS)
    cited = _cited_commits(bundles)
    starts = _starts(root, since)
    bundle_start = []
    if only_new:
        bundle_start = _first_commit_of(root, bundles)
        starts += bundle_start
    searched = _ids_after(root, commits, starts)
    passed_over: set[str] = set()
    if only_new and cited:
        starts += cited
        passed_over = searched - _ids_after(root, commits, starts)
        searched -= passed_over
    report = HistoryReport(commits=len(searched), folder=area, notes=[], leads=[])
    passed_over = _uncited(passed_over, cited)
    if not searched and not passed_over:
        return report

    files = ChangedFiles(root, commits, present)
    leads = MessageLeads(commits, _uncited(searched, cited), files).find()
    if files.are_known:
        leads += _new_habits(files, searched)
    if starts:
        present = {path for path, commit in files.added_by.items() if commit.id in searched}
    report["leads"] = leads + generated_files(root, present, files)
    report["notes"] = _notes(root, commits, files)
    if passed_over and MessageLeads(commits, passed_over, files).find():
        report["notes"].append(_note_on_older_leads(bundle_start))
    return report


def _uncited(ids: set[str], cited: tuple[str, ...]) -> set[str]:
    return {commit_id for commit_id in ids if not commit_id.startswith(cited)}


def _note_on_older_leads(bundle_start: list[str]) -> str:
    command = "okf scan --history"
    if bundle_start:
        command += f" --since {short_id(bundle_start[0])}"
    return f"Older commits have leads that no concept cites. If they are unread, run `{command}`."


def _cited_commits(bundles: list[Bundle]) -> tuple[str, ...]:
    """The ids, whole or short, of the commits in any concept's `sources`."""
    ids = []
    for bundle in bundles:
        for concept in bundle.concepts():
            ids += commits_cited_by(concept)
    return tuple(ids)


def _starts(root: str, since: str) -> list[str]:
    if not since:
        return []
    commit_id = resolve_commit(root, since)
    if not commit_id:
        raise Refusal(f"'{since}' is not a revision. Give a commit, tag or branch.")
    return [commit_id]


def _first_commit_of(root: str, bundles: list[Bundle]) -> list[str]:
    """The commit that brought the nearest bundle, if there is one."""
    if not bundles:
        return []
    ids = git(root, *WITHOUT_FETCHING, "rev-list", "HEAD", "--", bundles[0].folder) or ""
    return ids.split()[-1:]


def _ids_after(root: str, commits: list[Commit], starts: list[str]) -> set[str]:
    """The ids of those `commits` that are in the history of none of `starts`."""
    ids = {commit.id for commit in commits}
    if not starts:
        return ids
    # A cited commit may be another repository's, or have been squashed away.
    command = (*WITHOUT_FETCHING, "rev-list", "--ignore-missing", "HEAD", "--stdin", "--")
    exclusions = "".join(f"^{start}\n" for start in starts)
    later = git_bytes(root, *command, stdin=exclusions.encode()) or b""
    return ids.intersection(later.decode().split())


def _new_habits(files: ChangedFiles, searched: set[str]) -> list[Lead]:
    """The repeated fixes and the pairs, without those that the earlier commits showed already."""
    earlier = [commit for commit in files.recent if commit.id not in searched]
    short_ids = set(map(short_id, searched))
    leads = []
    for find in (repeated_fixes, pairs):
        known = [set(lead["paths"]) for lead in find(earlier, files)]
        for lead in find(files.recent, files):
            if lead["commits"][0] in short_ids and set(lead["paths"]) not in known:
                leads.append(lead)
    return leads


def _notes(root: str, commits: list[Commit], files: ChangedFiles) -> list[str]:
    notes = []
    if read_shallow_edge(root):
        notes.append("This clone is shallow. For older commits, run `git fetch --unshallow`.")
    if not files.are_known:
        notes.append("This clone lacks old commits' files, so only messages were read.")
    if len(commits) == _MOST_COMMITS:
        notes.append(f"Only the newest {_MOST_COMMITS:,} commits were read.")
    return notes
