"""Small bundles for the tests of search."""

import json

from okf_memory.search.ranking import ranker_for
from okf_memory.store.memory import Memory


def add(project, concept_id, body="", **fields):
    """Write a concept's file by hand, as another tool would."""
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in {"type": "Fact", **fields}.items()]
    return project.write(f"knowledge/{concept_id}.md", f"---\n{''.join(lines)}---\n{body}\n")


def found(project, *words):
    return [hit["concept_id"] for hit in project.json("search", *words)]


def scores(memory: Memory, query, **options):
    """Each matching concept's unrounded score, by address."""
    from okf_memory.search.query import ranked

    def rank(_):
        bundles = memory.bundles()
        ranking = ranker_for(bundles).rank(query, **options)
        return {h.bundle.address(h.concept.id): h.score for h in ranked(bundles, ranking)}

    return memory.run(rank)
