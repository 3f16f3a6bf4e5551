"""The timed parts. Each prints its table and returns its targets."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from processes import Run, interleaved, peak_megabytes
from report import Target, print_table
from repository import Repository
from retrieval import with_or

Cases = dict[str, Callable[[int], Run]]
Costs = dict[int, dict[str, float]]

BARE, SEARCH, CHANGED = "Bare Python start", "`okf search`", "`okf search` after one file changed"
AGAIN = "`okf search`, the same query again"
BASELINE, CTX, RETRIEVE = "Baseline", "okf-ctx", "okf-retrieve"
CREATE, VALIDATE, CHECK = "`okf create`", "`okf validate`", "`okf check`"
RECHECK = "`okf check` after one file changed"
HOOK, FIRST = "`okf hook`, ungoverned edit", "First `okf search`, no cache"
_SLOW_ROUNDS = 3


def search(repositories: list[Repository], rounds: int) -> list[Target]:
    # An earlier run would have compared these queries' hits with the code already.
    _drop_caches()
    costs = {r.size: interleaved(_search_cases(r), _rounds(r, rounds)) for r in repositories}
    _print("Search, ms", costs)
    targets = []
    for size, starts, times in ((1_000, 5, 8), (10_000, 9, 20)):
        if size in costs:
            ms, what = costs[size], f"{SEARCH}, {size:,}"
            targets.append(Target(f"{what}: bare starts", ms[SEARCH] / ms[BARE], starts))
            rivals = {BASELINE: times} | ({CTX: 2, RETRIEVE: 1} if size == 1_000 else {})
            targets += [
                Target(f"{what}: faster than {name.lower()}", ms[name] / ms[SEARCH], n, "×", True)
                for name, n in rivals.items()
            ]
            if size == 1_000:
                what = f"{AGAIN}, {size:,}: faster than {CTX}"
                targets.append(Target(what, ms[CTX] / ms[AGAIN], 2, "×", True))
            if size == 10_000:
                ratio = ms[CHANGED] / ms[SEARCH]
                targets.append(Target(f"{CHANGED}, {size:,}: unchanged searches", ratio, 3))
    return targets


def commands(repositories: list[Repository], rounds: int) -> list[Target]:
    costs: Costs = {}
    for repository in repositories:
        some = _rounds(repository, rounds)
        costs[repository.size] = interleaved(_read_cases(repository), some)
        # Apart from the reads, which would otherwise pay for indexing what it wrote.
        costs[repository.size] |= interleaved(_create_case(repository), some)
        repository.restore()
        costs[repository.size] |= interleaved(_check_cases(repository), min(rounds, _SLOW_ROUNDS))
        repository.restore()
    _print("Other commands, ms", costs)
    return [
        Target(f"{name}, 1,000: bare starts", costs[1_000][name] / costs[1_000][BARE], bound)
        for name, bound in {HOOK: 3.5, CREATE: 20, VALIDATE: 20, CHECK: 35, RECHECK: 35}.items()
        if 1_000 in costs
    ] + _growth(RECHECK, costs, 15)


def audit(wiki: Repository, rounds: int) -> list[Target]:
    cases: Cases = {BARE: lambda n: Run([str(wiki.python), "-c", "pass"], wiki.root)}
    ms = interleaved(cases | _check_cases(wiki), min(rounds, _SLOW_ROUNDS))
    wiki.restore()
    _print("Audit of the wiki, ms", {wiki.size: ms})
    return [
        Target(f"{name}, wiki: bare starts", ms[name] / ms[BARE], 300) for name in (CHECK, RECHECK)
    ]


def first(repositories: list[Repository], rounds: int) -> list[Target]:
    def without_cache(repository: Repository) -> Callable[[int], Run]:
        def case(n: int) -> Run:
            _drop_caches()
            return Run(repository.okf("search", "--", repository.queries[n]), repository.root)

        return case

    cases = {f"{r.size:,}": without_cache(r) for r in repositories}
    ms = interleaved(cases, min(rounds, _SLOW_ROUNDS))
    memory = {size: peak_megabytes(case(0)) for size, case in cases.items()}
    print_table([FIRST, *ms], [["Time, ms", *ms.values()], ["Peak memory, MB", *memory.values()]])
    targets = _growth(FIRST, {r.size: {FIRST: ms[f"{r.size:,}"]} for r in repositories}, 12)
    if "10,000" in memory:
        targets.append(Target(f"{FIRST}, 10,000: memory", memory["10,000"], 300, " MB"))
    return targets


def _drop_caches() -> None:
    shutil.rmtree(Path(os.environ["OKF_CACHE_DIR"], "bundles"), ignore_errors=True)


def _search_cases(repository: Repository) -> Cases:
    root, queries, index = repository.root, repository.queries, str(repository.peer_index)
    baseline = [sys.executable, str(Path(__file__).with_name("baseline.py")), "knowledge"]
    # Both peers name their script `okf`, so each is started as its script would start it.
    ctx = [sys.executable, "-c", "from okf_ctx.indexer import main; raise SystemExit(main())"]
    retrieve = [sys.executable, "-c", "from okf.cli import main; raise SystemExit(main())"]
    if not repository.peer_index.exists():
        from okf_ctx import indexer

        # Its command would first insist on frontmatter keys of its own.
        indexer.index(repository.bundle, Path(f"{index}.partial"))
        os.rename(f"{index}.partial", index)

    def after_change(n: int) -> Run:
        _change_concept(repository, n)
        return Run(repository.okf("search", "--", queries[n]), root)

    return {
        BARE: lambda n: Run([str(repository.python), "-c", "pass"], root),
        SEARCH: lambda n: Run(repository.okf("search", "--", queries[n]), root),
        AGAIN: lambda n: Run(repository.okf("search", "--", queries[n]), root),
        CHANGED: after_change,
        CTX: lambda n: Run([*ctx, "search", with_or(queries[n]), "--db", index], root),
        RETRIEVE: lambda n: Run([*retrieve, "search", "--", "knowledge", queries[n]], root),
        BASELINE: lambda n: Run([*baseline, queries[n]], root),
    }


def _read_cases(repository: Repository) -> Cases:
    root = repository.root
    edit = {"file_path": str(root / "src/ungoverned.py"), "old_string": "a", "new_string": "b"}
    event = {"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": str(root)}
    stdin = json.dumps({**event, "tool_name": "Edit", "tool_input": edit})
    # Real text has broken links and the like, so a gate may fail.
    return {
        BARE: lambda n: Run([str(repository.python), "-c", "pass"], root),
        HOOK: lambda n: Run(repository.okf("hook"), root, stdin),
        VALIDATE: lambda n: Run(repository.okf("validate"), root, statuses=(0, 1)),
    }


def _check_cases(repository: Repository) -> Cases:
    check = Run(repository.okf("check"), repository.root, statuses=(0, 1), expected="finding(s)")

    def after_change(n: int) -> Run:
        _change_concept(repository, n)
        return check

    return {RECHECK: after_change, CHECK: lambda n: check}


def _change_concept(repository: Repository, n: int) -> None:
    with open(repository.concept_path(n % repository.size), "a") as file:
        file.write(f"\nChanged in round {n}.\n")
    time.sleep(0.1)  # A file changed just now would be read again by the next command too.


def _create_case(repository: Repository) -> Cases:
    def create(n: int) -> Run:
        title, description, body = repository.text()
        words = f"area0/new{n}", f"--title={title}", f"--desc={description}", f"--body={body}"
        flags = "--code-ref=src/part0/module0.py", "--allow-duplicate"
        return Run(repository.okf("create", *words, *flags), repository.root)

    return {CREATE: create}


def _rounds(repository: Repository, rounds: int) -> int:
    return rounds if repository.size <= 1_000 else (rounds + 1) // 2


def _growth(name: str, costs: Costs, bound: int) -> list[Target]:
    if not {1_000, 10_000} <= costs.keys():
        return []
    ratio = costs[10_000][name] / costs[1_000][name]
    return [Target(f"{name}: 10,000 against 1,000", ratio, bound)]


def _print(title: str, costs: Costs) -> None:
    names = next(iter(costs.values()))
    rows = ([name, *(found[name] for found in costs.values())] for name in names)
    print_table([title, *(f"{size:,}" for size in costs)], rows)
