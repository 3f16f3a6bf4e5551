"""Whether each client's own instruction file leads to AGENTS.md."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.agents_md.lint.findings import ERROR, WARNING, Finding
from okf_memory.disk.files import read_any_text
from okf_memory.format.code_blocks import without_code
from okf_memory.locations import display_path, okf_command, relative_path

# While any of these exists, Claude Code does not read AGENTS.md of its own accord.
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT_HOPS = 4


class Client(NamedTuple):
    name: str
    path: str
    target: str


CLAUDE = Client("Claude Code", "CLAUDE.md", "AGENTS.md")
CLIENTS = (
    CLAUDE,
    Client("Cursor", ".cursorrules", "AGENTS.md"),
    Client("Windsurf", ".windsurfrules", "AGENTS.md"),
    Client("GitHub Copilot", ".github/copilot-instructions.md", "../AGENTS.md"),
)


def is_same_file(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


def is_link_as_text(file: str, target: str) -> bool:
    """Whether git checked out a symlink as a file that holds its target, as on Windows."""
    return read_any_text(file) == target


def imports(file: str, agents_file: str, hops: int = _IMPORT_HOPS) -> bool:
    """Whether Claude Code, loading `file`, also loads `agents_file`."""
    if is_same_file(file, agents_file):
        return True
    names = (
        set(re.findall(r"(?<!\S)@(\S+\.md)(?!\S)", without_code(read_any_text(file))))
        if hops
        else ()
    )
    folder = os.path.dirname(file)
    return any(imports(os.path.join(folder, name), agents_file, hops - 1) for name in names)


def hiding_files(agents_file: str) -> Iterator[Finding]:
    folder = os.path.dirname(agents_file)
    files = list(filter(os.path.isfile, (os.path.join(folder, name) for name in _CLAUDE_FILES)))
    whole = read_any_text(agents_file).strip()
    if not files or any(
        imports(file, agents_file) or whole in read_any_text(file) for file in files
    ):
        return
    file, name = files[0], relative_path(files[0], folder)
    target = relative_path(agents_file, os.path.dirname(file))
    fix = f"Add the line @{target} to {name}"
    if is_link_as_text(file, target):
        fix = f"It is a symlink checked out as text. Commit a real file that says @{target}"
    elif name == CLAUDE.path:
        root = [] if display_path(folder) == "." else ["--root", display_path(folder)]
        fix += f", or run: {okf_command('agents', 'link', '--force', *root)}"
    # An agent that is told of AGENTS.md may still go and read it.
    severity = WARNING if any("AGENTS.md" in read_any_text(file) for file in files) else ERROR
    yield Finding("AGT-007", severity, 1, f"Claude Code loads {name} instead of this file. {fix}")
