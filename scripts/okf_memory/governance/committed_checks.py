"""The committed versions of a rule. Until a check is committed, an agent may still mend it."""

import os

from okf_memory.format.concept import Concept, may_be_concept
from okf_memory.git.faults import git_fault
from okf_memory.git.run import git_paths, read_blobs
from okf_memory.git.worktrees import common_folder, worktree_root
from okf_memory.locations import data_folder, is_inside
from okf_memory.secrets.parsed_files import parse_redacted


def committed_versions(bundle: str, concept: Concept) -> list[Concept]:
    """The concept as HEAD has it, and the files of the bundle from which it may have been moved.

    Where nothing is ever committed, as in a personal scope, the concept counts as it is.
    """
    root = worktree_root(bundle)
    if root is None or git_fault(root):
        return [concept]
    if is_inside(bundle, common_folder(root)) or is_inside(bundle, os.path.realpath(data_folder())):
        return [concept]
    options = ("--name-only", "--no-renames", "--relative", "--diff-filter=D")
    removed = git_paths(bundle, "diff", *options, "HEAD", "--", ".")
    paths = [concept.path, *filter(may_be_concept, removed)]
    versions = []
    blobs = read_blobs(bundle, [f"HEAD:./{path}" for path in paths])
    for path, blob in zip(paths, blobs, strict=True):
        if blob is not None:
            version, _ = parse_redacted(path, blob, bundle)
            versions.append(version)
    return versions
