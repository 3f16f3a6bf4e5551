"""Which branch is checked out, and which is the repository's default branch."""

import os
from functools import cached_property

from okf_memory.git.run import git, git_bytes, resolve_commit

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_COMMITS_READ_FOR_AUTHORS = 1000


class Branches:
    """A repository's branches. One git call lists them, and the rest is asked only if needed."""

    def __init__(self, root: str) -> None:
        self._root = root
        # Empty when HEAD is detached, as during a rebase, and before the branch's first commit.
        self.current = ""
        self.name_by_ref: dict[str, str] = {}  # the branches here and on each remote
        self._targets: dict[str, str] = {}  # as "refs/remotes/origin/HEAD" has one
        line_format = "--format=%(refname) %(symref) %(HEAD)"
        listing = git(root, "for-each-ref", line_format, "refs/heads", "refs/remotes") or ""
        for line in filter(None, listing.split("\n")):
            ref, target, mark = line.split(" ", 2)
            if target:
                self._targets[ref] = target
            else:
                self.name_by_ref[ref] = _branch_name(ref)
            if mark == "*":
                self.current = _branch_name(ref)

    @cached_property
    def has_remote(self) -> bool:
        if any(ref.startswith("refs/remotes/") for ref in self.name_by_ref):
            return True
        return bool(git(self._root, "remote"))

    def guess_default(self) -> str:
        """The likeliest default branch. Empty when it cannot be told."""
        origin_target = self._targets.get("refs/remotes/origin/HEAD", "")
        for target in [origin_target, *self._targets.values()]:
            if target:
                return _branch_name(target)
        names = set(self.name_by_ref.values())
        for name in USUAL_DEFAULTS:
            if name in names:
                return name
        configured = git(self._root, "config", "init.defaultBranch")
        if configured and configured in names:
            return configured
        # A lone branch with a remote proves nothing, as this may be a clone of just that branch.
        if names <= {self.current} and not self.has_remote:
            return self.current
        return ""

    def refs_of(self, name: str) -> list[str]:
        """The refs of the branch called `name`, here and on each remote."""
        return [ref for ref, its_name in self.name_by_ref.items() if its_name == name]

    def having(self, folder: str, refs: list[str]) -> set[str]:
        """The names of those `refs` that have committed `folder`. "HEAD" stands for itself."""
        question = "".join(f"{ref}:./{folder}\n" for ref in refs)
        command = ["cat-file", "--batch-check=%(objecttype)"]
        answers = git_bytes(self._root, *command, stdin=os.fsencode(question)) or b""
        found = zip(refs, answers.split(b"\n"), strict=False)
        return {_branch_name(ref) for ref, answer in found if answer == b"tree"}


def is_only_author(root: str) -> bool:
    """Whether the recent commits, if there are any, all come from the user's email address.

    Those of the remote's branch count where there is one, so that the user's clones answer alike.
    """
    command = ["log", "-n", str(_COMMITS_READ_FOR_AUTHORS), "--format=%aE"]
    addresses = git(root, *command, "@{upstream}", "--") or git(root, *command) or ""
    authors = set(addresses.lower().split())
    if len(authors) > 1:
        return False
    return authors <= {_own_address(root).lower()}


def _own_address(root: str) -> str:
    """The address that `git log` would show for the user's next commit, or "" if git has none."""
    identity = git(root, "var", "GIT_AUTHOR_IDENT") or ""
    name_and_address, _, _ = identity.rpartition(">")
    mapped = git(root, "check-mailmap", "--", f"{name_and_address}>") or ""
    _, _, address = mapped.removesuffix(">").rpartition("<")
    return address


def is_shared_history(root: str, revision: str) -> bool:
    """Whether `revision` is in the history of HEAD or of a remote's branch, as a stash is not."""
    commit = resolve_commit(root, revision)
    if commit is None:
        return False
    return git(root, "rev-list", "-1", commit, "--not", "HEAD", "--remotes") == ""


def _branch_name(ref: str) -> str:
    """`fix/a`, for both `refs/heads/fix/a` and `refs/remotes/origin/fix/a`."""
    leading_parts = 2
    if ref.startswith("refs/remotes/"):
        leading_parts = 3
    return ref.split("/", leading_parts)[-1]
