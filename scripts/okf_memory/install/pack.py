"""The files that an installation consists of."""

import re
from collections.abc import Collection
from pathlib import Path

from okf_memory.clients.client import Client
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.format.frontmatter_block import split_frontmatter
from okf_memory.install.manifest import Options
from okf_memory.locations import pack_folder

SKILL = ".agents/skills/okf-memory"
COMMANDS = ".agents/commands/"
ARCHIVE = ".agents/scripts/okf-memory.tar.gz"
LAUNCHER_FILES = (LAUNCHER, ".agents/scripts/okf_loader.py")
CONCEPT_TEMPLATES = ".agents/templates/concepts.md"
WORKFLOW = ".github/workflows/okf-memory.yml"
FOLD_WORKFLOW = ".github/workflows/okf-fold.yml"

_PACKAGE = Path(__file__).resolve().parent.parent
# Only these kinds of file, so that an editor's backup in a checkout does not change the archive.
_PACK_PATTERNS = (
    "LICENSE",
    "commands/okf-*.md",
    "scripts/okf.py",
    "scripts/okf_loader.py",
    "skills/okf-memory/**/*.md",
    "templates/Makefile",
    *(f"templates/**/*.{ending}" for ending in ("md", "yml", "html", "css", "js")),
)
_PACKAGE_PATTERNS = ("**/*.py", "**/*.txt")
# The project's own Python tools would hold the launcher to the project's style.
_HANDS_OFF = b"""\
# Installed by okf-memory, which replaces it at each upgrade.
# flake8: noqa
# fmt: off
"""


def read_pack() -> dict[str, bytes]:
    """Every file that goes into the archive, by its path in a checkout of okf-memory."""
    files = _read_files(Path(pack_folder()), _PACK_PATTERNS)
    for path, content in _read_files(_PACKAGE, _PACKAGE_PATTERNS).items():
        # A wheel keeps the files read above in pack/. Only pip installs the library for agents.
        if not path.startswith(("pack/", "agent_framework/")):
            files[f"scripts/okf_memory/{path}"] = content
    return files


def launcher_text(pack: dict[str, bytes], path: str) -> bytes:
    """One of the `LAUNCHER_FILES`, as it is installed."""
    source = pack[path.removeprefix(".agents/")]
    before_docstring, quotes, rest = source.partition(b'"""')
    return before_docstring + _HANDS_OFF + quotes + rest


def editable_files(pack: dict[str, bytes], options: Options) -> dict[str, bytes]:
    """The files that agents and people read, and may edit, by their paths in the repository."""
    files = {}
    if options.skill:
        for path, content in pack.items():
            if path.startswith(("skills/", "commands/")):
                files[f".agents/{path}"] = content
        files[CONCEPT_TEMPLATES] = _templates_as_one_page(pack)
    if options.clients:
        for command in _slash_commands(files):
            name = Path(command).stem
            files[f".agents/skills/{name}/SKILL.md"] = _as_skill(name, files[command].decode())
    if options.github:
        files[WORKFLOW] = pack["templates/github-workflow.yml"]
        files[FOLD_WORKFLOW] = pack["templates/github-fold-workflow.yml"]
    if options.makefile:
        files["Makefile"] = pack["templates/Makefile"]
    return files


def is_program_file(path: str) -> bool:
    return path in (*LAUNCHER_FILES, ARCHIVE)


def links_for(client: Client, files: Collection[str]) -> dict[str, str]:
    """Each link that the client needs to find our Markdown, with its source in .agents/."""
    sources = _slash_commands(files)
    if f"{SKILL}/SKILL.md" in files:
        sources.insert(0, SKILL)
    links = {}
    for source in sources:
        if link := client.link_to(source):
            links[link] = source
    return links


def _read_files(folder: Path, patterns: tuple[str, ...]) -> dict[str, bytes]:
    """The files' contents, with line feeds however git checked them out."""
    files = {}
    for pattern in patterns:
        for path in folder.glob(pattern):
            if not path.name.startswith("."):
                name = path.relative_to(folder).as_posix()
                files[name] = path.read_bytes().replace(b"\r\n", b"\n")
    return dict(sorted(files.items()))


def _templates_as_one_page(pack: dict[str, bytes]) -> bytes:
    page = "# Templates for concepts, by type\n"
    for path, content in pack.items():
        if path.startswith("templates/concepts/"):
            page += f"\n```text\n{content.decode()}```\n"
    return page.encode()


def _slash_commands(files: Collection[str]) -> list[str]:
    return [name for name in files if name.startswith(COMMANDS)]


def _as_skill(name: str, command: str) -> bytes:
    """A slash command as a skill, which is the one form that every other client reads."""
    header, body = split_frontmatter(command)
    assert header  # each of our commands has a description
    description = "".join(re.findall(r"^description:.*\n(?:[ \t].*\n)*", header, re.MULTILINE))
    body = body.replace("$ARGUMENTS", "(whatever the user added to this request)")
    return f"---\nname: {name}\n{description}---\n{body}".encode()
