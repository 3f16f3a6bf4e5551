"""Reading the files in the source that the user named, and giving each a kind and a scope."""

import os
import posixpath
import re
from typing import NamedTuple

from okf_memory.agents_md.managed_block import DamagedBlock
from okf_memory.clients.claude_code.auto_memory_folder import find_auto_memory_folder
from okf_memory.clients.claude_code.settings_layers import claude_folder
from okf_memory.errors import CannotRun, Refusal
from okf_memory.git.ignore_rules import ignored_paths
from okf_memory.importing import discover
from okf_memory.importing.machine_paths import prepare_for_sharing
from okf_memory.importing.privacy import choose_scope
from okf_memory.importing.source_file import Source, parse_source, read_source_text
from okf_memory.importing.sources import auto_memory
from okf_memory.importing.sources.rule_files import is_rule_file
from okf_memory.locations import display_path, is_inside, relative_path
from okf_memory.progress import with_progress
from okf_memory.requests.imports import ImportScope, SourceKind
from okf_memory.store.memory import Memory

# A control character, or the surrogate that Python puts for a byte that is not UTF-8.
_UNPRINTABLE = "[\x00-\x1f\ud800-\udfff]"


class FoundFile(NamedTuple):
    source: Source
    kind: SourceKind
    scope: ImportScope


class Reader:
    """Reads the files of one import, and keeps count of those that it leaves out."""

    def __init__(self, memory: Memory) -> None:
        project = memory.project_if_any()  # personal notes need none
        self._bundle_path = project.path if project else None
        self._root = memory.root
        self._start = memory.start
        self.skipped: list[str] = []  # each names a file and says why
        self.other_files = 0  # those that are not Markdown

    def find(
        self, given: str, kind: SourceKind | None, scope: ImportScope | None
    ) -> list[FoundFile]:
        """The files in `given`. `kind` and `scope` are the user's choices, if any."""
        place = os.path.normpath(os.path.join(self._start, os.path.expanduser(given)))
        if given == auto_memory.SOURCE_NAME and not os.path.exists(place):
            place = self._auto_memory_folder()
            kind = "memory"
        real_place = os.path.realpath(place)
        self._check_source(given, real_place)
        if kind is None and real_place == self._root:
            kind = "starter"
        if os.path.isdir(real_place):
            sources = self._read_folder(real_place, only_starter_files=kind == "starter")
        else:
            sources = [self._read_file(real_place, os.path.basename(place))]

        ignored = ignored_paths(self._root, [source.path for source in sources if source.path])
        if kind == "starter":
            sources = [source for source in sources if source.path not in ignored]
        # A link in the repository that leads out of it shows what no teammate has.
        leads_outside = is_inside(place, self._root) and not is_inside(real_place, self._root)
        files = []
        for source in sources:
            own_kind = kind or discover.kind_of(source)
            teammates_lack_it = leads_outside or source.path in ignored
            own_scope = choose_scope(source, own_kind, scope, teammates_lack_it)
            if own_scope == "project":
                source = prepare_for_sharing(source, self._root)
            files.append(FoundFile(source, own_kind, own_scope))
        return files

    def _auto_memory_folder(self) -> str:
        folder = find_auto_memory_folder(self._root)
        if folder is None:
            raise CannotRun(
                "Claude Code has no auto memory for this repository under "
                f"{claude_folder()}. If it is elsewhere, name its folder."
            )
        return folder

    def _check_source(self, given: str, real_place: str) -> None:
        if not (os.path.isdir(real_place) or os.path.isfile(real_place)):
            raise CannotRun(
                f"'{given}' is not a file or folder. Name one, or {auto_memory.SOURCE_NAME}."
            )
        if self._is_in_bundle(real_place):
            raise Refusal(f"'{given}' is already in the bundle. Name a source outside it.")

    def _is_in_bundle(self, path: str) -> bool:
        return self._bundle_path is not None and is_inside(path, self._bundle_path)

    def _read_folder(self, folder: str, *, only_starter_files: bool) -> list[Source]:
        """The files to import below `folder`, each once however many links lead to it."""
        paths = list(discover.files_below(folder, self._bundle_path))
        if only_starter_files:
            paths = discover.starter_files(paths)
        folder_name = self._name_of_folder(folder)
        boundary = folder  # which no link may cross
        if is_inside(folder, self._root):
            boundary = self._root

        sources: dict[str, Source] = {}
        for path in with_progress(paths, "reading"):
            file = os.path.join(folder, path)
            is_text = _is_markdown(path) or is_rule_file(file.replace(os.sep, "/"))
            if not (only_starter_files or is_text):
                self.other_files += 1
                continue
            real_file = os.path.realpath(file)
            if not (is_inside(real_file, boundary) and os.path.isfile(real_file)):
                reason = f"{display_path(file)} links outside the source, or is not a file."
                self.skipped.append(reason)
                continue
            if real_file in sources or self._is_in_bundle(real_file):
                continue
            try:
                sources[real_file] = self._read_file(real_file, posixpath.join(folder_name, path))
            except Refusal as refusal:
                self.skipped.append(str(refusal))
            except OSError as error:
                self.skipped.append(f"{display_path(file)}: {error.strerror}.")
        return list(sources.values())

    def _name_of_folder(self, folder: str) -> str:
        """The name of the folder being imported, with which the names of its files start."""
        home = os.path.realpath(os.path.expanduser("~"))
        if folder in (self._root, home):
            # These two are named differently on each machine, and often after the user.
            return ""
        return os.path.basename(folder)

    def _read_file(self, file: str, name: str) -> Source:
        path = ""
        if is_inside(file, self._root):
            path = relative_path(file, self._root)
        if re.search(_UNPRINTABLE, path + name):
            raise Refusal(f"The name {name!a} is not printable UTF-8. Rename the file.")
        text = read_source_text(file, display_path(file))
        try:
            return parse_source(file, path, name, text)
        except DamagedBlock as damage:
            raise Refusal(f"{display_path(file)}: {damage}") from None


def _is_markdown(path: str) -> bool:
    """Whether the file is Markdown. Some instructions files, such as .cursorrules, do not say."""
    return path.lower().endswith(discover.MARKDOWN_EXTENSIONS) or discover.is_instructions(path)
