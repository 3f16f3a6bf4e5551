"""Creating a bundle for the sake of a write, and only if that write will be accepted."""

import os
from collections.abc import Sequence

from okf_memory.errors import Refusal
from okf_memory.requests.writes import WriteRequest
from okf_memory.store.discovery import advice_if_unmerged
from okf_memory.write.batch import perform
from okf_memory.write.new_bundle import init_bundle
from okf_memory.write.transaction import Author, WriteOptions
from okf_memory.write.unmade_bundle import run_in_unmade_bundle


def init_bundle_for(
    requests: Sequence[WriteRequest], author: Author, path: str, start: str
) -> None:
    """Create a bundle at `path`, or raise the refusal that `requests` would meet there.

    The caller then performs the requests. `start` is its working folder.
    """
    if advice := advice_if_unmerged(os.path.dirname(os.path.join(start, path))):
        raise Refusal(advice)
    dry_run = WriteOptions(dry_run=True)
    run_in_unmade_bundle(path, start, lambda memory: perform(memory, requests, author, dry_run))
    init_bundle(path)
