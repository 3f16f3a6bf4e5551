"""Code that no concept is bound to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from okf_memory.audit import rules
from okf_memory.codebase.listing import Listing
from okf_memory.codebase.path_kinds import is_product_source
from okf_memory.findings import Finding
from okf_memory.format.refs import Ref, folders_above, is_at_or_below, parse_refs
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import area_of, nearest_bundle

_PROGRAM_EXTENSION = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|cs|fs|c|cc|cpp|h|hpp|m|scala|exs?|erl|hs|lua"
    r"|dart|vue|svelte|zig|sql|tf|proto|sh)$"
)
# A folder deserves a finding if it has this many program files, and a twentieth of them all.
_FEWEST_FILES = 5
_SMALLEST_PART = 20


def program_files(paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are the product's own code in a programming language."""
    return [path for path in paths if _PROGRAM_EXTENSION.search(path) and is_product_source(path)]


def covered_among(memory: Memory, paths: list[str]) -> set[str]:
    """Those of `paths` that a live concept matches, in any of the project's bundles in view."""
    refs: set[Ref] = set()
    for bundle in memory.bundles("project"):
        for _doc, _tier, ref_texts in bundle.cache.bindings():
            refs.update(parse_refs(ref_texts).values())
    listing = Listing(paths)
    covered: set[str] = set()
    for ref in refs:
        if ref.pattern in listing and ref.matches(ref.pattern):
            covered.add(ref.pattern)
        else:
            covered.update(listing.matching(ref))
    return covered


def coverage_findings(memory: Memory, bundles: list[Bundle]) -> Iterator[tuple[Bundle, Finding]]:
    """Findings on the largest folders with no bound file, each with the bundle to record in.

    A project whose memory is bound to no code has none.
    """
    if not any(bundle.cache.bindings() for bundle in memory.bundles("project")):
        return
    covered = covered_among(memory, bundles[0].code.files)
    if not covered:
        return
    covered_folders = set()
    for parent in {path.rpartition("/")[0] for path in covered} - {""}:
        covered_folders.update(folders_above(f"{parent}/"))
    area = area_of(memory)
    files = program_files(path for path in bundles[0].code.files if is_at_or_below(path, area))
    count_by_folder: Counter[str] = Counter()
    for path in files:
        if folder := _outermost_uncovered_folder(path, covered_folders):
            count_by_folder[folder] += 1
    fewest_files = max(_FEWEST_FILES, len(files) // _SMALLEST_PART)
    for folder, count in count_by_folder.most_common():
        if count >= fewest_files:
            message = f"no concept covers {folder}/ ({count} source files)"
            fix = "record its decisions and traps, if it has any"
            finding = Finding(rules.UNCOVERED, message, "index.md", fix=fix, subject=folder)
            yield nearest_bundle(bundles, folder), finding


def _outermost_uncovered_folder(path: str, covered_folders: set[str]) -> str | None:
    for folder in folders_above(path):
        if folder not in covered_folders:
            return folder
    return None
