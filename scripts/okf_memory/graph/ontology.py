"""The language of Ontology concepts: their statements, and the vocabulary that these declare.

A statement is one line. `relation: depends_on (requires)` declares a word and a synonym for it.
An axiom, such as `transitive: depends_on`, says what follows from a link or a type.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from okf_memory.format.concept import Link

# The relations that every vocabulary has. A link that names no relation is RELATED.
RELATED = "related"
DEPENDS_ON = "depends_on"
IMPLEMENTS = "implements"

# How a statement is written, by its keyword.
FORMS = {
    "relation": "relation: NAME (SYNONYM, SYNONYM)",
    "type": "type: NAME (SYNONYM, SYNONYM)",
    "subclass_of": "subclass_of: TYPE -> TYPE",
    "sub_property_of": "sub_property_of: RELATION -> RELATION",
    "inverse_of": "inverse_of: RELATION -> RELATION",
    "transitive": "transitive: RELATION",
    "symmetric": "symmetric: RELATION",
}
_DECLARING_KEYWORDS = ("relation", "type")
_KEYWORDS_ABOUT_TYPES = ("type", "subclass_of")

RELATION_NAME = r"[a-z][\w-]*"
_TYPE_NAME = r"\w[\w ./&-]*"
_HTML_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
# "transitive: part_of", with or without a bullet.
_KEYWORD_LINE = r"\s*(?:[-*+]\s+)?(?P<keyword>[a-z]\w*):(?P<rest>.*)"
# A remark after a statement begins with " #" or " - ".
_REMARK_START = r"\s(?:#|[-–—]\s)"
# "Bug -> Task"
_NAMES_WITH_ARROW = r"[\w -]+->[\w -]+"
# "depends_on (requires, needs)"
_DECLARATION = r"(?P<word>[^(),]+)(?:\((?P<synonyms>[^()]+)\))?"
# How like a keyword a word must be, from 0 to 1, to be taken for a misspelling of it.
_MISSPELLING_LIKENESS = 0.85

# Axioms as they are written, such as "transitive: depends_on".
Axioms = tuple[str, ...]


class Statement(NamedTuple):
    keyword: str
    names: tuple[str, ...]  # none if the line does not have its keyword's form
    line: int  # within the body, from 1

    def __str__(self) -> str:
        return f"{self.keyword}: {' -> '.join(self.names)}"


class Reading(NamedTuple):
    """One thing that a link says. A `part_of` link may also be read as `has_part`, flipped."""

    relation: str
    flipped: bool  # the relation runs from the link's target to its source


def statements_in(body: str) -> Iterator[Statement]:
    """The statements in a body, whether bare, in a list or in a code block.

    Prose and comments are skipped. A line that was meant as a statement but cannot be read comes
    back with no names, so that `okf check` can report it.
    """
    text = re.sub(_HTML_COMMENT, _line_ends_only, body).replace("`", "")
    for number, line in enumerate(text.split("\n"), 1):
        match = re.match(_KEYWORD_LINE, line)
        if match is None:
            continue
        keyword = match["keyword"]
        value = re.split(_REMARK_START, match["rest"])[0].strip()
        if keyword in FORMS:
            yield Statement(keyword, _read_names(keyword, value), number)
        elif re.fullmatch(_NAMES_WITH_ARROW, value) or _is_misspelt_keyword(keyword):
            yield Statement(keyword, (), number)


def _line_ends_only(comment: re.Match[str]) -> str:
    """What is left of a comment, so that the lines after it keep their numbers."""
    return "\n" * comment.group().count("\n")


def _read_names(keyword: str, value: str) -> tuple[str, ...]:
    """The names after a keyword, or none if `value` does not have the keyword's form."""
    if keyword in _DECLARING_KEYWORDS:
        parts = _split_declaration(value)
    else:
        parts = re.split("->|→", value)
        expected_count = FORMS[keyword].count("->") + 1
        if len(parts) != expected_count:
            return ()
    names = tuple(part.strip() for part in parts)
    pattern = _TYPE_NAME if keyword in _KEYWORDS_ABOUT_TYPES else RELATION_NAME
    if all(re.fullmatch(pattern, name) for name in names):
        return names
    return ()


def _split_declaration(value: str) -> list[str]:
    """The declared word and then its synonyms, or nothing if `value` is no declaration."""
    match = re.fullmatch(_DECLARATION, value)
    if match is None:
        return []
    listed = match["synonyms"] or ""
    synonyms = [synonym for synonym in listed.split(",") if synonym]
    return [match["word"], *synonyms]


def _is_misspelt_keyword(word: str) -> bool:
    from difflib import get_close_matches  # slow to load, and hooks seldom need it

    return bool(get_close_matches(word, FORMS, cutoff=_MISSPELLING_LIKENESS))


