"""What an audit keeps of its last run never changes what it finds."""

import random

import pytest

from okf_memory.audit import whole_vectors
from okf_memory.audit.concept_text import live_texts
from okf_memory.audit.profiles import WholeCounts, own_terms
from okf_memory.audit.prose_findings import prose_findings
from okf_memory.store.bundle import Bundle

WORDS = [a + b + c for a in "bdfgklmp" for b in ("ar", "ol", "um", "ik") for c in "bdfgkmptvz"]
FREQUENCIES = [1 / rank for rank in range(1, len(WORDS) + 1)]


class Author:
    """Writes concepts, many of them partial copies of others."""

    def __init__(self, project, seed):
        self.project = project
        self.chance = random.Random(seed)
        self.concepts = {}

    def words(self, count):
        return self.chance.choices(WORDS, FREQUENCIES, k=count)

    def write(self, name):
        words = self.words(self.chance.choice([8, 30, 60]))
        if self.concepts and self.chance.random() < 0.5:
            words = list(self.chance.choice(list(self.concepts.values())))
            for word in self.words(self.chance.randrange(len(words))):
                words[self.chance.randrange(len(words))] = word
        self.concepts[name] = words
        status = self.chance.choices(["stable", "deprecated"], [9, 1])[0]
        denial = self.chance.choice(["", "not "])
        head = f"title: {' '.join(words[:2])}\ndescription: {denial}{' '.join(words[2:6])}"
        head += f"\ntags: [{self.words(1)[0]}]\nstatus: {status}"
        body = "\n" * self.chance.randrange(3) + " ".join(words[6:])
        self.project.write(f"knowledge/{name}.md", f"---\ntype: Fact\n{head}\n---\n{body}\n")

    def edit(self, step):
        name = self.chance.choice(list(self.concepts))
        action = self.chance.choice(["add", "rewrite", "remove"])
        if action == "remove":
            del self.concepts[name]
            (self.project / f"knowledge/{name}.md").unlink()
        else:
            self.write(f"new{step}" if action == "add" else name)


class Forgetful(dict):
    """A memo that starts empty."""

    def save(self):
        pass

    put = dict.__setitem__


def assert_same_vectors(bundle):
    """Returns whether a survey was in use."""
    cache = bundle.cache
    texts = live_texts(bundle, bundle.concepts())
    counts = WholeCounts(cache.terms, {cache.doc_of(t.concept.id): own_terms(t) for t in texts})
    kept = whole_vectors.vectors_of(counts, cache.memo)
    anew = whole_vectors.AllVectors(counts, Forgetful())
    for one in counts.docs:
        assert kept.key_terms(one) == anew.key_terms(one)
        for other in counts.docs:
            low, high = kept.bounds(one, other)
            if (low, high) != (0, 1):
                assert low - 1e-9 <= anew.cosine(one, other) <= high + 1e-9
    return isinstance(kept, whole_vectors.SurveyedVectors)


@pytest.mark.parametrize("seed", range(2))
def test_findings_after_random_edits_are_those_of_a_full_run(project, monkeypatch, seed):
    monkeypatch.setattr(whole_vectors, "_MOST_CHANGED", 0.1)
    author = Author(project, seed)
    for number in range(60):
        author.write(f"c{number}")
    bundle = Bundle(str(project / "knowledge"))
    surveys_used = 0
    for step in range(10):
        found = prose_findings(bundle, bundle.concepts())
        surveys_used += assert_same_vectors(bundle)
        with monkeypatch.context() as patch:
            patch.setattr(bundle.cache, "memo", Forgetful())
            assert found == prose_findings(bundle, bundle.concepts())
        assert {finding.rule.id for finding in found} >= {"duplicate", "contradiction"}
        author.edit(step)
        bundle.refresh()
    assert surveys_used == 10
