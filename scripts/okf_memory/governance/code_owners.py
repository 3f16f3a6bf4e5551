"""Lines for a CODEOWNERS file, so that a change to held code needs an owner's review."""

from okf_memory.format.refs import Ref, parse_refs
from okf_memory.store.memory import Memory


def code_owners(memory: Memory, owner: str) -> list[str]:
    """A CODEOWNERS line for each held path, and for the concept that holds it."""
    bundle = memory.project
    patterns = []
    for hold in bundle.holds():
        patterns += [_pattern_for(ref) for ref in parse_refs(hold.refs).values()]
        patterns.append(f"/{bundle.folder}/{hold.path}")
    lines = []
    for pattern in dict.fromkeys(patterns):  # each once, in order
        escaped = pattern.replace(" ", "\\ ")
        lines.append(f"{escaped} {owner}")
    return lines


def _pattern_for(ref: Ref) -> str:
    """The CODEOWNERS pattern that covers `ref`."""
    path = ref.pattern
    # CODEOWNERS has no braces or brackets, so such a glob widens to its folder.
    if "{" in path or "[" in path:
        path = ref.fixed_folder
    if path == ".":
        return "*"
    return f"/{path}"
