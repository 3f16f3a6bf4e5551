"""`okf check`: run every rule over the bundles, rank the findings, and show the first few."""

from collections import Counter
from collections.abc import Iterator
from typing import TypedDict

from okf_memory.audit import rules
from okf_memory.audit.check_findings import offence_findings
from okf_memory.audit.freshness_findings import expiry_findings, freshness_findings
from okf_memory.audit.package_findings import package_findings
from okf_memory.audit.prose_findings import prose_findings
from okf_memory.audit.structural_findings import structural_findings
from okf_memory.audit.uncovered_code import coverage_findings
from okf_memory.audit.upgrades import Repair, upgrade_findings
from okf_memory.audit.vocabulary_findings import vocabulary_findings
from okf_memory.audit.wording import is_record
from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.findings import Finding, Severity
from okf_memory.format.concept import Concept
from okf_memory.format.text import line_number, short_hash
from okf_memory.requests.advice import name_argument
from okf_memory.requests.audits import CheckRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

# Unless one rule is asked for, so that a noisy rule does not crowd out the others.
_MOST_SHOWN_OF_A_RULE = 8
_ID_HASH_LENGTH = 6

_Found = tuple[Bundle, Finding]  # a finding, and the bundle that it is in


class ShownFinding(TypedDict):
    id: str  # the same from run to run, even if the line moves
    rule: str
    severity: Severity
    file: str  # from the repository's root
    line: int
    message: str
    fix: str


class CheckReport(TypedDict):
    passed: bool
    concept_count: int
    total: int  # of findings, shown or not
    findings: list[ShownFinding]
    left_out: dict[str, int]  # how many findings of each rule are not shown
    repaired: list[Repair]


def check(memory: Memory, request: CheckRequest) -> CheckReport:
    """Audit the project's bundles, after repairing them if asked. They pass with no error."""
    _refuse_bad_arguments(request)  # first, since a refusal must leave every file as it was
    bundles = bundles_in_area(memory, afresh=True)
    repaired = []
    if request.fix:
        from okf_memory.audit.repairs import repair  # loads yaml, and all that a write needs

        repaired = repair(memory, bundles)
    if memory.given:
        # The commands that findings suggest name no bundle, so their ids must.
        memory.project.prefix_for_any_folder(memory.start)
    concept_count = 0
    findings: list[_Found] = []
    for bundle in bundles:
        concepts = bundle.concepts()
        concept_count += len(concepts)
        findings += [(bundle, finding) for finding in _all_findings(bundle, concepts)]
    findings += coverage_findings(memory, bundles)
    findings = _most_pressing_first(findings)
    shown = _choose_shown(findings, request)
    left_out = _count_by_rule(findings) - _count_by_rule(shown)
    return {
        "passed": not any(finding.rule.severity == "error" for _, finding in findings),
        "concept_count": concept_count,
        "total": len(findings),
        "findings": [_as_json(memory, bundle, finding) for bundle, finding in shown],
        "left_out": dict(left_out),
        "repaired": repaired,
    }


def _refuse_bad_arguments(request: CheckRequest) -> None:
    if request.rule and request.rule not in rules.CHECK_RULES:
        known = ", ".join(rules.CHECK_RULES)
        raise Refusal(f"There is no rule '{request.rule}'. There are: {known}.")
    if request.limit < 0:
        argument = name_argument(CheckRequest, "limit")
        raise Refusal(
            f"{argument} is {request.limit}. Give a number of findings, or 0 for the counts."
        )


def _all_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    yield from _structural_findings_for_check(bundle, concepts)
    yield from freshness_findings(bundle, concepts)
    yield from offence_findings(bundle, concepts)
    yield from package_findings(bundle, concepts)
    yield from expiry_findings(concepts)
    yield from prose_findings(bundle, concepts)
    yield from vocabulary_findings(bundle, concepts)
    yield from upgrade_findings(bundle, concepts)
    yield from _merged_text_findings(bundle)


def _merged_text_findings(bundle: Bundle) -> Iterator[Finding]:
    # Without the attributes, git does not keep both sides.
    if not bundle.in_git or not read_text(bundle.path, ".gitattributes"):
        return
    from okf_memory.write.merged_prose import ADVICE, MergedProse

    lines = MergedProse(bundle).doubtful_lines(lambda path: read_text(bundle.path, path).encode())
    for path, line in lines.items():
        yield Finding(rules.MERGED_TEXT, ADVICE, path, line)


def _structural_findings_for_check(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    record_paths = {concept.path for concept in concepts if is_record(concept)}
    for finding in structural_findings(bundle, concepts, with_index_drift=False):
        if finding.rule.severity is None:
            continue  # Matters of form alone are left to `validate`.
        if finding.rule is rules.ORPHAN and finding.path in record_paths:
            continue  # A record of events, such as an incident report, may stand alone.
        yield finding


def _most_pressing_first(findings: list[_Found]) -> list[_Found]:
    rank_of = {rule_id: rank for rank, rule_id in enumerate(rules.CHECK_RULES)}
    return sorted(findings, key=lambda found: rank_of[found[1].rule.id])


def _choose_shown(findings: list[_Found], request: CheckRequest) -> list[_Found]:
    """The findings of the rule asked for, or else a few of each rule, up to the limit."""
    wanted = []
    seen: Counter[str] = Counter()
    for bundle, finding in findings:
        rule_id = finding.rule.id
        seen[rule_id] += 1
        is_among_first = seen[rule_id] <= _MOST_SHOWN_OF_A_RULE
        is_suspect = finding.rule is rules.SUSPECT  # which has changed too
        is_asked_for = rule_id == request.rule or (is_suspect and request.rule == rules.CHANGED.id)
        if is_asked_for or (is_among_first and not request.rule):
            wanted.append((bundle, finding))
    return wanted[: request.limit]


def _count_by_rule(findings: list[_Found]) -> Counter[str]:
    return Counter(finding.rule.id for _, finding in findings)


def _as_json(memory: Memory, bundle: Bundle, finding: Finding) -> ShownFinding:
    rule = finding.rule
    assert rule.severity  # or `check` would not have reported it
    path = finding.path
    if not memory.given:
        path = bundle.shown_path(path)  # two packages may have the same fault in the same file
    digest = short_hash(path + finding.subject)[:_ID_HASH_LENGTH]
    # A message that comes without a fix ends with one, after a semicolon.
    _, _, last_clause = finding.message.rpartition("; ")
    return {
        "id": f"{rule.id}-{digest}",
        "rule": rule.id,
        "severity": rule.severity,
        "file": f"{bundle.folder}/{finding.path}",
        "line": _line_to_show(bundle, finding),
        "message": finding.message,
        "fix": finding.fix or last_clause,
    }


def _line_to_show(bundle: Bundle, finding: Finding) -> int:
    """The finding's own line, or else that of its rule's frontmatter key, or else the first."""
    if finding.line:
        return finding.line
    if not finding.rule.key:
        return 1
    text = read_text(bundle.path, finding.path)
    key_offset = text.find(f"\n{finding.rule.key}:") + 1
    return line_number(text, key_offset)
