"""Pinned programs for the slow tests, installed once under .tools/."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from okf_memory.disk.lock import hold_lock
from support import ROOT

TOOLS = ROOT / ".tools"


@contextmanager
def _own_folder(name):
    """A folder that no other test process is filling."""
    folder = TOOLS / name
    folder.mkdir(parents=True, exist_ok=True)
    with hold_lock(f"{folder}.lock", seconds=900):
        yield folder


def _install_once(name, command_for):
    with _own_folder(name) as folder:
        if not (folder / "ready").exists():
            done = subprocess.run(command_for(folder), capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            (folder / "ready").touch()
    return folder


def from_npm(package, version):
    """The node_modules folder that holds the package. Its install scripts are not run."""
    options = ["--ignore-scripts", "--no-audit", "--no-fund", f"{package}@{version}"]
    name = f"{os.path.basename(package)}-{version}"
    folder = _install_once(name, lambda to: ["npm", "install", "--prefix", to, *options])
    return folder / "node_modules"


def from_pypi(program, version):
    script = '"$0" -m venv "$1" && "$1/bin/python" -m pip install "$2"'
    folder = _install_once(
        f"{program}-{version}",
        lambda to: ["sh", "-c", script, sys.executable, to, f"{program}=={version}"],
    )
    return folder / "bin" / program


def from_conda_forge(program, version):
    options = ["-y", "--override-channels", "-c", "conda-forge", f"{program}={version}"]
    folder = _install_once(
        f"{program}-{version}", lambda to: ["micromamba", "create", "-p", to / "env", *options]
    )
    return folder / "env" / "bin" / program


def windows_python(version):
    """The folder of conda-forge's Python for Windows, with pip."""
    options = ["-y", "--override-channels", "-c", "conda-forge", "--platform", "win-64"]
    folder = _install_once(
        f"windows-python-{version}",
        lambda to: ["micromamba", "create", "-p", to / "env", *options, f"python={version}", "pip"],
    )
    return folder / "env"


def windows_wheels(python_version, group):
    """A folder with the wheels that pip on Windows would choose for a group of our packages."""
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    download += ["--platform", "win_amd64", "--python-version", python_version]
    pins = Path(group.pins_file)
    name = f"windows-{python_version}-{group.name}-{crc32(pins.read_bytes()):08x}"
    return _install_once(name, lambda to: [*download, "-r", pins, "--dest", to])
