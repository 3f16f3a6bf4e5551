"""Running pip, or uv in its place, and telling why it failed."""

import glob
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from typing import NamedTuple

from okf_memory.errors import CannotRun
from okf_memory.locations import command_line

_ONLY_PINNED_WHEELS = ["--only-binary", ":all:", "--require-hashes", "--no-deps"]
_LONGEST_REASON = 600
# pip says only in its log why an index gave it nothing, and then that there is no such version.
_INDEX_TROUBLE = re.compile(r"Could not fetch URL .*")
_NOISE = re.compile(r"\[notice\]|DEPRECATION|WARNING|Using |ERROR: No matching distribution")


class InstallError(CannotRun):
    """Packages could not be installed. `command` is what the user can run to mend that."""

    def __init__(self, problem: str, command: str) -> None:
        super().__init__(f"{problem} Run: {command}")
        self.problem = problem
        self.command = command


class Installer(NamedTuple):
    name: str
    words: list[str]

    def for_another_platform(self) -> "Installer":
        """This installer, taking the wheels of a platform for which everything has one.

        Their compiled modules are named for that platform, so no other ever loads them.
        """
        if self.name == "uv":
            platform = ["--python-platform", "windows"]
        else:
            platform = ["--platform", "win_amd64"]
        return Installer(self.name, [*self.words, *platform, "--python-version", "3.11"])

    def command_for_user(self, pins_file: str, folder: str) -> str:
        replace = "--reinstall" if self.name == "uv" else "--upgrade"
        command = command_line(*self._command(pins_file, folder), replace)
        if self.name == "pip" and os.name != "nt" and sys.prefix == sys.base_prefix:
            return f"PIP_REQUIRE_VIRTUALENV=0 {command}"
        return command

    def run(self, pins_file: str, folder: str) -> str | None:
        """Install the pins into `folder`. Returns the reason if that fails."""
        with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as scratch:
            command = [*self._command(pins_file, folder), "--quiet"]
            log_file = os.path.join(scratch, "log")
            if self.name == "pip":
                command += ["--no-input", "--disable-pip-version-check", "--log", log_file]
            # Our own streams may be a client's protocol, and the project has settings of its own.
            done = subprocess.run(
                command,
                cwd=os.path.dirname(folder),
                env={"PIP_RETRIES": "1", **os.environ, "PIP_REQUIRE_VIRTUALENV": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
            if done.returncode == 0:
                return None
            return _reason(done.stderr, log_file) or f"exit status {done.returncode}"

    def _command(self, pins_file: str, folder: str) -> list[str]:
        return [*self.words, *_ONLY_PINNED_WHEELS, "-r", pins_file, "--target", folder]


def find_installer() -> Installer:
    """This Python's pip, or uv, or the wheel from which Python installs pip into a new venv."""
    pip_words = ["install", "--no-user", "--no-compile"]
    if importlib.util.find_spec("pip"):
        # -P keeps a pip.py in the working directory from being taken for pip.
        return Installer("pip", [sys.executable, "-P", "-m", "pip", *pip_words])
    # A client that was started from the desktop may not have uv's own folder on its PATH.
    if uv := shutil.which("uv") or shutil.which("uv", path=os.path.expanduser("~/.local/bin")):
        return Installer("uv", [uv, "pip", "install", "--python", sys.executable])
    if wheel := _wheel_of_pip():
        return Installer("pip", [sys.executable, os.path.join(wheel, "pip"), *pip_words])
    problem = f"{sys.executable} has no pip with which to install okf's packages."
    raise InstallError(problem, _command_to_get_an_installer())


def says_no_wheel_fits(reason: str, package: str) -> bool:
    """Whether an install failed for want of a pinned wheel of `package`, not for the network."""
    reason = reason.lower()
    if package not in reason or "fetch" in reason:
        return False
    return bool(re.search("find a version|wheels|hash", reason))


def _wheel_of_pip() -> str | None:
    folders = [os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")]
    if system_wheels := sysconfig.get_config_var("WHEEL_PKG_DIR"):
        folders.append(system_wheels)
    for folder in folders:
        for name in glob.glob("pip-*.whl", root_dir=folder):
            return os.path.join(folder, name)
    return None


def _command_to_get_an_installer() -> str:
    if os.name == "nt":
        return "winget install astral-sh.uv"
    if sysconfig.get_config_var("WHEEL_PKG_DIR") and shutil.which("apt-get"):
        # Unlike python3-pip, this also serves a venv that was made from the system's Python.
        sudo = "" if os.geteuid() == 0 else "sudo "
        return f"{sudo}apt-get update && {sudo}apt-get install -y python3-pip-whl"
    return "curl -LsSf https://astral.sh/uv/install.sh | sh"


def _reason(errors: str, log_file: str) -> str:
    """Why an installer failed, on one line."""
    lines = [line for line in errors.splitlines() if line.strip() and not _NOISE.match(line)]
    if "Traceback (most recent call last):" in lines:
        lines = lines[-1:]
    if "No matching distribution" in errors:
        lines = _trouble_with_indexes(log_file) + lines
    reason = " ".join(" ".join(lines).split())
    reason = re.sub(r"<[\w.]+ object at 0x\w+>[:,] | \(from versions: [^)]*\)", "", reason)
    if len(reason) > _LONGEST_REASON:
        return reason[:_LONGEST_REASON] + "..."
    return reason


def _trouble_with_indexes(log_file: str) -> list[str]:
    """What went wrong as pip looked for the last package, which is the one that it missed."""
    with open(log_file, encoding="utf-8", errors="replace") as file:
        log = file.read()
    earlier, _, last_search = log.rpartition("location(s) to search for versions of")
    if "Ignoring indexes:" in earlier:
        return ["pip is set to use no index (no-index)."]
    troubles = [line.removesuffix(" - skipping") for line in _INDEX_TROUBLE.findall(last_search)]
    # One index among several may well lack the package.
    serious = [line for line in troubles if " 404 " not in line and "file:" not in line]
    return [f"{line}." for line in serious or troubles]
