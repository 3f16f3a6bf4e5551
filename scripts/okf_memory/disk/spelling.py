"""One file under several names, on a disk that ignores case or how accents are encoded.

That is a property of the disk, not of the system, so the disk is asked. `os.path.realpath` does
this on Windows only.
"""

import os
from collections.abc import Iterable

from okf_memory.locations import fold_name, is_same_folder


def stored_path(folder: str, path: str) -> str:
    """`path`, which leads from `folder` with forward slashes, spelled as the disk lists it.

    The part of it that does not exist stays as it is.
    """
    names = []
    for name in path.split("/"):
        names.append(_stored_name(folder, name))
        folder = os.path.join(folder, name)
    return "/".join(names)


def stored_real_path(path: str) -> str:
    """The one name of the file that `path` opens, however it is spelled or linked."""
    drive, rest = os.path.splitdrive(os.path.realpath(path))
    top = drive + os.sep
    below_top = rest.replace(os.sep, "/").lstrip("/")
    return os.path.normpath(top + stored_path(top, below_top))


def distinct_folders(folders: Iterable[str]) -> list[str]:
    """Each of these real paths once, in the spelling that comes first."""
    distinct: list[str] = []
    for folder in folders:
        if not any(is_same_folder(folder, known) for known in distinct):
            distinct.append(folder)
    return distinct


def _stored_name(folder: str, name: str) -> str:
    # A disk that tells cases apart seldom has both, and so is spared the listing.
    if name.isascii() and not os.access(os.path.join(folder, name.swapcase()), os.F_OK):
        return name
    if not os.path.lexists(os.path.join(folder, name)):
        return name
    try:
        listed = os.listdir(folder)
    except OSError:
        return name
    if name in listed:
        return name
    folded = fold_name(name)
    return next((other for other in listed if fold_name(other) == folded), name)
