"""The bundles of a monorepo: which of them a request covers, and how an address names one.

A plain id leads to the nearest bundle. In any other, the id follows the bundle's path from the
root, as in `packages/api/knowledge:decisions/paging`.
"""

import os
import posixpath
from contextlib import suppress

from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.ids import normalize_id
from okf_memory.format.refs import is_at_or_below
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import declared_version
from okf_memory.store.discovery import advice_if_elsewhere, bundles_above, bundles_in
from okf_memory.store.memory import Memory


def area_of(memory: Memory) -> str:
    """The folder of the package that we are in, from the root. Empty for the whole project."""
    project = memory.project_if_any()
    if project is None or not memory.package_folders():
        return ""
    return posixpath.dirname(project.folder)


def nearest_bundle(bundles: list[Bundle], path: str) -> Bundle:
    """Of `bundles_in_area`, the one whose package is closest around `path`, or else the first."""
    nearest = bundles[0]
    for bundle in bundles[1:]:
        package = posixpath.dirname(bundle.folder)
        if package != posixpath.dirname(nearest.folder) and is_at_or_below(path, package):
            nearest = bundle
    return nearest


def bundles_in_area(memory: Memory, *, afresh: bool = False) -> list[Bundle]:
    """What an audit or a fold covers: the nearest bundle, then those of the packages below it.

    `afresh` is for work that lists the repository's files anyway. Raises NoBundle.
    """
    folders = memory.package_folders(afresh=afresh)
    area = area_of(memory)
    below = [memory.package(folder) for folder in folders if is_at_or_below(folder, area)]
    if memory.project_if_any() or not below:
        return [memory.project, *below]
    return below


def packages_in_view(memory: Memory) -> list[Bundle]:
    """What a search adds to the nearest bundle: those below it and above it, but not beside it."""
    area = area_of(memory)
    in_view = []
    for folder in memory.package_folders():
        is_above = is_at_or_below(area, posixpath.dirname(folder))
        if is_above or is_at_or_below(folder, area):
            in_view.append(folder)
    return readable_packages(memory, in_view)


def bundles_for_path(memory: Memory, path: str, scope: str) -> list[Bundle]:
    """The bundles of `scope`, and any other of the project's that may govern `path`."""
    if memory.given or scope not in ("all", "project"):
        return memory.bundles(scope)
    root = memory.root
    folders = memory.package_folders()
    # As for the hooks, a bundle above a file governs it even if it is only a sample.
    for above in bundles_above(os.path.join(memory.start, path)):
        if worktree_root(above) == root:
            folders.append(relative_path(above, root))
    others = readable_packages(memory, folders)
    with suppress(NoBundle):
        return list(dict.fromkeys(memory.bundles(scope) + others))
    return others or [memory.project]  # which raises NoBundle, with advice


def readable_packages(memory: Memory, folders: list[str]) -> list[Bundle]:
    """The bundles in `folders`. One that cannot be read is named in a warning."""
    found = []
    for folder in filter(memory.may_open, dict.fromkeys(folders)):
        try:
            found.append(memory.package(folder))
        except (CannotRun, OSError) as error:
            memory.warn(f"{folder} is left out. {error}")
    return found


def package_named(memory: Memory, text: str) -> Bundle | None:
    """The bundle that `text` names by its path from the root, or by its package's."""
    if not text or "\0" in text:
        return None
    root = memory.root
    path = os.path.realpath(os.path.join(root, text.replace("\\", "/")))
    if not is_inside(path, root) or not os.path.isdir(path):
        return None
    folder = relative_path(path, root)
    has_usual_name = path in bundles_in(os.path.dirname(path), root)
    if not (has_usual_name or declared_version(path) or folder in memory.package_folders()):
        held = bundles_in(path, root)
        if not held:
            return None
        folder = relative_path(held[0], root)
    if not memory.may_open(folder):
        return None
    return memory.package(folder)


def refuse_package_without_bundle(memory: Memory, address: str) -> None:
    """Refuse an address such as `p/api:a`, whose prefix has been found to name no bundle."""
    project = memory.project_if_any()
    if project and project.get(normalize_id(address)):
        return  # a file may have a colon in its name
    prefix, _, concept_id = address.replace("\\", "/").rpartition(":")
    package, name = posixpath.split(prefix.rstrip("/"))
    if name not in BUNDLE_NAMES:
        package, name = prefix, BUNDLE_NAMES[0]
    path = os.path.normpath(os.path.join(memory.root, package))
    if not (package and os.path.isdir(path) and is_inside(path, memory.root)):
        return
    init = okf_command("init", relative_path(os.path.join(path, name), memory.start))
    advice = advice_if_elsewhere(path)
    if not advice:
        advice = f"Use the plain id {concept_id}, or create a bundle there: {init}"
    raise Refusal(f"{package} has no bundle. {advice}")


def locate_among_packages(memory: Memory, address: str) -> tuple[Bundle, str]:
    """The bundle and id for an address without a prefix, which the nearest bundle lacks."""
    concept_id = normalize_id(address)
    folders = memory.package_folders()
    for folder in folders:
        # The path of a concept's file, as `check` prints it. "knowledge/a" may well be a new id.
        inner_id = concept_id.removeprefix(f"{folder}/")
        if inner_id != concept_id and ("/" in folder or memory.package(folder).get(inner_id)):
            return memory.package(folder), inner_id
    if project := memory.project_if_any():
        return project, concept_id
    if advice := advice_if_elsewhere(memory.start):
        raise NoBundle(advice)
    from okf_memory.store.missing_concepts import no_bundle_at_root  # only a refusal needs it

    raise no_bundle_at_root(concept_id, readable_packages(memory, folders))
