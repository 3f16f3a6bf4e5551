"""The files of a bundle that git ignores. Neither a guest nor a committed file may tell of them."""

import os
from collections.abc import Iterable

from okf_memory.codebase.guest_tree import tracked_files
from okf_memory.errors import Refusal
from okf_memory.format.concept import RESERVED
from okf_memory.git.faults import git_or_fail
from okf_memory.git.ignore_rules import ignored_paths
from okf_memory.git.run import split_fields
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle


def unshared_concepts(bundle: Bundle, concept_ids: Iterable[str]) -> set[str]:
    """Those of the concepts that git ignores in a bundle that it shares. They need not exist."""
    if bundle.scope != "project" or not bundle.in_git:
        return set()
    paths = [f"{concept_id}.md" for concept_id in concept_ids if concept_id]
    # Git is slow to look paths up in its index, so at first only the rules are consulted.
    matched = ignored_paths(bundle.path, [*RESERVED, *paths], "--no-index")
    if matched.issuperset(RESERVED):
        return set()  # The bundle is kept out of git as a whole.
    untracked = ignored_paths(bundle.path, sorted(matched.difference(RESERVED)))
    return {path.removesuffix(".md") for path in untracked}


def hidden_files(bundle: Bundle) -> set[str]:
    """The paths of the bundle's files that git ignores, and of the links to those."""
    if not _is_in_repository(bundle):
        return set()
    paths = {*bundle.files.fingerprints, *bundle.files.reserved}
    tracked = tracked_files(bundle.root, bundle.code.index_mark)
    prefix = f"{bundle.folder}/".removeprefix("./")
    if all(prefix + path in tracked for path in paths):
        return set()  # the usual case, for which git need not run
    command = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
    ignored = set(split_fields(git_or_fail(bundle.path, *command)))
    repositories = tuple(path for path in ignored if path.endswith("/"))  # git lists no file there
    hidden = {path for path in paths if path in ignored or path.startswith(repositories)}
    if hidden == paths and bundle.scope == "project":
        return set()  # The host chose to serve this bundle, which is kept out of git as a whole.
    if not hidden:
        return hidden
    for path in paths:
        file = os.path.join(bundle.path, path)
        if os.path.islink(file) and relative_path(os.path.realpath(file), bundle.path) in hidden:
            hidden.add(path)
    return hidden


def refuse_if_ignored(bundle: Bundle, paths: Iterable[str]) -> None:
    """Refuse to write a concept that the guest could then not see."""
    if not _is_in_repository(bundle):
        return
    visible = bundle.files.reserved
    ignored = ignored_paths(bundle.path, [*visible, *paths])
    # If an ignored file is visible, the bundle is one that is served as a whole.
    if ignored and ignored.isdisjoint(visible):
        raise Refusal(f"Git ignores {min(ignored)} here, so nothing was written. Use another id.")


def _is_in_repository(bundle: Bundle) -> bool:
    return bundle.scope != "user" and is_inside(bundle.path, bundle.root) and bundle.code.in_git
