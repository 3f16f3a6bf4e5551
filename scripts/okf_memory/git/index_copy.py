"""Keeping `git diff` off the user's index.

When it meets a file that was touched but not changed, `git diff` locks the index and rewrites it,
even under --no-optional-locks. A `git add` of the user's at that moment would fail.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# This stops the rewriting too, but git then lists those files as changed.
_NO_REFRESH = ("-c", "diff.autoRefreshIndex=false")


@contextmanager
def sparing_index(index: str, environment: dict[str, str]) -> Iterator[tuple[str, ...]]:
    """Point `environment` at a copy of the file `index`. Yields the options that git needs too."""
    options: tuple[str, ...] = ()
    with ExitStack() as cleanup:
        try:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="okf-"))
            # With its time, by which git knows the entries that it cannot trust.
            copy = shutil.copy2(index, folder)
            # Git does not spend time on refreshing an index that is locked.
            open(f"{copy}.lock", "wb").close()
            environment["GIT_INDEX_FILE"] = os.path.abspath(copy)
        except OSError:  # no index yet, or no room for a copy
            options = _NO_REFRESH
        yield options
