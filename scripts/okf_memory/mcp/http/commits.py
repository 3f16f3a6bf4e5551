"""Making a commit of a write's files, without touching the work tree, the index or any branch."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from okf_memory.errors import CannotRun, Refusal
from okf_memory.git.run import git, run_git_with
from okf_memory.secrets.redaction import redact

_TIMEOUT_SECONDS = 30
_LONGEST_NAME = 100
_MOST_FILES_NAMED = 3


class Identity(NamedTuple):
    """Who a commit says that a caller is."""

    name: str
    email: str
    subject: str  # unlike the other two, the caller cannot choose this


class GitFailed(CannotRun):
    """Git's own words may hold paths and addresses, so they are for the operator alone."""

    def __init__(self, command: str, output: str) -> None:
        super().__init__(f"git {command} failed on the server. Its operator can see why.")
        self.output = output


def identity_from(claims: Mapping[str, object]) -> Identity:
    """The caller that a token's claims describe. They are a user's text, whoever signed them."""
    subject = quote(str(claims["sub"]), safe="|@:", errors="replace")[: 3 * _LONGEST_NAME]
    name = _as_git_name(claims.get("name")) or _as_git_name(claims.get("preferred_username"))
    email = _as_git_name(claims.get("email"))
    # A host such as GitHub credits a commit to the account with that address.
    if not email or claims.get("email_verified") in (False, "false"):
        email = "caller@okf-memory.invalid"
    return Identity(name or _as_git_name(claims["sub"]) or "okf caller", email, subject)


def _as_git_name(claim: object) -> str:
    """One short line without the signs that end a name. Empty if it has no letter or digit."""
    if not isinstance(claim, str):
        return ""
    words = "".join(sign for sign in " ".join(claim.split()) if sign.isprintable())
    name = re.sub("[<>]", "", redact(words))[:_LONGEST_NAME]
    if not re.search(r"\w", name):
        return ""
    return name


class Committer:
    def __init__(self, root: str) -> None:
        self._root = root
        self._variables = {"GIT_DIR": run(root, "rev-parse", "--absolute-git-dir")}
        if git(root, "var", "GIT_COMMITTER_IDENT") is None:
            self._variables["GIT_COMMITTER_NAME"] = "okf-memory"
            self._variables["GIT_COMMITTER_EMAIL"] = "server@okf-memory.invalid"
        self._signing = []
        if git(root, "config", "--bool", "commit.gpgSign") == "true":
            self._signing = ["--gpg-sign"]

    def commit(self, parent: str, files: Mapping[str, bytes | None], author: Identity) -> str:
        """The id of a new commit. `files` has the content by path, or None for one to remove."""
        with tempfile.TemporaryDirectory(prefix="okf-commit-") as scratch:
            tree = Path(scratch, "tree")
            tree.mkdir()
            for path, content in files.items():
                if content is not None:
                    (tree / path).parent.mkdir(parents=True, exist_ok=True)
                    (tree / path).write_bytes(content)
            # Files go in as with `git add`, through the repository's filters and line-end rules.
            staging = {
                **self._variables,
                "GIT_WORK_TREE": str(tree),
                "GIT_INDEX_FILE": os.path.join(scratch, "index"),
            }
            plain = ["-c", "core.fileMode=false", "-c", "core.fsmonitor=false"]
            in_scratch = partial(run, str(tree), *plain, variables=staging)
            in_scratch("read-tree", parent)
            _refuse_submodules(files, in_scratch("ls-files", "-z"))
            paths = "\0".join(files) + "\0"
            in_scratch("update-index", "--add", "--remove", "-z", "--stdin", stdin=paths)
            _refuse_if_passed_over(files, in_scratch("ls-files", "-z"))
            tree_id = in_scratch("write-tree")
        names = {
            **self._variables,
            "GIT_AUTHOR_NAME": author.name,
            "GIT_AUTHOR_EMAIL": author.email,
        }
        command = ["commit-tree", *self._signing, "-p", parent, tree_id]
        return run(self._root, *command, stdin=_message(files, author), variables=names)


def _refuse_submodules(paths: Iterable[str], listing: str) -> None:
    """A submodule is the only kind of folder that git lists among its files."""
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    if submodules := folders.intersection(listing.split("\0")):
        raise Refusal(f"{min(submodules)} is in another repository, so nothing was written.")


def _refuse_if_passed_over(files: Mapping[str, bytes | None], listing: str) -> None:
    """Git leaves out a path that it holds to be unsafe, and yet reports success."""
    listed = set(listing.split("\0"))
    for path, content in files.items():
        if content is not None and path not in listed:
            raise Refusal(f"Git does not take {path}, so nothing was written. Use another id.")


def _message(files: Mapping[str, bytes | None], author: Identity) -> str:
    """Only plain file names go in, as words such as `[skip ci]` or `fixes #1` are commands."""
    concepts = [path for path in files if re.fullmatch(r"[\w./-]+(?<!/index)(?<!/log)\.md", path)]
    subject = "Update memory"
    if 0 < len(concepts) <= _MOST_FILES_NAMED:
        subject = f"Update {', '.join(concepts)}"
    return f"{subject}\n\nOkf-Caller: {author.subject}\n"


def run(folder: str, *arguments: str, stdin: str = "", variables: Mapping[str, str] = {}) -> str:
    """What git prints. It asks nobody for a password, and is stopped if it takes too long."""
    name = next(word for word in arguments if word != "-c" and "=" not in word)
    environment = {**os.environ, "LANGUAGE": "en", "GIT_TERMINAL_PROMPT": "0", **variables}
    try:
        done = run_git_with(folder, arguments, os.fsencode(stdin), environment, _TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise GitFailed(name, f"no answer in {_TIMEOUT_SECONDS} seconds") from None
    if done is None:
        raise GitFailed(name, "git cannot be started. Is it on PATH?")
    if done.returncode != 0:
        raise GitFailed(name, (done.stdout + done.stderr).decode(errors="replace").strip())
    return os.fsdecode(done.stdout).rstrip("\n")
