"""Where files that a baseline knew have gone. A move needs like content, not just a like name."""

import posixpath
from collections import Counter
from functools import cached_property

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_word, named_part
from okf_memory.codebase.path_kinds import is_source
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import parse_ref
from okf_memory.freshness.baselines import commit_with, file_key
from okf_memory.freshness.quoted_names import files_with
from okf_memory.git.run import read_blobs

_MOST_HASHED = 5_000
# Comparing text costs far more than comparing hashes.
_MOST_COMPARED = 50


def find_moves(tree: CodeTree, baseline: Baseline, missing: list[str]) -> dict[str, str]:
    """The new key of each missing one that has merely moved."""
    search = _Search(tree, baseline, missing)
    found = {key: search.destination(key, n < _MOST_COMPARED) for n, key in enumerate(missing)}
    return {key: destination for key, destination in found.items() if destination}


def moved_folder(tree: CodeTree, folder: str, moves: dict[str, str]) -> str | None:
    """Where `folder` went as a whole. Not a folder that merely took its files in."""
    votes = Counter(
        new.removesuffix(old[len(folder) :])
        for old, new in moves.items()
        if old.startswith(folder + "/") and new.endswith(old[len(folder) :])
    )
    if not votes:
        return None
    target, arrivals = votes.most_common(1)[0]
    return target if 2 * arrivals > len(tree.matching(parse_ref(target))) else None


class _Search:
    def __init__(self, tree: CodeTree, baseline: Baseline, missing: list[str]) -> None:
        self._tree, self._baseline = tree, baseline
        commit = self._commit = commit_with(tree, baseline, missing[0])
        options = "-M", "--name-status", "--diff-filter=R", "--end-of-options", commit, "--"
        fields = tree.ask("diff", *options) if commit else []
        self._renames = dict(zip(fields[1::3], fields[2::3], strict=True))
        listing = "-r", "--name-only", "--end-of-options", commit
        self._older = set(tree.ask("ls-tree", *listing) if commit else ())
        self._names = {posixpath.basename(parse_ref(key).pattern) for key in missing}

    def destination(self, key: str, thorough: bool) -> str | None:
        if key.endswith("/"):
            return self._folder_destination(key)
        path, symbol = parse_ref(key)
        if path in self._renames and self._tree.hash(self._renames[path], symbol):
            return file_key(self._renames[path], symbol)
        # Git cannot see a move to an untracked file, or one from a commit that it lacks.
        hashes, found = self._baseline.files[key], None
        if symbol and path.endswith((".py", ".pyi")):
            having = filter(is_source, files_with(self._tree, symbol.rpartition(".")[2]))
            candidates = [p for p in having if p.endswith(".py") and self._tree.hash(p, symbol)]
            found = next((p for p in candidates if self._tree.hash(p, symbol) in hashes), None)
        else:
            twins = [p for digest in sorted(hashes) for p in self._by_hash.get(digest, ())]
            found = min(twins, key=lambda twin: not _same_name(twin, path), default=None)
            candidates = self._new_files
        if thorough and not found:
            found = self._most_alike(path, symbol, candidates)
        return found and file_key(found, symbol)

    @cached_property
    def _new_files(self) -> list[str]:
        known = self._older | self._baseline.files.keys()
        paths = [path for path in self._tree.files if path not in known]
        paths.sort(key=lambda path: posixpath.basename(path) not in self._names)
        return paths[:_MOST_HASHED]

    @cached_property
    def _by_hash(self) -> dict[str | None, list[str]]:
        extensions = {posixpath.splitext(name)[1] for name in self._names}
        index: dict[str | None, list[str]] = {}
        for path in self._new_files:
            if posixpath.splitext(path)[1] in extensions:
                index.setdefault(self._tree.hash(path), []).append(path)
        return index

    def _most_alike(self, path: str, symbol: str, candidates: list[str]) -> str | None:
        if path not in self._older:
            return self._namesake(path, candidates)
        old = _lines(path, read_blobs(self._tree.root, [f"{self._commit}:{path}"])[0], symbol)
        extension = posixpath.splitext(path)[1]
        shares = {}
        for candidate in [p for p in candidates if p.endswith(extension)][:_MOST_COMPARED]:
            new = _lines(candidate, self._tree.read(candidate), symbol)
            shares[candidate] = len(old & new) / max(len(old), len(new), 1)
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] > 0.5 else None

    def _namesake(self, path: str, candidates: list[str]) -> str | None:
        """With the old text out of reach: the one file of that name, if it has the quoted names."""
        same = [p for p in candidates if _same_name(p, path) and self._tree.is_file(p)]
        quoted = [name for name, home in self._baseline.names.items() if home == path]
        text = self._tree.read(same[0]) if len(same) == 1 else None
        return same[0] if text and all(has_word(text, name) for name in quoted) else None

    def _folder_destination(self, key: str) -> str | None:
        folder = parse_ref(key.removesuffix("/")).fixed_folder
        moves = dict(self._renames)
        inside = sorted(p for p in self._older if p.startswith(f"{folder}/") and p not in moves)
        for path in inside[:_MOST_COMPARED]:
            namesakes = [p for p in self._new_files if p.endswith(path[len(folder) :])]
            if found := self._most_alike(path, "", namesakes):
                moves[path] = found
        new_folder = moved_folder(self._tree, folder, moves)
        return new_folder and new_folder + key.removeprefix(folder)


def _same_name(one: str, other: str) -> bool:
    return posixpath.basename(one) == posixpath.basename(other)


def _lines(path: str, data: bytes | None, symbol: str) -> set[bytes]:
    return {
        line.strip() for line in (named_part(path, data or b"", symbol) or b"").splitlines()
    } - {b""}
