"""Relevance on the retrieval sets, each written out as a bundle."""

import math
import os
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from baseline import Baseline
from report import Target, print_table
from retrieval import RetrievalSet, with_or, write_concept

from okf_memory.cli.main import main
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.query import search
from okf_memory.store.memory import Memory

Search = Callable[[str], list[str | Path]]  # from a query to the ten best files
Engine = Callable[[Path], Search]

DEFAULT, SEMANTIC = "`okf search`", "`okf search`, semantic on"
_TARGETS = {
    DEFAULT: {"gitbugs": 59, "cosqa": 40, "jsquad": 94},
    SEMANTIC: {"gitbugs": 66, "cosqa": 52},
}


def quality(work: Path, sets: list[RetrievalSet]) -> list[Target]:
    engines = {DEFAULT: ours, "okf-ctx": _ctx, "okf-retrieve": _retrieve, "Baseline": _baseline}
    return _report(work, sets, engines)


def semantic(work: Path, sets: list[RetrievalSet]) -> list[Target]:
    with mock.patch.dict(os.environ, OKF_DATA_DIR=str(work / "data-semantic")):
        if main(["config", "semantic", "on"]):
            raise SystemExit(1)
        return _report(work, sets, {SEMANTIC: ours})


def ours(bundle: Path) -> Search:
    memory = Memory(str(bundle))
    return lambda query: [
        hit["concept_id"]
        for hit in memory.run(lambda m: search(m, SearchRequest(query, scope="project")))
    ]


def score(work: Path, found: RetrievalSet, engine: Engine) -> tuple[float, float]:
    """nDCG@10 and recall@5, in hundredths."""
    gains, recalls = [], []
    for number, group in enumerate(found.groups()):
        find = engine(_as_bundle(work / "sets" / f"{found.name}-{number}", group))
        for query in group.queries:
            ids = (group.docs[int(Path(path).stem[1:])]["id"] for path in find(query["text"]))
            relevant = set(query["relevant"])
            right = [doc in relevant for doc in ids]
            gains.append(_gain(right) / _gain([True] * len(relevant)))
            recalls.append(sum(right[:5]) / len(relevant))
    return 100 * statistics.mean(gains), 100 * statistics.mean(recalls)


def _gain(right: list[bool]) -> float:
    return sum(hit / math.log2(place + 2) for place, hit in enumerate(right[:10]))


def _as_bundle(folder: Path, group: RetrievalSet) -> Path:
    """Files are numbered, so that their names give nothing away."""
    if not folder.exists():
        partial = folder.with_name("partial")
        shutil.rmtree(partial, ignore_errors=True)
        for number, doc in enumerate(group.docs):
            fields = {"type": "Note", "title": doc.get("title", "")}
            write_concept(partial / f"d{number:06}.md", fields, doc["text"])
        partial.rename(folder)
    return folder


def _report(work: Path, sets: list[RetrievalSet], engines: dict[str, Engine]) -> list[Target]:
    scores = {name: {s.name: score(work, s, e) for s in sets} for name, e in engines.items()}
    rows = ([n, *(f"{g:.1f} / {r:.1f}" for g, r in found.values())] for n, found in scores.items())
    print_table(["nDCG@10 / recall@5", *(s.name for s in sets)], rows)
    return [
        Target(f"{engine}: nDCG@10, {name}", scores[engine][name][0], bound, "", at_least=True)
        for engine in engines
        for name, bound in _TARGETS.get(engine, {}).items()
        if name in scores[engine]
    ]


def _baseline(bundle: Path) -> Search:
    return Baseline(bundle).search


def _ctx(bundle: Path) -> Search:
    from okf_ctx import indexer

    index = bundle.with_name(f"{bundle.name}.db")
    indexer.index(bundle, index)
    return lambda query: [hit["path"] for hit in indexer.search(index, with_or(query))]


def _retrieve(bundle: Path) -> Search:
    from okf import Bundle, StructuredRetriever

    retriever = StructuredRetriever(Bundle.load(bundle))
    return lambda query: [hit.doc.path for hit in retriever.search(query, limit=10)]
