"""`okf index`: fold where this branch may, and repair the generated files anywhere."""

from typing import Literal, TypedDict

from okf_memory.store.ledger import conflicted_tables
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area
from okf_memory.write.emptied_folders import keep_emptied_folders
from okf_memory.write.fold_policy import Folding, folding_of
from okf_memory.write.folding import fold, resolve_conflicts
from okf_memory.write.transaction import Author, WriteOptions, open_writes


class IndexResult(TypedDict):
    status: Literal["success"]
    folded: int  # entries that this run folded
    pending: int  # entries that still wait
    folds_here: bool
    changed: list[str]  # paths
    up_to_date: bool  # there was nothing to do


def fold_or_repair(memory: Memory, *, check: bool = False, reword: bool = False) -> IndexResult:
    """Bring the generated files up to date. With `check`, only report what would change."""
    bundles = bundles_in_area(memory)
    folded = 0
    pending = 0
    folds_everywhere = True
    changed: list[str] = []
    with open_writes(memory, bundles, Author(), WriteOptions(dry_run=check)) as writes:
        for write in writes:
            bundle = write.bundle
            waiting = len(bundle.ledger.pending)
            conflicted = conflicted_tables(bundle.path)
            if folding_of(bundle) is Folding.NEVER:
                resolve_conflicts(write)
                pending += waiting
                folds_everywhere = False
            else:
                memory.warnings += fold(write, whole=True, reword=reword)
                keep_emptied_folders(write)
                folded += waiting
            rewritten = [path for path in write.replacements if path.endswith(".md")]
            changed += map(bundle.shown_path, sorted(rewritten + conflicted))
    return {
        "status": "success",
        "folded": folded,
        "pending": pending,
        "folds_here": folds_everywhere,
        "changed": changed,
        "up_to_date": not changed and not folded,
    }
