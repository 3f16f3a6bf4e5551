"""A checkout that follows a branch of its remote, and writes to memory only through that remote.

A write is committed beside the checkout and pushed. The checkout then moves to that commit, as it
would to anyone's. So a write that fails, or is cut off, has nothing here to undo.
"""

import logging
import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from okf_memory.disk.files import real_path_in
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.refs import is_at_or_below
from okf_memory.git.run import git, resolve_commit
from okf_memory.locations import command_line, relative_path
from okf_memory.mcp.http.commits import Committer, GitFailed, Identity, run
from okf_memory.store.bundle import Bundle
from okf_memory.store.journal import Replacement

T = TypeVar("T")

_FRESH_SECONDS = 1  # the most by which a read may lag behind the remote
_OUTAGE_SECONDS = 30  # for which reads do not ask a remote again that has failed
_RACE_SECONDS = 120  # for which a write is tried again while others keep winning
_PUSHES_IN_A_TURN = 4
_LONGEST_PAUSE_SECONDS = 10
_ONLY_THIS_BRANCH = ("--quiet", "--no-tags", "--recurse-submodules=no")
_KEEPING_ALL_FILES = ("--quiet", "--no-overwrite-ignore")
# The remote's words when another push is in progress.
_BRANCH_IS_BUSY = r"(?:cannot lock|unable to create|failed to lock).*\.lock\b"
_NO_VERDICT = r"no answer in|hung up|disconnect|remote failure|RPC failed"
_MAY_HAVE_ARRIVED = (
    "The remote gave no answer to the push, so the write may or may not have arrived. "
    "Read the concept before you try again."
)
_REWRITTEN = (
    "%s/%s was rewritten, so acknowledged writes may be gone. "
    "To keep them, run in this clone: git branch dropped %s"
)
_FIELDS_BEFORE_PATH = {"?": 1, "1": 8, "u": 10}  # by the kind of an entry of `git status`

_log = logging.getLogger("okf")


class _LostRace(Refusal):
    """Another commit reached the remote first."""


