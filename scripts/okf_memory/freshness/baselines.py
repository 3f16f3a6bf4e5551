"""What a baseline records of the code, and taking one from the work tree.

A baseline keeps a hash under a *key* for each thing that a concept's refs match:

    src/app.py          a file
    src/app.py#start    one definition in a file
    src/auth/           the folder or glob of a hold or constraint; this is a *folder key*
    **/*.py//07/        one group of the files of a broad ref; broad_refs.py explains these
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from okf_memory import dependencies
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash
from okf_memory.codebase.word_search import files_with_any_text
from okf_memory.format.baseline_file import Baseline, is_group_key
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import Ref, parse_ref, parse_refs
from okf_memory.git.worktrees import may_be_sparse

# A rule's folder or glob says what it governs, so a folder key has this in place of a hash.
PRESENT = "present"
# A narrowed baseline has this there when some of a broad ref's files cannot be looked at.
UNSEEN = "unseen"
# A ref that matches more files than this is broad.
MOST_FILES_LISTED = 150

_Key = TypeVar("_Key")


def file_key(path: str, symbol: str) -> str:
    """The key of a file or, with a `symbol`, of one definition in it."""
    if symbol:
        return f"{path}#{symbol}"
    return path


def folder_key(ref: Ref) -> str:
    return f"{ref.pattern}/"


def group_key(ref: Ref, group: int) -> str:
    return f"{ref.pattern}//{group:02}/"


def is_folder_key(key: str) -> bool:
    return key.endswith("/")


def parse_key(key: str) -> Ref:
    """The path or glob in a key, and its symbol if it has one."""
    return parse_ref(key.removesuffix("/"))


def covers(ref: Ref, key: str) -> bool:
    """Whether the baseline key `key` was recorded for `ref`."""
    if is_group_key(key):
        return key.startswith(f"{ref.pattern}//")
    if is_folder_key(key):
        return key == folder_key(ref)
    if ref.symbol:
        suffix = f"#{ref.symbol}"
        return key.endswith(suffix) and ref.matches(key.removesuffix(suffix))
    return ref.matches(key) and not parse_ref(key).symbol


def hashes_of(
    concept: Concept,
    files_matching: Callable[[Ref], Iterable[str]],
    hash_of: Callable[[str, str], str | None],
    hashes_if_broad: Callable[[Ref], dict[str, str] | None],
) -> dict[str, str]:
    """The hash of all that the concept's refs match, by key.

    The functions say which version of the code is meant: the work tree's, or a commit's.
    `hash_of` takes a path and a symbol. `hashes_if_broad` gives None to have each file listed.
    """
    is_rule = concept.governance != "context"
    hashes = {}
    for ref in parse_refs(concept.refs).values():
        first_path = next(iter(files_matching(ref)), None)
        if first_path is None:
            continue
        if is_rule and first_path != ref.pattern:
            hashes[folder_key(ref)] = PRESENT
            continue
        if broad_hashes := hashes_if_broad(ref):
            hashes |= broad_hashes
            continue
        for path in files_matching(ref):
            if digest := hash_of(path, ref.symbol):
                hashes[file_key(path, ref.symbol)] = digest
    return hashes


def is_broad(ref: Ref, matches: Iterable[str]) -> bool:
    """Whether a baseline has groups for `ref`, and not a key for each of its `matches`."""
    return not ref.symbol and any(islice(matches, MOST_FILES_LISTED, None))


def take_snapshot(tree: CodeTree, concept: Concept, body: str, base: Baseline | None) -> Snapshot:
    """The concept's code as it is now: all of it, or with a `base` only what differs from that."""
    # Deferred, as a search reads no Markdown.
    from okf_memory.freshness.quoted_names import locate_quoted_names, names_quoted_by
    from okf_memory.freshness.tracing import take_traces

    refs = parse_refs(concept.refs).values()
    named_files = [ref.pattern for ref in refs if tree.is_file(ref.pattern)]
    # An ignored file is in no other clone, and may be a secret.
    ignored = tree.ignored(named_files)

    def files_matching(ref: Ref) -> Iterator[str]:
        return (path for path in tree.each_match(ref) if path not in ignored)

    def hashes_if_broad(ref: Ref) -> dict[str, str] | None:
        if not is_broad(ref, files_matching(ref)):
            return None
        from okf_memory.freshness.broad_refs import group_digests  # it imports this module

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
