"""What the page shows of each concept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from okf_memory.audit.link_findings import broken_links_by_path
from okf_memory.format.concept import Concept, as_list, as_text
from okf_memory.format.links import Link
from okf_memory.format.text import one_line
from okf_memory.format.times import format_time, parse_time
from okf_memory.freshness.compare import FLAGGED_STATES
from okf_memory.git.run import git
from okf_memory.graph.edges import Graph
from okf_memory.history.logged_events import logged_events
from okf_memory.progress import with_progress
from okf_memory.recall.summary import SUMMARISED, summary_of
from okf_memory.specs.tasks import TaskBoard
from okf_memory.store.bundle import Bundle
from okf_memory.viewer.body_html import BodyRenderer

Entry = dict[str, Any]
_MOST_EVENTS = 12
_MOST_COMMITS = 5_000


def page_entries(bundle: Bundle) -> Iterator[Entry]:
    graph, plan, renderer = Graph(bundle), TaskBoard(bundle), BodyRenderer()
    concepts, events = bundle.concepts(), _events(bundle)
    broken_links = broken_links_by_path(bundle, concepts)
    for concept in with_progress(concepts, "rendering"):
        summary, successor = summary_of(bundle, concept), bundle.successor(concept)
        address = summary["concept_id"]
        state = plan.state(concept.id) if concept.id in plan.items else ""
        # Log entries come under the present id, and commits under the id of their day.
        former = (
            e for known in bundle.ledger.ids_of(concept.id)[1:] for e in events.get(known, ())
        )
        happened = [*events.get(concept.id, ()), *(e for e in former if e[1] == "Commit")]
        happened.sort(key=lambda event: event[0], reverse=True)
        resolve = partial(_address, bundle, concept.id)
        yield {
            "id": address,
            "title": summary["title"],
            "description": summary["description"],
            "governance": summary["governance"],
            "freshness": summary["freshness"],
            "type": graph.vocabulary.type(concept.type),
            "status": concept.status,
            "deprecated": concept.deprecated,
            "successor": successor and bundle.address(successor.id),
            "trust": summary["trust_tier"],
            "tags": concept.tags,
            "refs": concept.refs,
            "state": state,
            "tasks": list(map(bundle.address, plan.tasks.get(concept.id, ()))),
            "review": list(_concerns(concept, summary, state, broken_links.get(concept.path, []))),
            "fields": _other_fields(concept),
            "links": [[e.relation, bundle.address(e.target)] for e in graph.edges_from(concept)],
            "history": happened[:_MOST_EVENTS],
            "earlier": len(happened[_MOST_EVENTS:]),
            "html": renderer.render(bundle.body(concept.id), address, resolve),
        }


def _address(bundle: Bundle, source_id: str, link: Link) -> str | None:
    target = bundle.resolve(source_id, link)
    return target and bundle.address(target)


def _concerns(
    concept: Concept, summary: Mapping[str, Any], state: str, broken_links: list[str]
) -> Iterator[tuple[str, str]]:
    """Why a person should look at the concept: a word, and the particulars."""
    if concept.deprecated:
        return
    if summary["freshness"] in FLAGGED_STATES:
        yield summary["freshness"], summary.get("drift", "")
    for warning in summary.get("parse_warnings", ()):
        yield "malformed", warning
    if summary.get("changed_since_review"):
        yield "edited", "its text has changed since a person reviewed it"
    if state == "unproven":
        yield "unproven", "it is marked done without evidence"
    if broken_links:
        yield "dead link", one_line(", ".join(dict.fromkeys(broken_links)), 300)


def _other_fields(concept: Concept) -> list[tuple[str, str]]:
    return [
        (key, "\n".join(map(as_text, as_list(value))))
        for key, value in concept.fields.items()
        if key not in SUMMARISED and as_list(value)
    ]


def _events(bundle: Bundle) -> dict[str, list[tuple[str, ...]]]:
    """The time, kind, actor and text of what happened to each id, from the logs and git."""
    events: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for event in logged_events(bundle):
        for concept_id in event["concepts"]:
            text = one_line(event["text"], 240)
            events[concept_id].append((event["at"], event["op"], event["actor"], text))
    if not bundle.in_git or bundle.scope != "project":
        return events
    options = [f"-{_MOST_COMMITS}", "-z", "--name-only", "--relative"]
    log = git(bundle.path, "log", *options, "--format=%x01%h%x00%aI%x00%an%x00%s", "--", ".") or ""
    for record in f"\0{log}".split("\0\x01"):
        if record.count("\0") > 3:
            commit, at, author, subject, *paths = record.split("\0")
            moment, text = parse_time(at), f"{commit} {one_line(subject, 240)}"
            for path in paths:
                commit_event = format_time(moment) if moment else at, "Commit", author, text
                events[path.lstrip("\n").removesuffix(".md")].append(commit_event)
    return events
