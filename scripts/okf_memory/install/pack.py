"""The files that an installation consists of, by their paths in the repository."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from okf_memory.install.manifest import Options, read_manifest
from okf_memory.locations import pack_folder

SKILL = ".agents/skills/okf-memory"
COMMANDS = ".agents/commands/"
WORKFLOW = ".github/workflows/okf-memory.yml"

_PACKAGE = Path(__file__).resolve().parent.parent
_PATTERNS = ("skills/okf-memory/**/*", "commands/okf-*.md", "templates/**/*", "scripts/okf.py")
_RUFF_SETTINGS = b"""\
# Upgrades pass over edited files, so the project's formatter must leave these alone.
exclude = ["*"]
force-exclude = true
"""


def is_running_from(root: str) -> bool:
    """Whether this program is the copy that is installed in the repository at `root`."""
    return os.path.realpath(pack_folder()) == os.path.realpath(os.path.join(root, ".agents"))


def pack_files() -> dict[str, bytes]:
    """The content of every file of the pack."""
    source = Path(pack_folder())
    paths = {}
    for pattern in _PATTERNS:
        for path in source.glob(pattern):
            paths[f".agents/{path.relative_to(source).as_posix()}"] = path
    for path in _PACKAGE.rglob("*"):
        inside = path.relative_to(_PACKAGE)
        if inside.parts[0] != "pack":  # where a wheel keeps the files found above
            paths[f".agents/scripts/okf_memory/{inside.as_posix()}"] = path
    # An installed pack shares its folders with the files of the repository that it is in.
    if source.name == ".agents" and (installed := read_manifest(str(source.parent))):
        paths = {name: path for name, path in paths.items() if name in installed.files}

    files = {}
    for name, path in sorted(paths.items()):
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith("."):
            files[name] = path.read_bytes().replace(b"\r\n", b"\n")
    return files


def wanted_files(pack: dict[str, bytes], options: Options) -> dict[str, bytes]:
    """The pack as the user's options have it."""
    files = {**pack, ".agents/scripts/ruff.toml": _RUFF_SETTINGS}
    if not options.skill:
        files = {name: files[name] for name in files if not name.startswith((SKILL, COMMANDS))}
    if options.clients:
        for command in _slash_commands(files):
            name = Path(command).stem
            files[f".agents/skills/{name}/SKILL.md"] = _as_skill(name, pack[command].decode())
    if options.github:
        files[WORKFLOW] = pack[".agents/templates/github-workflow.yml"]
    if options.makefile:
        files["Makefile"] = pack[".agents/templates/Makefile"]
    return files


def links_for_claude(files: Collection[str]) -> dict[str, str]:
    """Claude Code reads only .claude/. Gives each path needed there, and its source in .agents/."""
    sources = _slash_commands(files)
    if f"{SKILL}/SKILL.md" in files:
        sources.insert(0, SKILL)
    return {source.replace(".agents/", ".claude/", 1): source for source in sources}


def _slash_commands(files: Collection[str]) -> list[str]:
    return [name for name in files if name.startswith(COMMANDS)]


def _as_skill(name: str, command: str) -> bytes:
    """A slash command as a skill, which is the one form that every other client reads."""
    _, header, body = command.split("---\n", 2)
    description = "".join(re.findall(r"^description:.*\n(?:[ \t].*\n)*", header, re.MULTILINE))
    body = body.replace("$ARGUMENTS", "(whatever the user added to this request)")
    return f"---\nname: {name}\n{description}---\n{body}".encode()
