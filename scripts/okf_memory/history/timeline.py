"""`okf log` and `okf changes`."""

from okf_memory import limits
from okf_memory.history.logged_events import LogEvent, commit_events, logged_events, newest_first
from okf_memory.store.memory import Memory


def history(memory: Memory, address: str | None, query: str | None, limit: int) -> list[LogEvent]:
    """Newest first, or with a `query` best first."""
    limits.enforce("The query's length", len(query or ""), limits.QUERY_CHARACTERS, "Shorten it.")
    bundle, concept_id = memory.locate(address) if address else (memory.project, "")
    events = list(logged_events(bundle))
    if address:
        concept = bundle.get(concept_id) or bundle.moved_from(concept_id)
        concept_id = concept.id if concept else concept_id
        events = [event for event in events if concept_id in event["concepts"]]
        events += commit_events(bundle, concept_id)
        if not events:
            memory.concept(address)  # refuses an id that never was
    events = newest_first(events)
    return (_ranked(events, query) if query else events)[:limit]


def _ranked(events: list[LogEvent], query: str) -> list[LogEvent]:
    from okf_memory.search.text_scores import bm25_scores
    from okf_memory.search.tokens import terms_of

    scores = bm25_scores([terms_of(f"{e['op']} {e['text']}") for e in events], terms_of(query))
    scored = sorted(zip(scores, events, strict=True), key=lambda pair: -pair[0])
    return [{**event, "score": round(score, 3)} for score, event in scored if score > 0]
