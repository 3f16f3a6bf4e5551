"""Refusing a write that marks a spec or task done without evidence."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.graph.vocabulary import Staged
from okf_memory.specs.progress_claims import (
    EVIDENCE_KEY,
    PROGRESS,
    PROGRESS_KEY,
    claimed_progress,
    evidence_of,
)
from okf_memory.specs.tasks import TaskBoard
from okf_memory.store.bundle import Bundle


def refuse_unearned_progress(
    bundle: Bundle, staged: Staged, before: Concept | None, concept: Concept
) -> None:
    """Guard a write of `concept`, which is in `staged`. A fault that was there already may stay."""
    claimed, had = claimed_progress(concept), claimed_progress(before) if before else ""
    if claimed not in (*PROGRESS, "", had):
        raise Refusal(f"{claimed!r} is not a value of {PROGRESS_KEY}. Use {', '.join(PROGRESS)}.")
    if claimed != "done":
        return
    plan = TaskBoard(bundle, staged)
    if concept.id not in plan.items or plan.is_done(concept.id):
        return
    stored = bundle.get(before.id) if before else None
    if stored and claimed_progress(stored) == "done" and stored.type == concept.type:
        had_evidence = evidence_of(stored, bundle.body(stored.id))
        if plan.evidence(concept.id) or not had_evidence:
            return
    if tasks := [task for task in plan.tasks.get(concept.id, ()) if not plan.is_done(task)]:
        raise Refusal(
            f"{concept.path} is done when its tasks are. Finish or deprecate: {', '.join(tasks)}."
        )
    raise Refusal(
        f"{concept.path} cannot be done without evidence. In the same write, set {EVIDENCE_KEY} "
        "to what you ran and what it showed, or put that under a `# Evidence` heading."
    )
