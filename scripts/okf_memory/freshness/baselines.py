"""What a baseline records of the code, and taking one from the work tree.

A baseline keeps a hash under a *key* for each thing that a concept's refs match:

    src/app.py          a file
    src/app.py#start    one definition in a file
    src/auth/           the folder or glob of a hold or constraint; this is a *folder key*
"""

from collections.abc import Callable

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import Ref, parse_ref, parse_refs
from okf_memory.git.worktrees import may_be_sparse

# A rule's folder or glob says what it governs, so a folder key has this in place of a hash.
PRESENT = "present"


def file_key(path: str, symbol: str) -> str:
    """The key of a file or, with a `symbol`, of one definition in it."""
    if symbol:
        return f"{path}#{symbol}"
    return path


def folder_key(ref: Ref) -> str:
    return f"{ref.pattern}/"


def is_folder_key(key: str) -> bool:
    return key.endswith("/")


def parse_key(key: str) -> Ref:
    """The path or glob in a key, and its symbol if it has one."""
    return parse_ref(key.removesuffix("/"))


def covers(ref: Ref, key: str) -> bool:
    """Whether the baseline key `key` was recorded for `ref`."""
    if is_folder_key(key):
        return key == folder_key(ref)
    if ref.symbol:
        suffix = f"#{ref.symbol}"
        return key.endswith(suffix) and ref.matches(key.removesuffix(suffix))
    return ref.matches(key) and not parse_ref(key).symbol


def hashes_of(
    concept: Concept,
    files_matching: Callable[[Ref], list[str]],
    hash_of: Callable[[str, str], str | None],
) -> dict[str, str]:
    """The hash of all that the concept's refs match, by key.

    The two functions say which version of the code is meant: the work tree's, or a commit's.
    `hash_of` takes a path and a symbol.
    """
    is_rule = concept.governance != "context"
    hashes = {}
    for ref in parse_refs(concept.refs).values():
        paths = files_matching(ref)
        if not paths:
            continue
        names_one_file = paths == [ref.pattern]
        if is_rule and not names_one_file:
            hashes[folder_key(ref)] = PRESENT
            continue
        for path in paths:
            if digest := hash_of(path, ref.symbol):
                hashes[file_key(path, ref.symbol)] = digest
    return hashes


def take_snapshot(tree: CodeTree, concept: Concept, body: str, base: Baseline | None) -> Snapshot:
    """The concept's code as it is now: all of it, or with a `base` only what differs from that."""
    from okf_memory.freshness.quoted_names import locate_quoted_names  # a search reads no Markdown

    refs = parse_refs(concept.refs).values()
    named_files = [ref.pattern for ref in refs if tree.matching(ref) == [ref.pattern]]
    # An ignored file is in no other clone, and may be a secret.
    ignored = tree.ignored(named_files)

    def files_matching(ref: Ref) -> list[str]:
        return [path for path in tree.matching(ref) if path not in ignored]

    paths = []
    for ref in refs:
        paths += files_matching(ref)
    hashes = hashes_of(concept, files_matching, tree.hash)
    names = locate_quoted_names(concept, body, paths, tree.read)
    old = base or Baseline()
    return Snapshot(
        claims=concept.claims,
        replaces=base is None,
        commit=tree.head,
        files=_hash_changes(old, hashes),
        names=_name_changes(old, names),
    )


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


def _name_changes(old: Baseline, names: dict[str, str]) -> dict[str, str | None]:
    """The quoted names that are not where `old` has them, each with its file, or None if gone."""
    changes = {}
    for name in names.keys() | old.names.keys():
        path = names.get(name)
        if path != old.names.get(name):
            changes[name] = path
    return changes
