"""One fact in two places, and pairs that may disagree. Linear in the size of the bundle."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from okf_memory.audit.findings import Finding
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.progress import with_progress
from okf_memory.search.similarity import DUPLICATE, likeness, profile, term_counts
from okf_memory.search.tokens import terms_of

_KEY_TERMS = 4
# What many concepts share is a template or a common word, not a copied fact.
_MOST_SHARERS = 18
_PARAGRAPH_CHARACTERS = 120
_DENIAL = re.compile(r"(?i)\b(?:not|never|no|cannot|without|avoid)\b|n't\b")
_LINK = re.compile(r"\]\(|\]\]|://")
_NUMBER = re.compile(r"(?<![\w.#-])\d+(?:[.,]\d+)*")

Text = tuple[Concept, str, int]  # with its body, and the line on which that starts


def overlap_findings(texts: list[Text]) -> Iterator[Finding]:
    reported: set[frozenset[str]] = set()
    for finding in [*_disagreements(texts), *_alike(texts), *_copied_paragraphs(texts)]:
        if (pair := frozenset((finding.path, finding.subject))) not in reported:
            reported.add(pair)
            yield finding


def _alike(texts: list[Text]) -> Iterator[Finding]:
    """Only concepts that share one of their most telling terms are compared."""
    counts = [term_counts(concept, body) for concept, body, _ in with_progress(texts, "comparing")]
    having = Counter(term for _, whole in counts for term in whole)
    sharing: dict[str, list[int]] = {}
    profiles = []
    for number, (concept, _, _) in enumerate(texts):
        profiles.append(profile(concept, counts[number], len(texts), having.__getitem__))
        for vector in (profiles[-1].summary, profiles[-1].whole):
            shared = (term for term in vector if having[term] > 1)
            for term in heapq.nlargest(_KEY_TERMS, shared, key=vector.__getitem__):
                sharing.setdefault(term, []).append(number)
    pairs: set[tuple[int, int]] = set()
    for group in map(set, sharing.values()):
        if len(group) <= _MOST_SHARERS:
            pairs.update(combinations(sorted(group), 2))
    for first, second in sorted(pairs):
        one, other = texts[first][0], texts[second][0]
        score = likeness(profiles[first], profiles[second])
        if score < DUPLICATE - 0.15:
            continue
        if _stance(one.description) != _stance(other.description) and _same_subject(one, other):
            yield _contradiction(one, 0, one.description, other, other.description)
        elif score >= DUPLICATE:
            fix = f"merge them, then: {okf_command('deprecate', other.id, '--by', one.id)}"
            yield Finding(
                "duplicate", one.path, 0, f"says much the same as {other.path}", fix, other.path
            )


def _disagreements(texts: list[Text]) -> Iterator[Finding]:
    """Sentences with the same words, but for a number or a "not"."""
    claims: dict[int, list[tuple[Concept, int, str]]] = {}
    for concept, body, first_line in texts:
        lines = [
            (0, concept.description),
            *enumerate(without_code_blocks(body).split("\n"), first_line),
        ]
        for line, text in lines:
            for sentence in re.split(r"(?<=[.!?])\s+", text) if text[:1] not in "#|" else ():
                # A citation differs from another in its numbers, and claims nothing.
                if not _LINK.search(sentence) and len(terms := _subject(sentence)) >= 4:
                    claims.setdefault(hash(terms), []).append((concept, line, sentence))
    for group in claims.values():
        if len(group) > 3:
            continue
        for (one, line, said), (other, _, answer) in combinations(group, 2):
            if one is not other and _stance(said) != _stance(answer) and not _in_series(one, other):
                yield _contradiction(one, line, said, other, answer)


def _copied_paragraphs(texts: list[Text]) -> Iterator[Finding]:
    places: dict[int, dict[str, tuple[int, str]]] = {}
    for concept, body, first_line in texts:
        line, counted = first_line, 0
        for match in re.finditer(r"(?:[^\n]*\S[^\n]*\n?)+", without_code_blocks(body)):
            line += body.count("\n", counted, match.start())
            counted = match.start()
            prose = re.sub(r"(?m)^#.*|^\W*(?:\d+\W+)?\[.*", "", match[0])
            if len(flat := " ".join(prose.split())) >= _PARAGRAPH_CHARACTERS:
                places.setdefault(hash(flat), {}).setdefault(concept.path, (line, flat[:70]))
    for sharers in places.values():
        if len(sharers) == 2:
            (path, (line, opening)), (other, (other_line, _)) = sharers.items()
            message = f'repeats {other}:{other_line}: "{opening}…"'
            yield Finding(
                "duplicate", path, line, message, "keep it in one, and link to that", other
            )


def _subject(sentence: str) -> frozenset[str]:
    bare = _NUMBER.sub(" ", _DENIAL.sub(" ", re.sub(r"(?i)\balways\b", "", sentence)))
    return frozenset(terms_of(bare))


def _stance(sentence: str) -> tuple[bool, list[str]]:
    unnumbered = re.sub(r"^\W*\d+[.)] ", "", sentence)
    return bool(_DENIAL.search(sentence)), _NUMBER.findall(unnumbered)


def _same_subject(one: Concept, other: Concept) -> bool:
    first, second = _subject(one.description), _subject(other.description)
    return 2 * len(first & second) >= len(first | second) > 0 and not _in_series(one, other)


def _in_series(one: Concept, other: Concept) -> bool:
    first, second = (re.findall(r"\d+", concept.title) for concept in (one, other))
    return bool(first and second and first != second)


def _contradiction(one: Concept, line: int, said: str, other: Concept, answer: str) -> Finding:
    message = f'says "{one_line(said, 120)}", but {other.path} says "{one_line(answer, 120)}"'
    fix = "if they disagree, check the code and keep the true one"
    return Finding("contradiction", one.path, line, message, fix, other.path)
