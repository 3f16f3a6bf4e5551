"""Files that Claude Code loads instead of AGENTS.md, so that it never sees what is there."""

import os
from collections.abc import Iterator

from okf_memory.agents_md.agents_file import AGENTS_MD, agents_command
from okf_memory.agents_md.copies import is_copy, lines_missing_from
from okf_memory.agents_md.lint import rule_table
from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.clients.instruction_imports import is_link_as_text, leads_to
from okf_memory.disk.files import read_any_text
from okf_memory.findings import Finding
from okf_memory.locations import display_path, okf_command, relative_path

# The one of Claude Code's files that `okf agents link` can mend.
_LINKED_FILE = "CLAUDE.md"


def hiding_file_findings(agents_file: str) -> Iterator[Finding]:
    """A finding if Claude Code has files of its own, and none imports or copies `agents_file`."""
    folder = os.path.dirname(agents_file)
    candidates = [os.path.join(folder, name) for name in CLAUDE_MD_FILES]
    files = [file for file in candidates if os.path.isfile(file)]
    if not files:
        return
    agents_text = read_any_text(agents_file).strip()
    for file in files:
        if leads_to(file, agents_file, can_import=True) or agents_text in read_any_text(file):
            return
    for file in files:
        if is_copy(read_any_text(file), agents_text):
            yield from _findings_about_copy(file, agents_text)
            return
    rule = rule_table.HIDDEN
    if any(AGENTS_MD in read_any_text(file) for file in files):
        # An agent that is told of AGENTS.md may still go and read it.
        rule = rule_table.HIDDEN_BUT_MENTIONED
    yield Finding(rule, _message_about(files[0], agents_file), line=1)


def _findings_about_copy(file: str, agents_text: str) -> Iterator[Finding]:
    if missing := lines_missing_from(read_any_text(file), agents_text):
        message = (
            f"Claude Code loads {os.path.basename(file)}, a copy of this file that lacks "
            f"{len(missing)} of its lines. Copy them, or put an import in place of the copied text."
        )
        yield Finding(rule_table.HIDDEN_BUT_MENTIONED, message, line=1)


def _message_about(hiding_file: str, agents_file: str) -> str:
    folder = os.path.dirname(agents_file)
    name = relative_path(hiding_file, folder)
    target = relative_path(agents_file, os.path.dirname(hiding_file))
    if is_link_as_text(hiding_file, target):
        fix = f"It is a symlink checked out as text. Commit a real file that says @{target}"
    elif name == _LINKED_FILE:
        fix = f"Add the line @{target} to {name}, or run: {_force_link_command(folder)}"
    else:
        fix = f"Add the line @{target} to {name}"
    return f"Claude Code loads {name} instead of this file. {fix}"


def _force_link_command(folder: str) -> str:
    if display_path(folder) == ".":
        return okf_command("agents", "link", "--force")
    return agents_command(folder, "link", "--force")
