"""Which files a shell command changed by its own doing, and not by moving around in git."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash
from okf_memory.format.refs import Ref
from okf_memory.git.run import git, git_paths, read_blobs

_GIT_MOVE = r"git\s+(?:-[Cc]\s+\S+\s+)*(?:checkout|switch|pull|stash|merge|rebase|cherry-pick)\b"
_ONLY_LOOKS = r"(?:cd|echo|head|tail|git\s+(?:status|log|fetch|diff|branch))\b[^>]*$"
_REFLOG_DEPTH = "50"


class Activity(NamedTuple):
    """Taken before the command."""

    hashes: dict[str, str | None]  # of the watched files that differ from HEAD
    reflog: list[str]
    stash: str

    @property
    def head(self) -> str:
        return "".join(self.reflog[:1]).partition(" ")[0]


def observe(tree: CodeTree, is_watched: Callable[[str], bool], held: Iterable[Ref]) -> Activity:
    """What `held` names is watched even if git ignores it."""
    places = {ref.fixed_folder for ref in held if ref.pattern.isprintable()}
    places = {place for place in places if place.split("/")[0] not in (".", "..")}
    if not tree.in_git:
        paths = [*tree.walk("."), *tree.walk(tree.bundle_folder), *places]
        return Activity({path: tree.hash(path) for path in paths if is_watched(path)}, [], "")
    status = git_paths(tree.root, "status", "--porcelain", "--no-renames", "-uall")
    # Not the ignored files of a tracked folder: those are build products, such as bytecode.
    options = "--others", "--ignored", "--directory", "--exclude-standard", "--", *places
    roots = [
        path.rstrip("/") for path in (git_paths(tree.root, "ls-files", *options) if places else ())
    ]
    wholly = [p for p in places if any(f"{p}/".startswith(f"{root}/") for root in roots)]
    paths = [entry[3:] for entry in status] + sorted(tree.ignored(wholly))
    reflog = git(tree.root, "reflog", "-n", _REFLOG_DEPTH, "--format=%H %gs") or tree.head
    stash = git(tree.root, "rev-parse", "-q", "--verify", "refs/stash") or ""
    hashes = {path: tree.hash(path) for path in paths if is_watched(path)}
    return Activity(hashes, reflog.split("\n"), stash)


def changed_by(tree: CodeTree, command: str, before: Activity, after: Activity) -> set[str]:
    if _only_moves_in_git(command):
        return set()
    moves_in_git = re.search(_GIT_MOVE, command)
    touched = after.hashes.keys() | _committed(tree, before, after)
    # A file that a move in git put back as HEAD has it leaves the list, and raises nothing.
    touched |= {path for path in before.hashes if not (moves_in_git and tree.is_file(path))}
    clean = sorted(touched - before.hashes.keys())
    earlier = before.hashes | _hashes_at(tree, before.head, clean)
    changed = {path for path in touched if earlier.get(path) != tree.hash(path)}
    return (
        changed - _brought_by_git(tree, sorted(changed), before, after) if moves_in_git else changed
    )


def _hashes_at(tree: CodeTree, revision: str, paths: list[str]) -> dict[str, str | None]:
    blobs = read_blobs(tree.root, [f"{revision}:{path}" for path in paths if revision])
    pairs = zip(paths, blobs, strict=False)
    return {path: content_hash(path, blob) for path, blob in pairs if blob is not None}


def _only_moves_in_git(command: str) -> bool:
    steps = [step.strip() for step in re.split(r"&&|\|\|?|;|\n", command.replace("2>&1", ""))]
    # Checking out single files from another revision is an edit like any other.
    moves = [s for s in steps if re.match(_GIT_MOVE + r"(?! \S+ -- )[^>`$]*$", s)]
    return bool(moves) and all(s in moves or not s or re.match(_ONLY_LOOKS, s) for s in steps)


def _committed(tree: CodeTree, before: Activity, after: Activity) -> set[str]:
    """Files in the commits that the command made."""
    total = len(after.reflog)
    count = next((n for n in range(total) if after.reflog[n:] == before.reflog[: total - n]), total)
    paths: set[str] = set()
    for newer, older in zip(after.reflog[:count], [*after.reflog[1:], ""], strict=False):
        commit, _, action = newer.partition(" ")
        if action.startswith(("commit", "revert")) and not action.startswith("commit (merge)"):
            options = "-r", "--root", "--no-commit-id", "--name-only", *older.split()[:1], commit
            paths.update(git_paths(tree.root, "diff-tree", *options))
    return paths


def _brought_by_git(
    tree: CodeTree, paths: list[str], before: Activity, after: Activity
) -> set[str]:
    """Files that are as a stash or an unfinished merge has them, or that went into a stash."""
    excused = set(git_paths(tree.root, "diff", "--name-only", "--diff-filter=U"))
    for source in filter(None, [before.stash, before.stash and f"{before.stash}^3", "MERGE_HEAD"]):
        hashes = _hashes_at(tree, source, paths)
        excused |= {path for path, digest in hashes.items() if digest == tree.hash(path)}
    if after.stash != before.stash:
        excused |= {path for path in paths if path not in after.hashes and not tree.is_file(path)}
    return excused
