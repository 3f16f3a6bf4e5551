"""Lines for a CODEOWNERS file, so that a change to held code needs an owner's review.

The last line that matches a file replaces its owners, so no line may match more than is held.
"""

import posixpath
import re
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, folders_above, parse_refs
from okf_memory.git.ignore_rules import present_files
from okf_memory.governance.owner_patterns import FileList, patterns_for
from okf_memory.governance.rules_for_path import refs_of_hold
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

_OWNERS = r"\s*(?:[^\s@#]*@[^\s@#]+(?:\s+|$))+"  # one or more of @user, @org/team and a@b.example
_MOST_LINES_FOR_REF = 1_000  # GitHub ignores the whole file once it passes 3 MB


class CodeOwners(NamedTuple):
    lines: list[str]
    gaps: list[str]  # a sentence for each ref that the lines do not cover in full


def code_owners(memory: Memory, owner: str) -> CodeOwners:
    """CODEOWNERS lines for each held path, and for the concept that holds it."""
    if not re.fullmatch(_OWNERS, owner):
        raise Refusal(f"'{owner}' is not an owner. Give @user, @org/team or an e-mail address.")
    holds = []
    for bundle in bundles_in_area(memory):
        holds += [(bundle, hold) for hold in bundle.holds()]
    existing = FileList(present_files(memory.root))
    patterns = []
    gaps = []
    for bundle, hold in holds:
        address = bundle.address(hold.id)
        for text, ref in _places_of(bundle, hold):
            ref_patterns, gap = _cover(_from_root(ref), existing)
            patterns += ref_patterns
            if gap:
                gaps.append(f"{address}: CODEOWNERS cannot express {text}, {gap}.")
    owners = " ".join(owner.split())
    lines = [f"{pattern} {owners}" for pattern in dict.fromkeys(patterns)]  # each once, in order
    return CodeOwners(lines, list(dict.fromkeys(gaps)))


def _places_of(bundle: Bundle, hold: Concept) -> list[tuple[str, Ref]]:
    """The hold's refs, where links and renames lead them, and its own file, each with its text."""
    written = {text: ref.in_package(bundle.package) for text, ref in parse_refs(hold.refs).items()}
    places = list(written.items())
    for ref in sorted(refs_of_hold(bundle.root, bundle, hold).difference(written.values())):
        places.append((ref.pattern, ref))
    path = posixpath.normpath(f"{bundle.folder}/{hold.path}")
    return [*places, (path, Ref(path, ""))]


def _from_root(ref: Ref) -> Ref:
    """A ref that is confined to a package, with that package spelled out in its pattern."""
    if not ref.area:
        return ref
    return ref._replace(pattern=posixpath.normpath(f"{ref.area}/{ref.pattern}"), area="")


def _cover(ref: Ref, existing: FileList) -> tuple[list[str], str]:
    """The patterns for `ref`, and if they fall short of it, a phrase that says how."""
    for folder in folders_above(ref.pattern.removesuffix("/**")):
        if folder in existing.files:
            return [], f"which is inside the submodule or link {folder}"
    patterns, is_complete = patterns_for(ref, existing)
    if len(patterns) > _MOST_LINES_FOR_REF:
        return [], f"and a list of its files takes {len(patterns):,} lines, so it has none"
    if is_complete:
        return patterns, ""
    if not patterns:
        return [], "so it has no line"
    return patterns, "so its lines may miss new files"
