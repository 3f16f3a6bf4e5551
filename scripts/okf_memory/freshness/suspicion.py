"""Adding to a concept's freshness what bears on its words, and the commit that did it.

A search loads this for every changed concept. Verdicts are remembered, and the modules that reach
them are imported only when one is missing.
"""

from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.freshness.baselines import parse_key
from okf_memory.freshness.states import UNCOMMITTED, Freshness
from okf_memory.git.worktrees import head_mark
from okf_memory.store.bundle import Bundle


def with_suspicion(
    bundle: Bundle, concept: Concept, baseline: Baseline, freshness: Freshness, needs_commit: bool
) -> Freshness:
    """`freshness`, with the doubts that the changes since `baseline` cast on the concept."""
    tree = bundle.code
    kinds = {kind for kind, _ in baseline.traces}
    if kinds & {"path", "quote"}:
        from okf_memory.freshness.quoted_spans import with_lost_quotes

        freshness = with_lost_quotes(tree, concept, baseline, freshness, bundle.body)
    sources = {path: digest for (kind, path), digest in baseline.traces.items() if kind == "source"}
    if not (freshness.files or sources):
        return freshness

    keys = [*freshness.keys, *dict(freshness.moves).values(), *sources]
    hashes = [tree.hash(parse_key(key).pattern) for key in keys]
    recorded = [sorted(baseline.files.get(key, ())) for key in keys]
    inputs = ascii([concept.hash, baseline.commit, sources, freshness, hashes, recorded])
    memo_key = f"doubts {concept.id!a}"
    remembered_inputs, head, doubts, commit = tree.memo.get(memo_key) or ("", "", [], "")
    # Once a commit is named it stays so, and later commits cost nothing.
    may_be_committed_now = commit == UNCOMMITTED and head != head_mark(tree.root)
    lacks_commit = needs_commit and (commit is None or may_be_committed_now)
    if remembered_inputs != inputs or lacks_commit:
        from okf_memory.freshness.doubts import find_doubts

        body = bundle.body(concept.id)
        doubts, commit = find_doubts(tree, concept, body, baseline, freshness, needs_commit)
        tree.memo.put(memo_key, [inputs, head_mark(tree.root), doubts, commit])

    doubts = (*freshness.doubts, *map(tuple, doubts))
    files = {*freshness.files, *(path for path, _ in doubts)}
    freshness = freshness._replace(doubts=doubts, commit=commit or "", files=tuple(sorted(files)))
    if files and freshness.state in ("fresh", "unknown"):
        return freshness._replace(state="changed")
    return freshness
