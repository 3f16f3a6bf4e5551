"""The refs of the page's concepts, parsed and compiled. templates/view/paths.js matches them."""

import fnmatch
import itertools
import os
import re
from functools import partial
from typing import TypedDict

from okf_memory.codebase.guest_tree import tracked_files
from okf_memory.format.concept import Concept
from okf_memory.format.refs import (
    FOLDS_CASE,
    Ref,
    comparable_form,
    expand_braces,
    folders_above,
    parse_ref,
    parse_refs,
)
from okf_memory.governance.rules_for_path import refs_of_hold, renamed_refs
from okf_memory.secrets.redaction import redact_data
from okf_memory.store.bundle import Bundle
from okf_memory.viewer.page_data import PageEntry, may_name

# What Python's regular expressions allow, and JavaScript's do not.
_ESCAPED_SIGN = r"(?s)\\(.)"  # such as \#
_SET = r"(?s)(\[\^?)(.[^\]]*)\]"  # whose first member may be a bare ]
_ATOMIC_GROUP = r"\(\?>((?:\(\?!\)|\[(?:\\\]|[^\]])*\]|[^)\[])*)\)"  # (?>...)


class PageRef(TypedDict):
    """A `Ref`, in the form in which paths are compared."""

    pattern: str
    # For each choice in its braces, the parts between slashes: the text and a regular expression.
    globs: list[list[tuple[str, str]]]
    exclusions: list["PageRef"]
    area: str


class BoundConcept(TypedDict):
    place: int  # among the page's concepts
    patterns: list[str]  # of its refs as written; a path that is one of them ranks it higher
    refs: list[PageRef]
    other_names: list[PageRef]  # what its refs are also called, through links and after renames


class PathIndex(TypedDict):
    bound: list[BoundConcept]
    folders: list[str]  # the repository's folders at its root, and those in which a ref may match
    root_files: list[str]
    folds_case: bool


def path_index(bundles: list[Bundle], entries: list[PageEntry], secrets: list[str]) -> PathIndex:
    """What the page needs to answer as `okf search --for-path` does."""
    place_by_address = {entry["id"]: place for place, entry in enumerate(entries)}
    bound: list[BoundConcept] = []
    folders: set[str] = set()
    for bundle in bundles:
        bundle_refs = set()
        for concept in bundle.concepts_with_ref(any):
            place = place_by_address.get(bundle.address(concept.id))
            if place is None:
                continue
            texts = entries[place]["refs"]  # These are redacted, and the concept's own are not.
            refs = [ref.in_package(bundle.package) for ref in parse_refs(texts).values()]
            other_names = []
            if texts == concept.refs:
                other_names = sorted(_other_names(bundle, concept).difference(refs))
            bound.append(
                {
                    "place": place,
                    "patterns": [parse_ref(text).pattern for text in texts],
                    "refs": [_page_ref(ref) for ref in refs],
                    "other_names": [_page_ref(ref) for ref in other_names],
                }
            )
            bundle_refs.update(refs)
        folders |= _folders_reached(bundle, bundle_refs)
    root_files, root_folders = _names_at_root(bundles)
    folders |= root_folders
    return {
        "bound": bound,
        "root_files": redact_data(sorted(map(comparable_form, root_files)), known=secrets),
        "folders": redact_data(sorted(map(comparable_form, folders)), known=secrets),
        "folds_case": FOLDS_CASE,
    }


def _names_at_root(bundles: list[Bundle]) -> tuple[set[str], set[str]]:
    """The files and the folders at the repository's root that git tracks."""
    files: set[str] = set()
    folders: set[str] = set()
    # Outside git, what lies beside a bundle may be anything, and is not the page's to tell.
    if bundles and bundles[0].in_git:
        for path in tracked_files(bundles[0].root, bundles[0].code.index_mark):
            name, slash, _ = path.partition("/")
            if slash or os.path.isdir(os.path.join(bundles[0].root, name)):
                folders.add(name)
            else:
                files.add(name)
    return files, folders


def _other_names(bundle: Bundle, concept: Concept) -> set[Ref]:
    if concept.governance == "hold":
        return refs_of_hold(bundle.root, bundle, concept)
    if concept.has_checks:
        return renamed_refs(bundle, concept)
    return set()


def _folders_reached(bundle: Bundle, refs: set[Ref]) -> set[str]:
    """The folders that exist and lie on the way to a ref, or that a glob may reach into."""
    places = set()
    for ref in refs:
        places.update(folders_above(f"{ref.fixed_folder}/"))
    for folder in {ref.fixed_folder for ref in refs if ref.is_glob}:
        for path in filter(partial(may_name, bundle), bundle.code.matching(Ref(folder, ""))):
            places.update(folders_above(path))
    return {place for place in places if os.path.isdir(os.path.join(bundle.root, place))}


def _page_ref(ref: Ref) -> PageRef:
    pattern = comparable_form(ref.pattern)
    globs = []
    if ref.is_glob:
        for glob in expand_braces(pattern):
            globs.append([(part, _javascript_pattern(part)) for part in glob])
    return {
        "pattern": pattern,
        "globs": globs,
        "exclusions": [_page_ref(exclusion) for exclusion in ref.exclusions],
        "area": comparable_form(ref.area),
    }


def _javascript_pattern(part: str) -> str:
    """The regular expression that fnmatch makes of `part`, as JavaScript spells it."""
    pattern = fnmatch.translate(part).removeprefix("(?s:")[: -len(r")\Z")]
    pattern = re.sub(_ESCAPED_SIGN, lambda sign: rf"\u{{{ord(sign[1]):x}}}", pattern)
    pattern = re.sub(_SET, lambda found: found[1] + found[2].replace("]", r"\]") + "]", pattern)
    # Without atomic groups, many stars would take for ever. A look-ahead is atomic too.
    numbers = itertools.count(1)
    return re.sub(_ATOMIC_GROUP, lambda group: rf"(?=({group[1]}))(?:\{next(numbers)})", pattern)
