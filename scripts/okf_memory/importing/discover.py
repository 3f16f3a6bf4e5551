"""Which files a folder has to import, and what kind of source each is."""

import os
import posixpath
import re
from collections.abc import Iterator

from okf_memory.codebase.path_kinds import GIT_PACKAGE_AND_CACHE_FOLDERS
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources import (
    auto_memory,
    decision_records,
    package_manifests,
    rule_files,
    skill_folders,
)
from okf_memory.locations import relative_path
from okf_memory.requests.imports import SourceKind

MARKDOWN_EXTENSIONS = (".md", ".mdc", ".mdx", ".markdown")

_ROOT_README = r"(?i)readme(\.(md|markdown|txt|rst))?"
_INSTRUCTIONS_NAME = (
    r"(?i:(AGENTS?|CLAUDE|GEMINI)(\.local|\.override)?\.md)"
    r"|copilot-instructions\.md|\.(cursor|windsurf|cline)rules"
)
_LOWER_CASE_NAMES = ("agent.md", "agents.md", "claude.md", "gemini.md")


def is_instructions(path: str) -> bool:
    """Whether `path` is a file that an agent always loads, such as AGENTS.md."""
    name = posixpath.basename(path)
    if "/" in path and name in _LOWER_CASE_NAMES:
        # docs/agents.md is a page about agents.
        return False
    return bool(re.fullmatch(_INSTRUCTIONS_NAME, name))


def is_root_readme(path: str) -> bool:
    return bool(re.fullmatch(_ROOT_README, path))


def kind_by_path(path: str) -> SourceKind | None:
    """The kind of a file, if its path alone tells."""
    if is_instructions(path):
        return "instructions"
    if path.endswith(".mdc"):
        return "rules"
    if rule_files.is_rule_file(path):
        return "rules"
    if path.endswith(MARKDOWN_EXTENSIONS) and re.search(decision_records.FOLDER_PATTERN, path):
        return "adr"
    return None


def kind_of(source: Source) -> SourceKind:
    """The kind of a file, as told from its path, the files beside it and its text."""
    by_path = kind_by_path(source.path or source.name)
    if by_path in ("instructions", "rules"):
        return by_path
    # The name of a file outside the repository may start below its rules folder.
    if by_path is None and re.search(rule_files.FOLDER_PATTERN, source.file.replace("\\", "/")):
        return "rules"
    if package_manifests.is_manifest(posixpath.basename(source.name)):
        return "starter"
    if skill_folders.folder_of(source):
        return "skill"
    if auto_memory.is_memory(source):
        return "memory"
    if by_path == "adr" or decision_records.is_record(source):
        return "adr"
    return "markdown"


def starter_files(paths: list[str]) -> list[str]:
    """The README and the package manifests among `paths`."""
    return [path for path in paths if is_root_readme(path) or package_manifests.is_manifest(path)]


def files_below(folder: str, bundle_path: str | None) -> Iterator[str]:
    """Each file's path from `folder`.

    The bundle, installed packages and other repositories are left out.
    """
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if _may_enter(parent, name, bundle_path))
        for name in sorted(names):
            yield relative_path(os.path.join(parent, name), folder)


def _may_enter(parent: str, name: str, bundle_path: str | None) -> bool:
    folder = os.path.join(parent, name)
    if name in GIT_PACKAGE_AND_CACHE_FOLDERS or folder == bundle_path:
        return False
    is_other_repository = os.path.exists(os.path.join(folder, ".git"))
    return not is_other_repository
