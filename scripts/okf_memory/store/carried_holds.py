"""A copy, for the hooks, of one worktree's holds that another worktree does not have yet."""

import os
from contextlib import suppress

from okf_memory.disk.files import replace_file
from okf_memory.git.run import git, read_blobs
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import COPY_SUFFIX, ORIGIN_SUFFIX
from okf_memory.store.left_out import place_in_cache, sizes_in


def carry_holds(bundle: Bundle, root: str) -> list[str]:
    """A bundle of those holds that have not reached the worktree at `root`, if there are any."""
    holds = _holds_to_carry(bundle, root)
    if not holds:
        return []
    origin = os.path.normpath(os.path.join(root, bundle.folder))
    copy = place_in_cache(f"{bundle.path} {origin}") + COPY_SUFFIX
    os.makedirs(copy, mode=0o700, exist_ok=True)
    for name, content in holds.items():
        _keep_file(os.path.join(copy, name), content)
    for name in sizes_in(copy).keys() - holds.keys():
        with suppress(FileNotFoundError):
            os.remove(os.path.join(copy, name))
    _keep_file(copy + ORIGIN_SUFFIX, os.fsencode(origin))
    return [copy]


def _holds_to_carry(bundle: Bundle, root: str) -> dict[str, bytes]:
    """The content of each, by its path in the bundle."""
    differing = {}
    own = {}
    for hold in bundle.cache.guarded_concepts():
        if not hold.holds:
            continue
        content = _content_of(os.path.join(bundle.path, hold.path))
        own[hold.path] = _content_of(os.path.join(root, bundle.folder, hold.path))
        if content is not None and content != own[hold.path]:
            differing[hold.path] = content
    if not differing:
        return {}
    at_fork = _contents_at_fork(bundle, root, list(differing))
    # A worktree that has changed or removed its own copy since then follows that.
    return {
        name: content
        for name, content in differing.items()
        if _with_plain_newlines(own[name]) == _with_plain_newlines(at_fork.get(name))
    }


def _contents_at_fork(bundle: Bundle, root: str, names: list[str]) -> dict[str, bytes | None]:
    """The bundle's files in the last commit that both worktrees have."""
    fork = git(root, "merge-base", "HEAD", bundle.code.head or "HEAD")
    if not fork:
        return {}
    blobs = read_blobs(root, [f"{fork}:{bundle.folder}/{name}" for name in names])
    return dict(zip(names, blobs, strict=True))


def _with_plain_newlines(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")


def _content_of(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _keep_file(path: str, content: bytes) -> None:
    """Write only what differs, so that the copy's cache stays warm."""
    if _content_of(path) != content:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        replace_file(path, content)
