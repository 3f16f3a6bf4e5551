"""Telling which file is which, when a side has moved one or given its name to another."""

import re

from okf_memory.format.json_rows import read_rows
from okf_memory.hub.changes import Files
from okf_memory.hub.merge_generated import LOG, is_generated
from okf_memory.locations import fold_name
from okf_memory.store.id_lineage import Move
from okf_memory.store.ledger import MOVES

_CREATION = rb"\*\*Creation\*\*[^`\n]*`([^`\n]+)`"  # in the log


def follow_moves(
    base: Files, ours: Files, theirs: Files, notices: list[str]
) -> tuple[Files, Files, Files]:
    """The three, renamed so that a path which is in `base` means the same file in each."""
    our_moves = moves_in(ours, base)
    their_moves = moves_in(theirs, base)
    our_reused = _reused_paths(ours, base, our_moves)
    their_reused = _reused_paths(theirs, base, their_moves)
    for_ours = _moves_to_follow(their_moves, ours, our_reused)
    for_theirs = _moves_to_follow(our_moves, theirs, their_reused)
    for_base = for_ours | for_theirs
    for old in sorted(our_moves.keys() & their_moves.keys()):
        if our_moves[old] == their_moves[old]:
            for_base[old] = our_moves[old]
        else:
            notices.append(
                f"{old} was moved to {our_moves[old]} here and to {their_moves[old]} on another "
                "machine, so both stay."
            )
    # An edit that cannot follow its file must conflict with the one that has taken its name.
    base = dict(base)
    for reused, other in ((our_reused, theirs), (their_reused, ours)):
        for path in reused - for_base.keys():
            if other.get(path) != base.get(path):
                base.pop(path, None)
    return _renamed(base, for_base), _renamed(ours, for_ours), _renamed(theirs, for_theirs)


def moves_in(side: Files, base: Files) -> dict[str, str]:
    """The new path of each file that `okf move` has moved, or that was renamed by hand."""
    origins = {path: path for path in base}  # by where the recorded moves have left each file
    for move in sorted(_recorded_moves(side) - _recorded_moves(base)):
        origins.pop(f"{move.new}.md", None)
        if origin := origins.pop(f"{move.old}.md", None):
            origins[f"{move.new}.md"] = origin
    moves = {old: new for new, old in origins.items() if old != new and new in side}

    added = {path for path in side.keys() - base.keys() if not is_generated(path)}
    added -= set(moves.values())
    by_content = {side[path]: path for path in sorted(added)}
    by_spelling = {fold_name(path): path for path in added}
    for old in sorted(base.keys() - side.keys() - moves.keys()):
        for new in (by_spelling.get(fold_name(old)), by_content.get(base[old])):
            if new in added:
                moves[old] = new
                added.remove(new)
                break
    return moves


def _recorded_moves(files: Files) -> set[Move]:
    text = files.get(MOVES, b"").decode(errors="replace")
    return set(map(Move._make, read_rows(text, len(Move._fields))))


def _reused_paths(side: Files, base: Files, moves: dict[str, str]) -> set[str]:
    """The paths at which `side` may have another file than `base` has."""
    paths = {*moves, *moves.values()}
    new_lines = set(side.get(LOG, b"").splitlines()) - set(base.get(LOG, b"").splitlines())
    for path in re.findall(_CREATION, b"\n".join(new_lines)):
        paths.add(path.decode(errors="replace"))
    # A file that was moved by hand has left its text at another path.
    new_contents = {content for path, content in side.items() if content != base.get(path)}
    paths.update(path for path in base if base[path] in new_contents and not is_generated(path))
    return {path for path in paths & base.keys() & side.keys() if side[path] != base[path]}


def _moves_to_follow(moves: dict[str, str], side: Files, reused: set[str]) -> dict[str, str]:
    """Those of the other side's `moves` for which `side` still has the file, and has room."""
    followed = {old: new for old, new in moves.items() if old in side and old not in reused}
    while blocked := [old for old, new in followed.items() if new in side and new not in followed]:
        for old in blocked:
            del followed[old]
    return followed


def _renamed(files: Files, moves: dict[str, str]) -> Files:
    staying = {path: content for path, content in files.items() if path not in moves}
    return staying | {new: files[old] for old, new in moves.items()}
