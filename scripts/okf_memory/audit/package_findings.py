"""Findings on a package's rules that name files outside the package."""

from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_refs, ref_fault
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import package_of
from okf_memory.store.package_refs import ref_from_package


def package_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """A finding on each hold or constraint with a ref that lies outside its package."""
    package = package_of(bundle.folder)
    if not package:
        return
    for concept in concepts:
        if concept.deprecated or concept.governance == "context":
            continue
        for text, ref in parse_refs(concept.refs).items():
            may_match_inside = ref.is_glob and ref.may_match_in(package)
            if ref.leaves(package) and not (ref_fault(text) or may_match_inside):
                message = f"this {concept.governance} names {text}, which is outside {package}/"
                fix = "record it in a bundle above those files; refs start at the repository root"
                if meant := ref_from_package(bundle, text):
                    fix = f"write it as {meant}; paths start at the repository root"
                yield Finding(rules.OUTSIDE_PACKAGE, message, concept.path, fix=fix, subject=text)
