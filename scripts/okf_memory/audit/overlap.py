"""Pairs of concepts that cover the same ground, found in time linear in the size of the bundle."""

from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.audit.alike_pairs import alike_pairs
from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.contradictions import description_contradiction, sentence_contradictions
from okf_memory.audit.copied_paragraphs import copied_paragraph_findings
from okf_memory.audit.prose_marks import ProseMarks
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle


def overlap_findings(bundle: Bundle, marks: dict[ConceptText, ProseMarks]) -> Iterator[Finding]:
    """Contradictions and duplicates, with at most one finding for each pair of concepts."""
    claims = {text: each.claims for text, each in marks.items()}
    paragraphs = {text: each.paragraphs for text, each in marks.items()}
    findings = [
        *sentence_contradictions(claims, bundle.cache.memo),
        *_alike_concept_findings(bundle, marks),
        *copied_paragraph_findings(paragraphs, bundle.cache.memo),
    ]
    reported_pairs: set[frozenset[str]] = set()
    for finding in findings:
        pair = frozenset((finding.path, finding.subject))  # the subject is the other's path
        if pair not in reported_pairs:
            reported_pairs.add(pair)
            yield finding


def _alike_concept_findings(
    bundle: Bundle, marks: dict[ConceptText, ProseMarks]
) -> Iterator[Finding]:
    """Findings on pairs of concepts that are much alike as a whole."""
    terms = {text: each.terms for text, each in marks.items()}
    for one, other, is_duplicate in alike_pairs(bundle.cache, terms):
        if contradiction := description_contradiction(one, other):
            yield contradiction
        elif is_duplicate:
            yield _duplicate_finding(bundle, one.concept, other.concept)


def _duplicate_finding(bundle: Bundle, one: Concept, other: Concept) -> Finding:
    message = f"says much the same as {other.path}"
    retire = okf_command("deprecate", bundle.address(other.id), "--by", bundle.address(one.id))
    fix = f"merge them, then: {retire}"
    return Finding(rules.DUPLICATE, message, one.path, fix=fix, subject=other.path)
