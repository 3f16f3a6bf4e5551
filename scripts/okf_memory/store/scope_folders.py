"""Where the bundles beyond the project's own are."""

import os
import re
from typing import Any

from okf_memory.errors import CannotRun
from okf_memory.format.text import short_hash
from okf_memory.git.worktrees import common_folder
from okf_memory.locations import data_folder, is_inside, okf_command
from okf_memory.store.settings import SETTINGS, bundle_settings, user_choices

SHARED_NAME = r"[\w-]+"


def user_bundle() -> str:
    return os.path.realpath(os.path.join(data_folder(), "user"))


def local_bundle(root: str) -> str:
    """Inside the git folder, where no commit, `git clean` or removed worktree reaches it."""
    if os.path.exists(os.path.join(root, ".git")):
        return os.path.join(common_folder(root), "okf-memory", "local")
    folder = os.path.realpath(os.path.join(data_folder(), "local"))
    return os.path.join(folder, short_hash(root))


def shared_sources(bundle: str) -> dict[str, dict[str, Any]]:
    sources = bundle_settings(bundle).get("shared", {})
    if not isinstance(sources, dict) or not all(
        re.fullmatch(SHARED_NAME, name) and _is_source(source) for name, source in sources.items()
    ):
        raise CannotRun(
            f'"shared" in {SETTINGS} must map each name to {{"path": FOLDER}} '
            'or {"git": URL, "commit": FULL_HASH}. Mend it.'
        )
    return sources


def checkout_folder(source: dict[str, Any]) -> str:
    name = f"{short_hash(source['git'])}-{source['commit']}"
    return os.path.realpath(os.path.join(data_folder(), "shared", name))


def shared_bundle(root: str, name: str, source: dict[str, Any]) -> str:
    """The folder of a shared bundle, if it is there and the user lets us read it."""
    if "git" in source:
        checkout = checkout_folder(source)
        if not os.path.isdir(checkout):
            raise CannotRun(
                f"@{name} has not been fetched. Run: {okf_command('scopes', 'fetch', name)}"
            )
        path = os.path.realpath(os.path.join(checkout, source.get("folder", ".")))
        if not is_inside(path, checkout):
            raise CannotRun(f"The folder of @{name} leads outside its repository. Mend {SETTINGS}.")
    else:
        path = os.path.realpath(os.path.join(root, source["path"]))
        if not is_inside(path, root) and path not in user_choices().get("readable", []):
            raise CannotRun(
                f"@{name} is outside this repository, at {path}. "
                f"If the user agrees to read it: {okf_command('scopes', 'allow', name)}"
            )
    if not os.path.isdir(path):
        raise CannotRun(f"@{name} is missing: {path} is not a folder. Mend {SETTINGS}.")
    return path


def _is_source(source: object) -> bool:
    if not isinstance(source, dict) or not all(isinstance(v, str) for v in source.values()):
        return False
    if "git" in source:
        return bool(re.fullmatch("[0-9a-f]{40,64}", source.get("commit", "")))
    return "path" in source
