"""A real Windows Python under wine, with a drive D: for repositories."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from okf_memory.dependencies import CORE, FAST_STEMS, LOG_RANKING
from programs import windows_python, windows_wheels

PYTHON_VERSION = "3.11"
_SECONDS = 300


class Wine:
    """One Windows machine. It has no network, no git and none of okf's packages."""

    def __init__(self, folder):
        self.prefix = folder / "prefix"
        self.drive = folder / "d"
        self.local_app_data = self.prefix / "drive_c/users/tester/AppData/Local"
        self.python = self.prefix / "drive_c/Program Files/Python/python.exe"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": "tester",
            "LC_ALL": "C.UTF-8",  # for the names of files. Windows programs get code page 1252.
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            # numpy needs Microsoft's C library. Wine would offer to download the other two.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
            "WINEPATH": self.path(self.python.parent),
            "OKF_PYTHON": "python",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": r"D:\wheels",
        }

    def path(self, file):
        """The name that Windows has for a file."""
        for letter, top in [("C", self.prefix / "drive_c"), ("D", self.drive)]:
            if file.is_relative_to(top):
                return f"{letter}:\\" + "\\".join(file.relative_to(top).parts)
        return "Z:" + str(file).replace("/", "\\")

    def start(self, *words, cwd, **variables):
        """Start Python. It cannot use a stream that is a file or a terminal, so all are pipes."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = ["wine", self.path(self.python), *words]
        return subprocess.Popen(command, cwd=cwd, env=self.env | variables, **pipes)

    def run(self, *words, cwd, stdin=b"", status=0, **variables):
        """Run Python. Its output stays bytes, so that line ends and encodings show."""
        process = self.start(*words, cwd=cwd, **variables)
        out, err = process.communicate(stdin, timeout=_SECONDS)
        output = (out + err).decode(errors="replace")
        assert status in (None, process.returncode), f"exit status {process.returncode}: {output}"
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def control(self, *command, check=True):
        """Run one of wine's own programs. What it leaves running would hold a pipe open."""
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(command, env=self.env, check=check, timeout=_SECONDS, **streams)


@contextmanager
def running_wine(folder):
    """A new machine in `folder`. Its processes and files go when the block ends."""
    if not shutil.which("wine"):
        pytest.skip("needs wine. On Debian or Ubuntu: apt-get install wine wine64")
    wine = Wine(folder)
    wine.prefix.mkdir()
    for group in (CORE, FAST_STEMS, LOG_RANKING):
        wheels = windows_wheels(PYTHON_VERSION, group)
        shutil.copytree(wheels, wine.drive / "wheels", dirs_exist_ok=True)
    try:
        # The server stays between commands, but not for long if the tests are killed.
        wine.control("wineserver", "-p60")
        wine.control("wine", "winecfg", "-v", "win10")
        (wine.prefix / "dosdevices/d:").symlink_to(wine.drive)
        # micromamba, on Linux, puts pip in lib/, and Windows cannot tell that from Lib/.
        source = windows_python(PYTHON_VERSION)
        shutil.copytree(source, wine.python.parent, ignore=_top_level_lib(source))
        packages = source / "lib" / f"python{PYTHON_VERSION}" / "site-packages"
        shutil.copytree(packages, wine.python.parent / "Lib/site-packages", dirs_exist_ok=True)
        yield wine
    finally:
        wine.control("wineserver", "--kill", check=False)
        wine.control("wineserver", "--wait")
        shutil.rmtree(folder)


def _top_level_lib(source):
    return lambda folder, _: ["lib"] if Path(folder) == source else []
