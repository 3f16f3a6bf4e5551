"""Lint, start and link an AGENTS.md. Results have the Go tool's keys."""

import os
import shutil
from typing import Any

from okf_memory import limits
from okf_memory.agents_md.client_files import (
    CLAUDE,
    CLIENTS,
    Client,
    imports,
    is_link_as_text,
    is_same_file,
)
from okf_memory.agents_md.lint.all_rules import lint_text
from okf_memory.agents_md.lint.findings import ERROR
from okf_memory.agents_md.managed_block import find_block, with_block
from okf_memory.agents_md.token_budget import FILE_TOKENS
from okf_memory.disk.files import replace_file
from okf_memory.errors import Refusal
from okf_memory.format.text import newline_of, one_line
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import (
    display_path,
    is_inside,
    nearest_folder_with,
    okf_command,
    pack_folder,
)

Result = dict[str, Any]

DOMAIN_RULES = {
    "software": (
        "Run the tests that cover a change before you call it done.",
        "Ask before you add a dependency.",
    ),
    "research": (
        "Give the source of every claim, and cite only what you have read.",
        "Keep what was observed apart from what is inferred.",
    ),
    "legal": (
        "Name the jurisdiction, provision and date behind every statement of law.",
        "Keep client names and privileged material out of this repository.",
    ),
    "coaching": (
        "Refer to clients by pseudonym, and record nothing that identifies them.",
        "Keep a client's own words apart from your reading of them.",
    ),
    "books": (
        "Give the edition and chapter of every quotation.",
        "Warn before you reveal a plot's turns or ending.",
    ),
}


def default_root() -> str:
    """The nearest folder with an AGENTS.md in this worktree, or else its root."""
    here = os.getcwd()
    found = nearest_folder_with(here, "AGENTS.md", ".git") if worktree_root(here) else None
    return found or here


def lint(
    path: str, *, strict: bool = False, budget: int | None = None, file_budget: int = FILE_TOKENS
) -> Result:
    file = os.path.abspath(os.path.join(path, "AGENTS.md") if os.path.isdir(path) else path)
    stats, findings = lint_text(_read(file), file, budget, file_budget)
    errors = sum(finding.severity == ERROR for finding in findings)
    return {
        "path": display_path(file),
        "passed": not (findings if strict else errors),
        "error_count": errors,
        "warn_count": len(findings) - errors,
        "findings": [_without_blanks(finding._asdict()) for finding in findings],
        "token_stats": stats._asdict(),
    }


def init(root: str, *, domain: str = "software", name: str = "", force: bool = False) -> Result:
    """Create AGENTS.md, or give an existing one the managed block."""
    file = os.path.abspath(os.path.join(root, "AGENTS.md"))
    block = _read(os.path.join(pack_folder(), "templates", "agents-block.md"))
    result = {"status": "success", "path": display_path(file)}
    if not os.path.exists(file):
        title = one_line(name) or os.path.basename(os.path.dirname(file))
        rules = "".join(f"- {rule}\n" for rule in DOMAIN_RULES[domain])
        os.makedirs(root, exist_ok=True)
        _write(file, with_block(f"# Instructions for agents in {title}\n\n{rules}", block), root)
        return {**result, "action": "created"}
    old = _read(file)
    new = with_block(old, block)
    if new == old:
        return {**result, "action": "unchanged"}
    if find_block(old) is None:
        _write(file, new, root)
        return {**result, "action": "added"}
    if not force:
        command = okf_command("agents", "init", "--force", "--root", display_path(root))
        raise Refusal(
            f"{display_path(file)} has a managed block with other text. "
            f"To replace it and keep a copy of the file, run: {command}"
        )
    backup = f"{file}.bak"
    while os.path.lexists(backup):
        backup += ".bak"
    shutil.copy(_confined(file, root), backup)
    _write(file, new, root)
    return {**result, "action": "replaced", "backup": display_path(backup)}


def link_statuses(root: str) -> list[Result]:
    _read(os.path.join(root, "AGENTS.md"))
    return [_status(root, client) for client in CLIENTS]


