"""Specs and tasks: how they hang together, and where each stands."""

from okf_memory.format.links import Link, candidate_ids
from okf_memory.graph.ontology import DEPENDS_ON, IMPLEMENTS, Vocabulary
from okf_memory.graph.vocabulary import Staged, of_type, staged_body, vocabulary_of
from okf_memory.specs.progress_claims import claimed_progress, evidence_of
from okf_memory.store.bundle import Bundle

# Most pressing first. `unproven` is marked done, but has no evidence.
STATES = ("in_progress", "unproven", "ready", "proposed", "blocked", "waiting", "done")


def is_work(vocabulary: Vocabulary, type_name: str) -> bool:
    return vocabulary.is_a(type_name, "spec") or vocabulary.is_a(type_name, "task")


class TaskBoard:
    def __init__(self, bundle: Bundle, staged: Staged | None = None) -> None:
        self.bundle, self._staged = bundle, staged or {}
        self._vocabulary = vocabulary = vocabulary_of(bundle, staged)
        found = of_type(bundle, lambda name: is_work(vocabulary, name), staged)
        self.items = {concept.id: concept for concept in found if not concept.deprecated}
        self._retired = {concept.id: concept for concept in found if concept.deprecated}
        # Each spec's tasks, each task's specs, and what each item depends on.
        self.tasks: dict[str, list[str]] = {
            item.id: [] for item in self.items.values() if not vocabulary.is_a(item.type, "task")
        }
        self.specs: dict[str, list[str]] = {}
        self._needs: dict[str, list[str]] = {}
        self._states: dict[str, str] = {}
        self._evidence: dict[str, str] = {}
        for item in self.items.values():
            for link in item.links:
                self._connect(item.id, link)

    def _connect(self, source: str, link: Link) -> None:
        vocabulary = self._vocabulary
        for relation, flipped in vocabulary.readings(vocabulary.relation_of(link)):
            needs = relation == vocabulary.relation(DEPENDS_ON)
            if not needs and relation != vocabulary.relation(IMPLEMENTS):
                continue
            if (target := self._target(source, link)) is None:
                return
            one, other = (target, source) if flipped else (source, target)
            if needs:
                self._needs.setdefault(one, []).append(other)
            elif other in self.tasks and self._is_task(one) and one not in self.tasks[other]:
                self.tasks[other].append(one)
                self.specs.setdefault(one, []).append(other)

    def _is_task(self, item_id: str) -> bool:
        return item_id in self.items and item_id not in self.tasks

    def _target(self, source: str, link: Link) -> str | None:
        """The item that `link` means; the id it names, if that is no concept; else None."""
        named = list(candidate_ids(source, link))
        staged = (known for known in named if self._staged.get(known))
        target = next(staged, None) or self.bundle.resolve(source, link)
        if target is None:
            return named[0] if named and not named[0].startswith("../") else None
        if target in self._retired:
            successor = self.bundle.successor(self._retired[target])
            target = successor.id if successor else ""
        return target if target in self.items else None

    def evidence(self, item_id: str) -> str:
        if item_id not in self._evidence:
            item = self.items[item_id]
            body = staged_body(self.bundle, item, self._staged)
            self._evidence[item_id] = evidence_of(item, body)
        return self._evidence[item_id]

    def is_done(self, item_id: str) -> bool:
        """A spec that has tasks is done when they are, whatever it says of itself."""
        if tasks := self.tasks.get(item_id):
            return all(map(self.is_done, tasks))
        item = self.items.get(item_id)
        return bool(item and claimed_progress(item) == "done" and self.evidence(item_id))

    def waiting_on(self, item_id: str) -> list[str]:
        """A task also waits for what its spec depends on, and while its spec is blocked."""
        specs = self.specs.get(item_id, [])
        needs = [need for known in (item_id, *specs) for need in self._needs.get(known, ())]
        # An ontology may make `implements` a kind of `depends_on`; that is no reason to wait.
        own = {*specs, *self.tasks.get(item_id, ()), *(t for s in specs for t in self.tasks[s])}
        direct = set(self._needs.get(item_id, ())) if self._is_task(item_id) else set()
        unmet = [n for n in needs if n not in own or (n in direct and n not in specs)]
        blocked = [spec for spec in specs if claimed_progress(self.items[spec]) == "blocked"]
        return list(dict.fromkeys([*(n for n in unmet if not self.is_done(n)), *blocked]))

    def state(self, item_id: str) -> str:
        if item_id not in self._states:
            self._states[item_id] = self._state(item_id)
        return self._states[item_id]

    def _state(self, item_id: str) -> str:
        claimed, tasks = claimed_progress(self.items[item_id]), self.tasks.get(item_id)
        if self.is_done(item_id):
            return "done"
        if claimed in ("blocked", "in_progress"):
            return claimed
        if claimed == "done" and not tasks:
            return "unproven"
        if any(self.state(task) in ("in_progress", "unproven", "done") for task in tasks or ()):
            return "in_progress"
        if self.waiting_on(item_id):
            return "waiting"
        return "proposed" if tasks == [] or (claimed == "proposed" and not tasks) else "ready"

    def circles(self) -> list[list[str]]:
        """Items that wait for each other, so that none can ever be ready."""
        from graphlib import CycleError, TopologicalSorter

        waits = {
            known: [*self.waiting_on(known), *self.tasks.get(known, ())]
            for known in self.items
            if self.state(known) not in ("done", "blocked")
        }
        found: list[list[str]] = []
        while True:
            try:
                TopologicalSorter(waits).prepare()
                return found
            except CycleError as error:
                found.append(error.args[1][::-1])
                waits = {known: needs for known, needs in waits.items() if known not in found[-1]}
