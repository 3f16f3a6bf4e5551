"""Refusing a write that marks a spec or task done without evidence."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.graph.staged_concepts import Staged
from okf_memory.specs.progress_claims import (
    EVIDENCE_KEY,
    PROGRESS,
    PROGRESS_KEY,
    claimed_progress,
    evidence_of,
)
from okf_memory.specs.task_board import TaskBoard
from okf_memory.store.bundle import Bundle


def refuse_unearned_progress(
    bundle: Bundle, staged: Staged, before: Concept | None, concept: Concept
) -> None:
    """Guard a write of `concept`, which is in `staged`. A fault that was there already may stay."""
    claimed = claimed_progress(concept)
    _refuse_unknown_value(claimed, before)
    if claimed != "done":
        return
    board = TaskBoard(bundle, staged)
    if concept.id not in board.items or board.is_done(concept.id):
        return
    if _was_marked_done_already(board, before, concept):
        return
    open_tasks = [task for task in board.tasks_of(concept.id) if not board.is_done(task)]
    if open_tasks:
        raise Refusal(
            f"{concept.path} is done when its tasks are. "
            f"Finish or deprecate: {', '.join(open_tasks)}."
        )
    raise Refusal(
        f"{concept.path} cannot be done without evidence. In the same write, set {EVIDENCE_KEY} "
        "to what you ran and what it showed, or put that under a `# Evidence` heading."
    )


def _refuse_unknown_value(claimed: str, before: Concept | None) -> None:
    if not claimed or claimed in PROGRESS:
        return
    if before and claimed_progress(before) == claimed:
        return
    raise Refusal(f"{claimed!r} is not a value of {PROGRESS_KEY}. Use {', '.join(PROGRESS)}.")


def _was_marked_done_already(board: TaskBoard, before: Concept | None, concept: Concept) -> bool:
    """Whether the stored concept is marked done too, and this write takes no evidence away."""
    if before is None:
        return False
    stored = board.bundle.get(before.id)
    if stored is None or claimed_progress(stored) != "done" or stored.type != concept.type:
        return False
    if board.evidence(concept.id):
        return True
    return not evidence_of(stored, board.bundle.body(stored.id))
