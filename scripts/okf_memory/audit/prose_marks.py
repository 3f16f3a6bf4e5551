"""What the rules on prose keep of each concept, so that an edit has only that one read again."""

from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.contradictions import ClaimKeys, claim_keys
from okf_memory.audit.copied_paragraphs import paragraph_keys
from okf_memory.audit.profiles import OwnTerms, own_terms
from okf_memory.audit.wording import wording_findings
from okf_memory.findings import Finding
from okf_memory.progress import with_progress
from okf_memory.search.tokens import STEMMER_VERSION
from okf_memory.store.memo import Memo

_MEMO_KEY = f"prose marks {STEMMER_VERSION}"

FindingRow = tuple[str, str, str, int, str, str]  # a finding as JSON, with its rule's id


class ProseMarks(NamedTuple):
    claims: ClaimKeys
    paragraphs: list[int]
    terms: OwnTerms
    wording: list[FindingRow]


def marks_of(memo: Memo, texts: list[ConceptText]) -> dict[ConceptText, ProseMarks]:
    """The marks of each text. A change to what is in them needs a new cache revision."""
    known = memo.get(_MEMO_KEY) or {}
    by_version = {}
    marks = {}
    for text in with_progress(texts, "comparing"):
        version = text.concept.path + text.concept.hash
        if version in known:
            marks[text] = ProseMarks(*known[version])
        else:
            wording = list(map(as_row, wording_findings(text)))
            marks[text] = ProseMarks(
                claim_keys(text), paragraph_keys(text), own_terms(text), wording
            )
        by_version[version] = marks[text]
    memo.put(_MEMO_KEY, by_version)
    return marks


def as_row(finding: Finding) -> FindingRow:
    return (finding.rule.id, *finding[1:])


def from_row(row: FindingRow) -> Finding:
    return Finding(rules.CHECK_RULES[row[0]], *row[1:])
