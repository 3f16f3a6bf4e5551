"""The hash of content in which line ends and trailing space do not count, in little memory."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import chain

from okf_memory.format.text import DIGEST_LENGTH
from okf_memory.git.run import BlobReader

PIECE_BYTES = 2**18


def pieces_of(file: BufferedIOBase) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        yield piece


def file_digest(pieces: Iterable[bytes]) -> str:
    """The hash of the lines, each without trailing space, joined by LF, without blank last ones.

    Users' baselines store these hashes, so any change to the result would flag their concepts.
    """
    from hashlib import sha256  # slow to load, and most commands change no file

    pieces = iter(pieces)
    first_piece = next(pieces, b"").removeprefix(BOM_UTF8)
    # Only a later piece shows whether space was trailing, so two earlier states are kept.
    running = sha256()
    before_spaces = running.copy()
    before_blank_lines = running.copy()
    follows_return = False
    for piece in chain([first_piece], pieces):
        is_split_line_end = follows_return and piece.startswith(b"\n")
        follows_return = piece.endswith(b"\r")
        if is_split_line_end:
            piece = piece[1:]
        lines = (piece + b".").splitlines()  # the dot makes sure of an unfinished last line
        unfinished = lines[-1] = lines[-1][:-1]
        if len(lines) > 1 and not lines[0].strip():
            running = before_spaces
        text = b"\n".join(map(bytes.rstrip, lines))
        if body := text.rstrip():
            running.update(body)
            before_blank_lines = running.copy()
        if text:
            running.update(text[len(body) :])
            before_spaces = running.copy()
        running.update(unfinished[len(unfinished.rstrip()) :])
    return before_blank_lines.hexdigest()[:DIGEST_LENGTH]


def committed_digest(blobs: BlobReader, name: str) -> str | None:
    """The hash of `revision:path`, or None if there is no such file."""
    size, pieces = blobs.open(name)
    if size is None:
        return None
    return file_digest(pieces)
