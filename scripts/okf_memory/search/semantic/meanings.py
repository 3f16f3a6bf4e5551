"""Ranking by meaning, fused with the ranking by words."""

import numpy

from okf_memory.search.bm25 import Key, Scorer, key_of
from okf_memory.search.ranking import Ranking
from okf_memory.search.semantic.embedding_model import Model, Vectors
from okf_memory.search.semantic.vectors import vectors_of

# These are cosines between a query and a passage.
_UNRELATED = 0.15  # what unrelated texts reach
_RELATED = 0.2  # what makes a hit of a concept that shares no word
_CLOSE = 0.35  # A best match below this does not get full marks, so noise cannot outvote the words.


class Meanings:
    """The vectors of the concepts that a scorer scores. They are valid for as long as it is."""

    def __init__(self, model: Model, scorer: Scorer) -> None:
        self._model = model
        vectors: dict[Key, Vectors] = {}
        for place, cache in enumerate(scorer.caches):
            for doc, rows in vectors_of(model, cache).items():
                vectors[key_of(place, doc)] = rows
        self._keys = list(vectors)
        # One matrix has a row for every passage. Those of concept n run from bound n to n + 1.
        no_rows = numpy.empty((0, model.width), numpy.float32)
        self._matrix = numpy.vstack([no_rows, *vectors.values()])
        row_counts = [len(rows) for rows in vectors.values()]
        self._bounds = numpy.cumsum([0, *row_counts])

    def fuse_into(self, ranking: Ranking, query: str) -> None:
        """Make each score the mean of those by words and by meaning, each as a share of its best.

        By meaning, a concept scores what its closest passage does.
        """
        if not self._keys:
            return
        passage_cosines = self._matrix @ self._model.embed(query)
        concept_cosines = numpy.maximum.reduceat(passage_cosines, self._bounds[:-1]).tolist()
        best_by_meaning = max(*concept_cosines, _CLOSE) - _UNRELATED
        best_by_words = max(ranking.scores.values(), default=1)

        scores = {key: score / best_by_words / 2 for key, score in ranking.scores.items()}
        for number, key in enumerate(self._keys):
            cosine = concept_cosines[number]
            if cosine >= _RELATED:
                own_cosines = passage_cosines[self._bounds[number] : self._bounds[number + 1]]
                ranking.passages[key] = int(own_cosines.argmax())
            elif key not in scores:
                continue
            by_meaning = max(cosine - _UNRELATED, 0)
            scores[key] = scores.get(key, 0) + by_meaning / best_by_meaning / 2
        ranking.scores = scores
