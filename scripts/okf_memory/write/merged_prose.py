"""Telling a person where git has merged their prose in an index without asking."""

from okf_memory.format.index_leftovers import first_doubtful_line
from okf_memory.git.run import git, read_blobs
from okf_memory.write.staging import Staging

_COMMITS_SEARCHED = 20


def prose_warnings(staging: Staging) -> list[str]:
    """A warning for each index whose prose the latest merge or rebase may have muddled."""
    bundle = staging.bundle
    paths = [path for path in bundle.files.reserved if path.endswith("index.md")]
    warnings = {}
    for commits in _recent_merges(bundle.root):
        names = []
        for path in paths:
            names += [f"{commit}:./{bundle.folder}/{path}" for commit in commits]
        texts = map(_decode, read_blobs(bundle.root, names, may_fetch=False))
        for path in paths:
            base, ours, theirs = next(texts), next(texts), next(texts)
            if base in (ours, theirs):
                continue
            merged = _decode(staging.read_bytes(path))
            if line := first_doubtful_line(path, base, ours, theirs, merged):
                warnings[path] = (
                    f"{bundle.shown_path(path)}:{line}: a merge kept the text of both sides here. "
                    "Read it, and delete any line that is out of date or repeated."
                )
    return list(warnings.values())


def _recent_merges(root: str) -> list[tuple[str, str, str]]:
    """The base and the two sides of the latest merge, and of the latest `git pull --rebase`."""
    sides = [("ORIG_HEAD", "@{upstream}")]
    parents_of_commits = git(root, "log", "-n", str(_COMMITS_SEARCHED), "--format=%P") or ""
    for line in parents_of_commits.split("\n"):
        parents = line.split()
        if len(parents) > 1:
            sides.append((parents[0], parents[1]))
            break
    merges = []
    for ours, theirs in sides:
        if base := git(root, "merge-base", ours, theirs):
            merges.append((base, ours, theirs))
    return merges


def _decode(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace")
