"""Code that no concept is bound to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from okf_memory.audit.findings import Finding
from okf_memory.codebase.path_kinds import is_source
from okf_memory.format.refs import folders_above, parse_ref
from okf_memory.store.bundle import Bundle

_PROGRAM = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|cs|fs|c|cc|cpp|h|hpp|m|scala|exs?|erl|hs|lua"
    r"|dart|vue|svelte|zig|sql|tf|proto|sh)$"
)
_NOT_OURS = re.compile(
    r"(^|/)(\.|(vendor|third_party|node_modules|examples?|benchmarks?|benches)/)"
)
_SUBSYSTEM_FILES = 5


def program_files(paths: Iterable[str]) -> list[str]:
    return [p for p in paths if _PROGRAM.search(p) and is_source(p) and not _NOT_OURS.search(p)]


def covered_files(bundle: Bundle) -> set[str]:
    refs = {parse_ref(ref) for _, _, texts in bundle.cache.bindings() for ref in texts}
    return {path for ref in refs for path in bundle.code.matching(ref)}


def coverage_findings(bundle: Bundle) -> Iterator[Finding]:
    """The largest folders with no bound file in them. Silent for a bundle bound to no code."""
    covered = covered_files(bundle)
    if not covered:
        return
    reached = {folder for path in covered for folder in folders_above(path)}
    files = program_files(bundle.code.files)
    sizes = Counter(
        next((folder for folder in folders_above(path) if folder not in reached), "")
        for path in files
    )
    for folder, size in sizes.most_common():
        if folder and size >= max(_SUBSYSTEM_FILES, len(files) // 20):
            message = f"no concept covers {folder}/ ({size} source files)"
            fix = "record its decisions and traps, if it has any"
            yield Finding("uncovered", "index.md", 0, message, fix, folder)
