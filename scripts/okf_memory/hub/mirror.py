"""A bare repository on this machine with the hub's encrypted commits, and its remote.

The user's git settings apply, as their credentials and ssh setup are among them. Objects are
written with plumbing, which none of those settings can change. A commit of "" stands for none.
"""

import io
import os
import re
import subprocess

from okf_memory.disk.durable import make_folders, save_file
from okf_memory.disk.files import read_any_text
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.text import one_line
from okf_memory.git.run import run_git_with
from okf_memory.hub.state import hub_path

_BRANCH = "refs/heads/okf-hub"
# Git's other variables name a repository, an identity or a format.
_VARIABLES_KEPT = r"GIT_(SSH|SSL_|ASKPASS|TERMINAL_|PROXY_|HTTP_|CONFIG_|EXEC_|ALLOW_PROTOCOL)"
# A remote that is a folder would put the user's name and host in its reflog.
_IDENTITY = {"GIT_COMMITTER_NAME": "okf", "GIT_COMMITTER_EMAIL": "okf@invalid"}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.fsync=objects",
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    "push.pushOption=",
)
_LOGIN_OR_QUERY = r"(?<=://)\S*@|\?[^\s']+"
_WIDTH_OF_GIT_MESSAGE = 500


def without_credentials(text: str) -> str:
    """A URL, or a message with URLs in it, as it may be shown."""
    return re.sub(_LOGIN_OR_QUERY, "", text)


class Mirror:
    def __init__(self, url: str) -> None:
        self._url = url
        self.name = without_credentials(url)  # of the remote, for messages
        self._folder = hub_path("mirror.git")
        self._ref_file = os.path.join(self._folder, _BRANCH)
        # Made by hand: `git init` obeys templates and defaults, and a kill can leave it locked.
        make_folders(os.path.join(self._folder, "objects"))
        make_folders(os.path.dirname(self._ref_file))
        head_file = os.path.join(self._folder, "HEAD")
        if not os.path.exists(head_file):
            save_file(head_file, f"ref: {_BRANCH}\n".encode())

    def fetch(self) -> str:
        """The remote's newest commit, which is then here with its history, though not checked."""
        tip = self.remote_tip()
        if tip and tip != self._held():
            options = "--quiet", "--no-tags", "--no-recurse-submodules"
            self._ask_remote("fetch", *options, "--", self._url, _BRANCH)
        return tip

    def remote_tip(self) -> str:
        commit_by_ref = {}
        for line in self._ask_remote("ls-remote", "--", self._url).splitlines():
            commit, _, ref = line.partition("\t")
            commit_by_ref[ref] = commit
        if commit_by_ref and _BRANCH not in commit_by_ref:
            raise Refusal(
                f"{self.name} holds something else, and has no branch okf-hub. "
                "It is left as it is. A hub needs a new, empty repository."
            )
        return commit_by_ref.get(_BRANCH, "")

    def push(self, commit: str) -> None:
        """Move the remote's branch forward to `commit`. Fails if it has moved elsewhere."""
        options = "--quiet", "--no-recurse-submodules"
        self._ask_remote("push", *options, "--", self._url, f"{commit}:{_BRANCH}")

    def note_held(self, commit: str) -> None:
        """Spare later fetches this commit and its history. A kill leaves no lock, as git's does."""
        if commit and commit != self._held():
            save_file(self._ref_file, f"{commit}\n".encode())

    def _held(self) -> str:
        return read_any_text(self._ref_file).strip()

    def has(self, commit: str) -> bool:
        return self._run("cat-file", "-e", "--end-of-options", commit).returncode == 0

    def common_ancestor(self, one: str, other: str) -> str:
        """The newest commit in both histories, as far as they are here."""
        if one == other:
            return one
        if not one or not other:
            return ""
        return self._run("merge-base", "--end-of-options", one, other).stdout.decode().strip()

    def commits_after(self, start: str, end: str) -> list[str]:
        """The commits that lead from `start` to `end`, oldest first."""
        revisions = [end]
        if start:
            revisions.append(f"^{start}")
        return self._ask_mirror("rev-list", "--reverse", *revisions).decode().split()

    def read_objects(self, names: list[str]) -> list[bytes]:
        """The content of each object. That of a missing one is empty."""
        request = "".join(f"{name}\n" for name in names).encode()
        answer = io.BytesIO(self._ask_mirror("cat-file", "--batch", stdin=request))
        contents = []
        for _ in names:
            size = answer.readline().split()[-1]  # of "ID KIND SIZE", or "NAME missing"
            if size.isdigit():
                contents.append(answer.read(int(size)))
                answer.readline()
            else:
                contents.append(b"")
        return contents

    def write_object(self, kind: str, content: bytes) -> str:
        """Store a blob, a tree or a commit, and return its id."""
        answer = self._ask_mirror("hash-object", "-w", "-t", kind, "--stdin", stdin=content)
        return answer.decode().strip()

    def _ask_remote(self, *arguments: str) -> str:
        done = self._run(*arguments)
        if done.returncode != 0:
            raise CannotRun(
                f"git {arguments[0]} failed for {self.name}. Check the URL, the network and your "
                f"access, then try again. Git said: {_message_of(done)}"
            )
        return done.stdout.decode(errors="replace")

    def _ask_mirror(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode != 0:
            raise CannotRun(
                f"git {arguments[0]} failed in {self._folder}. That is only a copy of the hub, so "
                f"if it is damaged, delete it. Git said: {_message_of(done)}"
            )
        return done.stdout

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        options = [f"--git-dir={self._folder}", "--bare"]
        for setting in _SETTINGS:
            options += ["-c", setting]
        environment = dict(_IDENTITY)
        for name, value in os.environ.items():
            if not name.startswith("GIT_") or re.match(_VARIABLES_KEPT, name):
                environment[name] = value
        done = run_git_with(os.curdir, (*options, *arguments), stdin, environment)
        if done is None:
            raise CannotRun("A hub needs git, which is not on PATH. Install it.")
        return done


def _message_of(done: subprocess.CompletedProcess[bytes]) -> str:
    message = without_credentials(done.stderr.decode(errors="replace"))
    return one_line(message, _WIDTH_OF_GIT_MESSAGE)
