"""From what the user named to notes, each bound for a scope."""

import os
import posixpath
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from okf_memory.errors import CannotRun, Refusal
from okf_memory.git.ignore_rules import ignored_paths
from okf_memory.importing import discover
from okf_memory.importing.notes import (
    Note,
    Source,
    parse_source,
    read_text,
    without_home_slug,
    without_machine_paths,
)
from okf_memory.importing.sources import (
    auto_memory,
    decision_records,
    documents,
    instruction_files,
    package_manifests,
    rule_files,
    skill_folders,
)
from okf_memory.locations import claude_folder, display_path, is_inside, relative_path
from okf_memory.progress import with_progress

KnownSections = Callable[[Source], Collection[str]]


class Found(NamedTuple):
    source: Source
    kind: str
    scope: str


class Reader:
    def __init__(self, root: str, start: str, bundle: str | None) -> None:
        self.root, self.start, self.bundle = root, start, bundle
        self.skipped: list[str] = []  # each names a file and says why
        self.other_files = 0  # not Markdown

    def find(self, given: str, kind: str | None, scope: str | None) -> list[Found]:
        place = os.path.normpath(os.path.join(self.start, os.path.expanduser(given)))
        if given == auto_memory.NAME and not os.path.exists(place):
            place, kind = self._auto_memory(), "memory"
        real = os.path.realpath(place)
        if not (os.path.isdir(real) or os.path.isfile(real)):
            raise CannotRun(f"'{given}' is not a file or folder. Name one, or {auto_memory.NAME}.")
        if self.bundle and is_inside(real, self.bundle):
            raise Refusal(f"'{given}' is already in the bundle. Name a source outside it.")
        if os.path.isdir(real):
            paths = list(discover.files_below(real, self.bundle))
            if kind == "starter" or (not kind and real == self.root):
                paths, kind = discover.starter_files(paths), "starter"
            sources = self._read_folder(real, paths, kind)
        else:
            sources = [self._read(real, os.path.basename(place))]
        ignored = ignored_paths(self.root, [source.path for source in sources if source.path])
        # A link in the repository that leads out of it shows what no teammate has.
        escapes = is_inside(place, self.root) and not is_inside(real, self.root)
        found = []
        for source in sources:
            own_kind = kind or discover.kind_of(source)
            if source.path in ignored and kind == "starter":
                continue
            is_private = discover.may_be_private(
                source, own_kind, escapes or source.path in ignored
            )
            own_scope = scope or ("user" if is_private else "project")
            if own_scope == "project" and discover.is_personal(source, own_kind):
                own_scope = "user"
            if own_scope == "project":
                source = self._for_sharing(source)
            found.append(Found(source, own_kind, own_scope))
        return found

    def notes(self, found: list[Found], known: KnownSections) -> list[Note]:
        notes = decision_records.read([source for source, kind, _ in found if kind == "adr"])
        notes += auto_memory.read([source for source, kind, _ in found if kind == "memory"])
        for source, kind, _ in found:
            try:
                notes += _notes_of(source, kind, known)
            except Refusal as refusal:
                self.skipped.append(f"{display_path(source.file)}: {refusal}")
        return [note for note in notes if note.body.strip() or note.source.field("description")]

    def _auto_memory(self) -> str:
        folder = auto_memory.find_folder(self.root)
        if folder is None:
            raise CannotRun(
                "Claude Code has no auto memory for this repository under "
                f"{claude_folder()}. If it is elsewhere, name its folder."
            )
        return folder

    def _read_folder(self, folder: str, paths: list[str], kind: str | None) -> list[Source]:
        sources: dict[str, Source] = {}
        # These two are named differently on each machine, and often after the user.
        is_nameless = folder in (self.root, os.path.realpath(os.path.expanduser("~")))
        top = "" if is_nameless else os.path.basename(folder)
        bounds = self.root if is_inside(folder, self.root) else folder
        for path in with_progress(paths, "reading"):
            file = os.path.join(folder, path)
            real = os.path.realpath(file)
            is_text = path.lower().endswith(discover.MARKDOWN) or discover.is_instructions(path)
            if not (is_text or kind == "starter"):
                self.other_files += 1
            elif not (is_inside(real, bounds) and os.path.isfile(real)):
                self.skipped.append(
                    f"{display_path(file)} links outside the source, or is not a file."
                )
            elif real not in sources and not (self.bundle and is_inside(real, self.bundle)):
                try:
                    sources[real] = self._read(real, posixpath.join(top, path))
                except Refusal as refusal:
                    self.skipped.append(str(refusal))
                except OSError as error:
                    self.skipped.append(f"{display_path(file)}: {error.strerror}.")
        return list(sources.values())

    def _read(self, file: str, name: str) -> Source:
        path = relative_path(file, self.root) if is_inside(file, self.root) else ""
        if re.search("[\x00-\x1f\ud800-\udfff]", path + name):
            raise Refusal(f"The name {name!a} is not printable UTF-8. Rename the file.")
        return parse_source(file, path, name, read_text(file, display_path(file)))

    def _for_sharing(self, source: Source) -> Source:
        text = f"---\n{source.head}---\n{source.body}" if source.head else source.body
        shared = without_machine_paths(text, self.root, any_home=not source.path)
        source = source._replace(name=without_home_slug(source.name))
        if shared == text:
            return source
        return parse_source(*source[:3], shared)._replace(secrets=source.secrets)


def _notes_of(source: Source, kind: str, known: KnownSections) -> list[Note]:
    if kind == "instructions":
        return list(instruction_files.read(source, known(source)))
    if kind == "starter" and package_manifests.is_manifest(posixpath.basename(source.name)):
        return [package_manifests.read(source)]
    if kind == "starter":
        return list(instruction_files.by_section(source, "project", "Reference", known(source)))
    read = {"rules": rule_files.read, "skill": skill_folders.read, "markdown": documents.read}.get(
        kind
    )
    return [read(source)] if read else []
