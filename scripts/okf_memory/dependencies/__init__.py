"""Finding our packages: pinned copies in the cache, or else the running Python's own.

Every start loads this module, so it only reads. The others here are loaded to install.
"""

import _imp  # importlib.machinery has the same suffixes, but a hook does not otherwise load it
import os
import sys
from collections.abc import Collection
from zlib import crc32

from okf_memory.locations import cache_folder, spare_cache_folder

Versions = dict[str, tuple[int, ...]]


class Group:
    """Packages that are installed together. If that fails, only their purpose is lost."""

    def __init__(self, name: str, purpose: str, oldest: Versions) -> None:
        self.name = name
        self.purpose = purpose
        # The oldest versions that will do, under the names that their dist-info folders have.
        self.oldest = oldest
        self.pins_file = os.path.join(os.path.dirname(__file__), "pins", f"{name}.txt")


# To add a group, list it here and in scripts/pin_packages.py, and `provide` it before its import.
CORE = Group(
    "core",
    "holds and search",
    {
        "bracex": (2, 4),
        "markdown_it_py": (3, 0),
        "python_frontmatter": (1, 1),
        "pyyaml": (6, 0),
        "snowballstemmer": (2, 2),
    },
)
FAST_STEMS = Group("fast-stems", "faster indexing", {"pystemmer": (2, 2)})
SHELL_PARSER = Group(
    "shell-parser", "reading shell commands", {"tree_sitter": (0, 25), "tree_sitter_bash": (0, 25)}
)
CODE_PARSER = Group("code-parser", "reading source code", {"ast_grep_py": (0, 51)})
LOG_RANKING = Group(
    "log-ranking", "ranking the log and diffs", {"numpy": (1,), "rank_bm25": (0, 2, 2)}
)
SEMANTIC = Group(
    "semantic",
    "semantic search",
    {"huggingface_hub": (1, 0), "numpy": (1,), "onnxruntime": (1, 20), "tokenizers": (1, 0)},
)
HTTP = Group(
    "http", "serving MCP over HTTP", {"cryptography": (42,), "mcp": (2, 4, 1), "pyjwt": (2, 10)}
)
HUB = Group("hub", "okf hub", {"pyrage": (1, 4)})
GROUPS = {
    group.name: group
    for group in (CORE, FAST_STEMS, SHELL_PARSER, CODE_PARSER, LOG_RANKING, SEMANTIC, HTTP, HUB)
}

# A server asks at every call, and a Python's own packages are not deleted with the cache.
_found_in_this_python: set[Group] = set()


def activate(group: Group = CORE) -> bool:
    """Make a group's packages importable, and return whether there are any. Never installs."""
    if group in _found_in_this_python:
        return True
    name = folder_name(group)
    if _activate_folder(group, os.path.join(cache_folder(), "packages", name)):
        return True
    if not lacking(group, [each for each in sys.path if not _is_standard_library(each)]):
        _found_in_this_python.add(group)
        return True
    try:
        return _activate_folder(group, install_folder(group))
    except OSError:
        return False


def prefer_this_python() -> None:
    """Inside another program, our pinned copies must not take the place of its own packages."""
    for group in GROUPS.values():
        if not lacking(group, sys.path):
            _found_in_this_python.add(group)


def provide(group: Group = CORE) -> None:
    """Activate a group, first installing it if need be, however long that takes."""
    if not activate(group):
        from okf_memory.dependencies.installing import install

        install(group)
        activate(group)


def provide_for_client() -> None:
    """`provide` the core for a hook or the server, whose client asks often and cannot wait long."""
    if not activate():
        from okf_memory.dependencies.background import install_in_background

        install_in_background()
        activate()


def provide_optional(group: Group, *, waits: bool = False) -> bool:
    """Activate a group that we can do without, and return whether that worked.

    If it is missing, an install starts in the background. A hook never `waits` for that.
    """
    if activate(group):
        return True
    from okf_memory.dependencies.background import try_install_in_background

    try_install_in_background(group, waits)
    return waits and activate(group)


