"""Notes on the packages whose holds or constraints name files outside them.

A hook cannot afford to open every package's bundle. So a bundle that has such rules leaves a note
whenever its cache is updated, and a hook opens it only for the folders that the note names.
"""

import json
import os
import zlib
from contextlib import suppress

from okf_memory.disk.files import replace_file
from okf_memory.errors import CannotRun
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.locations import relative_path
from okf_memory.store.cache import ConceptCache
from okf_memory.store.discovery import far_rules_folder, known_bundles, repository_bundles


def note_far_rules(root: str, folder: str, package: str, cache: ConceptCache) -> None:
    """Write or remove the note of the bundle `folder`, which is `package`'s."""
    patterns = []
    for _, tier, texts in cache.bindings():
        if tier != "context":
            refs = parse_refs(texts).values()
            patterns += [ref.pattern for ref in refs if ref.leaves(package)]
    notes = far_rules_folder(root)
    file = os.path.join(notes, f"{zlib.crc32(os.fsencode(folder)):08x}.json")
    with suppress(OSError):
        if patterns:
            os.makedirs(notes, exist_ok=True)
            replace_file(file, json.dumps([folder, patterns]).encode())
        else:
            os.remove(file)
            os.rmdir(notes)  # if it is empty, so that hooks stop looking


def bundles_reaching(folder: str, root: str) -> list[str]:
    """The packages' bundles that have noted a rule which may match a file in `folder`."""
    name = relative_path(os.path.realpath(folder), root)
    noted = set()
    for bundle, patterns in _read_notes(far_rules_folder(root)):
        refs = [Ref(pattern, "") for pattern in patterns]
        if any(ref.matches(name) or ref.may_match_in(name) for ref in refs):
            noted.add(bundle)
    if not noted:
        return []
    # A note may be a sample's, or that of a bundle which has gone.
    try:
        counted = repository_bundles(root)
    except CannotRun:
        counted, _ = known_bundles(root)
    paths = [os.path.realpath(os.path.join(root, each)) for each in counted if each in noted]
    return [path for path in paths if os.path.isdir(path)]


def _read_notes(notes_folder: str) -> list[tuple[str, list[str]]]:
    notes = []
    with suppress(OSError), os.scandir(notes_folder) as entries:
        for entry in entries:
            with suppress(OSError, ValueError, TypeError), open(entry.path, "rb") as file:
                bundle, patterns = json.loads(file.read())
                notes.append((bundle, patterns))
    return notes
