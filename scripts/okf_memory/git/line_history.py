"""The lines that recent commits added to some files, and took out of them."""

from collections import Counter
from typing import NamedTuple

from okf_memory.git.run import WITHOUT_FETCHING, git_bytes

# The age keeps git from walking the whole of a long history for a file that seldom changes.
_RECENT = ("-n", "100", "--since=1.year", "--full-history", "--topo-order", "--no-merges")
_PLAIN_PATCH = ("--format=%x00%H", "-p", "-U0", "--text", "--no-renames", "--relative")
_WITHOUT_SETTINGS = ("--no-color", "--no-textconv", "--no-prefix", "--no-show-signature")


class LineChange(NamedTuple):
    """What one commit did to one file. A line that it only moved is in neither set."""

    commit: str
    path: str
    added: set[str]
    removed: set[str]


def line_changes(root: str, pathspecs: list[str], *selection: str) -> list[LineChange]:
    """The changes, oldest first. `selection` narrows the commits, as for `git log`."""
    options = [*_RECENT, *_PLAIN_PATCH, *_WITHOUT_SETTINGS, "--reverse", *selection]
    settings = [*WITHOUT_FETCHING, "-c", "core.quotePath=false", "-c", "log.follow=false"]
    output = (
        git_bytes(root, "--no-literal-pathspecs", *settings, "log", *options, "--", *pathspecs)
        or b""
    )
    changes = []
    for entry in f"\n{output.decode(errors='replace')}".split("\n\0")[1:]:
        commit, *patches = entry.split("\ndiff --git ")
        for patch in patches:
            header, _, hunks = patch.partition("\n@@")
            _, _, path = header.rpartition("\n+++ ")
            lines = hunks.split("\n")
            added = Counter(line[1:].strip() for line in lines if line.startswith("+"))
            removed = Counter(line[1:].strip() for line in lines if line.startswith("-"))
            change = set(added - removed), set(removed - added)
            changes.append(LineChange(commit.strip(), path.rstrip("\t"), *change))
    return changes
