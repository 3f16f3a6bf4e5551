"""The first hooks and searches in a large bundle, before it has a cache."""

import json
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from processes import Run, interleaved
from report import Target, print_table
from retrieval import Row
from timing import BARE
from wiki import HELD, Wiki

EDIT, START = "First edit of a held file", "First `SessionStart`"
SEARCH, WORKTREE = "First `okf search`", "First `okf search` in a new worktree"
_ROUNDS = 3


def cold(wiki: Wiki, rounds: int) -> list[Target]:
    worktree = wiki.root.with_name(f"{wiki.root.name}-worktree")
    shutil.rmtree(worktree, ignore_errors=True)
    wiki.run("git", "worktree", "add", "-q", "--force", "--detach", worktree)
    search = [str(wiki.python), str(wiki.root / ".agents/scripts/okf.py"), "search", "--"]
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(wiki.root / HELD)}}

    def hook(name: str, details: Row, expected: str) -> Callable[[int], Run]:
        def case(n: int) -> Run:
            _delete_caches()
            event = {"hook_event_name": name, "session_id": uuid.uuid4().hex, "cwd": str(wiki.root)}
            return Run(wiki.okf("hook"), wiki.root, json.dumps(event | details), expected=expected)

        return case

    def first_search(n: int) -> Run:
        _delete_caches()
        return Run([*search, wiki.queries[n]], wiki.root)

    cases = {
        BARE: lambda n: Run([str(wiki.python), "-c", "pass"], wiki.root),
        EDIT: hook("PreToolUse", edit, expected='"permissionDecision": "ask"'),
        START: hook("SessionStart", {"source": "startup"}, expected="concepts/hold [hold"),
        SEARCH: first_search,
        # Straight after that one, so that only the first worktree has a cache.
        WORKTREE: lambda n: Run([*search, wiki.queries[n]], worktree),
    }
    ms = interleaved(cases, min(rounds, _ROUNDS))
    print_table(["No cache, ms", f"{wiki.size:,}"], ms.items())
    return [
        Target(f"{EDIT}, no cache: bare starts", ms[EDIT] / ms[BARE], 100),
        Target(f"{WORKTREE}: faster than with no cache", ms[SEARCH] / ms[WORKTREE], 5, "×", True),
    ]


def _delete_caches() -> None:
    shutil.rmtree(Path(os.environ["OKF_CACHE_DIR"], "bundles"), ignore_errors=True)
