"""Finding where the files, definitions and folders that a baseline knew have moved.

A move needs like content, not just a like name. Git's own renames are tried first, then equal
hashes, and last a comparison of lines.
"""

import posixpath
import re
from collections import Counter
from functools import cached_property
from itertools import islice

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.codebase.definitions import has_token_hash, hash_in_version, named_part
from okf_memory.codebase.languages import Language, language_of
from okf_memory.codebase.path_kinds import is_source
from okf_memory.codebase.word_search import files_with_word, has_word
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import parse_ref
from okf_memory.format.text import short_hash
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import file_key, is_folder_key, parse_key
from okf_memory.freshness.moved_members import find_new_owner

_MOST_HASHED = 5_000
# Comparing lines costs far more than comparing hashes.
_MOST_COMPARED = 50
_MOST_PARSED = 300
# Two texts are alike if they have more than this share of their lines in common.
_ALIKE_SHARE = 0.5


def find_moves(tree: CodeTree, baseline: Baseline, missing: list[str]) -> dict[str, str]:
    """The new key of each of the `missing` baseline keys that has merely moved."""
    # A definition may have moved into any edited file, but a file only to a new one.
    if not tree.head or any(parse_key(key).symbol for key in missing):
        return _search_for_moves(tree, baseline, missing)
    old_hashes = [sorted(baseline.files[key]) for key in missing]
    memo_key = f"moves {short_hash(ascii([baseline.commit, missing, old_hashes]))}"
    inputs = [tree.head, tree.index_mark, _fingerprint_of_new_files(tree)]
    moves: dict[str, str]
    remembered_inputs, moves = tree.memo.get(memo_key) or (None, {})
    # What a file moved to may have been removed in its turn.
    if remembered_inputs != inputs or not all(tree.has(parse_key(key)) for key in moves.values()):
        moves = _search_for_moves(tree, baseline, missing)
        tree.memo.put(memo_key, [inputs, moves])
    return moves


def _fingerprint_of_new_files(tree: CodeTree) -> str:
    untracked = filter(tree.is_listed, tree.untracked())
    return short_hash(ascii([(path, tree.hash(path)) for path in islice(untracked, _MOST_HASHED)]))


def _search_for_moves(tree: CodeTree, baseline: Baseline, missing: list[str]) -> dict[str, str]:
    search = _MoveSearch(tree, baseline, missing)
    moves = {}
    for position, key in enumerate(missing):
        if is_folder_key(key):
            new_key = search.find_new_folder_key(key)
        else:
            new_key = search.find_new_file_key(key, compare_lines=position < _MOST_COMPARED)
        if new_key:
            moves[key] = new_key
    return moves


def find_untracked_moves(tree: CodeTree, place: str) -> dict[str, str]:
    """The new path of each file that HEAD has in `place`, if it moved without git being told."""
    untracked = tree.untracked()
    paths = tree.ask_git("ls-tree", "-r", "--name-only", "HEAD", "--", place)[:_MOST_COMPARED]
    if not untracked or not paths:
        return {}
    baseline = Baseline()
    baseline.commit = tree.head
    for path in paths:
        baseline.files[path] = {committed_digest(tree.blobs, f"HEAD:{path}") or ""}
    return find_moves(tree, baseline, paths)


def moved_folder(tree: CodeTree, folder: str, moves: dict[str, str]) -> str | None:
    """Where `folder` went as a whole, judging by the `moves` of its files. None if it did not.

    Its files must be over half of those in the new folder, or that one merely took them in.
    """
    arrivals_by_folder: Counter[str] = Counter()
    for old_path, new_path in moves.items():
        if not old_path.startswith(folder + "/"):
            continue
        ending = old_path.removeprefix(folder)
        if new_path.endswith(ending):
            arrivals_by_folder[new_path.removesuffix(ending)] += 1
    if not arrivals_by_folder:
        return None
    [(new_folder, arrivals)] = arrivals_by_folder.most_common(1)
    files_there = tree.matching(parse_ref(new_folder))
    if arrivals > len(files_there) / 2:
        return new_folder
    return None


