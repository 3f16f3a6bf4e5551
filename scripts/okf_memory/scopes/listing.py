"""The scopes that a repository sees, with their folders and sizes."""

from typing import NotRequired, TypedDict

from okf_memory.store import scope_folders
from okf_memory.store.memory import Memory


class ListedScope(TypedDict):
    scope: str  # "project", "local", "user" or "@name"
    path: str
    concepts: int
    synced_at: NotRequired[str]  # with the hub


def list_scopes(memory: Memory) -> list[ListedScope]:
    """Each scope that exists, and then the personal ones that nobody has written to yet."""
    scopes = [
        ListedScope(scope=bundle.scope, path=bundle.path, concepts=len(bundle.concepts()))
        for bundle in memory.bundles()
    ]
    existing = {listed["scope"] for listed in scopes}
    if "local" not in existing:
        local_path = scope_folders.local_bundle(memory.root)
        scopes.append(ListedScope(scope="local", path=local_path, concepts=0))
    if "user" not in existing:
        scopes.append(ListedScope(scope="user", path=scope_folders.user_bundle(), concepts=0))
    return scopes
