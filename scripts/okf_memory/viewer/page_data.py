"""What the page shows of each concept. The scripts in templates/view/ read these keys."""

import posixpath
from functools import cached_property, partial
from typing import Literal, NotRequired, TypedDict

from okf_memory.audit.check_findings import standing_by_id
from okf_memory.audit.link_findings import broken_links_by_path
from okf_memory.codebase.guest_tree import tracked_files
from okf_memory.format.checks import Check, checks_of
from okf_memory.format.concept import CHECKS_KEY, Concept, Link, Tier, as_list, as_text
from okf_memory.format.links import candidate_ids, target_path
from okf_memory.format.refs import folders_above
from okf_memory.format.trust import TrustTier
from okf_memory.freshness.states import FreshnessState
from okf_memory.graph.edges import Graph
from okf_memory.progress import with_progress
from okf_memory.recall.summary import SUMMARISED, summary_of
from okf_memory.secrets.redaction import without_values
from okf_memory.specs.task_board import State, TaskBoard
from okf_memory.store.bundle import Bundle
from okf_memory.viewer.concerns import Concern, ConcernFinder
from okf_memory.viewer.kept_html import KeptHtml
from okf_memory.viewer.page_history import BundleHistory, HistoryRow
from okf_memory.viewer.places import Place, places_of

_MOST_HISTORY_ROWS = 12


class Offences(TypedDict):
    """What a rule's checks find in the code, old and new alike."""

    total: int
    places: list[str]  # the first few
    not_run: list[str]  # why the total may be too low


class PageEntry(TypedDict):
    id: str
    title: str
    description: str
    governance: Tier
    freshness: FreshnessState
    type: str
    status: str
    deprecated: bool
    successor: str | None
    trust: TrustTier
    tags: list[str]
    refs: list[str]
    places: list[Place]
    checks: list[Check]
    offences: NotRequired[Offences]  # only if its checks read files
    state: State | Literal[""]  # empty unless it is a spec or a task
    tasks: list[str]
    review: list[Concern]  # most pressing first
    drift: Concern | None  # changes to its code that do not bear on what it says
    fields: list[tuple[str, str]]  # the rest of the frontmatter: each key, and its value as text
    links: list[tuple[str, str]]  # each relation, and the address of its target
    history: list[HistoryRow]
    earlier: int  # how many older events `history` leaves out
    html: str


def page_entries(
    bundle: Bundle, concepts: list[Concept], secret_values: list[str], opened: str | None
) -> list[PageEntry]:
    """An entry for each concept. Unless `opened` is None, only that one has body and history."""
    builder = _EntryBuilder(bundle, concepts, secret_values, opened)
    return [builder.entry_for(concept) for concept in with_progress(concepts, "rendering")]


class _EntryBuilder:
    """Makes the entries of one bundle, reading what they share just once."""

    def __init__(
        self, bundle: Bundle, concepts: list[Concept], secret_values: list[str], opened: str | None
    ) -> None:
        self._opened = opened
        self._secret_values = secret_values
        self._bundle = bundle
        self._graph = Graph(bundle)
        self._board = TaskBoard(bundle)
        self._renderer = KeptHtml(bundle.cache.memo)
        self._broken_links = broken_links_by_path(bundle, concepts)
        self._concerns = ConcernFinder(bundle, self._broken_links)
        self._standing = standing_by_id(bundle, concepts, partial(may_name, bundle))
        self._folders: set[str] = set()
        for concept in concepts:
            self._folders.update(folders_above(concept.id))

    def entry_for(self, concept: Concept) -> PageEntry:
        bundle = self._bundle
        summary = summary_of(bundle, concept)
        edges = self._graph.edges_from(concept)
        history = []
        html = ""
        if self._opened in (None, summary["concept_id"]):
            history = self._history.rows_of(concept.id)
            html = self._body_html(concept)
        state = self._state_of(concept)
        concerns, drift = self._concerns.about(concept, summary, is_unproven=state == "unproven")
        entry: PageEntry = {
            "id": summary["concept_id"],
            "title": summary["title"],
            "description": summary["description"],
            "governance": summary["governance"],
            "freshness": summary["freshness"],
            "type": self._graph.vocabulary.declared_type(concept.type),
            "status": concept.status,
            "deprecated": concept.deprecated,
            "successor": self._successor_address(concept),
            "trust": summary["trust_tier"],
            "tags": concept.tags,
            "refs": concept.refs,
            "places": places_of(bundle, concept),
            "checks": checks_of(concept),
            "state": state,
            "tasks": [bundle.address(task) for task in self._board.tasks_of(concept.id)],
            "review": concerns,
            "drift": drift,
            "fields": _other_fields_as_text(concept),
            "links": [(edge.relation, bundle.address(edge.target)) for edge in edges],
            "history": history[:_MOST_HISTORY_ROWS],
            "earlier": len(history[_MOST_HISTORY_ROWS:]),
            "html": html,
        }
        if standing := self._standing.get(concept.id):
            total, places, not_run = standing
            entry["offences"] = {"total": total, "places": places, "not_run": not_run[:1]}
        return entry

    @cached_property
    def _history(self) -> BundleHistory:
        return BundleHistory(self._bundle)

    def _successor_address(self, concept: Concept) -> str | None:
        successor = self._bundle.successor(concept)
        if successor is None:
            return None
        return self._bundle.address(successor.id)

    def _state_of(self, concept: Concept) -> State | Literal[""]:
        if concept.id in self._board.items:
            return self._board.state(concept.id)
        return ""

    def _body_html(self, concept: Concept) -> str:
        # Once it is HTML, a value with marks in it would not be recognised.
        body = without_values(self._bundle.body(concept.id), self._secret_values)
        address = self._bundle.address(concept.id)
        resolve = partial(self._target_address, concept.id)
        dead_hrefs = self._broken_links.get(concept.path, [])
        return self._renderer.render(body, address, resolve, dead_hrefs)

    def _target_address(self, source_id: str, link: Link) -> str | None:
        target_id = self._bundle.resolve(source_id, link) or self._index_id(source_id, link)
        if target_id is None:
            return None
        return self._bundle.address(target_id)

    def _index_id(self, source_id: str, link: Link) -> str | None:
        """`a/index` for a link to the folder `a` or its index, which the page shows as a list."""
        if link.kind == "wiki":
            paths = list(candidate_ids(source_id, link))
        else:
            paths = [target_path(source_id, link.href) or ""]
        for path in filter(None, paths):
            folder, name = posixpath.split(path)
            if name not in ("index", "index.md"):
                folder = path
            if folder in ("", "."):
                return "index"
            if folder in self._folders:
                return f"{folder}/index"
        return None


def _other_fields_as_text(concept: Concept) -> list[tuple[str, str]]:
    """Each frontmatter key with no place of its own, and its value. A list has a line an item."""
    fields = []
    for key, value in concept.fields.items():
        items = as_list(value)
        if items and key not in (*SUMMARISED, CHECKS_KEY):
            fields.append((key, "\n".join(as_text(item) for item in items)))
    return fields


def may_name(bundle: Bundle, path: str) -> bool:
    """Whether the page may name the file. Others read it, and have only what git tracks."""
    return not bundle.in_git or path in tracked_files(bundle.root, bundle.code.index_mark)
