"""Finding a definition under another name: in another type, such as a base class, or renamed."""

import posixpath
import re

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash, named_part
from okf_memory.codebase.languages import language_of
from okf_memory.codebase.path_kinds import is_source
from okf_memory.codebase.word_search import files_with_word
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_refs
from okf_memory.freshness.assess import baseline_of
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import file_key, parse_key
from okf_memory.store.bundle import Bundle

_MOST_PARSED = 20
# Two members are alike if they have more than this share of their words in common.
_ALIKE_SHARE = 0.5


def find_new_owner(tree: CodeTree, old_commit: str, key: str) -> str | None:
    """The key of a member like the one that `key` named, in a type that had none of that name."""
    ref = parse_key(key)
    *owners, name = re.split(r"::|[.#]", ref.symbol)
    language = language_of(ref.pattern)
    if not (owners and language and old_commit):
        return None

    def read_old(path: str) -> bytes:
        return tree.blobs.read(f"{old_commit}:{path}", limits.SOURCE_BYTES) or b""

    old_words = _words_in(tree, ref.pattern, read_old(ref.pattern), ref.symbol)
    paths = [path for path in files_with_word(tree, name) if language_of(path) == language]
    paths = [path for path in paths if is_source(path) == is_source(ref.pattern)]
    paths.sort(key=lambda path: -len(posixpath.commonpath([path, ref.pattern])))
    shares = {}
    for path in paths[:_MOST_PARSED]:
        data = tree.read(path) or b""
        had_before = _members_named(tree, path, read_old(path), name)
        for symbol in _members_named(tree, path, data, name) - had_before:
            share = _share_in_common(_words_in(tree, path, data, symbol), old_words)
            if share > _ALIKE_SHARE:
                shares[file_key(path, symbol)] = share
    return max(sorted(shares), key=shares.__getitem__, default=None)


def hint_at_renames(bundle: Bundle, concept: Concept, gone_refs: tuple[str, ...]) -> str:
    """A clause such as "; it seems to be a.py#run now", or "" if no definition seems renamed."""
    if new_names := new_names_of(bundle, concept, gone_refs):
        return f"; it seems to be {', '.join(new_names.values())} now"
    return ""


def new_names_of(bundle: Bundle, concept: Concept, gone_refs: tuple[str, ...]) -> dict[str, str]:
    """What the concept's definitions that are gone may have been renamed to, by their refs."""
    if not gone_refs:
        return {}
    baseline, _ = baseline_of(bundle, concept)
    if baseline is None:
        return {}
    return find_new_names(bundle.code, baseline, gone_refs)


def find_new_names(tree: CodeTree, baseline: Baseline, refs: tuple[str, ...]) -> dict[str, str]:
    """The new key of each of `refs` whose definition seems to be renamed since `baseline`."""
    new_keys = {}
    for text, ref in parse_refs(list(refs)).items():
        key = file_key(ref.pattern, ref.symbol)
        if not (ref.symbol and key in baseline.files):
            continue
        old_commit = find_baseline_commit(tree, baseline, key)
        if old_commit and (new_key := _find_new_name(tree, old_commit, key)):
            new_keys[text] = new_key
    return new_keys


def _find_new_name(tree: CodeTree, old_commit: str, key: str) -> str | None:
    """The key of a definition like the one that `key` named, which is new to the same file."""
    from okf_memory.codebase.narrowing import defined_symbols  # loads the parser

    ref = parse_key(key)
    old_data = tree.blobs.read(f"{old_commit}:{ref.pattern}", limits.SOURCE_BYTES) or b""
    data = tree.read(ref.pattern) or b""
    old_words = _words_in(tree, ref.pattern, old_data, ref.symbol)
    added = set(defined_symbols(ref.pattern, data)) - set(defined_symbols(ref.pattern, old_data))
    shares = {}
    for symbol in sorted(added)[:_MOST_PARSED]:
        share = _share_in_common(_words_in(tree, ref.pattern, data, symbol), old_words)
        if share > _ALIKE_SHARE:
            shares[file_key(ref.pattern, symbol)] = share
    return max(shares, key=shares.__getitem__, default=None)


def _share_in_common(words: set[bytes], other_words: set[bytes]) -> float:
    return len(words & other_words) / max(len(words), len(other_words), 1)


def _members_named(tree: CodeTree, path: str, data: bytes, name: str) -> set[str]:
    """The symbols of the members called `name`. A version of a file is parsed once."""
    if not data:
        return set()
    memo_key = f"members {path!a} {name!a} {content_hash(data)}"
    symbols: list[str] | None = tree.memo.get(memo_key)
    if symbols is None:
        from okf_memory.codebase.narrowing import defined_symbols  # loads the parser

        defined = defined_symbols(path, data)
        symbols = [symbol for symbol in defined if symbol.endswith(f".{name}")]
        if defined:  # otherwise the parser may be missing
            tree.memo.put(memo_key, symbols)
    return set(symbols)


def _words_in(tree: CodeTree, path: str, data: bytes, symbol: str) -> set[bytes]:
    return set(re.findall(rb"\w+", named_part(tree.memo, path, data, symbol) or b""))
