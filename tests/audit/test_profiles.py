import pytest

from okf_memory.audit.concept_text import live_texts
from okf_memory.audit.profiles import WholeCounts, own_terms, summary_profile
from okf_memory.audit.whole_vectors import AllVectors
from okf_memory.search.postings import Postings
from okf_memory.search.similarity import profile_of, term_counts
from okf_memory.store.bundle import Bundle


def test_profiles_from_the_index_equal_those_from_the_text(project):
    heads = {
        "queue/retries": "title: Webhook retries\ntags: [queue, ops]",
        "tax": "description: Tax is rounded by the queue.",
        "old": "status: deprecated",
    }
    for name, head in heads.items():
        body = f"The queue retries {name}. See [the queue](/queue/retries.md) and getUser."
        project.write(f"knowledge/{name}.md", f"---\ntype: Fact\n{head}\n---\n{body}\n")
    bundle = Bundle(str(project / "knowledge"))
    texts = live_texts(bundle, bundle.concepts())
    all_counts = [term_counts(text.concept, text.body) for text in texts]

    def having(term):
        return sum(term in counts.whole for counts in all_counts)

    cache = Postings(bundle.cache).cache
    docs = {cache.doc_of(text.concept.id): own_terms(text) for text in texts}
    whole_counts = WholeCounts(cache.terms, docs)
    wholes = AllVectors(whole_counts, cache.memo)
    assert len(docs) == 2
    for text, counts, doc in zip(texts, all_counts, docs, strict=True):
        profile = summary_profile(text.concept.title, docs[doc], wholes.rarities)
        assert dict(whole_counts.of_doc(doc)) == counts.whole
        expected = profile_of(text.concept, counts, len(texts), having)
        assert wholes.vectors[doc].weights == pytest.approx(expected.whole.weights)
        assert profile.summary.weights == pytest.approx(expected.summary.weights)
