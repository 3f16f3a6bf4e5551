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
BOUND_EDIT = f"{EDIT}, all concepts with refs"
_ROUNDS = 3


def cold(wiki: Wiki, rounds: int) -> list[Target]:
    worktree = _new_worktree(wiki, "worktree")
    bound = _new_worktree(wiki, "bound")
    for number in range(wiki.size):
        file = bound / wiki.concept_path(number).relative_to(wiki.root)
        refs = f"---\ncode_refs: [lib/area{number % 50}/file{number}.py]\n"
        file.write_bytes(refs.encode() + file.read_bytes().removeprefix(b"---\n"))
    search = [str(wiki.python), str(wiki.root / ".agents/scripts/okf.py"), "search", "--"]

    def hook(root: Path, name: str, details: Row, expected: str) -> Callable[[int], Run]:
        def case(n: int) -> Run:
            _delete_caches()
            event = {"hook_event_name": name, "session_id": uuid.uuid4().hex, "cwd": str(root)}
            return Run(wiki.okf("hook"), root, json.dumps(event | details), expected=expected)

        return case

    def edit(root: Path) -> Callable[[int], Run]:
        call = {"tool_name": "Edit", "tool_input": {"file_path": str(root / HELD)}}
        return hook(root, "PreToolUse", call, expected='"permissionDecision": "ask"')

    def first_search(n: int) -> Run:
        _delete_caches()
        return Run([*search, wiki.queries[n]], wiki.root)

    cases = {
        BARE: lambda n: Run([str(wiki.python), "-c", "pass"], wiki.root),
        EDIT: edit(wiki.root),
        BOUND_EDIT: edit(bound),
        START: hook(
            wiki.root, "SessionStart", {"source": "startup"}, expected="concepts/hold [hold"
        ),
        SEARCH: first_search,
        # Straight after that one, so that only the first worktree has a cache.
        WORKTREE: lambda n: Run([*search, wiki.queries[n]], worktree),
    }
    ms = interleaved(cases, min(rounds, _ROUNDS))
    print_table(["No cache, ms", f"{wiki.size:,}"], ms.items())
    return [
        Target(f"{EDIT}, no cache: bare starts", ms[EDIT] / ms[BARE], 100),
        Target(f"{BOUND_EDIT}, no cache: bare starts", ms[BOUND_EDIT] / ms[BARE], 100),
        Target(f"{WORKTREE}: faster than with no cache", ms[SEARCH] / ms[WORKTREE], 5, "×", True),
    ]


def _new_worktree(wiki: Wiki, name: str) -> Path:
    worktree = wiki.root.with_name(f"{wiki.root.name}-{name}")
    shutil.rmtree(worktree, ignore_errors=True)
    wiki.run("git", "worktree", "add", "-q", "--force", "--detach", worktree)
    return worktree


def _delete_caches() -> None:
    shutil.rmtree(Path(os.environ["OKF_CACHE_DIR"], "bundles"), ignore_errors=True)
