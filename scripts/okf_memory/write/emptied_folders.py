"""Keeping a folder that a write would empty, while another branch or clone may be adding to it.

Git would take the folder for renamed, and stop the merge to ask where the new file belongs.
"""

import os
import posixpath

from okf_memory.git.run import git
from okf_memory.store.bundle import Bundle
from okf_memory.write.staging import Staging


def may_be_in_use_elsewhere(bundle: Bundle, path: str) -> bool:
    """Whether `path` is committed. A repository cannot tell whether it has been cloned."""
    if bundle.scope != "project" or not bundle.in_git:
        return False
    return bool(git(bundle.root, "ls-tree", "HEAD", "--", f"{bundle.folder}/{path}"))


def keep_emptied_folders(staging: Staging) -> None:
    """Stage a .gitkeep in each folder that loses its last file, if it may be in use elsewhere."""
    removed = set()
    filled_folders = set()
    for path, (_, new) in staging.replacements.items():
        if new is None:
            removed.add(path)
        else:
            filled_folders.add(posixpath.dirname(path))
    for folder in sorted(set(map(posixpath.dirname, removed)) - filled_folders):
        # Any other name may be litter that git ignores, such as .DS_Store.
        names = os.listdir(os.path.join(staging.bundle.path, folder))
        kept = [name for name in names if posixpath.join(folder, name) not in removed]
        is_emptied = not any(name.endswith((".md", ".jsonl", "keep")) for name in kept)
        if is_emptied and may_be_in_use_elsewhere(staging.bundle, folder):
            staging.put(posixpath.join(folder, ".gitkeep"), "")
