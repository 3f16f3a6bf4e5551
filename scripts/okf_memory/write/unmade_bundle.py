"""Trying a dry run in a project's bundle that does not exist yet, without making its folder."""

import os
from collections.abc import Callable
from typing import TypeVar

from okf_memory.store.bundle import Bundle
from okf_memory.store.database import retry_without_cache
from okf_memory.store.memory import Memory

T = TypeVar("T")


class _MemoryWithUnmadeBundle(Memory):
    """Takes a missing folder for an empty bundle, where `Memory` would raise `NoBundle`."""

    def __init__(self, path: str, start: str) -> None:
        super().__init__(path, start)
        self._unmade_bundle = Bundle(os.path.realpath(path))

    @property
    def project(self) -> Bundle:
        return self._unmade_bundle


def run_in_unmade_bundle(path: str, start: str, dry_run: Callable[[Memory], T]) -> T:
    """Call `dry_run` as if `path` were an empty bundle, to let it raise what the real run would.

    `start` is the working folder, from which relative refs are read.
    """
    return retry_without_cache(lambda: dry_run(_MemoryWithUnmadeBundle(path, start)))
