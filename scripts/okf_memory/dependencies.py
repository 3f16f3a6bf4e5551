"""Our packages: the running Python's if they are suitable, else pinned copies in the cache."""

import os
import sys
from collections.abc import Collection
from importlib.machinery import EXTENSION_SUFFIXES
from zlib import crc32

from okf_memory.errors import CannotRun
from okf_memory.locations import cache_folder, command_line

Versions = dict[str, tuple[int, ...]]
Pins = tuple[str, ...]

# As in pyproject.toml, under the names that their dist-info folders have.
OLDEST: Versions = {
    "bracex": (2, 4),
    "markdown_it_py": (3, 0),
    "pystemmer": (2, 2),
    "python_frontmatter": (1, 1),
    "pyyaml": (6, 0),
    "rank_bm25": (0, 2, 2),
}
# Those and all that they need, in versions with wheels for Python 3.11 to 3.14.
PINS = (
    "bracex==3.2.4",  # later ones refuse Python 3.11.0 to 3.11.4, which Debian 12 has
    "markdown-it-py==4.4.0",
    "mdurl==0.1.2",
    "numpy==2.4.6",
    "PyStemmer==3.1.0",
    "python-frontmatter==1.3.0",
    "PyYAML==6.0.5",
    "rank-bm25==0.2.2",
)

# The `semantic` extra. Its user asks for it, so pip may choose what these need in turn.
SEMANTIC_OLDEST: Versions = {
    "huggingface_hub": (1, 0),
    "onnxruntime": (1, 20),
    "tokenizers": (1, 0),
}
SEMANTIC_PINS = ("huggingface-hub==2.8.0", "onnxruntime==1.32.0", "tokenizers==1.0.1")

_failures: dict[str, CannotRun] = {}


def activate(oldest: Versions = OLDEST, pins: Pins = PINS) -> bool:
    """Make suitable packages importable if there are any. Never installs."""
    if not lacking(sys.path, oldest):
        return True
    folder = pinned_folder(pins)
    if lacking([folder], oldest):
        return False
    sys.path.insert(0, folder)
    sys.path_importer_cache.pop(folder, None)
    return True


def provide() -> None:
    """Activate the packages, first installing them if need be."""
    if activate():
        return
    folder = pinned_folder()
    # A server asks on every request, and a failure can take as long as a network timeout.
    if folder not in _failures:
        try:
            install(OLDEST, PINS, "--no-deps")
        except (OSError, CannotRun) as error:
            _failures[folder] = CannotRun(
                f"Could not install the Python packages that okf needs ({error}). "
                f"Until they are there, holds are not being enforced. Run: {install_command()}"
            )
    if not activate():
        raise _failures.get(folder) or CannotRun(f"Packages are missing. Run: {install_command()}")


def lacking(folders: list[str], oldest: Versions = OLDEST) -> list[str]:
    """The packages that an import from `folders` would miss or find too old.

    Reads only folder names: importlib.metadata costs more than a whole search.
    """
    found: Versions = {}
    for folder in folders:
        for name, version in _versions_in(folder, oldest).items():
            found.setdefault(name, version)  # the first copy is the one imported
    return [name for name, version in oldest.items() if found.get(name, ()) < version]


def _versions_in(folder: str, names: Collection[str]) -> Versions:
    """The versions of the named packages, from folders such as `PyYAML-6.0.5.dist-info`."""
    try:
        entries = os.listdir(folder or ".")
    except OSError:
        return {}
    versions: Versions = {}
    for entry in entries:
        if not entry.endswith((".dist-info", ".egg-info")):
            continue
        stem, _ = os.path.splitext(entry.lower())
        name, _, rest = stem.partition("-")
        if name in names:
            version, _, _ = rest.partition("-")
            versions.setdefault(name, _parse_version(version))
    return versions


def _parse_version(version: str) -> tuple[int, ...]:
    """A part that is not a plain number, such as `0rc1`, counts as 0."""
    return tuple(int(part) if part.isdigit() else 0 for part in version.split("."))


def pinned_folder(pins: Pins = PINS) -> str:
    """One folder for each kind of interpreter and set of pins, so that none ever changes."""
    machine = "" if sys.platform == "win32" else os.uname().machine
    key = crc32(repr((pins, EXTENSION_SUFFIXES, machine)).encode())
    return os.path.join(cache_folder(), "packages", f"{sys.implementation.cache_tag}-{key:08x}")


def install_command() -> str:
    return command_line(*_installer(), "--no-deps", "--upgrade", "--target", pinned_folder(), *PINS)


def _installer() -> list[str]:
    import importlib.util
    import shutil

    if not importlib.util.find_spec("pip") and shutil.which("uv"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install", "--no-user", "--no-compile"]


def install(oldest: Versions, pins: Pins, *options: str) -> None:
    import shutil
    import subprocess

    from okf_memory.disk.lock import hold_lock

    folder = pinned_folder(pins)
    parent = os.path.dirname(folder)
    staging = f"{folder}.partial"
    os.makedirs(parent, exist_ok=True)
    with hold_lock(f"{folder}.lock", seconds=300):
        if not lacking([folder], oldest):
            return
        print(f"okf: installing Python packages, once, into {folder}", file=sys.stderr, flush=True)
        for leftover in (folder, staging):
            shutil.rmtree(leftover, ignore_errors=True)
        # Our own streams may be a client's protocol, and the project's folder may shadow pip.
        done = subprocess.run(
            [*_installer(), *options, "--quiet", "--target", staging, *pins],
            cwd=parent,
            env={"PIP_RETRIES": "1", **os.environ, "PIP_REQUIRE_VIRTUALENV": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            said = [line for line in done.stderr.splitlines() if line and "[notice]" not in line]
            if not said:
                raise CannotRun(f"exit status {done.returncode}")
            raise CannotRun(said[-1].strip())
        os.replace(staging, folder)
