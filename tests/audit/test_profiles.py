import pytest

from okf_memory.audit.concept_text import live_texts
from okf_memory.audit.profiles import own_terms, profiles_of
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

    profiles, _ = profiles_of(bundle.cache, {text: own_terms(text) for text in texts})
    assert len(profiles) == 2
    for text, counts, profile in zip(texts, all_counts, profiles, strict=True):
        expected = profile_of(text.concept, counts, len(texts), having)
        assert profile.whole.weights == pytest.approx(expected.whole.weights)
        assert profile.summary.weights == pytest.approx(expected.summary.weights)
