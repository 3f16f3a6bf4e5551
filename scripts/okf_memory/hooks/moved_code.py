"""Knowing the first half of a move: code arrives in one file before it leaves another."""

import os

from okf_memory.checks.engine import ChangedFile, check_edits
from okf_memory.checks.rules import Offence
from okf_memory.git.run import git_paths
from okf_memory.hooks.checked_files import Rules, read_state, run_checks
from okf_memory.locations import relative_path

# Fewer lines than this are alike by chance, or as one is written after the model of another.
_FEWEST_LINES = 3
_MOST_ORIGINS = 20


def are_being_moved(offences: list[Offence], rules: Rules, changes: list[ChangedFile]) -> bool:
    """Whether the offences come in a block of code that another governed file has, with them."""
    first = offences[0]
    root = next(root for root in rules if first.rule in rules[root])
    change = next(each for each in changes if relative_path(each.path, root) == first.path)
    old_lines = set(_lines_of(change.before))
    added = [line for line in _lines_of(change.after) if line not in old_lines]
    lines = (change.after or "").split("\n")
    if first.line > len(lines):
        return False
    line = lines[first.line - 1].strip()
    for path in _files_with(line, root, first):
        text = read_state(path)
        their_lines = _lines_of(text)
        shared = set(added).intersection(their_lines)
        is_mostly_theirs = len(shared) > max(len(set(added)) / 2, 1)
        if is_mostly_theirs and _share_block(line, _lines_of(change.after), their_lines):
            without_origin = [*changes, ChangedFile(path, text, None)]
            verdict = run_checks(check_edits, rules, without_origin)
            if not (verdict.offences or verdict.not_run):
                return True
    return False


def _files_with(line: str, root: str, offence: Offence) -> list[str]:
    """The other files of the offence's rule that have the line."""
    if not line.isprintable():
        return []
    places = sorted({ref.fixed_folder for ref in offence.rule.refs})
    found = git_paths(root, "grep", "-lIF", "--untracked", "-e", line, "--", *places)
    others = [path for path in found if path != offence.path and offence.rule.governs(path)]
    return [os.path.join(root, os.path.normpath(path)) for path in others[:_MOST_ORIGINS]]


def _share_block(line: str, ours: list[str], theirs: list[str]) -> bool:
    return not _blocks_with(line, ours).isdisjoint(_blocks_with(line, theirs))


def _blocks_with(line: str, lines: list[str]) -> set[tuple[str, ...]]:
    blocks = zip(*(lines[start:] for start in range(_FEWEST_LINES)), strict=False)
    return {block for block in blocks if line in block}


def _lines_of(text: str | None) -> list[str]:
    """The lines that are not blank, without their indentation."""
    return [line.strip() for line in (text or "").split("\n") if line.strip()]
