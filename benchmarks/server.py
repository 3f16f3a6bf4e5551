"""A search in a running MCP server: the ranking alone, and the whole round trip."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice

from report import Target, print_table
from repository import Repository

from okf_memory.search.ranking import ranker_for
from okf_memory.store.memory import Memory

_LARGE_ROUNDS = 3


def server(repositories: list[Repository], rounds: int) -> list[Target]:
    found = {r.size: _medians(r, rounds) for r in repositories}
    names = [
        "Ranking, new query, µs",
        "Ranking, repeated query, µs",
        "Round trip, new query, ms",
        "Round trip, repeated query, ms",
    ]
    head = ["MCP server", *(f"{size:,}" for size in found)]
    print_table(head, zip(names, *found.values(), strict=True))
    if 1_000 not in found:
        return []
    return [
        Target("MCP ranking, 1,000: new query", found[1_000][0], 300, " µs"),
        Target("MCP ranking, 1,000: repeated query", found[1_000][1], 300, " µs"),
        Target("MCP round trip, 1,000: new query", found[1_000][2], 6, " ms"),
    ]


def _medians(repository: Repository, rounds: int) -> list[float]:
    """Each round has new processes, to which every query and term is new again."""
    repository.run(*repository.okf("search", "anything"))  # builds the cache
    root, queries, found = str(repository.root), repository.queries, []
    for _ in range(rounds if repository.size <= 1_000 else min(rounds, _LARGE_ROUNDS)):
        with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
            ranking = pool.submit(_ranking, root, queries).result()
        found.append([*ranking, *_round_trip(repository)])
    return [statistics.median(column) for column in zip(*found, strict=True)]


def _ranking(root: str, queries: list[str]) -> list[float]:
    """From the query's text to its ten best matches, on a ranker kept as the server's is."""
    ranker = Memory(start=root).run(lambda memory: ranker_for(memory.bundles()))

    def best(query: str) -> list[int]:
        return list(islice(ranker.rank(query).best_first(), 10))

    with ranker.indexes[0].cache.database.reading():  # as a search holds it
        return [1e6 * seconds for seconds in _twice(best, queries)]


def _round_trip(repository: Repository) -> list[float]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(repository.okf("mcp"), cwd=repository.root, **pipes) as process:

        def ask(method: str, **params: object) -> None:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            if "error" in reply or reply["result"].get("isError"):
                sys.exit(f"The server refused {request}: {reply}")

        def search(query: str) -> None:
            ask("tools/call", name="okf_search", arguments={"query": query})

        client = {"name": "bench", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        return [1e3 * seconds for seconds in _twice(search, repository.queries)]


def _twice(action: Callable[[str], object], queries: list[str]) -> list[float]:
    """The median seconds of one pass over the queries, and of a second."""

    def seconds(query: str) -> float:
        start = time.perf_counter()
        action(query)
        return time.perf_counter() - start

    return [statistics.median(map(seconds, dict.fromkeys(queries))) for _ in range(2)]
