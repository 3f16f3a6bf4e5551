"""Choosing a source file's scope, so that personal notes stay out of the committed bundle."""

import os

from okf_memory.clients.claude_code.settings_layers import claude_folder
from okf_memory.importing.discover import is_instructions, kind_of
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources import auto_memory
from okf_memory.locations import is_inside
from okf_memory.requests.imports import ImportScope, SourceKind

_PERSONAL_ENDINGS = (".local.md", ".local.mdc", "agents.override.md")


def choose_scope(
    source: Source, kind: SourceKind, requested: ImportScope | None, teammates_lack_it: bool
) -> ImportScope:
    """The scope for a file. `teammates_lack_it` if git ignores it, or a link leads out to it."""
    if requested in ("user", "local"):
        return requested
    if requested is None and _may_be_private(source, kind, teammates_lack_it):
        return "user"
    if _is_personal(source, kind):
        return "user"
    return "project"


def _may_be_private(source: Source, kind: SourceKind, teammates_lack_it: bool) -> bool:
    """Whether the file stays out of the committed bundle unless the user says otherwise."""
    is_outside = not source.path
    if _may_be_auto_memory(source, kind):
        # Deeper down than the folder that was named, it may be any repository's memory.
        if is_outside and source.name.count("/") > 1:
            return True
        return auto_memory.type_of(source) not in auto_memory.SHARED_TYPES
    if teammates_lack_it:
        return True
    return is_outside and kind_of(source) in ("instructions", "rules")


def _may_be_auto_memory(source: Source, kind: SourceKind) -> bool:
    """Whether to treat the file as auto memory, whatever kind it is imported as."""
    if kind == "memory":
        return True
    if source.path:
        return False
    return auto_memory.is_memory(source) or is_inside(source.file, claude_folder())


def _is_personal(source: Source, kind: SourceKind) -> bool:
    """Whether the file stays out of the committed bundle whatever the options say."""
    return _is_users_own_rule(source) or _is_about_user(source, kind) or _has_personal_name(source)


def _is_users_own_rule(source: Source) -> bool:
    """Whether the file is ~/.claude/CLAUDE.md, or one of the rule files beside it."""
    if not is_inside(source.file, claude_folder()):
        return False
    return is_instructions(os.path.basename(source.file)) or kind_of(source) == "rules"


def _is_about_user(source: Source, kind: SourceKind) -> bool:
    if auto_memory.type_of(source) not in auto_memory.PERSONAL_TYPES:
        return False
    return kind == "memory" or auto_memory.is_memory(source)


def _has_personal_name(source: Source) -> bool:
    """Whether the file, or the link that led to it, has a name such as CLAUDE.local.md."""
    return any(name.lower().endswith(_PERSONAL_ENDINGS) for name in (source.name, source.file))
