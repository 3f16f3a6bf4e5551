"""Which files a source holds, what kind each is, and whose it is."""

import os
import posixpath
import re
from collections.abc import Iterator

from okf_memory.importing.notes import Source
from okf_memory.importing.sources import (
    auto_memory,
    decision_records,
    package_manifests,
    rule_files,
    skill_folders,
)
from okf_memory.locations import claude_folder, is_inside, relative_path

KINDS = ("instructions", "rules", "adr", "memory", "skill", "markdown", "starter")
MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
README = r"(?i)readme(\.(md|markdown|txt|rst))?"
_INSTRUCTIONS = (
    r"(?i:(AGENTS?|CLAUDE|GEMINI)(\.local|\.override)?\.md)"
    r"|copilot-instructions\.md|\.(cursor|windsurf|cline)rules"
)
_NOT_NOTES = (".git", ".venv", "node_modules", "__pycache__")


def is_instructions(path: str) -> bool:
    name = posixpath.basename(path)
    # docs/agents.md is a page about agents.
    return bool(re.fullmatch(_INSTRUCTIONS, name)) and not (
        "/" in path and re.fullmatch(r"(agents?|claude|gemini)\.md", name)
    )


def is_personal_name(path: str) -> bool:
    return path.lower().endswith((".local.md", ".local.mdc", "agents.override.md"))


def kind_by_path(path: str) -> str | None:
    if is_instructions(path):
        return "instructions"
    if path.endswith(".mdc") or (path.endswith(".md") and re.search(rule_files.FOLDER, path)):
        return "rules"
    return "adr" if path.endswith(MARKDOWN) and re.search(decision_records.FOLDER, path) else None


def kind_of(source: Source) -> str:
    by_path = kind_by_path(source.path or source.name)
    if by_path is None and re.search(rule_files.FOLDER, source.file.replace("\\", "/")):
        by_path = "rules"
    if by_path in ("instructions", "rules"):
        return by_path
    if package_manifests.is_manifest(posixpath.basename(source.name)):
        return "starter"
    if skill_folders.folder_of(source):
        return "skill"
    if auto_memory.is_memory(source):
        return "memory"
    return by_path or ("adr" if decision_records.is_record(source) else "markdown")


def starter_files(paths: list[str]) -> list[str]:
    return [
        path for path in paths if re.fullmatch(README, path) or package_manifests.is_manifest(path)
    ]


def files_below(folder: str, bundle: str | None) -> Iterator[str]:
    """Paths from `folder`, without the bundle, installed packages and other repositories."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if name not in _NOT_NOTES
            and os.path.join(parent, name) != bundle
            and not os.path.exists(os.path.join(parent, name, ".git"))
        )
        yield from (relative_path(os.path.join(parent, name), folder) for name in sorted(names))


def is_personal(source: Source, kind: str) -> bool:
    """What no option sends to the committed bundle."""
    is_users_own = is_inside(source.file, claude_folder()) and (
        is_instructions(os.path.basename(source.file)) or kind_of(source) == "rules"
    )
    is_about_user = auto_memory.type_of(source) in auto_memory.PERSONAL_TYPES and (
        kind == "memory" or auto_memory.is_memory(source)
    )
    names = (source.name, source.file)
    return is_users_own or is_about_user or any(map(is_personal_name, names))


def may_be_private(source: Source, kind: str, is_ignored: bool) -> bool:
    """What stays out of the committed bundle unless the user says otherwise."""
    in_claude_folder = not source.path and is_inside(source.file, claude_folder())
    is_outside_memory = not source.path and auto_memory.is_memory(source)
    if kind == "memory" or is_outside_memory or in_claude_folder:
        # Deeper down than the folder that was named, it may be any repository's memory.
        is_anyones = not source.path and source.name.count("/") > 1
        return is_anyones or auto_memory.type_of(source) not in auto_memory.SHARED_TYPES
    return is_ignored or (not source.path and kind_of(source) in ("instructions", "rules"))
