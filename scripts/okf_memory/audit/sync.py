"""The work list for /okf-sync: concepts whose code changed, and changed code with no concept."""

import posixpath
from collections import Counter
from typing import Any

from okf_memory.audit.uncovered_code import covered_files, program_files
from okf_memory.errors import Refusal
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.code_diffs import diff_since
from okf_memory.freshness.compare import FLAGGED_STATES
from okf_memory.git.run import git, git_paths, resolve_commit
from okf_memory.governance.secrets import redact_likely_secrets
from okf_memory.progress import with_progress
from okf_memory.recall.summary import MOST_LISTED, is_captured
from okf_memory.requests.audits import SyncRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

_LEAST_DIFF = 600
_MOST_AREAS = 10


def sync(memory: Memory, request: SyncRequest) -> dict[str, Any]:
    since, limit, budget = request
    bundle = memory.project
    live = [concept for concept in bundle.concepts() if not concept.deprecated]
    drifts = [
        (concept, freshness_of(bundle, concept)) for concept in with_progress(live, "checking")
    ]
    flagged = sorted(
        (pair for pair in drifts if pair[1].state in FLAGGED_STATES),
        key=lambda pair: FLAGGED_STATES.index(pair[1].state),
    )
    listed, items = flagged[: max(limit, 1)], []
    for done, (concept, freshness) in enumerate(listed):
        share = min(budget, max(budget // (len(listed) - done), _LEAST_DIFF))
        baseline, _ = baseline_of(bundle, concept)
        diff = (
            diff_since(bundle.code, baseline, freshness, share, redact_likely_secrets)
            if baseline and share
            else ""
        )
        budget -= len(diff)
        items.append(
            {
                "concept_id": concept.id,
                "description": concept.description or concept.title,
                "hash": concept.hash,
                "freshness": freshness.state,
                "reason": freshness.reason,
                "drifted_files": list(freshness.files[:MOST_LISTED]),
                "vanished_names": list(freshness.gone_names),
                "moved": [{"from": old, "to": new} for old, new in freshness.moves[:MOST_LISTED]],
                "diff": diff,
            }
        )
    captured = [
        b.address(c.id) for b in memory.bundles("local") for c in b.concepts() if is_captured(b, c)
    ]
    return {
        "total": len(flagged),
        "concepts": items,
        "uncovered": _uncovered(bundle, since),
        "pending_entries": len(bundle.ledger.pending),
        "captured": captured[-3:],
    }


def _uncovered(bundle: Bundle, since: str | None) -> list[dict[str, Any]]:
    """Folders with source changed since `since`, or since the last commit to touch the bundle."""
    if not bundle.in_git:
        return []
    root = bundle.root
    if since and not resolve_commit(root, since):
        raise Refusal(f"'{since}' is not a revision. Give a commit, tag or branch.")
    start = since or git(root, "log", "-1", "--format=%H", "--", bundle.folder) or "HEAD"
    changed = git_paths(
        root, "diff", "--name-only", "--diff-filter=d", "--end-of-options", start, "--"
    )
    changed += git_paths(root, "ls-files", "--others", "--exclude-standard")
    files = sorted(set(program_files(filter(bundle.code.is_code, changed))) - covered_files(bundle))
    sizes = Counter(map(posixpath.dirname, files))
    return [
        {
            "area": folder or ".",
            "count": size,
            "files": [f for f in files if posixpath.dirname(f) == folder][:5],
        }
        for folder, size in sizes.most_common(_MOST_AREAS)
    ]
