"""Specs and tasks: how they hang together, and where each stands.

An *item* is a spec or a task. A task `implements` a spec, and any item may `depends_on` another.
"""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Literal, get_args

from okf_memory.format.concept import Concept, Link
from okf_memory.format.links import candidate_ids
from okf_memory.graph.ontology import DEPENDS_ON, IMPLEMENTS, Vocabulary
from okf_memory.graph.staged_concepts import Staged, concepts_of_type, staged_body
from okf_memory.graph.vocabulary import vocabulary_of
from okf_memory.specs.progress_claims import claimed_progress, evidence_of
from okf_memory.store.bundle import Bundle

# Most pressing first. `unproven` is marked done, but has no evidence.
State = Literal["in_progress", "unproven", "ready", "proposed", "blocked", "waiting", "done"]
_STATES: tuple[State, ...] = get_args(State)
_BEGUN_STATES = ("in_progress", "unproven", "done")


def is_spec_or_task(vocabulary: Vocabulary, type_name: str) -> bool:
    return vocabulary.is_a(type_name, "spec") or vocabulary.is_a(type_name, "task")


class TaskBoard:
    """A bundle's items, as they are stored or as they will be once `staged` has landed."""

    def __init__(self, bundle: Bundle, staged: Staged | None = None) -> None:
        self.bundle = bundle
        self._staged = staged or {}
        self._vocabulary = vocabulary_of(bundle, staged)
        self.items: dict[str, Concept] = {}  # by id, without deprecated ones
        self._deprecated: dict[str, Concept] = {}
        self._tasks_by_spec: dict[str, list[str]] = {}  # has every spec, even one with no tasks
        self._specs_by_task: dict[str, list[str]] = {}
        self._dependencies: dict[str, list[str]] = {}
        # These two are worked out when they are first asked for.
        self._states: dict[str, State] = {}
        self._evidence: dict[str, str] = {}

        for concept in concepts_of_type(bundle, self._is_item_type, self._staged):
            self._add_item(concept)
        for item in self.items.values():
            for link in item.links:
                self._add_link(item.id, link)

    def is_spec(self, item_id: str) -> bool:
        return item_id in self._tasks_by_spec

    def is_task(self, item_id: str) -> bool:
        return item_id in self.items and not self.is_spec(item_id)

    def tasks_of(self, item_id: str) -> list[str]:
        """The tasks that implement a spec. A task has none."""
        return self._tasks_by_spec.get(item_id, [])

    def specs_of(self, item_id: str) -> list[str]:
        """The specs that a task implements. A spec has none."""
        return self._specs_by_task.get(item_id, [])

    def evidence(self, item_id: str) -> str:
        if item_id not in self._evidence:
            item = self.items[item_id]
            body = staged_body(self.bundle, item, self._staged)
            self._evidence[item_id] = evidence_of(item, body)
        return self._evidence[item_id]

    def is_done(self, item_id: str) -> bool:
        """Whether an item is marked done with evidence. A spec with tasks goes by them alone."""
        if tasks := self.tasks_of(item_id):
            return all(self.is_done(task) for task in tasks)
        item = self.items.get(item_id)
        if item is None or claimed_progress(item) != "done":
            return False
        return bool(self.evidence(item_id))

    def waiting_on(self, item_id: str) -> list[str]:
        """The ids that hold an item up: its unfinished dependencies, and its blocked specs."""
        dependencies = self._dependencies_of(item_id)
        awaited = [needed for needed in dependencies if not self.is_done(needed)]
        for spec in self.specs_of(item_id):
            if claimed_progress(self.items[spec]) == "blocked":
                awaited.append(spec)
        return list(dict.fromkeys(awaited))

    def state(self, item_id: str) -> State:
        if item_id not in self._states:
            self._states[item_id] = self._work_out_state(item_id)
        return self._states[item_id]

    def most_pressing_first(self, item_ids: Iterable[str]) -> list[str]:
        """The ids in order of state, with tasks before specs of the same state."""

        def urgency(item_id: str) -> tuple[int, bool, str]:
            return _STATES.index(self.state(item_id)), self.is_spec(item_id), item_id

        return sorted(item_ids, key=urgency)

    def open_threads(self) -> list[Concept]:
        """The items that are not done, most pressing first."""
        open_ids = [item_id for item_id in self.items if self.state(item_id) != "done"]
        return [self.items[item_id] for item_id in self.most_pressing_first(open_ids)]

    def cycles(self) -> list[list[str]]:
        """Rings of items that wait for each other, such as [a, b, a]. None can ever be ready."""
        awaited_by_item = {}
        for item_id in self.items:
            if self.state(item_id) not in ("done", "blocked"):
                awaited_by_item[item_id] = self.waiting_on(item_id) + self.tasks_of(item_id)
        cycles = []
        while cycle := _find_cycle(awaited_by_item):
            cycles.append(cycle)
            for item_id in set(cycle):
                del awaited_by_item[item_id]
        return cycles

    def _is_item_type(self, type_name: str) -> bool:
        return is_spec_or_task(self._vocabulary, type_name)

    def _add_item(self, concept: Concept) -> None:
        if concept.deprecated:
            self._deprecated[concept.id] = concept
            return
        self.items[concept.id] = concept
        if not self._vocabulary.is_a(concept.type, "task"):
            self._tasks_by_spec[concept.id] = []

    def _add_link(self, source_id: str, link: Link) -> None:
        """Record each way in which a link can be read as `depends_on` or `implements`."""
        vocabulary = self._vocabulary
        depends_on = vocabulary.declared_relation(DEPENDS_ON)
        implements = vocabulary.declared_relation(IMPLEMENTS)
        for reading in vocabulary.readings_of(vocabulary.relation_of(link)):
            if reading.relation == depends_on:
                record = self._add_dependency
            elif reading.relation == implements:
                record = self._add_implementation
            else:
                continue
            target_id = self._target_of(source_id, link)
            if target_id is None:
                return
            if reading.flipped:
                record(target_id, source_id)
            else:
                record(source_id, target_id)

    def _add_dependency(self, item_id: str, needed_id: str, /) -> None:
        self._dependencies.setdefault(item_id, []).append(needed_id)

    def _add_implementation(self, task_id: str, spec_id: str, /) -> None:
        if not self.is_task(task_id) or not self.is_spec(spec_id):
            return
        if task_id not in self._tasks_by_spec[spec_id]:
            self._tasks_by_spec[spec_id].append(task_id)
            self._specs_by_task.setdefault(task_id, []).append(spec_id)

    def _target_of(self, source_id: str, link: Link) -> str | None:
        """The id of the item that a link leads to, or None if it leads to something else.

        A link to a concept that does not exist gives the id that it names, so that the missing
        dependency can be reported.
        """
        candidates = list(candidate_ids(source_id, link))
        for candidate in candidates:
            if self._staged.get(candidate):
                return self._live_item_for(candidate)
        if stored_id := self.bundle.resolve(source_id, link):
            return self._live_item_for(stored_id)
        if not candidates or candidates[0].startswith("../"):
            return None  # the link leads out of the bundle
        return candidates[0]

    def _live_item_for(self, concept_id: str) -> str | None:
        """The id itself if it is an item's, or that of a deprecated item's successor."""
        if concept_id in self._deprecated:
            successor = self.bundle.successor(self._deprecated[concept_id])
            if successor is None:
                return None
            concept_id = successor.id
        if concept_id in self.items:
            return concept_id
        return None

    def _dependencies_of(self, item_id: str) -> list[str]:
        """What must be done before an item: what it depends on, and what its specs depend on."""
        specs = self.specs_of(item_id)
        own_dependencies = self._dependencies.get(item_id, [])
        dependencies = list(own_dependencies)
        for spec in specs:
            dependencies += self._dependencies.get(spec, [])

        # An ontology may make `implements` a kind of `depends_on`. That is no reason for a spec
        # and its tasks to wait for each other.
        exempt = set(self.tasks_of(item_id))
        for spec in specs:
            exempt.update(self.tasks_of(spec))
        if self.is_task(item_id):
            # A task does wait for another task of its spec, if it depends on that one itself.
            exempt.difference_update(own_dependencies)
        exempt.update(specs)
        return [needed for needed in dependencies if needed not in exempt]

    def _work_out_state(self, item_id: str) -> State:
        if self.is_done(item_id):
            return "done"
        claimed = claimed_progress(self.items[item_id])
        tasks = self.tasks_of(item_id)
        if claimed == "blocked":
            return "blocked"
        if claimed == "in_progress":
            return "in_progress"
        if claimed == "done" and not tasks:
            return "unproven"
        if any(self.state(task) in _BEGUN_STATES for task in tasks):
            return "in_progress"
        if self.waiting_on(item_id):
            return "waiting"
        if self.is_spec(item_id) and not tasks:
            return "proposed"
        if self.is_task(item_id) and claimed == "proposed":
            return "proposed"
        return "ready"


def _find_cycle(awaited_by_item: dict[str, list[str]]) -> list[str]:
    """One ring in which each id waits for the next, or an empty list if there is none."""
    try:
        TopologicalSorter(awaited_by_item).prepare()
    except CycleError as error:
        _message, cycle = error.args
        return list(reversed(cycle))  # graphlib puts what is awaited first
    return []
