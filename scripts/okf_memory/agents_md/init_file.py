"""`okf agents init`: create an AGENTS.md, or give an existing one the managed block."""

import os
import shutil
from typing import Literal, NotRequired, TypedDict

from okf_memory.agents_md.agents_file import (
    AGENTS_MD,
    agents_command,
    read_instructions,
    real_path_in_project,
    write_instructions,
)
from okf_memory.agents_md.managed_block import find_block, with_block
from okf_memory.disk.durable import make_folders
from okf_memory.errors import Refusal
from okf_memory.format.text import one_line
from okf_memory.locations import display_path, pack_folder
from okf_memory.requests.agents import AgentsRequest, Domain

# The rules with which a new file starts.
DOMAIN_RULES: dict[Domain, tuple[str, ...]] = {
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

InitAction = Literal["created", "added", "replaced", "unchanged"]


class InitResult(TypedDict):
    """What `init` did, with the Go tool's keys."""

    status: Literal["success"]
    path: str
    action: InitAction
    backup: NotRequired[str]  # the copy of the old file, if its block was replaced


def init(root: str, request: AgentsRequest) -> InitResult:
    """Make sure that the folder `root` has an AGENTS.md with the managed block."""
    file = os.path.abspath(os.path.join(root, AGENTS_MD))
    block = read_instructions(os.path.join(pack_folder(), "templates", "agents-block.md"))
    if not os.path.exists(file):
        text = with_block(_opening_of_new_file(file, request), block)
        make_folders(root)
        write_instructions(file, text, root)
        return _result(file, "created")

    old_text = read_instructions(file)
    new_text = with_block(old_text, block)
    if new_text == old_text:
        return _result(file, "unchanged")
    if find_block(old_text) is None:
        write_instructions(file, new_text, root)
        return _result(file, "added")
    if not request.force:
        command = agents_command(root, "init", "--force")
        raise Refusal(
            f"{display_path(file)} has a managed block with other text. "
            f"To replace it and keep a copy of the file, run: {command}"
        )
    backup = _make_backup(file, root)
    write_instructions(file, new_text, root)
    result = _result(file, "replaced")
    result["backup"] = display_path(backup)
    return result


def _opening_of_new_file(file: str, request: AgentsRequest) -> str:
    """A heading with the project's name, and the first rules of its domain."""
    folder_name = os.path.basename(os.path.dirname(file))
    project_name = one_line(request.name) or folder_name
    try:
        project_name.encode()
    except UnicodeEncodeError:
        raise Refusal("The project's name is not UTF-8. Give one that is, with --name.") from None
    rules = "".join(f"- {rule}\n" for rule in DOMAIN_RULES[request.domain])
    return f"# Instructions for agents in {project_name}\n\n{rules}"


def _make_backup(file: str, root: str) -> str:
    """Copy `file` to a name that is not taken, such as AGENTS.md.bak, and return that."""
    backup = f"{file}.bak"
    while os.path.lexists(backup):
        backup += ".bak"
    shutil.copy(real_path_in_project(file, root), backup)
    return backup


def _result(file: str, action: InitAction) -> InitResult:
    return {"status": "success", "path": display_path(file), "action": action}
