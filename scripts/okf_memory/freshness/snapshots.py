"""Taking a baseline from the work tree. baselines.py explains the keys."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from okf_memory import dependencies
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash
from okf_memory.codebase.word_search import files_with_any_text
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.freshness.baselines import MOST_FILES_LISTED, file_key, hashes_of, is_broad
from okf_memory.freshness.quoted_names import locate_quoted_names, names_quoted_by
from okf_memory.freshness.tracing import take_traces
from okf_memory.git.worktrees import may_be_sparse

_Key = TypeVar("_Key")


def take_snapshot(tree: CodeTree, concept: Concept, body: str, base: Baseline | None) -> Snapshot:
    """The concept's code as it is now: all of it, or with a `base` only what differs from that."""
    refs = parse_refs(concept.refs).values()
    named_files = [ref.pattern for ref in refs if tree.is_file(ref.pattern)]
    # An ignored file is in no other clone, and may be a secret.
    ignored = tree.ignored(named_files)

    def files_matching(ref: Ref) -> Iterator[str]:
        return (path for path in tree.each_match(ref) if path not in ignored)

    def hashes_if_broad(ref: Ref) -> dict[str, str] | None:
        if not is_broad(ref, files_matching(ref)):
            return None
        from okf_memory.freshness.broad_refs import group_digests  # few refs are broad

        return group_digests(tree, ref)

    def files_to_search(ref: Ref) -> Iterator[str]:
        yield from islice(files_matching(ref), MOST_FILES_LISTED)
        if is_broad(ref._replace(symbol=""), files_matching(ref)):
            quoted = sorted(names_quoted_by(concept, body))
            yield from filter(ref.matches, files_with_any_text(tree, quoted, ref.fixed_folder))

    def hash_of(path: str, symbol: str) -> str | None:
        digest = tree.hash(path, symbol)
        if symbol and digest and base and not has_token_hash([digest]):
            # A confirm with no parser keeps what a teammate's parser recorded, while that holds.
            recorded = base.files.get(file_key(path, symbol), set())
            if has_token_hash(recorded):
                return tree.hash(path, symbol, recorded)
        return digest

    hashes = hashes_of(concept, files_matching, hash_of, hashes_if_broad)
    paths = (path for ref in refs for path in files_to_search(ref))
    names = locate_quoted_names(concept, body, paths, tree.read)
    if base and len(base.files.keys() - hashes.keys()) > MOST_FILES_LISTED:
        base = None  # a new baseline is shorter than a list of what leaves the old one
    old = base or Baseline()
    return Snapshot(
        claims=concept.claims,
        replaces=base is None,
        commit=tree.head,
        files=_hash_changes(old, hashes),
        names=_changes(old.names, names),
        traces=_changes(old.traces, take_traces(tree, concept, body, hashes)),
    )


def wait_for_parser(concept: Concept) -> None:
    """Give the parser time to install, if it is missing and the concept's refs need it."""
    paths = [ref.pattern for ref in parse_refs(concept.refs).values() if ref.symbol]
    if paths:
        from okf_memory.codebase.languages import language_of

        if any(map(language_of, paths)):
            dependencies.provide_optional(dependencies.CODE_PARSER, waits=True)


def why_code_is_unseen(tree: CodeTree, concept: Concept) -> str:
    """Sentences on why a snapshot would not show the concept's code as it is. Empty if it would."""
    if tree.git_fault:
        return tree.git_fault
    if not (tree.in_git and may_be_sparse(tree.root)):
        return ""
    for text, ref in parse_refs(concept.refs).items():
        # Of a rule's folder, a baseline records only that it is there.
        is_enough = concept.governance != "context" and tree.has(ref)
        if not is_enough and tree.leaves_out(ref):
            return f"The sparse checkout leaves out files of {text}. Check them out first."
    return ""


def _hash_changes(old: Baseline, hashes: dict[str, str]) -> dict[str, HashChange]:
    """The keys whose hash is not the one that `old` has, each with its change."""
    changes = {}
    for key in hashes.keys() | old.files.keys():
        old_hashes = old.files.get(key, set())
        new_hash = hashes.get(key)
        if old_hashes != {new_hash}:
            changes[key] = HashChange(was=sorted(old_hashes), now=new_hash)
    return changes


def _changes(old: dict[_Key, str], new: dict[_Key, str]) -> dict[_Key, str | None]:
    """The keys whose value is not the one in `old`, each with its new value, or None if gone."""
    return {key: new.get(key) for key in old.keys() | new.keys() if new.get(key) != old.get(key)}
