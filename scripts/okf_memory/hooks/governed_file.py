"""Finding the bundles and the concepts that bear on a file which an agent reads or edits."""

import os
from typing import NamedTuple

from okf_memory.disk.spelling import distinct_folders
from okf_memory.format.concept import Tier
from okf_memory.git.worktrees import common_folder, is_linked_worktree, may_be_sparse, worktree_root
from okf_memory.governance.rules_for_path import concepts_governing, repository_paths, tier_rank
from okf_memory.governance.tiers import tier_of, unreadable_holds
from okf_memory.locations import is_same_folder, relative_path
from okf_memory.store.bundle import RULES_ONLY, Bundle, ScopedConcept
from okf_memory.store.discovery import bundles_above, far_rules_folder
from okf_memory.store.memory import Memory
from okf_memory.store.scope_folders import user_bundle


class GovernedFile(NamedTuple):
    path: str
    concepts: list[ScopedConcept]  # holds, then constraints, then context
    unreadable: tuple[Bundle, ...] = ()  # those with a file that may be a hold, and cannot be read

    @property
    def has_checks(self) -> bool:
        return any(concept.has_checks for _, concept in self.concepts)

    def of_tier(self, *tiers: Tier) -> list[ScopedConcept]:
        return [scoped for scoped in self.concepts if tier_of(*scoped) in tiers]


def bundles_for_file(path: str, cwd: str) -> list[str]:
    """The bundles above the file, and above the agent if it works in the file's worktree.

    Any other package's is added if it has a rule that names a place near the file.
    """
    agents_root = worktree_root(os.path.realpath(cwd))
    folders = {os.path.dirname(os.path.normpath(path)), os.path.dirname(os.path.realpath(path))}
    agents_bundles = []
    files_bundles: list[str] = []
    for folder in folders:
        files_bundles += bundles_above(folder)
        root = worktree_root(os.path.realpath(folder))
        if root is None or (agents_root and is_same_folder(root, agents_root)):
            agents_bundles = list(bundles_above(cwd))
        if root is not None:
            files_bundles += _bundles_of_enclosing_repositories(root)
            files_bundles += _left_out_bundles(root, [folder, cwd])
            files_bundles += _bundles_with_far_rules(root, folder)
    # The agent's spelling comes first, as the brief and the cache know a bundle by it.
    return sorted(distinct_folders(agents_bundles + files_bundles))


class CarriedHolds:
    """The holds of the worktree where a conversation started, in the repository's other ones."""

    def __init__(self, launch_folder: str) -> None:
        self._launch_folder = launch_folder
        self._copies: dict[tuple[str, str], list[str]] = {}  # by bundle and worktree

    def bundles_for(self, path: str) -> list[str]:
        """Copies of the holds that may bear on the file, and that its worktree lacks."""
        if not self._launch_folder:
            return []
        real_path = os.path.realpath(path)
        root = worktree_root(os.path.dirname(real_path))
        if root is None or not (launch_root := self.source_for(root)):
            return []
        same_file = os.path.join(launch_root, relative_path(real_path, root))
        copies = []
        for bundle in bundles_for_file(same_file, self._launch_folder):
            if (bundle, root) not in self._copies:
                self._copies[bundle, root] = self._copy(bundle, launch_root, root)
            copies += self._copies[bundle, root]
        return copies

    def source_for(self, root: str) -> str | None:
        """The worktree of the start, if `root` is another one of the same repository."""
        if self._launch_folder in ("", root):
            return None
        launch_root = worktree_root(os.path.realpath(self._launch_folder))
        if launch_root is None or is_same_folder(launch_root, root):
            return None
        if common_folder(launch_root) != common_folder(root):
            return None
        return launch_root

    def _copy(self, bundle: str, launch_root: str, root: str) -> list[str]:
        from okf_memory.store.carried_holds import carry_holds  # it runs git

        def carry(memory: Memory) -> list[str]:
            if memory.root != launch_root:  # an enclosing repository's, or a submodule's
                return []
            return carry_holds(memory.project, root)

        return Memory(bundle, launch_root, deadline=RULES_ONLY).run(carry)


def memories_of(bundles: list[str], cwd: str) -> list[Memory]:
    """A memory for each of the project's `bundles`. Each has the other scopes too."""
    # The user's own rules apply in a repository that has no bundle, too.
    if not bundles and os.path.isdir(user_bundle()):
        return [Memory(start=cwd, deadline=RULES_ONLY)]
    return [Memory(bundle, cwd, found=True, deadline=RULES_ONLY) for bundle in bundles]


def checked_concepts_in(bundles: list[Bundle], cwd: str) -> list[ScopedConcept]:
    """The rules with checks, each once."""
    found = []
    for bundle in {bundle.path: bundle for bundle in bundles}.values():
        if concepts := bundle.cache.checked_concepts():
            bundle.prefix_for_any_folder(cwd)
            found += [(bundle, concept) for concept in concepts]
    return found


def find_governing(path: str, cwd: str, bundles: list[str]) -> GovernedFile:
    """The file with the concepts bound to it, from `bundles` and from the other scopes."""
    unreadable: dict[str, Bundle] = {}

    def find(memory: Memory) -> list[ScopedConcept]:
        opened = memory.bundles()
        unreadable.update({bundle.path: bundle for bundle in opened if unreadable_holds([bundle])})
        return concepts_governing(opened, repository_paths(memory.root, cwd, path))

    # Each memory has the user's scope, so one concept can be found several times.
    unique = {}
    for memory in memories_of(bundles, cwd):
        for bundle, concept in memory.run(find):
            unique[bundle.path, concept.id] = (bundle, concept)
    for bundle in {bundle for bundle, _ in unique.values()}:
        bundle.prefix_for_any_folder(cwd)
    strictest_first = sorted(unique.values(), key=tier_rank)
    return GovernedFile(path, strictest_first, tuple(unreadable.values()))


def is_any_held(files: list[str], cwd: str, bundle: str) -> bool:
    """Whether a hold covers one of the files. It opens the bundles once for all of them."""

    def find(memory: Memory) -> list[ScopedConcept]:
        paths = []
        for file in files:
            paths += repository_paths(memory.root, cwd, file)
        return concepts_governing(memory.bundles(), paths)

    for memory in memories_of([bundle], cwd):
        if any(tier_of(*scoped) == "hold" for scoped in memory.run(find)):
            return True
    return False


def _bundles_with_far_rules(root: str, folder: str) -> list[str]:
    if not os.path.isdir(far_rules_folder(root)):
        return []
    from okf_memory.store.far_rules import bundles_reaching

    return bundles_reaching(folder, root)


def _left_out_bundles(root: str, folders: list[str]) -> list[str]:
    """Git's copy of what a sparse checkout leaves out of the bundles above `folders`."""
    if not may_be_sparse(root):
        return []
    from okf_memory.store.left_out import copies_above

    copies = []
    for folder in set(map(os.path.realpath, folders)):
        copies += copies_above(folder, root)
    return copies


def _bundles_of_enclosing_repositories(root: str) -> list[str]:
    """A repository's rules reach into its submodules, but not into a worktree placed inside it."""
    above = os.path.dirname(root)
    if is_linked_worktree(root) or above == root:
        return []
    enclosing_root = worktree_root(above)
    if enclosing_root is None:
        return []
    return [*bundles_above(above), *_bundles_of_enclosing_repositories(enclosing_root)]
