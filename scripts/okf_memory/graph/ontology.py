"""The vocabulary that Ontology concepts declare, one statement to a line."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from okf_memory.format.links import Link

RELATED, DEPENDS_ON, IMPLEMENTS = "related", "depends_on", "implements"

FORMS = {
    "relation": "relation: NAME (SYNONYM, SYNONYM)",
    "type": "type: NAME (SYNONYM, SYNONYM)",
    "subclass_of": "subclass_of: TYPE -> TYPE",
    "sub_property_of": "sub_property_of: RELATION -> RELATION",
    "inverse_of": "inverse_of: RELATION -> RELATION",
    "transitive": "transitive: RELATION",
    "symmetric": "symmetric: RELATION",
}
_ABOUT_TYPES = ("type", "subclass_of")
RELATION_NAME = r"[a-z][\w-]*"
_TYPE_NAME = r"\w[\w ./&-]*"


class Statement(NamedTuple):
    keyword: str
    names: tuple[str, ...]  # none if the line does not have its keyword's form
    line: int  # within the body, from 1

    def __str__(self) -> str:
        return f"{self.keyword}: {' -> '.join(self.names)}"


class Edge(NamedTuple):
    source: str
    relation: str
    target: str


class Implication(NamedTuple):
    """What a link of some relation also says."""

    relation: str
    flipped: bool  # it says so from the target to the source


def statements_in(body: str) -> Iterator[Statement]:
    """Statements may stand bare, in a list or in a code block. Prose and comments are passed."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda m: "\n" * m[0].count("\n"), body)
    for number, line in enumerate(text.replace("`", "").split("\n"), 1):
        if match := re.match(r"\s*(?:[-*+]\s+)?([a-z]\w*):(.*)", line):
            keyword, value = match[1], re.split(r"\s(?:#|[-–—]\s)", match[2])[0].strip()
            if keyword in FORMS:
                yield Statement(keyword, _names(keyword, value), number)
            elif re.fullmatch(r"[\w -]+->[\w -]+", value) or _is_misspelt(keyword):
                yield Statement(keyword, (), number)


def _names(keyword: str, value: str) -> tuple[str, ...]:
    if keyword in ("relation", "type"):
        declared = re.fullmatch(r"([^(),]+)(?:\(([^()]+)\))?", value)
        parts = [declared[1], *filter(None, (declared[2] or "").split(","))] if declared else []
    else:
        parts = re.split("->|→", value)
        parts = parts if len(parts) == FORMS[keyword].count("->") + 1 else []
    names = tuple(part.strip() for part in parts)
    pattern = _TYPE_NAME if keyword in _ABOUT_TYPES else RELATION_NAME
    return names if all(re.fullmatch(pattern, name) for name in names) else ()


def _is_misspelt(keyword: str) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(keyword, FORMS, cutoff=0.85))


def key_of(name: str) -> str:
    """Case, hyphens and spaces do not tell names apart."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


class Vocabulary:
    """With no statements at all (None), the one axiom is that depends_on is transitive."""

    def __init__(self, statements: Iterable[Statement] | None = None) -> None:
        self.is_declared = statements is not None
        default = [Statement("transitive", (DEPENDS_ON,), 0)]
        sound = [s for s in (default if statements is None else statements) if s.names]
        self._relations: dict[str, str] = {}
        self._types: dict[str, str] = {}
        for keyword, names, _ in sound:
            if keyword in ("relation", "type"):
                known = self._types if keyword == "type" else self._relations
                for name in names:
                    known.setdefault(key_of(name), known.get(key_of(names[0]), names[0]))
        for name in (RELATED, DEPENDS_ON, IMPLEMENTS):
            self._relations.setdefault(name, name)
        self.transitive: set[str] = set()
        self._parents: dict[str, list[tuple[str, str]]] = {}
        self._implies: dict[str, list[tuple[Implication, str]]] = {}
        self._readings: dict[str, dict[Implication, tuple[str, ...]]] = {}
        for statement in sound:
            self._learn(statement)

    def _learn(self, statement: Statement) -> None:
        keyword, axiom = statement.keyword, str(statement)
        known = self._types if keyword in _ABOUT_TYPES else self._relations
        names = [known.setdefault(key_of(name), name) for name in statement.names]
        first, last = names[0], names[-1]
        if keyword == "subclass_of":
            self._parents.setdefault(first, []).append((last, axiom))
        elif keyword == "transitive":
            self.transitive.add(first)
        elif keyword == "sub_property_of":
            self._implies.setdefault(first, []).append((Implication(last, False), axiom))
        elif keyword in ("inverse_of", "symmetric"):
            self._implies.setdefault(first, []).append((Implication(last, True), axiom))
            self._implies.setdefault(last, []).append((Implication(first, True), axiom))

    @property
    def relations(self) -> list[str]:
        return sorted(set(self._relations.values()))

    def declares(self, relation: str) -> bool:
        return key_of(relation) in self._relations

    def relation(self, name: str) -> str:
        """The declared word for `name`, or `name` itself."""
        return self._relations.get(key_of(name), name)

    def type(self, name: str) -> str:
        return self._types.get(key_of(name), name)

    def relation_of(self, link: Link) -> str:
        """A path in the frontmatter has its key for a relation."""
        in_body = link.kind in ("markdown", "wiki")
        return self.relation((link.relation or RELATED) if in_body else link.kind)

    def readings(self, relation: str) -> dict[Implication, tuple[str, ...]]:
        """All that one link of `relation` says, each with the fewest axioms that make it so."""
        if relation not in self._readings:
            queue = [Implication(relation, False)]
            found = self._readings[relation] = {queue[0]: ()}
            for known in queue:
                for implied, axiom in self._implies.get(known.relation, ()):
                    reading = Implication(implied.relation, known.flipped != implied.flipped)
                    if reading not in found:
                        found[reading] = (*found[known], axiom)
                        queue.append(reading)
        return self._readings[relation]

    def classes(self, name: str) -> dict[str, tuple[str, ...]]:
        """The type `name` and all above it, each with the axioms that lead there."""
        queue = [self.type(name)]
        found: dict[str, tuple[str, ...]] = {queue[0]: ()}
        for known in queue:
            for parent, axiom in self._parents.get(known, ()):
                if parent not in found:
                    found[parent] = (*found[known], axiom)
                    queue.append(parent)
        return found

    def is_a(self, name: str, wanted: str) -> bool:
        return key_of(self.type(wanted)) in map(key_of, self.classes(name))