def active_folder(group: Group) -> str | None:
    """The folder of pinned copies from which a group is imported, if it is from one."""
    name = folder_name(group)
    for folder in sys.path:
        if os.path.basename(folder) == name:
            return folder
    return None


def folder_name(group: Group) -> str:
    """One name for each kind of interpreter and set of pins, so that no folder ever changes."""
    machine = "" if sys.platform == "win32" else os.uname().machine
    with open(group.pins_file, "rb") as pins:
        key = crc32(pins.read() + repr((_imp.extension_suffixes(), machine)).encode())
    return f"{group.name}-{sys.implementation.cache_tag}-{key:08x}"


def install_folder(group: Group) -> str:
    """Where a group is installed: in the cache, or in its spare if that cannot be written."""
    parent = os.path.join(cache_folder(), "packages")
    try:
        os.makedirs(parent, exist_ok=True)
        # Really tried, since os.access knows nothing of sandboxes or of Windows' permissions.
        open(os.path.join(parent, "writable"), "ab").close()
    except OSError:
        parent = os.path.join(spare_cache_folder(), "packages")
        os.makedirs(parent, exist_ok=True)
    return os.path.abspath(os.path.join(parent, folder_name(group)))


def is_installed(group: Group, folder: str) -> bool:
    """Whether `folder` has the whole of a group."""
    if lacking(group, [folder]):
        return False
    # A cleaner of unused files takes these, which we never read, and may leave their folders.
    records = [os.path.join(folder, entry, "RECORD") for entry in _metadata_in(folder)]
    return all(map(os.path.exists, records))


def lacking(group: Group, folders: list[str]) -> list[str]:
    """The packages of a group that an import from `folders` would miss or find too old."""
    found = versions_in(folders, [*group.oldest, *FAST_STEMS.oldest])
    if "pystemmer" in found and found["pystemmer"] >= FAST_STEMS.oldest["pystemmer"]:
        found["snowballstemmer"] = found["pystemmer"]  # either stemmer will do
    return [name for name, oldest in group.oldest.items() if found.get(name, ()) < oldest]


def versions_in(folders: list[str], names: Collection[str]) -> Versions:
    """The versions of the named packages, from folders such as `PyYAML-6.0.5.dist-info`.

    It reads only their names: importlib.metadata costs more than a whole search.
    """
    versions: Versions = {}
    for folder in folders:
        for entry in _metadata_in(folder):
            stem, _, _ = entry.lower().rpartition(".")
            name, _, rest = stem.partition("-")
            if name in names and name not in versions:  # the first copy is the one imported
                version, _, _ = rest.partition("-")
                versions[name] = _parse_version(version)
    return versions


def _activate_folder(group: Group, folder: str) -> bool:
    if not is_installed(group, folder):
        return False
    if folder not in sys.path:
        # After the standard library, which has most imports, but before any older copy.
        standard = [each for each in sys.path if _is_standard_library(each)]
        others = [each for each in sys.path if each not in standard]
        sys.path[:] = [*standard, folder, *others]
    # Python remembers a folder as missing if it looked while the cache was deleted.
    sys.path_importer_cache.pop(folder, None)
    return True


def _is_standard_library(folder: str) -> bool:
    if folder == os.path.dirname(os.__file__):
        return True
    return os.path.basename(folder) in ("lib-dynload", "DLLs")


def _metadata_in(folder: str) -> list[str]:
    try:
        entries = os.listdir(folder or ".")
    except OSError:
        return []
    return [entry for entry in entries if entry.endswith((".dist-info", ".egg-info"))]


def _parse_version(version: str) -> tuple[int, ...]:
    """A part that is not a plain number, such as `0rc1`, counts as 0."""
    return tuple(int(part) if part.isdigit() else 0 for part in version.split("."))
