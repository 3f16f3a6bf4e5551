"""Choosing the folder of a new bundle, so that it takes over nothing of the project's own."""

import os

from okf_memory.errors import Refusal
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.locations import display_path, is_inside, okf_command
from okf_memory.store.bundle_signs import is_bundle, visible_names


def new_bundle_folder(root: str) -> str:
    """The first of the names for a bundle that is free in `root`, or else the last of them."""
    for name in BUNDLE_NAMES:
        path = os.path.join(root, name)
        # Discovery follows no link out of the repository, so a bundle there would be lost.
        stays_inside = is_inside(os.path.realpath(path), os.path.realpath(root))
        if stays_inside and _occupant_of(path) is None:
            return name
    return BUNDLE_NAMES[-1]


def note_on_place(bundle: str) -> str | None:
    """Why a new bundle did not get the usual name, or None if it did."""
    name = os.path.basename(bundle)
    if name == BUNDLE_NAMES[0]:
        return None
    return (
        f"The project uses the name '{BUNDLE_NAMES[0]}' for something else, which is left alone. "
        f"The bundle is in {name}/ instead."
    )


def refuse_foreign_folder(path: str) -> None:
    """Refuse to make a bundle of a folder that has a bundle's name but is the project's own.

    A folder of any other name can only have been chosen on purpose.
    """
    path = os.path.abspath(path)
    if os.path.basename(path).lower() not in BUNDLE_NAMES or is_bundle(path):
        return
    occupant = _occupant_of(path)
    if occupant is None:
        return
    shown = display_path(path)
    cause = f"'{shown}' has other files in it, and is not a bundle."
    if occupant != os.path.basename(path):
        cause = f"'{shown}' and '{occupant}' are one name on macOS and Windows."
    raise Refusal(
        f"{cause} Name no folder, and {okf_command('init')} finds the bundle or a free place. "
        f"If the user wants it to be this one: {okf_command('init', shown, '--adopt')}"
    )


def _occupant_of(path: str) -> str | None:
    """The name of what is in the way of a new bundle at `path`. An empty folder is not."""
    parent, name = os.path.split(path)
    if not os.path.isdir(parent):
        return None
    for sibling in os.listdir(parent):
        # On a teammate's disk, `Knowledge` and `knowledge` may be one folder.
        if sibling != name and sibling.lower() == name.lower():
            return sibling
    is_empty_folder = os.path.isdir(path) and not visible_names(path)
    if os.path.lexists(path) and not is_empty_folder:
        return name
    return None
