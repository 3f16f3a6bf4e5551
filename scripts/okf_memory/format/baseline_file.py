"""A concept's baselines, and their file. docs/format.md describes it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from okf_memory.format.pending_entries import Snapshot, read_rows, write_rows


class Baseline:
    """The code that one text of a concept was checked against."""

    def __init__(self) -> None:
        self.commit = ""
        # A file has several hashes when branches confirmed different versions of it.
        self.files: dict[str, set[str]] = {}
        self.names: dict[str, str] = {}
        # What a file's last confirm replaced, in case git reverts it. "" stands for no file.
        self.former: dict[str, set[str]] = {}

    def apply(self, snapshot: Snapshot) -> None:
        if snapshot.replaces:
            self.files, self.names, self.former = {}, {}, {}
        self.commit = snapshot.commit or self.commit
        is_confirm = bool(self.files)
        for path, (was, now) in snapshot.files.items():
            if is_confirm and not path.endswith("/"):
                self.former[path] = set(was) or {""}
            if hashes := self.files.pop(path, set()) - set(was) | ({now} if now else set()):
                self.files[path] = hashes
        for name, found_in in snapshot.names.items():
            self.names.pop(name, None)
            if found_in:
                self.names[name] = found_in


def write_baseline(claims: str, baseline: Baseline) -> str:
    rows = [["commit", baseline.commit, ""]]
    for kind, table in (("file", baseline.files), ("former", baseline.former)):
        rows += sorted([kind, path, digest] for path, hashes in table.items() for digest in hashes)
    rows += [["name", name, path] for name, path in sorted(baseline.names.items())]
    return write_rows([[claims, *row] for row in rows])


def read_baselines(text: str) -> dict[str, Baseline]:
    """Baselines by digest of claims. There are several only after a merge."""
    baselines: dict[str, Baseline] = {}
    for claims, kind, key, value in read_rows(text, 4):
        baseline = baselines.setdefault(claims, Baseline())
        if kind in ("file", "former"):
            (baseline.files if kind == "file" else baseline.former).setdefault(key, set()).add(
                value
            )
        elif kind == "name":
            baseline.names[key] = value
        else:
            baseline.commit = key
    return baselines
