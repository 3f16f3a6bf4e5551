"""Findings on holds and constraints that govern no file and no command."""

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.checks import checks_of
from okf_memory.format.concept import Concept
from okf_memory.format.refs import is_exclusion, parse_refs, ref_fault
from okf_memory.store.bundle import Bundle
from okf_memory.store.package_refs import ref_from_package


def rule_without_refs(concept: Concept) -> Finding | None:
    """The finding on a rule that names no files, which its frontmatter alone shows."""
    if not _must_govern_files(concept) or not all(map(is_exclusion, concept.refs)):
        return None
    if concept.has_checks:  # then it is an error, and has a finding of its own
        return None
    if concept.refs:
        fix = "add a ref that names files; write a name that starts with ! as ./!name"
        return _finding(concept, "its refs only exclude files", fix)
    # With no tier of its own, a concept under convention/ may be meant for the brief alone.
    if not concept.text("governance"):
        return None
    return _finding(concept, "it has no `code_refs`", "list its files there, or ['**'] for all")


def rule_without_files(bundle: Bundle, concept: Concept) -> Finding | None:
    """The finding on a rule whose globs all match nothing. A dead path has its own finding."""
    if not _must_govern_files(concept) or any(map(ref_fault, concept.refs)):
        return None
    refs = [ref for text, ref in parse_refs(concept.refs).items() if not is_exclusion(text)]
    if not refs or not all(ref.is_glob for ref in refs):
        return None
    if any(bundle.code.some_match(ref) for ref in refs):
        return None
    if any(ref.matches(path) for path in bundle.code.not_checked_out for ref in refs):
        return None
    fix = "mend them, unless the files are to come"
    if meant := [found for text in concept.refs if (found := ref_from_package(bundle, text))]:
        fix = f"write {', '.join(meant)}; paths start at the repository root"
    return _finding(concept, "its refs match nothing", fix)


def _must_govern_files(concept: Concept) -> bool:
    if concept.governance == "context" or concept.deprecated:
        return False
    checks = checks_of(concept)
    return not checks or any(check.kind != "forbid_command" for check in checks)


def _finding(concept: Concept, cause: str, fix: str) -> Finding:
    message = f"this {concept.governance} governs no file: {cause}"
    return Finding(rules.IDLE_RULE, message, concept.path, fix=fix)
