"""`okf index`: fold where this branch may, and repair the generated files anywhere."""

from typing import Literal, TypedDict

from okf_memory.store.ledger import conflicted_tables
from okf_memory.store.memory import Memory
from okf_memory.write.fold_policy import Folding, folding_of
from okf_memory.write.folding import fold, resolve_conflicts
from okf_memory.write.transaction import Author, WriteOptions, open_write


class IndexResult(TypedDict):
    status: Literal["success"]
    folded: int  # entries that this run folded
    pending: int  # entries that still wait
    folds_here: bool
    changed: list[str]  # paths
    up_to_date: bool  # there was nothing to do


def fold_or_repair(memory: Memory, *, check: bool = False, reword: bool = False) -> IndexResult:
    """Bring the generated files up to date. With `check`, only report what would change."""
    bundle = memory.project
    with open_write(memory, bundle, Author(), WriteOptions(dry_run=check)) as write:
        waiting = len(bundle.ledger.pending)
        conflicted = conflicted_tables(bundle.path)
        folds_here = folding_of(bundle) is not Folding.NEVER
        if folds_here:
            fold(write, whole=True, reword=reword)
            folded = waiting
        else:
            resolve_conflicts(write)
            folded = 0
    rewritten = [path for path in write.replacements if path.endswith(".md")]
    changed = sorted(rewritten + conflicted)
    return {
        "status": "success",
        "folded": folded,
        "pending": waiting - folded,
        "folds_here": folds_here,
        "changed": changed,
        "up_to_date": not changed and not folded,
    }
