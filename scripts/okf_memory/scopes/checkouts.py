"""Fetching one commit of a shared bundle's repository into the user's data folder."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from okf_memory.disk.durable import flush_folders, flush_tree, make_folders
from okf_memory.disk.files import retry_if_locked
from okf_memory.errors import CannotRun, Refusal
from okf_memory.git.run import find_git, git, resolve_commit
from okf_memory.store.scope_folders import checkout_folder

_OWNER_ONLY = 0o700


class Checkout(NamedTuple):
    """The files of one commit, in a temporary folder."""

    url: str
    commit: str
    folder: str


@contextmanager
def temporary_checkout(url: str, revision: str) -> Iterator[Checkout]:
    """Check `revision` out. Its files go when the block ends, unless `keep_checkout` is called."""
    if find_git() is None:
        raise CannotRun(f"Fetching {url} needs git, which is not on PATH. Install it.")
    # Beside the kept checkouts, so that keeping this one takes only a rename.
    parent = os.path.dirname(checkout_folder({"git": url, "commit": ""}))
    make_folders(parent, mode=_OWNER_ONLY)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        clone = os.path.join(scratch, "clone")
        if git(scratch, "clone", "--quiet", "--no-checkout", "--", url, clone) is None:
            raise CannotRun(f"Cannot clone {url}. Check the URL and your access with git clone.")
        commit = resolve_commit(clone, revision) or resolve_commit(clone, f"origin/{revision}")
        if commit is None or git(clone, "checkout", "--quiet", "--detach", commit) is None:
            raise Refusal(f"{url} has no revision {revision}. Name a commit, tag or branch.")
        shutil.move(os.path.join(clone, ".git"), scratch)  # only the files are wanted
        yield Checkout(url, commit, clone)


def keep_checkout(checkout: Checkout) -> None:
    """Move the files to where shared bundles are read from, unless that commit is there already."""
    target = checkout_folder({"git": checkout.url, "commit": checkout.commit})
    if not os.path.isdir(target):
        flush_tree(checkout.folder)
        retry_if_locked(os.replace, checkout.folder, target)
        flush_folders([os.path.dirname(target)])
