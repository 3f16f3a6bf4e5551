"""The program as one file, which a repository commits beside the launcher.

It is a tar.gz of the pack. Nothing in it depends on the machine or the time, so the same files
always give the same archive.
"""

import gzip
import io
import tarfile
import zlib

_TOP_FOLDER = "okf-memory"  # the launcher looks for it
_MOST_UNPACKED_BYTES = 64 * 2**20
_GZIP_FORMAT = 16 + zlib.MAX_WBITS


def build_archive(files: dict[str, bytes], existing: bytes | None = None) -> bytes:
    """The archive of `files`, given by path. It is `existing` if that unpacks to the same bytes.

    A Python built on zlib-ng compresses differently from one built on zlib, and teammates with one
    of each must not replace each other's archive.
    """
    tar = _build_tar(files)
    if existing and _decompress(existing) == tar:
        return existing
    compressed = io.BytesIO()
    # Not gzip.compress, whose header names the system in some versions of Python.
    with gzip.GzipFile(fileobj=compressed, mode="wb", compresslevel=9, mtime=0) as file:
        file.write(tar)
    return compressed.getvalue()


def _build_tar(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for path, content in sorted(files.items()):
            # A new entry has no owner, the mode 644 and the time 0.
            entry = tarfile.TarInfo(f"{_TOP_FOLDER}/{path}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def _decompress(archive: bytes) -> bytes | None:
    """None unless `archive` is one whole gzip stream with nothing after it."""
    stream = zlib.decompressobj(_GZIP_FORMAT)
    try:
        content = stream.decompress(archive, _MOST_UNPACKED_BYTES)
    except zlib.error:
        return None
    if not stream.eof or stream.unused_data:
        return None
    return content
