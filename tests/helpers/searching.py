"""Small bundles for the tests of search."""

import json

from okf_memory.search.ranking import Ranker
from okf_memory.store.memory import Memory


def add(project, concept_id, body="", **fields):
    """Write a concept's file by hand, as another tool would."""
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in {"type": "Fact", **fields}.items()]
    return project.write(f"knowledge/{concept_id}.md", f"---\n{''.join(lines)}---\n{body}\n")


def found(project, *words):
    return [hit["concept_id"] for hit in project.json("search", *words)]


def scores(memory: Memory, query, **options):
    """Each matching concept's unrounded score, by address."""

    def rank(_):
        ranking = Ranker(memory.bundles()).rank(query, **options)
        return {hit.bundle.address(hit.concept.id): hit.score for hit in ranking.candidates()}

    return memory.run(rank)
