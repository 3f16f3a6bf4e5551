"""What each kind of write tells its caller. These become JSON on the command line and over MCP."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.refs import is_exclusion, parse_refs
from okf_memory.secrets.redaction import without_values
from okf_memory.store.package_refs import ref_from_package
from okf_memory.write.transaction import Write


class WrittenConcept(TypedDict):
    """The part that all results share: the concept as the write leaves it."""

    concept_id: str  # with the prefix of its scope, such as user:tabs
    path: str
    title: str
    hash: str
    warning: NotRequired[str]
    offences: NotRequired[int]  # how many the code has today, after a write that changes checks
    checks: NotRequired[str]  # the same in words, with the first places


class CreateResult(WrittenConcept):
    op: Literal["create"]
    similar: list[str]  # the ids of concepts like the new one


class UpdateResult(WrittenConcept):
    op: Literal["update", "deprecate"]
    changed: bool


class WrittenLink(TypedDict):
    source: str
    target: str
    rel: NotRequired[str]


class RelateResult(WrittenConcept, WrittenLink):
    op: Literal["relate"]
    changed: bool


class ConfirmResult(WrittenConcept):
    op: Literal["confirm"]


class VerifyResult(WrittenConcept):
    op: Literal["verify"]


# A class cannot have a field named "from".
_MovedFrom = TypedDict("_MovedFrom", {"from": str})


class MoveResult(WrittenConcept, _MovedFrom):
    op: Literal["move"]
    repaired: list[str]  # the ids of the files whose links were changed


WriteResult = CreateResult | UpdateResult | RelateResult | ConfirmResult | VerifyResult | MoveResult


def describe_written(
    write: Write, concept: Concept, warnings: Sequence[str] = ()
) -> WrittenConcept:
    written: WrittenConcept = {
        "concept_id": write.bundle.address(concept.id),
        "path": concept.path,
        "title": without_values(concept.title, write.bundle.cache.secret_values()),
        "hash": concept.hash,
    }
    if warnings:
        written["warning"] = " ".join(warnings)
    return written


def describe_checked(
    write: Write, before: Concept | None, after: Concept, warnings: Sequence[str]
) -> WrittenConcept:
    """As `describe_written`, for a write that may change checks. Refuses those that cannot work."""
    written = describe_written(write, after, warnings)
    if CHECKS_KEY in after.fields or (before and CHECKS_KEY in before.fields):
        from okf_memory.write.written_checks import try_checks  # most writes do without

        try_checks(write, before, after, written)
    return written


def ref_warnings(write: Write, concept: Concept) -> list[str]:
    """A warning if the concept is a rule with no refs, or has a ref that matches no file."""
    if concept.governance != "context" and not concept.refs and not concept.has_checks:
        return [f"A {concept.governance} reaches an edit only through code_refs, and it has none."]
    refs = parse_refs(concept.refs)
    if concept.refs and all(map(is_exclusion, concept.refs)):
        return ["Its refs only exclude files. Add one that names files, such as '**'."]
    code = write.bundle.code
    warnings = []
    unmatched = []
    for text, ref in refs.items():
        if ref.symbol and code.is_file(ref.pattern):
            from okf_memory.write.definition_warnings import definition_warning  # seldom needed

            if warning := definition_warning(code, ref):
                warnings.append(warning)
        elif code.lacks(ref):
            unmatched.append(text)
    if not unmatched:
        return warnings
    warnings.append(f"Nothing matches {', '.join(unmatched)} yet.")
    meant = [found for text in unmatched if (found := ref_from_package(write.bundle, text))]
    if meant:
        warnings.append(f"Refs start at the repository root. Did you mean {', '.join(meant)}?")
        return warnings
    from okf_memory.codebase.nearest_refs import nearest_refs  # seldom needed

    if nearest := [found for text in unmatched for found in nearest_refs(code, refs[text])]:
        warnings.append(f"Did you mean {' or '.join(nearest)}?")
    return warnings
