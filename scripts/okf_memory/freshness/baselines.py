"""What a baseline records of the code.

A baseline keeps a hash under a *key* for each thing that a concept's refs match:

    src/app.py          a file
    src/app.py#start    one definition in a file
    src/auth/           the folder or glob of a hold or constraint; this is a *folder key*
    **/*.py//07/        one group of the files of a broad ref; broad_refs.py explains these
"""

from collections.abc import Callable, Iterable
from itertools import islice

from okf_memory.format.baseline_file import is_group_key
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, parse_ref, parse_refs

# A rule's folder or glob says what it governs, so a folder key has this in place of a hash.
PRESENT = "present"
# A narrowed baseline has this there when some of a broad ref's files cannot be looked at.
UNSEEN = "unseen"
# A ref that matches more files than this is broad.
MOST_FILES_LISTED = 150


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
