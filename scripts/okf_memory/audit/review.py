"""`okf review`: what memory has to say about a change, most pressing first."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, TypedDict, get_args

from okf_memory.audit.newly_suspect import NewSuspects
from okf_memory.checks.rules import rule_in
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.freshness.moved_members import hint_at_renames
from okf_memory.git.branches import is_shared_history
from okf_memory.governance.authority import how_check_is_loosened, how_rule_is_weakened
from okf_memory.governance.default_base import default_base, warnings_on_base
from okf_memory.governance.guard import ConceptEdit, bundle_folders, concept_edits, guard
from okf_memory.governance.guard_report import GuardReport, Place, place_of
from okf_memory.governance.guarded_change import GuardedChange, read_work_since, working_repository
from okf_memory.governance.guarded_checks import with_followed_refs
from okf_memory.governance.own_offences import own_offences
from okf_memory.governance.touched_rules import ChangedPaths, concepts_at_base, touched_rules
from okf_memory.requests.advice import name_argument
from okf_memory.requests.audits import ReviewRequest
from okf_memory.secrets.redaction import redact
from okf_memory.store.bundle import Bundle
from okf_memory.store.guests import is_serving_guest
from okf_memory.store.memory import Memory
from okf_memory.store.packages import readable_packages
from okf_memory.store.scope_folders import shared_bundle, shared_sources
from okf_memory.write.fold_policy import read_fold_settings

# Most pressing first.
Kind = Literal[
    "secret",
    "offence",
    "not-run",
    "hold",
    "weakened",
    "marked",
    "verified",
    "advice",
    "added",
    "suspect",
    "constraint",
    "decision",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
_MOST_FILES = 3
_TEXT_CHARACTERS = 250


class Item(TypedDict):
    """One thing to say about one concept."""

    kind: Kind
    concept_id: str
    description: str
    what: str  # what the change does to it
    files: list[str]  # the first few
    file_count: int
    places: list[Place]  # the first few offences, checks that did not run, or new exceptions
    place_count: int


class ReviewReport(TypedDict):
    base: str
    changed_files: int
    passed: bool  # whether `guard` would let it through without a person
    counts: dict[Kind, int]  # of items, listed or not
    items: list[Item]
    warnings: list[str]


def review(memory: Memory, request: ReviewRequest) -> ReviewReport:
    """Review the commits since the base, with uncommitted and untracked work."""
    if request.limit < 1:
        argument = name_argument(ReviewRequest, "limit")
        raise Refusal(f"{argument} is {request.limit}. Give a number of items above 0.")
    project = memory.project_if_any()
    root = working_repository(memory.root, "review")
    base = request.base or default_base(root, _configured_default_branch(project))
    if memory.user_folder and request.base and not is_shared_history(root, base):
        raise Refusal(f"'{base}' is not in the history of HEAD or of a remote's branch. Name one.")
    change = read_work_since(root, base)
    named_bundle = None
    if project and memory.given:
        named_bundle = project.path

    verdict = guard(change, root, named_bundle, approved=set())
    items = list(_items_of_guard(verdict))
    if change.paths:
        folders = bundle_folders(change, root, named_bundle)
        items += _items_of_memory(memory, change, folders, items)

    report = ReviewReport(
        base=base,
        changed_files=len(change.paths),
        passed=verdict["passed"],
        counts={},
        items=[],
        warnings=verdict["warnings"] + warnings_on_base(root, request.base),
    )
    for kind in KINDS:
        if of_kind := [item for item in items if item["kind"] == kind]:
            report["counts"][kind] = len(of_kind)
            report["items"] += [
                _shortened(each, request.limit) for each in of_kind[: request.limit]
            ]
    return report


def _configured_default_branch(project: Bundle | None) -> str:
    if project is None:
        return ""
    _, branch = read_fold_settings(project)
    return branch


def _items_of_guard(verdict: GuardReport) -> Iterator[Item]:
    for violation in verdict["violations"]:
        kind = violation["kind"]
        if kind == "loosened" or violation["what"].startswith("weakens"):
            shown_kind: Kind = "weakened"
        else:
            shown_kind = kind
        yield _item(
            shown_kind,
            violation["address"],
            violation["reason"],
            violation["what"],
            violation["files"],
            violation.get("places"),
        )
    marks: dict[str, list[Place]] = {}
    for mark in verdict["new_exceptions"]:
        place = Place(file=mark["file"], line=mark["line"], what=mark["what"])
        marks.setdefault(mark["address"], []).append(place)
    for address, places in marks.items():
        files = sorted({place["file"] for place in places})
        yield _item("marked", address, "", "adds exceptions to it", files, places)
    for verification in verdict["new_human_verifications"]:
        what = f"adds a verification by {verification['by']}; check that they made it"
        yield _item("verified", verification["concept_id"], "", what, [])


def _items_of_memory(
    memory: Memory, change: GuardedChange, folders: list[str], from_guard: list[Item]
) -> list[Item]:
    """What `guard` lets pass. A concept that is already named is not also listed as touched."""
    changed = ChangedPaths(change)
    on_disk = [folder for folder in folders if os.path.isdir(os.path.join(change.root, folder))]
    bundles = readable_packages(memory, on_disk)
    named = {
        item["concept_id"] for item in from_guard if item["kind"] not in ("verified", "secret")
    }
    broken = []
    others: list[Item] = []
    added: list[Item] = []
    touched = []
    for bundle in bundles:
        edits = concept_edits(change, bundle.folder)
        others += _weakened_constraints(edits, bundle)
        others += _advice(change, edits, bundle, from_guard)
        added += _added_rules(change, edits, bundle)
        for concept, freshness in NewSuspects(change, changed, bundle).find():
            files = [path for path in freshness.files if path in changed]
            reason = freshness.reason + hint_at_renames(bundle, concept, freshness.gone_refs)
            item = _item_for("suspect", bundle, concept, reason, files)
            if freshness.state == "broken":
                broken.append(item)
            else:
                others.append(item)
    shared = _shared_bundles(change.root, bundles)
    for bundle in shared:
        others += _advice(change, concept_edits(change, bundle.folder), bundle, from_guard)
    named.update(item["concept_id"] for item in broken + others)
    for bundle in bundles + shared:
        concepts = bundle.concepts()
        if not bundle.folder.startswith(".."):
            concepts = concepts_at_base(change, bundle.folder, concepts)
        for concept, files, is_named in touched_rules(change, changed, bundle, concepts):
            kind: Kind = "decision" if concept.governance == "context" else "constraint"
            item = _item_for(kind, bundle, concept, "touches its files", files)
            if item["concept_id"] not in named:
                touched.append((not is_named, item))
    # A rule on just these files says more than one on the whole tree.
    touched.sort(key=lambda pair: (pair[0], pair[1]["concept_id"]))
    return broken + others + added + [item for _, item in touched]


def _advice(
    change: GuardedChange, edits: list[ConceptEdit], bundle: Bundle, from_guard: list[Item]
) -> Iterator[Item]:
    """The offences against checks that the change adds or widens, but for those `guard` has."""
    stricter = {}
    for before, after in edits:
        if after and how_check_is_loosened(after, before):  # to undo the edit would loosen it
            stricter[rule_in(bundle, after)] = after
    if not stricter:
        return
    failing = {tuple(place.values()) for item in from_guard for place in item["places"]}
    offences = own_offences(change, list(stricter))
    for rule, concept in stricter.items():
        places = [place_of(offence) for offence in offences if offence.rule == rule]
        if places := [place for place in places if tuple(place.values()) not in failing]:
            files = sorted({place["file"] for place in places})
            item = _item_for("advice", bundle, concept, "breaks checks that it adds", files)
            yield {**item, "places": places, "place_count": len(places)}


def _added_rules(change: GuardedChange, edits: list[ConceptEdit], bundle: Bundle) -> Iterator[Item]:
    """The holds and constraints that the change adds or makes stricter. They will bind everyone."""
    for before, after in edits:
        if after is None or not after.is_concept or after.deprecated:
            continue
        if after.governance == "context":
            continue
        if before is None:
            what = f"adds the {after.governance}"
        elif _is_stricter(after, before):
            if not _is_stricter(after, with_followed_refs(change, bundle, before)):
                continue
            what = f"tightens the {after.governance}"
        else:
            continue
        if after.has_checks:
            what += ", with checks"
        yield _item_for("added", bundle, after, what, [f"{bundle.folder}/{after.path}"])


def _is_stricter(after: Concept, before: Concept) -> bool:
    """Whether to undo the edit would weaken the rule."""
    return bool(how_rule_is_weakened(after, before) or how_check_is_loosened(after, before))


def _weakened_constraints(edits: list[ConceptEdit], bundle: Bundle) -> Iterator[Item]:
    """The constraints without checks that the change weakens. No person need approve that."""
    for before, after in edits:
        if before is None or before.deprecated or before.has_checks:
            continue
        if before.governance == "constraint" and (how := how_rule_is_weakened(before, after)):
            files = [f"{bundle.folder}/{before.path}"]
            yield _item_for("weakened", bundle, before, f"weakens the constraint ({how})", files)


def _shared_bundles(root: str, bundles: list[Bundle]) -> list[Bundle]:
    """The bundles that these share, each once. `guard` has warned of any that cannot be read."""
    names_by_path = {}
    for bundle in bundles:
        with suppress(CannotRun):
            for name, source in shared_sources(bundle.path).items():
                with suppress(CannotRun):
                    names_by_path[shared_bundle(root, name, source)] = name
    for bundle in bundles:
        names_by_path.pop(bundle.path, None)
    return [
        Bundle(path, f"@{name}", root, is_for_guest=is_serving_guest())
        for path, name in names_by_path.items()
    ]


def _item_for(kind: Kind, bundle: Bundle, concept: Concept, what: str, files: list[str]) -> Item:
    # As `guard` names it, whichever folder we are in.
    address = concept.id
    if bundle.scope != "project":
        address = bundle.address(concept.id)
    elif "/" in bundle.folder:
        address = f"{bundle.folder}:{concept.id}"
    return _item(kind, address, concept.description or concept.title, what, files)


def _item(
    kind: Kind,
    address: str,
    description: str,
    what: str,
    files: list[str],
    places: list[Place] | None = None,
) -> Item:
    return Item(
        kind=kind,
        concept_id=address,
        description=description,
        what=what,
        files=files[:_MOST_FILES],
        file_count=len(files),
        places=places or [],
        place_count=len(places or []),
    )


def _shortened(item: Item, most_places: int) -> Item:
    # A secret that was cut in two would no longer be recognised.
    description = one_line(redact(item["description"]), _TEXT_CHARACTERS)
    what = one_line(redact(item["what"]), _TEXT_CHARACTERS)
    places = item["places"][:most_places]
    return {**item, "description": description, "what": what, "places": places}
