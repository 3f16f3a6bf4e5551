"""A write to a package's bundle is no change to its code, unless a ref points into that bundle."""

import os
from collections.abc import Iterable
from functools import cache

from okf_memory.codebase.path_kinds import may_have_own_bundle
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.refs import Ref, folders_above, is_at_or_below
from okf_memory.store.bundle_signs import is_bundle


def paths_in_other_bundles(root: str, paths: Iterable[str], refs: list[Ref]) -> set[str]:
    """Those of `paths` that lie in a bundle into which none of `refs` points."""

    @cache  # a folder that is no bundle takes a search to tell
    def is_in_other_bundle(parent: str) -> bool:
        for folder in folders_above(f"{parent}/"):
            package, _, name = folder.rpartition("/")
            if name not in BUNDLE_NAMES or not may_have_own_bundle(package):
                continue
            is_named = any(is_at_or_below(ref.pattern, folder) for ref in refs)
            if not is_named and is_bundle(os.path.join(root, folder)):
                return True
        return False

    return {path for path in paths if is_in_other_bundle(path.rpartition("/")[0])}
