"""`okf index`: fold where this branch may, and repair the generated files anywhere."""

from typing import Any

from okf_memory.store.ledger import conflicted_tables
from okf_memory.store.memory import Memory
from okf_memory.write.folding import Folding, fold, folding_of, repair
from okf_memory.write.transaction import Author, WriteOptions, open_write


def index(memory: Memory, *, check: bool = False, reword: bool = False) -> dict[str, Any]:
    """With `check`, report what would change and write nothing."""
    bundle = memory.project
    with open_write(memory, bundle, Author(), WriteOptions(dry_run=check)) as write:
        waiting = len(bundle.ledger.pending)
        conflicted = conflicted_tables(bundle.path)
        folds = folding_of(bundle) is not Folding.NEVER
        if folds:
            fold(write, whole=True, reword=reword)
        else:
            repair(write)
    changed = [path for path in write.replacements if path.endswith(".md")] + conflicted
    return {
        "status": "success",
        "folded": waiting if folds else 0,
        "pending": 0 if folds else waiting,
        "folds_here": folds,
        "changed": sorted(changed),
        "up_to_date": not changed and not (folds and waiting),
    }
