"""Findings on a package's rules that name files which its bundle does not govern."""

import posixpath
from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.concept import BUNDLE_NAMES, Concept
from okf_memory.format.refs import is_at_or_below, parse_refs, ref_fault
from okf_memory.store.bundle import Bundle
from okf_memory.store.package_refs import ref_from_package


def package_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """A finding on each hold or constraint with a ref that lies outside its package."""
    package, name = posixpath.split(bundle.folder)
    if not package or name not in BUNDLE_NAMES:
        return
    for concept in concepts:
        if concept.deprecated or concept.governance == "context":
            continue
        for text, ref in parse_refs(concept.refs).items():
            may_match_inside = ref.is_glob and is_at_or_below(package, ref.fixed_folder)
            if ref_fault(text) or ref.fixed_folder == "." or may_match_inside:
                continue
            if not is_at_or_below(ref.fixed_folder, package):
                message = f"a {concept.governance} here governs only {package}/, and not {text}"
                fix = "record it in a bundle above those files; refs start at the repository root"
                if meant := ref_from_package(bundle, text):
                    fix = f"write it as {meant}; paths start at the repository root"
                yield Finding(rules.OUTSIDE_PACKAGE, message, concept.path, fix=fix, subject=text)
