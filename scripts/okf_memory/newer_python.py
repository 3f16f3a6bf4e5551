"""Finding Python 3.11 or newer when the launcher was started in an older one.

This module and `locations` run in that older Python, so they keep to what Python 3.6 has.
"""

import glob
import os
import re
import shutil
import subprocess
import sys
from binascii import crc32
from contextlib import suppress

from okf_memory.locations import cache_folder

_OLDEST = (3, 11)
# Packages come late to the newest Python, so the settled versions are tried first.
_PREFERRED_VERSIONS = ("3.13", "3.12", "3.11", "3.14", "3.15")
_PROBE_SECONDS = 10
# Prints the interpreter's real path if it will do. That leads past shims and virtual environments.
_PROBE = (
    f"import os, sqlite3, sys, zlib; assert sys.version_info >= {_OLDEST}; "
    "sys.stdout.buffer.write(os.fsencode(os.path.realpath(sys._base_executable)))"
)
# Where installers put a Python without putting it on PATH.
_PLACES = (
    "/opt/homebrew/bin/python3*",
    "/usr/local/bin/python3*",
    "/home/linuxbrew/.linuxbrew/bin/python3*",
    "/Library/Frameworks/Python.framework/Versions/3.*/bin/python3",
    "~/.local/bin/python3*",
    "$PYENV_ROOT/versions/3.*/bin/python3",
    "~/.pyenv/versions/3.*/bin/python3",
    "~/.pyenv/pyenv-win/versions/3.*/python.exe",
    "$UV_PYTHON_INSTALL_DIR/cpython-3.*/bin/python3",
    "$XDG_DATA_HOME/uv/python/cpython-3.*/bin/python3",
    "~/.local/share/uv/python/cpython-3.*/bin/python3",
    "$APPDATA/uv/python/cpython-3.*/python.exe",
    "~/.local/share/mise/installs/python/3.*/bin/python3",
    "~/.asdf/installs/python/3.*/bin/python3",
)
_INTERPRETER_NAME = r"(?i)python(3(\.\d+)?)?(\.exe)?"
_VERSION_IN_PATH = r"(?:python|[/\\-])(3\.\d+)"


def restart_in_newer_python(launcher: str) -> str:
    """Run the launcher again in a newer Python. Returns only if there is none, with the advice."""
    python = _remembered_python() or _search_for_python()
    if python:
        # These lead to the older Python's library and packages.
        os.environ.pop("PYTHONHOME", None)
        os.environ.pop("PYTHONPATH", None)
        command = [python, launcher, *sys.argv[1:]]
        if os.name == "nt":  # where exec starts a new process, for which nobody waits
            sys.exit(subprocess.call(command))
        os.execv(python, command)
    version = sys.version.split()[0]
    return f"It needs Python 3.11 or newer, and found only {version}. Run: {_install_command()}"


def _search_for_python() -> str:
    for command in _candidates():
        with suppress(OSError, subprocess.SubprocessError):
            # -I and -S keep a project's modules out, and stdin may be a client's.
            output = subprocess.check_output(
                [*command, "-I", "-S", "-c", _PROBE],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_PROBE_SECONDS,
            )
            python = os.fsdecode(output)
            if os.path.isfile(python):
                _remember(python)
                return python
    return ""


def _candidates() -> "list[list[str]]":
    """The commands that may start a newer Python, the most promising first."""
    patterns = [os.path.expanduser(os.path.expandvars(place)) for place in _PLACES]
    on_path = [os.path.join(glob.escape(folder), "python*") for folder in os.get_exec_path()]
    paths = []
    for pattern in on_path + patterns:
        # A relative entry on PATH would be some folder of the project.
        if os.path.isabs(pattern):
            paths += sorted(glob.glob(pattern), reverse=True)
    promising = [path for path in paths if _may_be_new_enough(path)]
    commands = [[path] for path in sorted(promising, key=_preference)]
    if os.name == "nt":
        commands.append(["py", "-3"])  # the newest that Windows knows
    return commands


def _may_be_new_enough(path: str) -> bool:
    if not re.fullmatch(_INTERPRETER_NAME, os.path.basename(path)):
        return False
    version = _version_in(path)
    if not version:
        return True
    return tuple(int(part) for part in version.split(".")) >= _OLDEST


def _preference(path: str) -> int:
    if _version_in(path) in _PREFERRED_VERSIONS:
        return _PREFERRED_VERSIONS.index(_version_in(path))
    return len(_PREFERRED_VERSIONS)


def _version_in(path: str) -> str:
    """The version that a path names, such as "3.12", or "" if it names none."""
    versions: list[str] = re.findall(_VERSION_IN_PATH, path)
    if not versions:
        return ""
    return versions[-1]


def _remembered_python() -> str:
    """The Python that an earlier search found, unless it has been removed or replaced since."""
    try:
        with open(_record_file(), "rb") as file:
            record = os.fsdecode(file.read())
        python, _, _ = record.partition("\n")
        if record == _record_of(python):
            return python
    except OSError:
        pass
    return ""


def _remember(python: str) -> None:
    with suppress(OSError):
        os.makedirs(cache_folder(), exist_ok=True)
        with open(_record_file(), "wb") as file:
            file.write(os.fsencode(_record_of(python)))


def _record_of(python: str) -> str:
    status = os.stat(python)
    return f"{python}\n{status.st_size} {status.st_mtime_ns}\n"


def _record_file() -> str:
    """One for each PATH, since a project can put a Python there that is not for other projects."""
    key = crc32(os.fsencode(os.environ.get("PATH", "")))
    return os.path.join(cache_folder(), f"python-{key:08x}.txt")


def _install_command() -> str:
    """One command that installs a Python where the search will find it."""
    if shutil.which("uv"):
        return "uv python install 3.13"
    if shutil.which("brew"):
        return "brew install python@3.13"
    if os.name == "nt":
        return "winget install Python.Python.3.13"
    if shutil.which("pyenv"):
        return "pyenv install 3.13"
    return "curl -LsSf https://astral.sh/uv/install.sh | sh && ~/.local/bin/uv python install 3.13"
