"""The hub's history: a chain of commits, each with one encrypted change and a seal.

age does not say who encrypted a file. So each commit ends in an HMAC, under the secret key, of
its own text and its change. That text names the parent, which fixes the order.
"""

import hmac
import marshal
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pyrage

from okf_memory.disk.files import replace_file
from okf_memory.errors import CannotRun, Refusal
from okf_memory.hub.changes import Files, apply_changes, paths_once_held, write_change
from okf_memory.hub.mirror import Mirror
from okf_memory.hub.state import PRIVATE_FILE, hub_path, lost_key_error
from okf_memory.locations import okf_command

_FORMAT = 1
_FORMAT_LINE = rb"\n\nokf hub, format (\d{1,9})\n"
_CHANGE_FILE = "change.age"
_NOBODY_IN_2000 = "okf <okf@invalid> 946684800 +0000"


class Snapshot(NamedTuple):
    """The files at one commit. Before the first commit, which is "", there are none."""

    commit: str
    files: Files


def new_key() -> str:
    return str(pyrage.x25519.Identity.generate())


def is_key(text: str) -> bool:
    """Whether `text` is an age key with the right checksum."""
    try:
        pyrage.x25519.Identity.from_str(text)
    except pyrage.IdentityError:
        return False
    return True


class History:
    def __init__(self, mirror: Mirror, key: str) -> None:
        if not is_key(key):
            raise lost_key_error()
        self._mirror = mirror
        self._identity = pyrage.x25519.Identity.from_str(key)
        self._sealing_key = hmac.digest(key.encode(), b"okf hub seal", "sha256")
        # Only a saving of time: without it, each sync would read every change again.
        self._remembered = Snapshot("", {})
        self._snapshot_file = hub_path("snapshot")

    def recall(self, commit: str) -> None:
        """Start from the files that `remember` saved, if they are those of this commit."""
        with suppress(OSError, ValueError), open(self._snapshot_file, "rb") as stream:
            seal = stream.readline()
            content = stream.read()
            # The seal shows damage, and makes another key prove itself on the whole history.
            if seal == self._seal(f"snapshot {commit}".encode(), content):
                self._remembered = Snapshot(commit, marshal.loads(content))

    def remember(self, snapshot: Snapshot) -> None:
        if snapshot.commit != self._remembered.commit:
            content = marshal.dumps(snapshot.files)
            seal = self._seal(f"snapshot {snapshot.commit}".encode(), content)
            replace_file(self._snapshot_file, seal + content, PRIVATE_FILE)
            self._remembered = snapshot
        self._mirror.note_held(snapshot.commit)

    def snapshot_at(self, commit: str) -> Snapshot:
        """The files at a commit. Refuses unless the key has sealed it and all before it."""
        start = self._remembered
        if self._mirror.common_ancestor(start.commit, commit) != start.commit:
            start = Snapshot("", {})
        if start.commit == commit:
            return start
        changes = self._checked_changes(start.commit, commit)
        return Snapshot(commit, apply_changes(start.files, changes))

    def once_held(self, files: Files, commit: str) -> set[str]:
        """The paths of those `files` that the hub has held, at a commit or before it."""
        if not files or not commit:
            return set()
        return paths_once_held(files, self._checked_changes("", commit))

    def add(self, parent: Snapshot, files: Files) -> Snapshot:
        """Make the commit that turns `parent` into `files`. It is not pushed yet."""
        change = write_change(parent.files, files)
        encrypted = pyrage.encrypt(change, [self._identity.to_public()])
        blob = self._mirror.write_object("blob", encrypted)
        tree_entry = f"100644 {_CHANGE_FILE}\0".encode() + bytes.fromhex(blob)
        text = _unsealed_text(self._mirror.write_object("tree", tree_entry), parent.commit)
        commit = self._mirror.write_object("commit", text + self._seal(text, encrypted))
        return Snapshot(commit, files)

    def _checked_changes(self, start: str, end: str) -> Iterator[bytes]:
        commits = self._mirror.commits_after(start, end)
        texts = self._mirror.read_objects(commits)
        blobs = self._mirror.read_objects([f"{commit}:{_CHANGE_FILE}" for commit in commits])
        parent = start
        for commit, text, encrypted in zip(commits, texts, blobs, strict=True):
            _, _, tree = text.decode(errors="replace").partition("\n")[0].partition(" ")
            unsealed = _unsealed_text(tree, parent)
            if not hmac.compare_digest(text, unsealed + self._seal(unsealed, encrypted)):
                raise self._refusal_of(commit, text, parent)
            yield pyrage.decrypt(encrypted, [self._identity])
            parent = commit

    def _seal(self, text: bytes, content: bytes) -> bytes:
        return hmac.new(self._sealing_key, text + content, "sha256").hexdigest().encode() + b"\n"

    def _refusal_of(self, commit: str, text: bytes, parent: str) -> Refusal | CannotRun:
        remote = self._mirror.name
        stated_format = re.search(_FORMAT_LINE, text)
        if stated_format and int(stated_format[1]) > _FORMAT:
            return CannotRun(
                f"{remote} says that it has format {int(stated_format[1])}. Nothing changed here. "
                "Upgrade okf-memory to use it."
            )
        if parent:
            return Refusal(
                f"{remote} was tampered with: commit {commit[:12]} was not made with your key. "
                f"Nothing changed here. Set its branch okf-hub back to {parent}, or move to an "
                f"empty remote: {okf_command('hub', 'init', 'URL', '--recover')}"
            )
        return Refusal(
            f"The key does not open {remote}: it is the wrong key, or the remote was tampered "
            "with or is no hub. Nothing changed here. Take the key from a machine that syncs "
            f"with it: {okf_command('hub', 'key')}"
        )


def _unsealed_text(tree: str, parent: str) -> bytes:
    lines = [f"tree {tree}"]
    if parent:
        lines.append(f"parent {parent}")
    lines += [f"author {_NOBODY_IN_2000}", f"committer {_NOBODY_IN_2000}"]
    return ("\n".join(lines) + f"\n\nokf hub, format {_FORMAT}\n\n").encode()
