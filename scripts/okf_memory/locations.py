"""Where the program and the user's files are.

It uses os.path, as pathlib is slow to import. It also runs in Python 3.6: see `newer_python`.
"""

import os
import re
import sys

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_launcher = ""
# The bundles that this process has opened. What is cleared in one is no secret in its output.
OPENED_BUNDLES: "set[str]" = set()
# In a bundle: a file for each cleared value, named by its digest, so that branches never conflict.
CLEARED = ".okf-memory/not-secret"
# In a repository: the record of what the installer put there.
MANIFEST = ".agents/okf-memory.json"


def pack_folder() -> str:
    """The folder that holds skills/, commands/, templates/ and scripts/okf.py."""
    in_wheel = os.path.join(_PACKAGE, "pack")
    if os.path.isdir(in_wheel):
        return in_wheel
    return os.path.dirname(os.path.dirname(_PACKAGE))


def launcher_path() -> str:
    """The okf.py that starts this program. In a repository it is outside the pack's folder."""
    return _launcher or os.path.join(pack_folder(), "scripts", "okf.py")


def set_launcher(path: str) -> None:
    global _launcher
    _launcher = path


def cache_folder() -> str:
    """Disposable files: the unpacked program, its packages, and parse caches."""
    return os.environ.get("OKF_CACHE_DIR") or _user_folder(
        "XDG_CACHE_HOME", "LOCALAPPDATA", "~/Library/Caches", "~/.cache"
    )


def spare_cache_folder() -> str:
    """A private folder among the temporary files, for when the cache cannot be written.

    The launcher has this and `cache_folder` too, as it needs them to unpack this file.
    """
    import tempfile  # slow to import, and seldom needed

    if sys.platform == "win32":  # where each user has a temporary folder of their own
        return os.path.join(tempfile.gettempdir(), "okf-memory")
    folder = os.path.join(tempfile.gettempdir(), f"okf-memory-{os.getuid()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(folder).st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    return folder


def data_folder() -> str:
    """Files that are the user's to keep: their own bundle, their choices, shared bundles."""
    return os.environ.get("OKF_DATA_DIR") or _user_folder(
        "XDG_DATA_HOME", "APPDATA", "~/Library/Application Support", "~/.local/share"
    )


def _user_folder(xdg_variable: str, windows_variable: str, macos: str, other: str) -> str:
    # Not platformdirs: this has to work before any package is installed.
    variable = windows_variable if os.name == "nt" else xdg_variable
    default = macos if sys.platform == "darwin" else other
    base = os.environ.get(variable) or os.path.expanduser(default)
    return os.path.join(base, "okf-memory")


def nearest_folder_with(start: str, *names: str) -> "str | None":
    """The nearest folder from `start` up that has one of `names`."""
    folder = start
    while not any(os.path.exists(os.path.join(folder, name)) for name in names):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or below it. Both must already be real paths."""
    path = os.path.normcase(_spelled_like(folder, path))
    folder = os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_same_folder(one: str, other: str) -> bool:
    """Whether two real paths are one. A disk may ignore case, and how accents are encoded."""
    if one == other:
        return True
    if fold_name(one) != fold_name(other):
        return False
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def fold_name(name: str) -> str:
    """One text for all the spellings that some disk takes for the same name."""
    if len(name.encode("ascii", "ignore")) == len(name):  # Python 3.6 has no `isascii`
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()


def _spelled_like(folder: str, path: str) -> str:
    """`path`, starting with `folder` if it starts with another spelling of that folder."""
    if path.startswith(folder):
        return path
    depth = folder.count(os.sep) + 1
    names = path.split(os.sep)
    if is_same_folder(os.sep.join(names[:depth]), folder):
        return os.sep.join([folder, *names[depth:]])
    return path


def plain_path(path: str) -> str:
    r"""On Windows, `C:\a` for the long form `\\?\C:\a`, and for Git Bash's `/c/a`.

    `os.path.realpath` keeps the long form, which then is inside no folder that we know.
    """
    if os.name != "nt":
        return path
    path = re.sub(r"^/([A-Za-z])/", r"\1:/", path).replace("/", "\\")
    path = re.sub(r"(?i)^\\\\[?.]\\UNC\\", r"\\\\", path)
    return re.sub(r"^\\\\[?.]\\(?=[A-Za-z]:)", "", path)


def relative_path(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with forward slashes. On another drive it stays absolute."""
    try:
        return os.path.relpath(_spelled_like(folder, path), folder).replace(os.sep, "/")
    except ValueError:
        return path.replace(os.sep, "/")


def display_path(path: str) -> str:
    """`path` as a person in the working directory would type it."""
    if is_inside(path, os.getcwd()):
        return relative_path(path, os.getcwd())
    return path


def okf_command(*arguments: str) -> str:
    """A command line that runs as shown, since `okf` may not be on PATH."""
    folder, name = os.path.split(sys.argv[0])
    if name in ("okf", "okf.exe"):
        on_path = [os.path.normcase(each).rstrip(os.sep) for each in os.get_exec_path()]
        if os.path.normcase(folder) in on_path:
            return command_line("okf", *arguments)
        return command_line(sys.argv[0], *arguments)
    launcher = display_path(launcher_path())
    python = "python" if os.name == "nt" else "python3"
    return command_line(python, launcher, *arguments)


def command_line(program: str, *arguments: str) -> str:
    """A command as text that the user's shell will run."""
    # Backslashes would need quotes, and PowerShell does not run a program in quotes.
    return " ".join(map(_quote_for_shell, [program.replace(os.sep, "/"), *arguments]))


def _quote_for_shell(word: str) -> str:
    import shlex  # needed only for messages

    quoted = shlex.quote(word)
    # cmd knows only double quotes. PowerShell and Git Bash read them alike, but for these signs.
    if os.name == "nt" and quoted != word and not re.search(r'["“”$`%!]|\\\\|\\$', word):
        return f'"{word}"'
    return quoted


def cleared_digests(bundle: str) -> "list[str]":
    """The digests of the values that a person has declared to be no secret, in order."""
    try:
        return sorted(os.listdir(os.path.join(bundle, CLEARED)))
    except OSError:
        return []
