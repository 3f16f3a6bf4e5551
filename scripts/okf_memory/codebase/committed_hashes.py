"""The content hashes of files as git has them, in little memory however large they are."""

from collections.abc import Iterator

from okf_memory.codebase.content_digest import file_digest
from okf_memory.git.run import stream_blobs


def committed_hashes(
    root: str, names: list[str], *, may_fetch: bool = True
) -> Iterator[str | None]:
    """The hash of each `revision:path`, or None where there is no such file."""
    for size, pieces in stream_blobs(root, names, may_fetch=may_fetch):
        if size is None:
            yield None
        else:
            yield file_digest(pieces)
