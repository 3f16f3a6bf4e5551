"""The audit: every check over the bundle, ranked and capped."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from okf_memory.audit.findings import Finding
from okf_memory.audit.freshness_findings import freshness_findings
from okf_memory.audit.overlap import overlap_findings
from okf_memory.audit.repairs import cited_paths, new_stamp, repair
from okf_memory.audit.uncovered_code import coverage_findings
from okf_memory.audit.validate import expiry_findings, structural_findings
from okf_memory.audit.vocabulary_findings import vocabulary_findings
from okf_memory.audit.wording import is_record, wording_findings
from okf_memory.disk.files import read_bytes, read_text
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.text import line_number, short_hash
from okf_memory.locations import okf_command
from okf_memory.requests.audits import CheckRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

# Rules by severity, most pressing first. An error fails the audit.
_RULES = {
    "error": (
        "secret",
        "conflict",
        "unreadable",
        "broken",
        "expired",
        "bad-tier",
        "bad-ref",
        "bad-successor",
    ),
    "warning": (
        "contradiction",
        "moved-ref",
        "dead-ref",
        "broken-link",
        "cut-short",
        "duplicate",
        "history",
        "bad-entry",
        "bad-axiom",
        "undeclared-relation",
    ),
    "note": ("changed", "unbound", "timestamp", "uncovered", "oversized", "orphan"),
}
_SEVERITY = {rule: severity for severity, rules in _RULES.items() for rule in rules}
_RANK = {rule: rank for rank, rule in enumerate(_SEVERITY)}
_MOST_OF_A_RULE = 8
# The frontmatter key at which a finding about the whole concept points.
_KEYS = dict.fromkeys(("broken", "changed", "moved-ref", "dead-ref", "bad-ref"), "code_refs") | {
    "expired": "stale_after",
    "bad-tier": "governance",
    "bad-successor": "superseded_by",
    "contradiction": "description",
    "duplicate": "description",
}


def check(memory: Memory, request: CheckRequest) -> dict[str, Any]:
    fix, rule, limit = request
    repaired = repair(memory) if fix else []
    bundle = memory.project
    concepts = bundle.concepts()
    findings = sorted(_findings(bundle, concepts), key=lambda finding: _RANK[finding.rule])
    counts = Counter(finding.rule for finding in findings)
    if rule and rule not in _RANK:
        raise Refusal(f"There is no rule '{rule}'. There are: {', '.join(_RANK)}.")
    shown: list[Finding] = []
    taken: Counter[str] = Counter()
    for finding in findings:
        wanted = finding.rule == rule if rule else taken[finding.rule] < _MOST_OF_A_RULE
        if wanted and len(shown) < limit:
            shown.append(finding)
            taken[finding.rule] += 1
    return {
        "passed": not any(_SEVERITY[name] == "error" for name in counts),
        "concept_count": len(concepts),
        "total": len(findings),
        "findings": [_as_json(bundle, finding) for finding in shown],
        "left_out": dict(counts - taken),
        "repaired": repaired,
    }


def _findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    texts = [_text(bundle, concept) for concept in concepts if not concept.deprecated]
    # Matters of form alone are left to `validate`.
    structural = structural_findings(bundle, concepts, with_index_drift=False)
    stand_alone = {("orphan", concept.path) for concept in concepts if is_record(concept)}
    return chain(
        (f for f in structural if f.rule in _RANK and (f.rule, f.path) not in stand_alone),
        freshness_findings(bundle, concepts),
        expiry_findings(concepts),
        overlap_findings(texts),
        (finding for text in texts for finding in wording_findings(*text)),
        coverage_findings(bundle),
        vocabulary_findings(bundle, concepts),
        _upgrades(bundle, concepts),
    )


def _text(bundle: Bundle, concept: Concept) -> tuple[Concept, str, int]:
    body = bundle.body(concept.id)
    lines = 0 if concept.problem else (read_bytes(bundle.path, concept.path) or b"").count(b"\n")
    return concept, body, max(lines - body.count("\n"), 0) + 1


def _upgrades(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """What --fix would do to many files is one finding, not one for each."""
    unbound = [concept for concept in concepts if cited_paths(bundle, concept)]
    dated = [concept for concept in concepts if new_stamp(concept)]
    for rule, found, message in (
        ("unbound", unbound, "cite repository files without code_refs, so their drift goes unseen"),
        ("timestamp", dated, "have `timestamp`, which OKF 0.2 calls `generated`"),
    ):
        if found:
            yield Finding(
                rule,
                found[0].path,
                0,
                f"{len(found)} concept(s) {message}",
                f"run {okf_command('check', '--fix')}",
            )


def _as_json(bundle: Bundle, finding: Finding) -> dict[str, Any]:
    return {
        "id": f"{finding.rule}-{short_hash(finding.path + finding.subject)[:6]}",
        "rule": finding.rule,
        "severity": _SEVERITY[finding.rule],
        "file": f"{bundle.folder}/{finding.path}",
        "line": finding.line or _line_of_key(bundle, finding),
        "message": finding.message,
        "fix": finding.fix or finding.message.rpartition("; ")[2],
    }


def _line_of_key(bundle: Bundle, finding: Finding) -> int:
    if finding.rule not in _KEYS:
        return 1
    text = read_text(bundle.path, finding.path)
    return line_number(text, text.find(f"\n{_KEYS[finding.rule]}:") + 1)
