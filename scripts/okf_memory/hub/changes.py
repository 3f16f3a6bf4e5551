"""A change: how one state of the files differs from the one before, as gzipped JSON.

It holds only new lines, since the log and the indexes grow with history and change at each write.
"""

import gzip
import json
from collections.abc import Iterable, Iterator

Files = dict[str, bytes]  # by path from the scope's folder, with forward slashes
_Piece = str | list[int]  # a new line, or the start and the end of a run of old lines
_ANY_BYTES = "surrogateescape"


def write_change(old: Files, new: Files) -> bytes:
    change: dict[str, list[_Piece] | None] = {}
    for path in changed_paths(old, new):
        if path in new:
            change[path] = _pieces_of(new[path], old.get(path, b""))
        else:
            change[path] = None
    return gzip.compress(json.dumps(change).encode(), compresslevel=6, mtime=0)


def apply_changes(files: Files, changes: Iterable[bytes]) -> Files:
    """The files as they are after each of `changes` in turn."""
    untouched = dict(files)
    lines = {}  # A log changes every time, and is joined only once.
    for path, file_lines in _versions(files, changes):
        untouched.pop(path, None)
        lines[path] = file_lines
    return untouched | {path: b"".join(each) for path, each in lines.items() if each is not None}


def paths_once_held(files: Files, changes: Iterable[bytes]) -> set[str]:
    """The paths of those `files` that some one of `changes`, from the first on, has written."""
    lines = {path: content.splitlines(keepends=True) for path, content in files.items()}
    versions = _versions({}, changes)
    return {path for path, version in versions if path in lines and version == lines[path]}


def _versions(files: Files, changes: Iterable[bytes]) -> Iterator[tuple[str, list[bytes] | None]]:
    """Each path that each change touches, with its lines then, or None if it is removed."""
    lines: dict[str, list[bytes]] = {}
    for change in changes:
        for path, pieces in json.loads(gzip.decompress(change)).items():
            if pieces is None:
                yield path, None
                continue
            if path not in lines:
                lines[path] = files.get(path, b"").splitlines(keepends=True)
            lines[path] = _lines_from(pieces, lines[path])
            yield path, lines[path]


def changed_paths(old: Files, new: Files) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def _pieces_of(content: bytes, old_content: bytes) -> list[_Piece]:
    old_lines = old_content.splitlines(keepends=True)
    number_of = {line: number for number, line in enumerate(old_lines)}
    pieces: list[_Piece] = []
    run: list[int] = []  # the last piece, while the next line may lengthen it
    for line in content.splitlines(keepends=True):
        if run and run[1] < len(old_lines) and old_lines[run[1]] == line:
            run[1] += 1
        elif line in number_of:
            run = [number_of[line], number_of[line] + 1]
            pieces.append(run)
        else:
            run = []
            pieces.append(line.decode(errors=_ANY_BYTES))
    return pieces


def _lines_from(pieces: list[_Piece], old_lines: list[bytes]) -> list[bytes]:
    lines = []
    for piece in pieces:
        if isinstance(piece, str):
            lines.append(piece.encode(errors=_ANY_BYTES))
        else:
            start, end = piece
            lines += old_lines[start:end]
    return lines
