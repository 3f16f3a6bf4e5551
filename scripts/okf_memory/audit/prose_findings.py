"""The findings that come from reading every concept's prose, which is most of an audit's work."""

from okf_memory.audit.concept_text import live_texts
from okf_memory.audit.overlap import overlap_findings
from okf_memory.audit.prose_marks import as_row, from_row, marks_of
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.text import short_hash
from okf_memory.locations import okf_command
from okf_memory.search.tokens import STEMMER_VERSION
from okf_memory.store.bundle import Bundle

_MEMO_KEY = "prose findings"


def prose_findings(bundle: Bundle, concepts: list[Concept]) -> list[Finding]:
    """The findings on overlap and wording.

    They are kept until a concept changes, since `check --rule` often follows `check`. So a
    change to these rules needs a new cache revision.
    """
    versions = [concept.path + concept.hash for concept in concepts]
    # A fix spells out a command and an address, which depend on where okf was started.
    inputs = short_hash(ascii([versions, okf_command(), bundle.address(""), STEMMER_VERSION]))
    known_inputs, rows = bundle.cache.memo.get(_MEMO_KEY) or ("", [])
    if known_inputs == inputs:
        return list(map(from_row, rows))
    marks = marks_of(bundle.cache.memo, live_texts(bundle, concepts))
    findings = list(overlap_findings(bundle, marks))
    for each in marks.values():
        findings += map(from_row, each.wording)
    bundle.cache.memo.put(_MEMO_KEY, (inputs, list(map(as_row, findings))))
    return findings