class Replica:
    def __init__(self, root: str) -> None:
        self._root = root
        self.branch, self.remote, self._upstream = _followed_branch(root)
        self._committer = Committer(root)
        self._refresh_at = 0.0
        self._warning = ""
        self._pushes_in_a_row = 0
        self._next_turn_at = 0.0

    def start(self, bundles: Iterable[Bundle]) -> None:
        """Catch up with the remote, or refuse a checkout that holds work of the operator's."""
        try:
            self._refuse_if_unclean([bundle.folder for bundle in bundles])
            self._catch_up()
        except GitFailed as error:
            advice = f"Check that `git pull` works here, for the branch {self.branch}."
            raise CannotRun(f"{advice} Git says: {error.output}") from None

    def refresh(self) -> str:
        """Catch up before a read, if that is due. Returns a warning if it could not be done."""
        if time.monotonic() >= self._refresh_at:
            try:
                self._catch_up()
            except CannotRun as error:
                _tell_operator(error)
                self._warning = f"This may lack the latest changes. {error}"
                self._refresh_at = time.monotonic() + _OUTAGE_SECONDS
        return self._warning

    def write(self, operation: Callable[[], T]) -> T:
        """Run `operation`, which ends in `publish`, on the remote's state until it gets through."""
        time.sleep(max(self._next_turn_at - time.monotonic(), 0))
        deadline = time.monotonic() + _RACE_SECONDS
        while (started_at := time.monotonic()) < deadline:
            try:
                self._catch_up()
                result = operation()
            except _LostRace:
                continue
            except GitFailed as error:
                _tell_operator(error)
                raise CannotRun(f"Nothing was written: {error}") from None
            self._end_turn_if_long(time.monotonic() - started_at)
            return result
        raise Refusal("Nothing was written, as other writes kept arriving first. Try again.")

    def publish(
        self, bundle: Bundle, replacements: Mapping[str, Replacement], author: Identity
    ) -> None:
        """Commit and push a write's files, and then check them out."""
        if bundle.root != self._root:
            raise Refusal(f"{bundle.folder} is in another repository, so nothing was written.")
        files = {}
        for path, (_, content) in replacements.items():
            files[relative_path(real_path_in(bundle.path, path), self._root)] = content
        # Asked after the files were read, so that no edit of the operator's can be in them.
        parent = self._refuse_if_unclean([bundle.folder])
        untracked = run(self._root, "ls-files", "-z", "--others", "--", bundle.folder).split("\0")
        if ignored := files.keys() & untracked:
            raise Refusal(f"Git ignores {min(ignored)}, so it is not pushed. Nothing was written.")
        if parent != resolve_commit(self._root, self._upstream):
            raise _LostRace("")
        commit = self._committer.commit(parent, files, author)
        self._push(commit, parent)
        self._pushes_in_a_row += 1
        try:
            self._advance_to(commit)
        except GitFailed as error:  # the write stands, and the next call catches up
            _tell_operator(error)
            self._refresh_at = 0.0

    def _end_turn_if_long(self, seconds_for_a_write: float) -> None:
        """Leave a gap now and then. The last winner starts first, and so would always win."""
        if self._pushes_in_a_row >= _PUSHES_IN_A_TURN:
            self._pushes_in_a_row = 0
            pause = min(random.uniform(1, 3) * seconds_for_a_write, _LONGEST_PAUSE_SECONDS)
            self._next_turn_at = time.monotonic() + pause

    def _push(self, commit: str, parent: str) -> None:
        target = f"refs/heads/{self.branch}"
        # The lease makes it fail also where the branch was rewound or deleted.
        options = ["--porcelain", "--no-follow-tags", f"--force-with-lease={target}:{parent}"]
        try:
            run(self._root, "push", *options, "--", self.remote, f"{commit}:{target}")
        except GitFailed as error:
            self._judge_failed_push(commit, parent, error)

    def _judge_failed_push(self, commit: str, parent: str, error: GitFailed) -> None:
        """Raise the cause, unless the commit has arrived and only the answer was lost."""
        try:
            tip = self._fetch()
        except GitFailed:
            _tell_operator(error)
            raise CannotRun(_MAY_HAVE_ARRIVED) from None
        if self._is_ancestor(commit, tip):
            return
        if tip != parent or re.search(_BRANCH_IS_BUSY, error.output, re.IGNORECASE):
            raise _LostRace("")
        _tell_operator(error)
        if re.search(_NO_VERDICT, error.output):  # the remote may yet accept it
            raise CannotRun(_MAY_HAVE_ARRIVED)
        raise CannotRun(
            f"Nothing was written: the remote refused the push to {self.branch}. That branch may "
            "be protected. The server's operator can see why."
        )

    def _fetch(self) -> str:
        """The commit that the remote's branch is at."""
        mapping = f"+refs/heads/{self.branch}:{self._upstream}"
        run(self._root, "fetch", *_ONLY_THIS_BRANCH, "--", self.remote, mapping)
        return run(self._root, "rev-parse", self._upstream)

    def _catch_up(self) -> None:
        asked_at = time.monotonic()
        tip = self._fetch()
        if tip != resolve_commit(self._root, "HEAD"):
            head = self._refuse_if_unclean([])
            if self._is_ancestor(head, tip):
                self._advance_to(tip)
            elif git(self._root, "merge-base", "--fork-point", self._upstream, head) == head:
                # The remote's branch was rewritten, as after a squash. It once had all of ours.
                run(self._root, "checkout", *_KEEPING_ALL_FILES, "-B", self.branch, tip)
                _log.warning(_REWRITTEN, self.remote, self.branch, head)
            else:
                raise CannotRun(
                    f"The server's checkout has commits that {self.remote} lacks. "
                    "Its operator must push them, or serve from a new clone."
                )
            self._pushes_in_a_row = 0
        self._refresh_at = asked_at + _FRESH_SECONDS
        self._warning = ""

    def _advance_to(self, commit: str) -> None:
        """Git refuses this where it would lose a file or a commit of the operator's."""
        run(self._root, "merge", "--ff-only", "--no-autostash", *_KEEPING_ALL_FILES, commit)

    def _is_ancestor(self, commit: str, of: str) -> bool:
        return git(self._root, "merge-base", "--is-ancestor", commit, of) is not None

    def _refuse_if_unclean(self, bundle_folders: list[str]) -> str:
        """HEAD's commit, if it is on our branch, no file is changed, and no bundle has new ones."""
        options = ["--porcelain=v2", "-z", "--branch", "--no-renames", "--untracked-files=all"]
        entries = run(self._root, "status", *options).split("\0")
        if f"# branch.head {self.branch}" not in entries:
            raise CannotRun(
                f"The server's checkout has left the branch {self.branch}. "
                "Its operator must switch back, or restart the server."
            )
        for entry in filter(None, entries):
            is_new_in_bundle = any(is_at_or_below(entry[2:], each) for each in bundle_folders)
            if entry[0] not in "#?" or (entry[0] == "?" and is_new_in_bundle):
                path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]
                raise CannotRun(
                    f"The server's checkout has uncommitted work, such as {path}. "
                    "Its operator must commit and push it, or serve from a new clone."
                )
        return entries[0].removeprefix("# branch.oid ")


def _followed_branch(root: str) -> tuple[str, str, str]:
    """The branch that is checked out, its remote, and the ref here that follows the remote's."""
    if resolve_commit(root, "HEAD") is None:
        raise CannotRun("--push needs a git clone with a commit. Serve from one.")
    ref = git(root, "symbolic-ref", "--quiet", "HEAD")
    if ref is None:
        raise CannotRun("--push needs a branch, and HEAD is detached. Run: git switch BRANCH")
    branch = ref.removeprefix("refs/heads/")
    fields = "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)"
    remote, remote_ref, upstream = run(root, "for-each-ref", fields, ref).split("\0")
    # A branch made from origin/main follows that one, to which its writes must not go.
    if remote_ref != ref or not upstream.startswith("refs/remotes/"):
        push = command_line("git", "push", "--set-upstream", "origin", branch)
        raise CannotRun(
            f"--push needs {branch} to follow a remote branch of that name. Run: {push}"
        )
    return branch, remote, upstream


def _tell_operator(error: CannotRun) -> None:
    if isinstance(error, GitFailed):
        _log.warning("%s", error.output)
    else:
        _log.warning("%s", error)
