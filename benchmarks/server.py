"""A search in a running MCP server: the ranking alone, and the whole round trip."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import NamedTuple

from report import Target, print_table
from repository import Repository

from okf_memory.search.ranking import Ranker
from okf_memory.store.memory import Memory

_TARGET_SIZE = 1_000  # concepts
_LARGE_ROUNDS = 3  # for bundles above that size
_RANKED = 10


class Times(NamedTuple):
    """The median time of a query."""

    new_ranking_us: float
    repeated_ranking_us: float
    new_round_trip_ms: float
    repeated_round_trip_ms: float


_ROW_NAMES = [
    "Ranking, new query, µs",
    "Ranking, repeated query, µs",
    "Round trip, new query, ms",
    "Round trip, repeated query, ms",
]


def server(repositories: list[Repository], rounds: int) -> list[Target]:
    """Print the server's table, and return its targets."""
    by_size = {repository.size: _median_times(repository, rounds) for repository in repositories}
    head = ["MCP server", *(f"{size:,}" for size in by_size)]
    print_table(head, zip(_ROW_NAMES, *by_size.values(), strict=True))
    if _TARGET_SIZE not in by_size:
        return []
    times = by_size[_TARGET_SIZE]
    return [
        Target("MCP ranking, 1,000: new query", times.new_ranking_us, 300, " µs"),
        Target("MCP ranking, 1,000: repeated query", times.repeated_ranking_us, 300, " µs"),
        Target("MCP round trip, 1,000: new query", times.new_round_trip_ms, 6, " ms"),
    ]


def _median_times(repository: Repository, rounds: int) -> Times:
    repository.run(*repository.okf("search", "anything"))  # builds the cache
    if repository.size > _TARGET_SIZE:
        rounds = min(rounds, _LARGE_ROUNDS)
    measured = [_time_one_round(repository) for _ in range(rounds)]
    columns = zip(*measured, strict=True)
    return Times._make(statistics.median(column) for column in columns)


def _time_one_round(repository: Repository) -> Times:
    """Each round has new processes, to which every query and term is new again."""
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        ranking = pool.submit(_time_ranking, str(repository.root), repository.queries)
        new_ranking, repeated_ranking = ranking.result()
    new_round_trip, repeated_round_trip = _time_round_trip(repository)
    return Times(
        new_ranking_us=1e6 * new_ranking,
        repeated_ranking_us=1e6 * repeated_ranking,
        new_round_trip_ms=1e3 * new_round_trip,
        repeated_round_trip_ms=1e3 * repeated_round_trip,
    )


def _time_ranking(root: str, queries: list[str]) -> tuple[float, float]:
    """Time a query from its text to its ten best matches, on a ranker kept as the server's is."""
    memory = Memory(start=root)
    ranker = memory.run(lambda _: Ranker(memory.bundles()))

    def rank(query: str) -> list[int]:
        return list(islice(ranker.rank(query).best_first(), _RANKED))

    with memory.project.cache.reading():  # as a search holds it
        return _time_twice(rank, queries)


def _time_round_trip(repository: Repository) -> tuple[float, float]:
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
        return _time_twice(search, repository.queries)


def _time_twice(action: Callable[[str], object], queries: list[str]) -> tuple[float, float]:
    """The median seconds of a query when it is new, and when it is repeated."""
    distinct = list(dict.fromkeys(queries))
    new = _median_seconds(action, distinct)
    repeated = _median_seconds(action, distinct)
    return new, repeated


def _median_seconds(action: Callable[[str], object], queries: list[str]) -> float:
    seconds = []
    for query in queries:
        start = time.perf_counter()
        action(query)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)
