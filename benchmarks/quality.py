"""Relevance on the retrieval sets, each written out as a bundle."""

import math
import os
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from baseline import Baseline
from report import Target, print_table
from retrieval import RetrievalSet, with_or, write_concept

from okf_memory.cli.main import main
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.query import search
from okf_memory.store.memory import Memory

Search = Callable[[str], list[str | Path]]  # from a query to the ten best files
Engine = Callable[[Path], Search]  # from a bundle to a search of it

DEFAULT = "`okf search`"
SEMANTIC = "`okf search`, semantic on"
_TARGETS = {
    DEFAULT: {"gitbugs": 59, "cosqa": 40, "jsquad": 94},
    SEMANTIC: {"gitbugs": 66, "cosqa": 52},
}


class Relevance(NamedTuple):
    """Both figures are in hundredths."""

    ndcg: float  # at 10
    recall: float  # at 5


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

    def find(query: str) -> list[str | Path]:
        hits = memory.run(lambda _: search(memory, SearchRequest(query, scope="project")))
        return [hit["concept_id"] for hit in hits]

    return find


def score(work: Path, retrieval_set: RetrievalSet, engine: Engine) -> Relevance:
    """How well an engine answers the queries of one set, on average."""
    ndcgs = []
    recalls = []
    for number, group in enumerate(retrieval_set.groups()):
        bundle = as_bundle(work / "sets" / f"{retrieval_set.name}-{number}", group)
        find = engine(bundle)
        for query in group.queries:
            relevant = set(query["relevant"])
            verdicts = [_document_id(group, path) in relevant for path in find(query["text"])]
            best_possible = [True] * len(relevant)
            ndcgs.append(_discounted_gain(verdicts) / _discounted_gain(best_possible))
            recalls.append(sum(verdicts[:5]) / len(relevant))
    return Relevance(100 * statistics.mean(ndcgs), 100 * statistics.mean(recalls))


def _document_id(group: RetrievalSet, path: str | Path) -> str:
    """The id in its set of the document in a file such as d000012.md."""
    number = int(Path(path).stem.removeprefix("d"))
    return group.docs[number]["id"]


def _discounted_gain(verdicts: list[bool]) -> float:
    """The DCG of the first ten results, given whether each is relevant."""
    places = enumerate(verdicts[:10], start=1)
    return sum(1 / math.log2(place + 1) for place, is_relevant in places if is_relevant)


def as_bundle(folder: Path, group: RetrievalSet) -> Path:
    """Write a group out as a bundle. Files are numbered, so that their names give nothing away."""
    if not folder.exists():
        partial = folder.with_name("partial")
        shutil.rmtree(partial, ignore_errors=True)
        for number, doc in enumerate(group.docs):
            fields = {"type": "Note", "title": doc.get("title", "")}
            write_concept(partial / f"d{number:06}.md", fields, doc["text"])
        partial.rename(folder)
    return folder


def _report(work: Path, sets: list[RetrievalSet], engines: dict[str, Engine]) -> list[Target]:
    """Print each engine's relevance on each set, and return the targets among those."""
    rows = []
    targets = []
    for name, engine in engines.items():
        by_set = {each.name: score(work, each, engine) for each in sets}
        cells = [f"{result.ndcg:.1f} / {result.recall:.1f}" for result in by_set.values()]
        rows.append([name, *cells])
        for set_name, bound in _TARGETS.get(name, {}).items():
            if set_name in by_set:
                label = f"{name}: nDCG@10, {set_name}"
                targets.append(Target(label, by_set[set_name].ndcg, bound, "", at_least=True))
    print_table(["nDCG@10 / recall@5", *(each.name for each in sets)], rows)
    return targets


def _baseline(bundle: Path) -> Search:
    return Baseline(bundle).search


def _ctx(bundle: Path) -> Search:
    from okf_ctx import indexer  # a peer, which only this part needs

    index = bundle.with_name(f"{bundle.name}.db")
    indexer.index(bundle, index)
    return lambda query: [hit["path"] for hit in indexer.search(index, with_or(query))]


def _retrieve(bundle: Path) -> Search:
    from okf import Bundle, StructuredRetriever  # a peer, which only this part needs

    retriever = StructuredRetriever(Bundle.load(bundle))
    return lambda query: [hit.doc.path for hit in retriever.search(query, limit=10)]
