"""The scopes that a repository sees, with their folders and sizes."""

from typing import Any

from okf_memory.store import scope_folders
from okf_memory.store.memory import Memory


def list_scopes(memory: Memory) -> list[dict[str, Any]]:
    found = {bundle.scope: bundle for bundle in memory.bundles()}
    paths = {"local": scope_folders.local_bundle(memory.root), "user": scope_folders.user_bundle()}
    paths = {**{scope: bundle.path for scope, bundle in found.items()}, **paths}
    return [
        {
            "scope": scope,
            "path": path,
            "concepts": len(found[scope].concepts()) if scope in found else 0,
        }
        for scope, path in paths.items()
    ]
