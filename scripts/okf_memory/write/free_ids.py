"""Checking that a new or moved concept can take an id, on every kind of file system."""

import os
import posixpath

from okf_memory.disk.spelling import stored_path
from okf_memory.errors import Refusal
from okf_memory.format.ids import check_new_id
from okf_memory.locations import fold_name
from okf_memory.requests.advice import BLANK_TEXT, suggest
from okf_memory.requests.writes import ConceptFields, UpdateRequest
from okf_memory.write.staging import Staging


def check_id_is_free(staging: Staging, concept_id: str) -> None:
    """Refuse an id that is malformed or in use, or whose path leads through a link.

    Names that differ only in case, or in how accents are encoded, are one on macOS or Windows.
    So `Notes/a` is refused where there is a folder `notes`.
    """
    check_new_id(concept_id)
    file_path = f"{concept_id}.md"
    folder = ""
    for name in file_path.split("/"):
        wanted = posixpath.join(folder, name)
        existing = _find_same_name(staging, folder, name)
        if wanted == file_path and staging.exists(existing):
            address = staging.bundle.address(existing.removesuffix(".md"))
            change_it = suggest(UpdateRequest(address, ConceptFields(description=BLANK_TEXT)))
            raise Refusal(
                f"Concept '{address}' already exists. Choose another id, or change it: {change_it}"
            )
        if existing != wanted:
            raise Refusal(f"'{wanted}' and '{existing}' are one folder on macOS. Use '{existing}'.")
        if os.path.islink(os.path.join(staging.bundle.path, wanted)):
            raise Refusal(f"'{wanted}' is a link, which may lead outside the bundle. Use a folder.")
        folder = wanted


def _find_same_name(staging: Staging, folder: str, name: str) -> str:
    """The path of whatever in `folder` macOS would take for `name`, or else that of `name`."""
    path = posixpath.join(folder, name)
    if staging.exists(path):
        return stored_path(staging.bundle.path, path)
    folded_name = fold_name(name)
    for other_name in staging.names_in(folder):
        if fold_name(other_name) == folded_name:
            return posixpath.join(folder, other_name)
    return path
