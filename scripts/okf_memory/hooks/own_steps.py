"""The agent's own changes to checked files in this turn, and its subagents'.

Each edit or command is a step from one text to another. Steps that follow on make one stretch. So
what a pull or the person brings between two steps lies in no stretch, and is not the agent's.

Every path is a real path, and every text is as `read_state` in checked_files.py gives it.
"""

import os
import re
import time
from collections import Counter

from okf_memory.git.run import git
from okf_memory.git.worktrees import head_mark, worktree_root
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import is_inside

_MOST_BRANCHES = 5
_ID_LENGTHS = (40, 64)
# A word, or a sign other than those that formatters add, drop and swap.
_TOKEN = r"""\w+|[^\w\s;,'"`(){}]"""

Stretch = tuple[str | None, str | None]  # the text before and after


class OwnSteps:
    def __init__(self, conversation: Conversation) -> None:
        self._notes = conversation.notes

    def note_start(self, root: str, commit: str | None = None, when: float | None = None) -> None:
        """Note the time of the turn's first change in a worktree, and its HEAD before that."""
        if not self._notes.has("start", root):
            if commit is None:
                commit = _head_of(root)
            self._notes.put("start", root, [root, commit, int(when or time.time())])

    def start_commit(self, root: str) -> str:
        _, commit, _ = self._notes.get("start", root) or (root, "", 0)
        return str(commit)

    def note_step(self, path: str, before: str | None, after: str | None) -> None:
        _, stretches = self._notes.get("steps", path) or (path, [])
        if before == after and stretches and stretches[-1][0] == after:  # git has put it back
            _, before = stretches[-1]
        self._notes.put("steps", path, [path, joined([*stretches, (before, after)])])

    def by_path(self) -> dict[str, list[Stretch]]:
        """Each file's stretches, oldest first."""
        return dict(sorted(self._notes.get_all("steps")))

    def bring_home(self, paths: list[str], cwd: str) -> list[str]:
        """Move the files of removed worktrees to the agent's own, which has their branches."""
        gone = [root for root, _, _ in self._notes.get_all("start") if not os.path.isdir(root)]
        home = worktree_root(os.path.realpath(cwd))
        moved = set()
        for path in paths:
            root = next((root for root in gone if is_inside(path, root)), None)
            if root and home:
                _, stretches = self._notes.take("steps", path) or (path, [])
                path = home + path.removeprefix(root)
                for before, after in stretches:
                    self.note_step(path, before, after)
            moved.add(path)
        return sorted(moved)

    def branches_left(self, root: str) -> list[str]:
        """The branches that got a commit during the turn, which HEAD lacks. Local ones lead."""
        began = min((when for _, _, when in self._notes.get_all("start")), default=time.time())
        options = ["--no-merged=HEAD", "--sort=-committerdate", f"--count={_MOST_BRANCHES}"]
        options.append("--format=%(committerdate:unix) %(refname:short)")
        branches = []
        for kind in ("refs/heads", "refs/remotes"):
            for line in (git(root, "for-each-ref", *options, kind) or "").splitlines():
                when, _, branch = line.partition(" ")
                if int(when) >= began:
                    branches.append(branch)
        return branches


def joined(steps: list[Stretch]) -> list[Stretch]:
    """The steps as stretches. The resolving of a conflict stays one of its own."""
    stretches: list[Stretch] = []
    for before, after in steps:
        if stretches and stretches[-1][1] == before:
            first, _ = stretches[-1]
            if has_conflict(before) or not has_conflict(first):
                stretches.pop()
                before = first
        stretches.append((before, after))
    return stretches


def has_conflict(text: str | None) -> bool:
    return text is not None and "\n<<<<<<< " in f"\n{text}"


def as_conflict(ours: str, theirs: str) -> str:
    """A text with the lines of both, and those that they share only once."""
    from difflib import SequenceMatcher  # only a merge needs it

    our_lines = ours.split("\n")
    their_lines = theirs.split("\n")
    lines = []
    for kind, start, end, *their_span in SequenceMatcher(
        None, our_lines, their_lines
    ).get_opcodes():
        lines += our_lines[start:end]
        if kind != "equal":
            lines += their_lines[slice(*their_span)]
    return "\n".join([*lines, "<<<<<<< "])


def shows_in(text: str | None, stretches: list[Stretch]) -> bool:
    """Whether a version of a file has some of these changes to it, or all of them reformatted."""
    return _has_lines_of(text, stretches) or _has_tokens_of(text, stretches)


def _has_tokens_of(text: str | None, stretches: list[Stretch]) -> bool:
    first, _ = stretches[0]
    gained: Counter[str] = Counter()
    for before, after in stretches:
        gained.update(_tokens_of(after))
        gained.subtract(_tokens_of(before))
    if +gained:
        return +gained <= _tokens_of(text) - _tokens_of(first)
    return bool(-gained) and -gained <= _tokens_of(first) - _tokens_of(text)


def _tokens_of(text: str | None) -> Counter[str]:
    return Counter(re.findall(_TOKEN, (text or "").lower()))


def _has_lines_of(text: str | None, stretches: list[Stretch]) -> bool:
    first, _ = stretches[0]
    _, last = stretches[-1]
    gained: Counter[str] = Counter()
    for before, after in stretches:
        gained.update(_lines_of(after))
        gained.subtract(_lines_of(before))
    if +gained:
        return not (+gained).keys().isdisjoint(_lines_of(text) - _lines_of(first))
    if -gained:
        return not (-gained).keys().isdisjoint(_lines_of(first) - _lines_of(text))
    return len(stretches) == 1 and text == last != first  # only the order of its lines changed


def _head_of(root: str) -> str:
    """The commit that is checked out. A branch's own file mostly has it, which spares a process."""
    _, _, last_word = head_mark(root).rpartition(" ")
    if len(last_word) in _ID_LENGTHS and last_word.isalnum():
        return last_word
    return git(root, "rev-parse", "HEAD") or ""


def _lines_of(text: str | None) -> Counter[str]:
    if text is None:
        return Counter()
    return Counter(text.split("\n"))
