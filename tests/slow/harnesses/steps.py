"""What a scripted model does, in no client's words. A string is what it says.

Paths start at the project's root. Those inside a patch or a command start at the launch folder.
"""

from dataclasses import dataclass


@dataclass
class Read:
    path: str


@dataclass
class Write:
    path: str
    content: str


@dataclass
class Edit:
    """`old` and `new` are one whole line each, as a patch can change no less."""

    path: str
    old: str
    new: str


@dataclass
class Patch:
    """The sections of a patch, without its first and last lines."""

    sections: str

    @property
    def text(self):
        return f"*** Begin Patch\n{self.sections}*** End Patch\n"


@dataclass
class Shell:
    command: str


@dataclass
class OurTool:
    """A call to our MCP server."""

    name: str
    arguments: dict


@dataclass
class Delegate:
    """Start a subagent and wait for it. It takes the next turns, up to one that only says."""

    prompt: str


def add_file(path, content):
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    return f"*** Add File: {path}\n{lines}"


def update_file(path, old, new, move_to=None):
    move = f"*** Move to: {move_to}\n" if move_to else ""
    return f"*** Update File: {path}\n{move}@@\n-{old}\n+{new}\n"


def delete_file(path):
    return f"*** Delete File: {path}\n"
