"""The requests that change a concept. None stands for an argument that was not given."""

from typing import Annotated, Literal, NamedTuple, get_args

from okf_memory.format.concept import Status, Tier
from okf_memory.requests.declaration import Argument, command_of

ConceptId = Annotated[str, Argument(metavar="ID", positional=True)]
ExplainedConceptId = Annotated[
    str, Argument("such as decisions/rate-limiting, or user:ID", "ID", positional=True)
]
ChangeNote = Annotated[str, Argument("the reason, for the log", "WHY")]
ExpectedHash = Annotated[
    str | None, Argument("write only if the file has this hash", "H", flags=("--expect-hash",))
]
_DESCRIPTION_FLAGS = ("--desc", "--description")


class ConceptFields(NamedTuple):
    """What `create` and `update` say about a concept. An empty value removes its key."""

    type: Annotated[
        str | None, Argument("such as Decision, Convention or Runbook (default: Fact)")
    ] = None
    title: str | None = None
    description: Annotated[
        str | None, Argument("one sentence that states the fact", "DESC", flags=_DESCRIPTION_FLAGS)
    ] = None
    body: Annotated[
        str | None,
        Argument("Markdown; replaces all but the Related Concepts section", from_file=True),
    ] = None
    tags: Annotated[list[str] | None, Argument(metavar="A,B", comma_separated=True)] = None
    status: Annotated[Literal[Status, ""] | None, Argument("draft, stable or deprecated")] = None
    governance: Annotated[
        Literal[Tier, ""] | None, Argument("hold, constraint or context", "TIER")
    ] = None
    code_refs: Annotated[
        list[str] | None,
        Argument(
            "a file, folder, glob, file#definition or !exclusion; repeat it to give the whole list",
            "PATH",
            flags=("--code-ref",),
        ),
    ] = None
    stale_after: Annotated[str | None, Argument("a date, or a duration such as 90d", "WHEN")] = None
    checks: list[dict[str, object]] | None = None  # cli/check_flags.py has its flags
    set: Annotated[dict[str, object] | None, Argument("any other key", "K=V")] = None


class CreateRequest(NamedTuple):
    concept_id: ExplainedConceptId
    fields: ConceptFields = ConceptFields()
    change_note: ChangeNote = ""
    allow_duplicate: Annotated[bool, Argument("even if another is alike")] = False


class UpdateRequest(NamedTuple):
    concept_id: ExplainedConceptId
    fields: ConceptFields = ConceptFields()
    change_note: ChangeNote = ""
    unset: Annotated[list[str] | None, Argument("remove a key", "K")] = None
    expected_hash: ExpectedHash = None


class RelateRequest(NamedTuple):
    source_id: Annotated[str, Argument(metavar="SOURCE", positional=True)]
    target_id: Annotated[str, Argument(metavar="TARGET", positional=True)]
    description: Annotated[
        str, Argument("how the two bear on each other", "DESC", flags=_DESCRIPTION_FLAGS)
    ] = ""
    rel: Annotated[str, Argument("the relation, such as depends_on")] = ""
    expected_hash: ExpectedHash = None
    change_note: ChangeNote = ""


class ConfirmRequest(NamedTuple):
    concept_id: ConceptId
    expected_hash: ExpectedHash = None
    change_note: ChangeNote = ""


class MoveRequest(NamedTuple):
    concept_id: Annotated[str, Argument(metavar="OLD", positional=True)]
    new_id: Annotated[str, Argument(metavar="NEW", positional=True)]
    expected_hash: ExpectedHash = None
    change_note: ChangeNote = ""


class DeprecateRequest(NamedTuple):
    concept_id: ConceptId
    by: Annotated[str | None, Argument("the concept that takes its place", "NEW")] = None
    expected_hash: ExpectedHash = None
    change_note: ChangeNote = ""


class VerifyRequest(NamedTuple):
    concept_id: ConceptId
    expected_hash: ExpectedHash = None
    change_note: ChangeNote = ""


WriteRequest = (
    CreateRequest
    | UpdateRequest
    | RelateRequest
    | ConfirmRequest
    | MoveRequest
    | DeprecateRequest
    | VerifyRequest
)
# By the `op` that names each in a batch.
WRITE_REQUESTS: dict[str, type[WriteRequest]] = {
    command_of(request_type): request_type for request_type in get_args(WriteRequest)
}
