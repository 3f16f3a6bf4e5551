"""Ranking by meaning, fused with BM25."""

import numpy

from okf_memory.search.ranking import DOC_BITS, Ranker, Ranking
from okf_memory.search.semantic.embedding_model import Model
from okf_memory.search.semantic.vectors import vectors_of

# Cosines: what unrelated texts reach, and what makes a hit of a concept that shares no word.
_UNRELATED, _RELATED = 0.15, 0.2
# A best match below this does not get full marks, so noise cannot outvote the words.
_CLOSE = 0.35


class Meanings:
    """The vectors of the concepts that a ranker ranks. Valid for as long as that is."""

    def __init__(self, model: Model, ranker: Ranker) -> None:
        self._model = model
        vectors = {
            place << DOC_BITS | doc: rows
            for place, index in enumerate(ranker.indexes)
            for doc, rows in vectors_of(model, index.cache).items()
        }
        self._keys = list(vectors)
        self._starts = numpy.cumsum([0, *map(len, vectors.values())])
        self._matrix = numpy.vstack([numpy.empty((0, model.width), "f4"), *vectors.values()])

    def fused_with(self, words: Ranking, query: str) -> Ranking:
        """The mean of both scores, each as a share of its best. A concept is its best passage."""
        if not self._keys:
            return words
        cosines = self._matrix @ self._model.embed(query)
        closest = numpy.maximum.reduceat(cosines, self._starts[:-1]).tolist()
        span = max(*closest, _CLOSE) - _UNRELATED
        best = max(words.scores.values(), default=1)
        scores = {key: score / best / 2 for key, score in words.scores.items()}
        passages = {}
        for place, (key, cosine) in enumerate(zip(self._keys, closest, strict=True)):
            if cosine >= _RELATED:
                passages[key] = int(cosines[self._starts[place] : self._starts[place + 1]].argmax())
            if key in passages or key in scores:
                scores[key] = scores.get(key, 0) + max(cosine - _UNRELATED, 0) / span / 2
        return Ranking(scores, words.matches, passages)
