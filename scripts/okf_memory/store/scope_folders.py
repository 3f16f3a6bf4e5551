"""Where the bundles beyond the project's own are: the user's, the local one, and shared ones."""

import os
import re
from typing import Literal

from okf_memory.errors import CannotRun
from okf_memory.format.text import short_hash
from okf_memory.git.worktrees import common_folder
from okf_memory.locations import data_folder, is_inside, okf_command
from okf_memory.store.settings import (
    SETTINGS,
    BundleSettings,
    SharedSource,
    bundle_settings,
    user_choices,
)

Scope = Literal["project", "user", "local"]  # where a shared bundle's "@name" cannot occur
SHARED_NAME = r"[\w-]+"
_FULL_COMMIT_HASH = "[0-9a-f]{40,64}"


def user_bundle() -> str:
    """The folder of the bundle that the user has in every repository."""
    return os.path.realpath(os.path.join(data_folder(), "user"))


def local_bundle(root: str) -> str:
    """The folder of the user's private bundle for the repository at `root`.

    It is inside the git folder, where no commit, `git clean` or removed worktree reaches it.
    """
    if os.path.exists(os.path.join(root, ".git")):
        return os.path.join(common_folder(root), "okf-memory", "local")
    folder = os.path.realpath(os.path.join(data_folder(), "local"))
    return os.path.join(folder, short_hash(root))


def shared_sources(bundle: str) -> dict[str, SharedSource]:
    """Where each shared bundle in the settings of `bundle` comes from, by name."""
    return sources_in(bundle_settings(bundle))


def sources_in(settings: BundleSettings) -> dict[str, SharedSource]:
    sources = settings.get("shared", {})
    if not _are_valid_sources(sources):
        raise CannotRun(
            f'"shared" in {SETTINGS} must map each name to {{"path": FOLDER}} '
            'or {"git": URL, "commit": FULL_HASH}. Mend it.'
        )
    return sources


def checkout_folder(source: SharedSource) -> str:
    """The folder into which a git source's commit is fetched."""
    name = f"{short_hash(source['git'])}-{source['commit']}"
    return os.path.realpath(os.path.join(data_folder(), "shared", name))


def shared_bundle(root: str, name: str, source: SharedSource) -> str:
    """The folder of a shared bundle, if it is there and the user lets us read it."""
    if "git" in source:
        path = _folder_in_checkout(name, checkout_folder(source), source.get("folder", "."))
    else:
        path = _readable_folder(name, root, source["path"])
    if not os.path.isdir(path):
        raise CannotRun(f"@{name} is missing: {path} is not a folder. Mend {SETTINGS}.")
    return path


def _folder_in_checkout(name: str, checkout: str, folder: str) -> str:
    if not os.path.isdir(checkout):
        fetch = okf_command("scopes", "fetch", name)
        raise CannotRun(f"@{name} has not been fetched. Run: {fetch}")
    path = os.path.realpath(os.path.join(checkout, folder))
    if not is_inside(path, checkout):
        raise CannotRun(f"The folder of @{name} leads outside its repository. Mend {SETTINGS}.")
    return path


def _readable_folder(name: str, root: str, folder: str) -> str:
    path = os.path.realpath(os.path.join(root, folder))
    if is_inside(path, root):
        return path
    from okf_memory.store.guests import is_serving_guest

    if is_serving_guest():
        raise CannotRun(f"@{name} is outside the repository, so it is not served.")
    if path not in user_choices().get("readable", []):
        raise CannotRun(
            f"@{name} is outside this repository, at {path}. "
            f"If the user agrees to read it: {okf_command('scopes', 'allow', name)}"
        )
    return path


def _are_valid_sources(sources: object) -> bool:
    if not isinstance(sources, dict):
        return False
    for name, source in sources.items():
        if not re.fullmatch(SHARED_NAME, name) or not _is_valid_source(source):
            return False
    return True


def _is_valid_source(source: object) -> bool:
    if not isinstance(source, dict):
        return False
    if not all(isinstance(value, str) for value in source.values()):
        return False
    if "git" in source:
        return bool(re.fullmatch(_FULL_COMMIT_HASH, source.get("commit", "")))
    return "path" in source