class _MoveSearch:
    """A search for the missing keys of one baseline, which share what is learnt of the code."""

    def __init__(self, tree: CodeTree, baseline: Baseline, missing: list[str]) -> None:
        self._tree = tree
        self._baseline = baseline
        self._old_commit = find_baseline_commit(tree, baseline, missing[0])
        self._git_renames = _renames_since(tree, self._old_commit)
        self._old_files = _files_in_commit(tree, self._old_commit)
        self._missing_names = {posixpath.basename(parse_ref(key).pattern) for key in missing}

    def find_new_file_key(self, key: str, compare_lines: bool) -> str | None:
        """The key that a file or definition has now, or None if it is not found."""
        ref = parse_ref(key)
        path, symbol = ref.pattern, ref.symbol
        renamed = self._git_renames.get(path)
        old_hashes = self._baseline.files[key]
        if renamed and self._tree.hash(renamed, symbol, old_hashes):
            return file_key(renamed, symbol)
        # Git cannot see a move to an untracked file, or one from a commit that it lacks.
        compared_symbol = ""  # stays empty if the baseline watched the whole file
        if has_token_hash(old_hashes) or (symbol and path.endswith((".py", ".pyi"))):
            compared_symbol = symbol
            candidates = self._files_defining(path, symbol, old_hashes)
            new_path = self._find_same_definition(symbol, old_hashes, candidates)
        else:
            candidates = self._new_files
            new_path = self._find_same_file(path, old_hashes)
        if new_path is None and compare_lines:
            new_path = self._find_most_alike(path, compared_symbol, candidates)
        if new_path:
            return file_key(new_path, symbol)
        if compare_lines and has_token_hash(old_hashes):
            return find_new_owner(self._tree, self._old_commit, key)
        return None

    def find_new_folder_key(self, key: str) -> str | None:
        """The key that a rule's folder or glob has now, or None if it is not found."""
        folder = parse_key(key).fixed_folder
        moves = dict(self._git_renames)
        files_inside = {path for path in self._old_files if path.startswith(f"{folder}/")}
        untraced = sorted(files_inside - moves.keys())
        for old_path in untraced[:_MOST_COMPARED]:
            ending = old_path.removeprefix(folder)
            candidates = [path for path in self._new_files if path.endswith(ending)]
            if new_path := self._find_most_alike(old_path, "", candidates):
                moves[old_path] = new_path
        new_folder = moved_folder(self._tree, folder, moves)
        if not new_folder:
            return None
        return new_folder + key.removeprefix(folder)

    @cached_property
    def _new_files(self) -> list[str]:
        """The files added since the baseline. Those named like a missing file come first."""
        known = self._old_files | self._baseline.files.keys()
        paths = [path for path in self._tree.files if path not in known]
        paths.sort(key=lambda path: posixpath.basename(path) not in self._missing_names)
        return paths[:_MOST_HASHED]

    @cached_property
    def _new_files_by_hash(self) -> dict[str | None, list[str]]:
        """The new files that have the extension of a missing file, by their content hash."""
        extensions = {_extension_of(name) for name in self._missing_names}
        paths_by_hash: dict[str | None, list[str]] = {}
        for path in self._new_files:
            if _extension_of(path) in extensions:
                paths_by_hash.setdefault(self._tree.hash(path), []).append(path)
        return paths_by_hash

    def _files_defining(self, old_path: str, symbol: str, old_hashes: set[str]) -> list[str]:
        """The files to which the definition of `symbol` may have gone, the nearest first."""
        language = language_of(old_path)
        if language:
            paths = self._files_with_name(old_path, symbol, language)
        else:  # a key moves only with its file, since many files have the same keys
            paths = [path for path in self._new_files if path.endswith(_extension_of(old_path))]
        paths.sort(key=lambda path: -len(posixpath.commonpath([path, old_path])))
        paths = [path for path in paths[:_MOST_PARSED] if self._tree.hash(path, symbol, old_hashes)]
        if has_token_hash(old_hashes):
            return [path for path in paths if not self._defined_before(path, symbol)]
        return list(filter(is_source, paths))  # a hash of lines keeps the meaning that it had

    def _files_with_name(self, old_path: str, symbol: str, language: Language) -> list[str]:
        name = re.split(r"[.:#]", symbol)[-1]
        paths = []
        for path in files_with_word(self._tree, name):
            other = language_of(path)
            # A namesake in a test is a stand-in, unless the definition was in a test itself.
            if other and other.is_kin_of(language) and (is_source(path) or not is_source(old_path)):
                paths.append(path)
        return paths

    def _defined_before(self, path: str, symbol: str) -> bool:
        """Whether `path` has had its own `symbol` all along, as many files have a `main`."""
        if path not in self._old_files:
            return False
        old_data = self._tree.blobs.read(f"{self._old_commit}:{path}") or b""
        return has_token_hash([hash_in_version(self._tree.memo, path, old_data, symbol) or ""])

    def _find_same_definition(
        self, symbol: str, old_hashes: set[str], candidates: list[str]
    ) -> str | None:
        """The first of the `candidates` that defines `symbol` exactly as before."""
        for path in candidates:
            if self._tree.hash(path, symbol, old_hashes) in old_hashes:
                return path
        return None

    def _find_same_file(self, old_path: str, old_hashes: set[str]) -> str | None:
        """A new file with exactly the old content, and if possible with the old name."""
        copies = []
        for digest in sorted(old_hashes):
            copies += self._new_files_by_hash.get(digest, [])
        for path in copies:
            if _have_same_name(path, old_path):
                return path
        if copies:
            return copies[0]
        return None

    def _find_most_alike(self, old_path: str, symbol: str, candidates: list[str]) -> str | None:
        """The candidate that has the most lines in common with the old text, if it has enough."""
        if not candidates:
            return None
        if old_path not in self._old_files:
            return self._find_namesake(old_path, candidates)
        old_name = f"{self._old_commit}:{old_path}"
        old_data = self._tree.blobs.read(old_name, largest=limits.SOURCE_BYTES)
        # Many definitions are one line, which changes as it gains an `export`.
        by_words = has_token_hash(self._baseline.files.get(file_key(old_path, symbol), ()))
        old_pieces = self._distinct_pieces(old_path, old_data, symbol, by_words)
        if not by_words:
            candidates = [path for path in candidates if path.endswith(_extension_of(old_path))]
        best_path = None
        best_share = _ALIKE_SHARE
        for path in candidates[:_MOST_COMPARED]:
            new_pieces = self._distinct_pieces(path, self._tree.read(path), symbol, by_words)
            share = len(old_pieces & new_pieces) / max(len(old_pieces), len(new_pieces), 1)
            if share > best_share:
                best_path = path
                best_share = share
        return best_path

    def _distinct_pieces(
        self, path: str, data: bytes | None, symbol: str, by_words: bool
    ) -> set[bytes]:
        """The words of a file or definition, or else its lines, without indentation or blanks."""
        part = named_part(self._tree.memo, path, data or b"", symbol) or b""
        if by_words:
            return set(re.findall(rb"\w+", part))
        return {line.strip() for line in part.splitlines()} - {b""}

    def _find_namesake(self, old_path: str, candidates: list[str]) -> str | None:
        """The only candidate with the old file's name, if it has the names quoted from that file.

        This is the best that can be done when the old text is out of reach.
        """
        same_name = [path for path in candidates if _have_same_name(path, old_path)]
        namesakes = [path for path in same_name if self._tree.is_file(path)]
        if len(namesakes) != 1:
            return None
        [namesake] = namesakes
        data = self._tree.read(namesake)
        quoted = [name for name, path in self._baseline.names.items() if path == old_path]
        if data and all(has_word(data, name) for name in quoted):
            return namesake
        return None


def _renames_since(tree: CodeTree, commit: str) -> dict[str, str]:
    """The new path of each file that git sees as renamed between `commit` and the work tree."""
    if not commit:
        return {}
    options = ("-M", "--name-status", "--diff-filter=R", "--end-of-options")
    # Each rename is three fields: a status, the old path and the new path.
    fields = tree.ask_git("diff", *options, commit, "--")
    old_paths = fields[1::3]
    new_paths = fields[2::3]
    return dict(zip(old_paths, new_paths, strict=True))


def _files_in_commit(tree: CodeTree, commit: str) -> set[str]:
    if not commit:
        return set()
    return set(tree.ask_git("ls-tree", "-r", "--name-only", "--end-of-options", commit))


def _extension_of(path: str) -> str:
    _, extension = posixpath.splitext(path)
    return extension


def _have_same_name(path: str, other_path: str) -> bool:
    return posixpath.basename(path) == posixpath.basename(other_path)
