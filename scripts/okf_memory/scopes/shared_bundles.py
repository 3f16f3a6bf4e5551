"""Listing the scopes, and adding, fetching and allowing shared bundles."""

import os
import re
import shutil
import tempfile
from typing import Any

from okf_memory.errors import CannotRun, Refusal
from okf_memory.git.run import git, resolve_commit
from okf_memory.governance.secrets import find_secrets
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.store import scope_folders
from okf_memory.store.discovery import resolve_bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import (
    SETTINGS,
    bundle_settings,
    save_user_choices,
    settings_text,
    user_choices,
)
from okf_memory.write.transaction import Author, open_write


def add_shared(
    memory: Memory, name: str, place: str, revision: str | None, folder: str | None
) -> None:
    """Add a folder, or a git repository pinned to the commit that `revision` names now."""
    if not re.fullmatch(scope_folders.SHARED_NAME, name):
        raise Refusal(f"'{name}' cannot name a bundle. Use letters, digits, - and _.")
    if next(find_secrets(place), None) or re.match(r"https?://[^/]*@", place):
        raise Refusal("The URL holds a credential and would be committed. Use a credential helper.")
    source: dict[str, Any]
    if revision or re.match(r"\w+://|[\w.-]+@[\w.-]+:", place):
        url = os.path.abspath(place) if os.path.isdir(place) else place
        source = {"git": url, "commit": _fetch(url, revision or "HEAD")}
        checkout = scope_folders.checkout_folder(source)
        source["folder"] = relative_path(resolve_bundle(folder or ".", checkout), checkout)
    else:
        path = resolve_bundle(os.path.join(place, folder or ""), memory.start)
        source = {"path": relative_path(path, memory.root)}
        if not is_inside(path, memory.root):
            _allow(path)
    scope_folders.shared_bundle(memory.root, name, source)  # refuses a folder that leads astray
    _set_sources(memory, {name: source})


def remove_shared(memory: Memory, name: str) -> None:
    _source(memory, name)
    _set_sources(memory, {name: None})


def fetch_shared(memory: Memory, name: str | None) -> None:
    sources = scope_folders.shared_sources(memory.project.path)
    for source in [_source(memory, name)] if name else sources.values():
        if "git" in source and not os.path.isdir(scope_folders.checkout_folder(source)):
            _fetch(source["git"], source["commit"])


def allow_shared(memory: Memory, name: str) -> None:
    source = _source(memory, name)
    if "path" not in source:
        raise Refusal(f"@{name} comes from git. Run: {okf_command('scopes', 'fetch', name)}")
    _allow(os.path.realpath(os.path.join(memory.root, source["path"])))


def _source(memory: Memory, name: str) -> dict[str, Any]:
    sources = scope_folders.shared_sources(memory.project.path)
    if name not in sources:
        raise Refusal(f"There is no shared bundle @{name}. See: {okf_command('scopes')}")
    return sources[name]


def _allow(path: str) -> None:
    choices = user_choices()
    save_user_choices({**choices, "readable": sorted({*choices.get("readable", []), path})})


def _set_sources(memory: Memory, changes: dict[str, dict[str, Any] | None]) -> None:
    bundle = memory.project
    with open_write(memory, bundle, Author()) as write:
        sources = {**scope_folders.shared_sources(bundle.path), **changes}
        shared = {name: source for name, source in sources.items() if source}
        write.put_own(SETTINGS, settings_text({**bundle_settings(bundle.path), "shared": shared}))


def _fetch(url: str, revision: str) -> str:
    """Check `revision` out into the user's data folder, and return its commit."""
    parent = os.path.dirname(scope_folders.checkout_folder({"git": url, "commit": ""}))
    os.makedirs(parent, mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        clone = os.path.join(scratch, "clone")
        if git(scratch, "clone", "--quiet", "--no-checkout", "--", url, clone) is None:
            raise CannotRun(f"Cannot clone {url}. Check the URL and your access with git clone.")
        commit = resolve_commit(clone, revision) or resolve_commit(clone, f"origin/{revision}")
        if commit is None or git(clone, "checkout", "--quiet", "--detach", commit) is None:
            raise Refusal(f"{url} has no revision {revision}. Name a commit, tag or branch.")
        target = scope_folders.checkout_folder({"git": url, "commit": commit})
        if not os.path.isdir(target):
            shutil.move(os.path.join(clone, ".git"), scratch)
            os.replace(clone, target)
    return commit
