"""The events of a bundle or of one concept, as the result of `okf log`."""

from okf_memory import dependencies, limits
from okf_memory.errors import Refusal
from okf_memory.history.commit_events import commit_events
from okf_memory.history.log_event import LogEvent, newest_first
from okf_memory.history.logged_events import logged_events
from okf_memory.requests.log_requests import LogRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area


def timeline(memory: Memory, request: LogRequest) -> list[LogEvent]:
    """The events, newest first. With a query, those that match it, best first."""
    limits.enforce("The query's length", len(request.query), limits.QUERY_CHARACTERS, "Shorten it.")
    if request.limit < 1:
        raise Refusal(f"The limit is {request.limit:,}. Give a number of 1 or more.")
    if request.concept_id:
        events = newest_first(_events_of_concept(memory, request.concept_id))
    else:
        events = []
        for bundle in bundles_in_area(memory):
            events += _with_addresses(bundle, logged_events(bundle))
        events = newest_first(events)
    if request.query:
        events = _best_matches(events, request.query)
    return events[: request.limit]


def _events_of_concept(memory: Memory, address: str) -> list[LogEvent]:
    """The log entries and commits of a concept, which may have been moved or deleted."""
    bundle, concept_id = memory.locate(address)
    if concept := bundle.get(concept_id) or bundle.moved_from(concept_id):
        concept_id = concept.id
    events = [event for event in logged_events(bundle) if concept_id in event["concepts"]]
    events += commit_events(bundle, concept_id)
    if not events:
        memory.concept(address)  # refuses an id that never named a concept
    return _with_addresses(bundle, events)


def _with_addresses(bundle: Bundle, events: list[LogEvent]) -> list[LogEvent]:
    """The events, with a package's ids as commands take them."""
    if bundle.prefix:
        for event in events:
            event["concepts"] = [bundle.address(concept_id) for concept_id in event["concepts"]]
    return events


def _best_matches(events: list[LogEvent], query: str) -> list[LogEvent]:
    """The events that have a word of the query, each with its score, best first."""
    dependencies.provide(dependencies.LOG_RANKING)
    # These load numpy and the stemmer, which a log without a query does not need.
    from okf_memory.search.text_scores import bm25_scores
    from okf_memory.search.tokens import terms_of

    documents = [terms_of(f"{event['op']} {event['text']}") for event in events]
    scores = bm25_scores(documents, terms_of(query))
    matches: list[LogEvent] = []
    for event, score in zip(events, scores, strict=True):
        if score > 0:
            matches.append({**event, "score": score})
    # Sorted before rounding, so that close scores keep their order.
    matches.sort(key=lambda match: match["score"], reverse=True)
    for match in matches:
        match["score"] = round(match["score"], 3)
    return matches
