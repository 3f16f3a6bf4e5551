"""Pairs of concepts that cover the same ground, found in time linear in the size of the bundle."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.contradictions import description_contradiction, sentence_contradictions
from okf_memory.findings import Finding
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept
from okf_memory.locations import okf_command
from okf_memory.progress import with_progress
from okf_memory.search.similarity import DUPLICATE, Profile, likeness, profile_of, term_counts
from okf_memory.store.bundle import Bundle

# How many of a concept's most telling terms are used to find others to compare it with.
_KEY_TERMS = 4
# What many concepts share is a template or a common word, not a copied fact.
_MOST_SHARERS = 18
# Concepts that fall a little short of being duplicates may still contradict each other.
_ALIKE_ENOUGH_TO_CONTRADICT = DUPLICATE - 0.15

_SHORTEST_PARAGRAPH_CHARACTERS = 120
_OPENING_CHARACTERS = 70
# A run of lines, none of them blank.
_PARAGRAPH = r"(?:[^\n]*\S[^\n]*\n?)+"
# A heading, or a line that opens with a link, such as "1. [Title](page.md)".
_NOT_PROSE = r"(?m)^#.*|^\W*(?:\d+\W+)?\[.*"


class _Paragraph(NamedTuple):
    path: str
    line: int
    opening: str


def overlap_findings(bundle: Bundle, texts: list[ConceptText]) -> Iterator[Finding]:
    """Contradictions and duplicates, with at most one finding for each pair of concepts."""
    findings = [
        *sentence_contradictions(texts),
        *_alike_concept_findings(bundle, texts),
        *_copied_paragraph_findings(texts),
    ]
    reported_pairs: set[frozenset[str]] = set()
    for finding in findings:
        pair = frozenset((finding.path, finding.subject))  # the subject is the other's path
        if pair not in reported_pairs:
            reported_pairs.add(pair)
            yield finding


def _alike_concept_findings(bundle: Bundle, texts: list[ConceptText]) -> Iterator[Finding]:
    """Findings on pairs of concepts that are much alike as a whole."""
    all_counts = [
        term_counts(text.concept, text.body) for text in with_progress(texts, "comparing")
    ]
    concepts_with_term: Counter[str] = Counter()
    for _in_summary, in_whole in all_counts:
        concepts_with_term.update(in_whole.keys())
    profiles = [
        profile_of(text.concept, counts, len(texts), concepts_with_term.__getitem__)
        for text, counts in zip(texts, all_counts, strict=True)
    ]
    for first, second in _pairs_to_compare(profiles, concepts_with_term):
        score = likeness(profiles[first], profiles[second])
        if score < _ALIKE_ENOUGH_TO_CONTRADICT:
            continue
        one = texts[first].concept
        other = texts[second].concept
        if contradiction := description_contradiction(one, other):
            yield contradiction
        elif score >= DUPLICATE:
            yield _duplicate_finding(bundle, one, other)


def _pairs_to_compare(
    profiles: list[Profile], concepts_with_term: Counter[str]
) -> list[tuple[int, int]]:
    """The positions of each two profiles that share one of their most telling terms."""
    positions_by_term: dict[str, set[int]] = {}
    for position, concept_profile in enumerate(profiles):
        for weights in (concept_profile.summary, concept_profile.whole):
            shared_terms = (term for term in weights if concepts_with_term[term] > 1)
            for term in heapq.nlargest(_KEY_TERMS, shared_terms, key=weights.__getitem__):
                positions_by_term.setdefault(term, set()).add(position)
    pairs: set[tuple[int, int]] = set()
    for positions in positions_by_term.values():
        if len(positions) <= _MOST_SHARERS:
            pairs.update(combinations(sorted(positions), 2))
    return sorted(pairs)


def _duplicate_finding(bundle: Bundle, one: Concept, other: Concept) -> Finding:
    message = f"says much the same as {other.path}"
    retire = okf_command("deprecate", bundle.address(other.id), "--by", bundle.address(one.id))
    fix = f"merge them, then: {retire}"
    return Finding(rules.DUPLICATE, message, one.path, fix=fix, subject=other.path)


def _copied_paragraph_findings(texts: list[ConceptText]) -> Iterator[Finding]:
    """Findings on paragraphs that are in exactly two concepts. One in more is a template."""
    # By the hash of a paragraph's prose, its first copy in each file.
    copies_by_hash: dict[int, dict[str, _Paragraph]] = {}
    for text in texts:
        path = text.concept.path
        for line, prose in _long_paragraphs(text):
            copies = copies_by_hash.setdefault(hash(prose), {})
            copies.setdefault(path, _Paragraph(path, line, prose[:_OPENING_CHARACTERS]))
    for copies in copies_by_hash.values():
        if len(copies) == 2:
            one, other = copies.values()
            message = f'repeats {other.path}:{other.line}: "{one.opening}…"'
            fix = "keep it in one, and link to that"
            yield Finding(rules.DUPLICATE, message, one.path, one.line, fix, subject=other.path)


def _long_paragraphs(text: ConceptText) -> Iterator[tuple[int, str]]:
    """The line of each long paragraph, and its prose with single spaces between the words."""
    line = text.first_line
    counted_up_to = 0
    for paragraph in re.finditer(_PARAGRAPH, without_code_blocks(text.body)):
        line += text.body.count("\n", counted_up_to, paragraph.start())
        counted_up_to = paragraph.start()
        words = re.sub(_NOT_PROSE, "", paragraph.group()).split()
        prose = " ".join(words)
        if len(prose) >= _SHORTEST_PARAGRAPH_CHARACTERS:
            yield line, prose
