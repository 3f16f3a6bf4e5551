"""BM25 over texts that are gathered for one call. It loads numpy, so a search does not use it."""

from rank_bm25 import BM25Okapi

from okf_memory.search.bm25 import K1, B, idf


class _PositiveOkapi(BM25Okapi):  # type: ignore[misc]
    """The library's BM25, with the always-positive IDF that a search uses."""

    def _calc_idf(self, having: dict[str, int]) -> None:
        self.idf = {term: idf(self.corpus_size, count) for term, count in having.items()}


def bm25_scores(documents: list[list[str]], query: list[str]) -> list[float]:
    """Each document's score for the query. Both are given as terms."""
    if not any(documents):
        return [0.0] * len(documents)
    distinct_terms = list(dict.fromkeys(query))
    scores = _PositiveOkapi(documents, k1=K1, b=B).get_scores(distinct_terms)
    return [float(score) for score in scores]
