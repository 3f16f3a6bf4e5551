"""`okf agents link`: make each client's own instruction file lead to AGENTS.md."""

import os
from typing import NotRequired, TypedDict

from okf_memory.agents_md.agents_file import (
    AGENTS_MD,
    agents_command,
    read_instructions,
    real_path_in_project,
    write_instructions,
)
from okf_memory.agents_md.copies import is_copy, lines_missing_from
from okf_memory.clients.client import InstructionFile
from okf_memory.clients.instruction_imports import is_link_as_text, leads_to
from okf_memory.clients.registry import INSTRUCTION_FILES
from okf_memory.disk.durable import flush_folders, make_folders
from okf_memory.disk.files import make_symlink, read_any_text
from okf_memory.errors import Refusal
from okf_memory.format.text import newline_of
from okf_memory.locations import display_path

_IMPORT_LINE = f"@{AGENTS_MD}"


class LinkStatus(TypedDict):
    """Whether one client's file leads to AGENTS.md, with the Go tool's keys."""

    tool_name: str
    tool_path: str
    expected_target: str
    actual_target: NotRequired[str]  # only of a symlink
    exists: bool
    is_symlink: bool
    is_valid: bool
    error_message: NotRequired[str]  # only if it is not valid


class LinkResult(TypedDict):
    """What `link` did about one client's file, with the Go tool's keys."""

    tool_name: str
    path: str
    target: str
    created: bool
    overwritten: bool  # a symlink was repointed
    error: NotRequired[str]  # why it is still not linked


def link_statuses(root: str) -> list[LinkStatus]:
    """The status of each client's file in the folder `root`, which must have an AGENTS.md."""
    read_instructions(os.path.join(root, AGENTS_MD))  # only to refuse one that is missing or unfit
    return [_status_of(root, client_file) for client_file in INSTRUCTION_FILES]


def link(root: str, *, force: bool) -> list[LinkResult]:
    """Link each client's file that can be linked. One that cannot does not stop the others."""
    results = []
    for client_file, status in zip(INSTRUCTION_FILES, link_statuses(root), strict=True):
        result: LinkResult = {
            "tool_name": client_file.client_name,
            "path": client_file.path,
            "target": client_file.target,
            "created": False,
            "overwritten": False,
        }
        if not status["is_valid"]:
            try:
                _link_one(root, client_file, status, force)
            except Refusal as refusal:
                result["error"] = str(refusal)
            else:
                result["created"] = True
                result["overwritten"] = status["is_symlink"]
        results.append(result)
    return results


def _status_of(root: str, client_file: InstructionFile) -> LinkStatus:
    file = os.path.join(root, client_file.path)
    status: LinkStatus = {
        "tool_name": client_file.client_name,
        "tool_path": client_file.path,
        "expected_target": client_file.target,
        "actual_target": "",  # set or removed below; it is here to keep the order of the keys
        "exists": os.path.lexists(file),
        "is_symlink": os.path.islink(file),
        "is_valid": leads_to(file, os.path.join(root, AGENTS_MD), client_file.can_import),
    }
    if _is_copy(root, client_file) and not _lines_lacking(root, client_file):
        status["is_valid"] = True
    if status["is_symlink"]:
        status["actual_target"] = os.readlink(file)
    else:
        del status["actual_target"]
    if not status["is_valid"]:
        status["error_message"] = _why_not_linked(root, client_file)
    return status


def _is_copy(root: str, client_file: InstructionFile) -> bool:
    """Whether a file that could import AGENTS.md repeats it, so that an import would double it."""
    file = os.path.join(root, client_file.path)
    if not client_file.can_import or os.path.islink(file):
        return False
    return is_copy(read_any_text(file), read_any_text(os.path.join(root, AGENTS_MD)))


def _lines_lacking(root: str, client_file: InstructionFile) -> int:
    """How many lines of AGENTS.md the client's file lacks."""
    text = read_any_text(os.path.join(root, client_file.path))
    return len(lines_missing_from(text, read_any_text(os.path.join(root, AGENTS_MD))))


def _why_not_linked(root: str, client_file: InstructionFile) -> str:
    """The reason why a client's file does not lead to AGENTS.md, and the next step."""
    file = os.path.join(root, client_file.path)
    if not os.path.lexists(file):
        return f"It does not exist. Run: {agents_command(root, 'link')}"
    if is_link_as_text(file, client_file.target):
        return "It is a symlink checked out as text. Set git's core.symlinks and clone again."
    force_command = agents_command(root, "link", "--force")
    if os.path.islink(file):
        return f"It points to {os.readlink(file)}. Run: {force_command}"
    if _is_copy(root, client_file):
        return (
            f"It is a copy of AGENTS.md that lacks {_lines_lacking(root, client_file)} of its "
            f"lines. Copy them, or put {_IMPORT_LINE} in place of the copied text."
        )
    if client_file.can_import:
        return f"It does not import AGENTS.md. Run: {force_command}"
    return "It is a real file. To link it, move its text into AGENTS.md and delete it."


def _link_one(root: str, client_file: InstructionFile, status: LinkStatus, force: bool) -> None:
    """Link a file that is not linked yet, or refuse. A real file's text is never lost."""
    file = os.path.join(root, client_file.path)
    if status["exists"] and not force:
        raise Refusal(status["error_message"])
    if status["is_symlink"] or not status["exists"]:
        _make_symlink(root, client_file)
    elif is_link_as_text(file, client_file.target) or _is_copy(root, client_file):
        raise Refusal(status["error_message"])
    elif client_file.can_import:
        _append_import(root, file)
    else:
        raise Refusal(status["error_message"])


def _make_symlink(root: str, client_file: InstructionFile) -> None:
    """Create or repoint the symlink. Where the system has none, an import will do instead."""
    file = os.path.join(root, client_file.path)
    folder = real_path_in_project(os.path.dirname(file), root)
    try:
        make_folders(folder)
    except OSError as error:
        raise Refusal(
            f"The folder {display_path(folder)} cannot be made: {error.strerror}. "
            "Mend that and run the command again."
        ) from None
    if os.path.islink(file):
        os.unlink(file)
    try:
        make_symlink(client_file.target, file)
    except OSError as error:
        if not client_file.can_import:
            raise Refusal(f"{error.strerror}. On Windows, symlinks need Developer Mode.") from None
        write_instructions(file, f"{_IMPORT_LINE}\n", root)
    else:
        flush_folders([folder])


def _append_import(root: str, file: str) -> None:
    """Add the import of AGENTS.md to the end of `file`, as a paragraph of its own."""
    text = read_instructions(file)
    newline = newline_of(text)
    if not text.endswith("\n"):
        text += newline
    write_instructions(file, text + newline + _IMPORT_LINE + newline, root)
