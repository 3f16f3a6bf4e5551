"""Why git cannot be used in a repository, in git's own words and with the fix."""

import re

from okf_memory.errors import CannotRun
from okf_memory.format.text import one_line
from okf_memory.git.run import git, run_git
from okf_memory.locations import command_line

# The first whose rev-parse has --end-of-options.
_OLDEST_VERSION = (2, 30)
_REASON_WIDTH = 300
_NO_GIT = "This needs git, which is not on PATH. Install it."


def git_fault(root: str) -> str:
    """Sentences on why git cannot list the files of the worktree at `root`. Empty if it can."""
    # No file has this name, so git only opens the repository and reads its index.
    process = run_git(root, "ls-files", "--", ".git")
    if process is None:
        return _NO_GIT
    if process.returncode == 0:
        return ""
    return version_fault(root) or _describe(root, process.stderr)


def version_fault(root: str) -> str:
    """Sentences on a git that is too old. Empty for any other."""
    found = re.search(r"(\d+)\.(\d+)", git(root, "--version") or "")
    if found is None or tuple(map(int, found.groups())) >= _OLDEST_VERSION:
        return ""
    oldest = ".".join(map(str, _OLDEST_VERSION))
    return f"Git {found[0]} is too old. Install {oldest} or newer."


def git_or_fail(root: str, *arguments: str) -> bytes:
    """What git prints, for a caller that must not take a failure for an empty answer."""
    process = run_git(root, *arguments)
    if process is None:
        raise CannotRun(_NO_GIT)
    if process.returncode != 0:
        raise CannotRun(version_fault(root) or _describe(root, process.stderr))
    return process.stdout


def _describe(root: str, stderr: bytes) -> str:
    text = stderr.decode(errors="replace")
    reasons = re.findall(r"(?m)^(?:error|fatal): (.*)", text)
    reason = one_line("; ".join(dict.fromkeys(reasons)) or text, _REASON_WIDTH).rstrip(".")
    if "safe.directory" in text:
        trust = command_line("git", "config", "--global", "--add", "safe.directory", root)
        fix = f"If you trust this repository, run `{trust}`."
    elif re.search(r"index file|bad index|index uses", text):
        fix = "Delete git's index file and run `git reset`, which keeps your files."
    else:
        fix = "Run `git status` and `git fsck` to see more."
    return f"Git fails here: {reason or 'it gives no reason'}. {fix}"
