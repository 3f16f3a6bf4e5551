"""The other names that symbolic links give to a ref."""

import os

from okf_memory.format.refs import Ref, folders_above
from okf_memory.locations import is_inside, relative_path


def ref_spellings(root: str, ref: Ref) -> set[Ref]:
    """`ref` as written, and as it reads once the links on its way are followed.

    If `current` is a link to `v2`, then `current/*.py` is also spelled `v2/*.py`.
    """
    folder = ref.fixed_folder
    if folder == "." or "\0" in ref.pattern:
        return {ref}
    if not ref.exclusions and not _may_lead_elsewhere(root, folder):
        return {ref}
    real_folder = os.path.realpath(os.path.join(root, folder))
    if not is_inside(real_folder, root):
        return {ref}
    real_pattern = relative_path(real_folder, root) + ref.pattern.removeprefix(folder)
    exclusions: set[Ref] = set()
    for exclusion in ref.exclusions:
        exclusions.update(ref_spellings(root, exclusion))
    return {ref, ref._replace(pattern=real_pattern, exclusions=tuple(exclusions))}


def _may_lead_elsewhere(root: str, path: str) -> bool:
    """Each edit asks this for every hold, and `realpath` would look at the root's folders too."""
    if os.name != "posix" or ".." in path:  # Windows has junctions as well as links.
        return True
    return any(os.path.islink(f"{root}/{part}") for part in [*folders_above(path), path])