def comparable_name(name: str) -> str:
    """The form in which names are compared: "Depends-On" and "depends on" give "depends_on"."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


class Vocabulary:
    """The relations and types that statements declare, and what their axioms say of them."""

    def __init__(self, statements: Iterable[Statement] | None = None) -> None:
        """None stands for a bundle with no ontology, where depends_on is transitive."""
        self.is_declared = statements is not None
        if statements is None:
            statements = [Statement("transitive", (DEPENDS_ON,), 0)]
        self.transitive: set[str] = set()
        # The declared word for the key of each name and synonym.
        self._relations: dict[str, str] = {}
        self._types: dict[str, str] = {}
        # What follows in one step from a type or a relation, each with the axiom that says so.
        self._parents: dict[str, list[tuple[str, str]]] = {}
        self._implied: dict[str, list[tuple[Reading, str]]] = {}
        self._readings: dict[str, dict[Reading, Axioms]] = {}

        # Declarations go first, as an axiom may use a synonym that a later line declares.
        readable = [statement for statement in statements if statement.names]
        for statement in readable:
            if statement.keyword in _DECLARING_KEYWORDS:
                self._add_declaration(statement)
        for name in (RELATED, DEPENDS_ON, IMPLEMENTS):
            self._relations.setdefault(name, name)
        for statement in readable:
            if statement.keyword not in _DECLARING_KEYWORDS:
                self._add_axiom(statement)

    def _words_for(self, statement: Statement) -> dict[str, str]:
        if statement.keyword in _KEYWORDS_ABOUT_TYPES:
            return self._types
        return self._relations

    def _add_declaration(self, statement: Statement) -> None:
        """Declare a word and its synonyms. A name keeps the first meaning that it is given."""
        words = self._words_for(statement)
        name, *synonyms = statement.names
        word = words.setdefault(comparable_name(name), name)
        for synonym in synonyms:
            words.setdefault(comparable_name(synonym), word)

    def _add_axiom(self, statement: Statement) -> None:
        words = self._words_for(statement)
        # To use a name in an axiom declares it.
        names = [words.setdefault(comparable_name(name), name) for name in statement.names]
        # An axiom with one name, such as `symmetric`, has it on both sides.
        left = names[0]
        right = names[-1]
        axiom = str(statement)
        if statement.keyword == "subclass_of":
            self._parents.setdefault(left, []).append((right, axiom))
        elif statement.keyword == "transitive":
            self.transitive.add(left)
        elif statement.keyword == "sub_property_of":
            self._add_implication(left, Reading(right, flipped=False), axiom)
        elif statement.keyword in ("inverse_of", "symmetric"):
            self._add_implication(left, Reading(right, flipped=True), axiom)
            self._add_implication(right, Reading(left, flipped=True), axiom)

    def _add_implication(self, relation: str, reading: Reading, axiom: str) -> None:
        self._implied.setdefault(relation, []).append((reading, axiom))

    @property
    def relations(self) -> list[str]:
        """Every declared relation, without synonyms."""
        return sorted(set(self._relations.values()))

    def declares(self, relation: str) -> bool:
        return comparable_name(relation) in self._relations

    def declared_relation(self, name: str) -> str:
        """The declared word for the relation `name`, or `name` itself if there is none."""
        return self._relations.get(comparable_name(name), name)

    def declared_type(self, name: str) -> str:
        """The declared word for the type `name`, or `name` itself if there is none."""
        return self._types.get(comparable_name(name), name)

    def relation_of(self, link: Link) -> str:
        """The link's relation. That of a path in the frontmatter is its key, such as `sources`."""
        if link.kind in ("markdown", "wiki"):
            return self.declared_relation(link.relation or RELATED)
        return self.declared_relation(link.kind)

    def readings_of(self, relation: str) -> dict[Reading, Axioms]:
        """All that one link of `relation` says, each with the fewest axioms that make it so."""
        if relation not in self._readings:
            self._readings[relation] = self._find_readings(relation)
        return self._readings[relation]

    def _find_readings(self, relation: str) -> dict[Reading, Axioms]:
        as_written = Reading(relation, flipped=False)
        found: dict[Reading, Axioms] = {as_written: ()}
        queue = [as_written]
        for known in queue:
            for implied, axiom in self._implied.get(known.relation, ()):
                # Two flips cancel out.
                reading = Reading(implied.relation, flipped=known.flipped != implied.flipped)
                if reading not in found:
                    found[reading] = (*found[known], axiom)
                    queue.append(reading)
        return found

    def classes_of(self, type_name: str) -> dict[str, Axioms]:
        """The type and each that it is a subclass of, with the axioms that lead there."""
        own_type = self.declared_type(type_name)
        found: dict[str, Axioms] = {own_type: ()}
        queue = [own_type]
        for known in queue:
            for parent, axiom in self._parents.get(known, ()):
                if parent not in found:
                    found[parent] = (*found[known], axiom)
                    queue.append(parent)
        return found

    def is_a(self, type_name: str, wanted: str) -> bool:
        """Whether the type is `wanted`, or a subclass of it."""
        wanted_key = comparable_name(self.declared_type(wanted))
        return any(comparable_name(name) == wanted_key for name in self.classes_of(type_name))