def link(root: str, *, force: bool = False) -> list[Result]:
    results = []
    for client, status in zip(CLIENTS, link_statuses(root), strict=True):
        error = ""
        if not status["is_valid"]:
            try:
                _link(root, client, status, force)
            except Refusal as refusal:
                error = str(refusal)
        created = not (status["is_valid"] or error)
        result = {"tool_name": client.name, "path": client.path, "target": client.target}
        outcome = {"created": created, "overwritten": created and status["is_symlink"]}
        results.append(_without_blanks({**result, **outcome, "error": error}))
    return results


def check(
    root: str, *, strict: bool = False, budget: int | None = None, file_budget: int = FILE_TOKENS
) -> Result:
    """The lint, and no symlink gone astray. A project need not have every client's file."""
    file = os.path.join(root, "AGENTS.md")
    report = lint(file, strict=strict, budget=budget, file_budget=file_budget)
    links = [status for status in link_statuses(root) if status["exists"]]
    astray = any(status["is_symlink"] and not status["is_valid"] for status in links)
    return {**report, "passed": report["passed"] and not astray, "links": links}


def _status(root: str, client: Client) -> Result:
    file, agents_file = os.path.join(root, client.path), os.path.join(root, "AGENTS.md")
    exists, is_symlink = os.path.lexists(file), os.path.islink(file)
    actual = os.readlink(file) if is_symlink else ""
    if (imports if client is CLAUDE else is_same_file)(file, agents_file):
        problem = ""
    elif not exists:
        problem = (
            f"It does not exist. Run: {okf_command('agents', 'link', '--root', display_path(root))}"
        )
    elif is_link_as_text(file, client.target):
        problem = "It is a symlink checked out as text. Set git's core.symlinks and clone again."
    elif is_symlink or client is CLAUDE:
        cause = f"It points to {actual}" if is_symlink else "It does not import AGENTS.md"
        command = okf_command("agents", "link", "--force", "--root", display_path(root))
        problem = f"{cause}. Run: {command}"
    else:
        problem = "It is a real file. To link it, move its text into AGENTS.md and delete it."
    status = {
        "tool_name": client.name,
        "tool_path": client.path,
        "expected_target": client.target,
        "actual_target": actual,
        "exists": exists,
        "is_symlink": is_symlink,
        "is_valid": not problem,
        "error_message": problem,
    }
    return _without_blanks(status)


def _link(root: str, client: Client, status: Result, force: bool) -> None:
    file = os.path.join(root, client.path)
    if status["exists"] and not force:
        raise Refusal(status["error_message"])
    if status["exists"] and not status["is_symlink"]:
        if client is not CLAUDE or is_link_as_text(file, client.target):
            raise Refusal(status["error_message"])
        text = _read(file)
        line_end = newline_of(text)
        gap = line_end if text.endswith("\n") else line_end * 2
        _write(file, f"{text}{gap}@AGENTS.md{line_end}", root)
        return
    os.makedirs(_confined(os.path.dirname(file), root), exist_ok=True)
    if status["is_symlink"]:
        os.unlink(file)
    try:
        os.symlink(os.path.normpath(client.target), file)
    except OSError as error:
        if client is not CLAUDE:
            raise Refusal(f"{error.strerror}. On Windows, symlinks need Developer Mode.") from None
        _write(file, "@AGENTS.md\n", root)


def _without_blanks(fields: Result) -> Result:
    return {key: value for key, value in fields.items() if value != ""}


def _read(file: str) -> str:
    if not os.path.isfile(file):
        command = okf_command(
            "agents", "init", "--root", display_path(os.path.dirname(os.path.abspath(file)))
        )
        raise Refusal(
            f"There is no file {display_path(file)}. To start an AGENTS.md, run: {command}"
        )
    size = os.path.getsize(file)
    limits.enforce(
        f"The size of {display_path(file)}", size, limits.CONCEPT_BYTES, "Shorten the file."
    )
    try:
        with open(file, encoding="utf-8", newline="") as stream:
            return stream.read()
    except UnicodeDecodeError:
        raise Refusal(
            f"{display_path(file)} is not UTF-8. Save it as UTF-8 and try again."
        ) from None


def _confined(path: str, root: str) -> str:
    real, real_root = os.path.realpath(path), os.path.realpath(root)
    if not is_inside(real, worktree_root(real_root) or real_root):
        raise Refusal(
            f"{display_path(path)} leads out of the project, to {real}. Remove that symlink."
        )
    return real


def _write(file: str, text: str, root: str) -> None:
    """Through a symlink, if `file` is one."""
    replace_file(_confined(file, root), text.encode())
