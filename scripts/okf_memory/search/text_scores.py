"""BM25 over texts gathered for one call. Imports numpy, so it stays off the search path."""

from rank_bm25 import BM25Okapi

from okf_memory.search.ranking import K1, B, idf


class _PositiveOkapi(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, having: dict[str, int]) -> None:
        self.idf = {term: idf(self.corpus_size, count) for term, count in having.items()}


def bm25_scores(documents: list[list[str]], query: list[str]) -> list[float]:
    if not any(documents):
        return [0.0] * len(documents)
    scores = _PositiveOkapi(documents, k1=K1, b=B).get_scores(list(dict.fromkeys(query)))
    return [float(score) for score in scores]
