"""Finding holds by the look of their files, for a hook that cannot parse them.

It errs towards a hold, since the worst that follows is one question too many.
"""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase

from okf_memory import limits
from okf_memory.errors import OkfError
from okf_memory.format.concept import BUNDLE_NAMES, CHECKS_KEY, HOLD_SPELLINGS, RESERVED
from okf_memory.git.worktrees import may_be_sparse, worktree_root
from okf_memory.locations import relative_path
from okf_memory.store.bundle_signs import is_declared_bundle
from okf_memory.store.discovery import is_whole_repository, repository_bundles
from okf_memory.store.scope_folders import local_bundle, user_bundle

# A key that resembles `governance`, and then a value such as `hold` or `"On hold"`.
_HOLD_LINE = rf"(?i)\b(?:g[ov]{{2}}\w+|tier)\W+(?:on\W*)?(?:{'|'.join(HOLD_SPELLINGS)})"
_CHECKS_LINE = rf"(?m)^\W*{CHECKS_KEY}\W*?:"
_DEPRECATED_LINE = r"(?m)^status:\W*deprecated"
# A key that resembles `code_refs`, and what follows it until the next key or the closing fence.
_REFS = r"(?ims)^\W*code.?refs?\W*?:(.*?)(?=^\w|^---|\Z)"


class RoughHolds:
    """The files that look like holds, in the user's bundles and those around some folders."""

    def __init__(self, *folders: str) -> None:
        self.places: list[str] = []  # those files, and whatever could not be looked into
        self.checked: list[str] = []  # the files that seem to have checks
        self._refs: list[tuple[str, str, str]] = []  # each after its file and its root
        bundles = {}
        for folder in map(os.path.realpath, folders):
            bundles.update(self._bundles_above(folder))
        for bundle, root in bundles.items():
            for parent, subfolders, names in os.walk(bundle, onerror=self._note_unreadable):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                for name in names:
                    if name.lower().endswith((".md", ".markdown")) and name not in RESERVED:
                        self._read(os.path.join(parent, name), root)

    def that_name(self, path: str) -> list[str]:
        """The files with a ref that seems to match the real path `path`."""
        files = set()
        for file, root, ref in self._refs:
            name = relative_path(path, root)
            if fnmatchcase(name, ref) or fnmatchcase(name, f"{ref}/*"):
                files.add(file)
        return sorted(files)

    def _bundles_above(self, folder: str) -> dict[str, str]:
        """The root at which refs start, by bundle."""
        root = worktree_root(folder) or folder
        found = {user_bundle(): root, local_bundle(root): root}
        if may_be_sparse(root):
            self.places.append("the files that are not checked out")
        with suppress(ImportError, OkfError):  # a setting may need a package, or be faulty
            if worktree_root(root):
                for package_bundle in repository_bundles(root):
                    found[os.path.normpath(os.path.join(root, package_bundle))] = root
        while True:
            for name in BUNDLE_NAMES:
                found[os.path.join(folder, name)] = worktree_root(folder) or folder
            if is_whole_repository(folder) and is_declared_bundle(folder):
                found[folder] = folder
            if folder == os.path.dirname(folder):
                break
            folder = os.path.dirname(folder)
        return {bundle: root for bundle, root in found.items() if os.path.isdir(bundle)}

    def _note_unreadable(self, error: OSError) -> None:
        self.places.append(error.filename)

    def _read(self, file: str, root: str) -> None:
        if not os.path.isfile(file):
            return
        try:
            with open(file, "rb") as stream:
                content = stream.read(limits.CONCEPT_BYTES)
        except OSError:
            self.places.append(file)
            return
        # Without its NUL bytes, the ASCII in UTF-16 reads as it does in UTF-8.
        text = content.replace(b"\0", b"").decode(errors="replace")
        if re.search(_DEPRECATED_LINE, text):
            return
        if re.search(_CHECKS_LINE, text):
            self.checked.append(file)
        if not re.search(_HOLD_LINE, text):
            return
        self.places.append(file)
        for refs in re.findall(_REFS, text):
            for word in re.findall(r"""[^\s,"'\[\]]+""", refs):
                path, _, _ = word.partition("#")
                ref = path.removeprefix("./").strip("/").replace("**/", "*")
                self._refs.append((file, root, ref))
