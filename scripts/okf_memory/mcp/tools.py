"""The ten tools. Every conversation pays for their schemas, so the wording is spare."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from okf_memory.requests.audits import CheckRequest, ReviewRequest, SyncRequest, ValidateRequest
from okf_memory.requests.declaration import Request
from okf_memory.requests.lookups import SearchRequest, ShowRequest
from okf_memory.requests.reports import ChangesRequest, GraphRequest
from okf_memory.requests.writes import CreateRequest, RelateRequest, UpdateRequest


class ReportRequest(NamedTuple):
    report: Literal["specs", "stats"] = "stats"


class BatchRequest(NamedTuple):
    operations: list[dict[str, object]]
    dry_run: bool = False


class ViewRequest(NamedTuple):
    """What the viewer asks for, when a host shows it. No schema has this, so no model pays."""

    opened: str  # a concept to show in full, or ""
    listed: list[str]


class Form(NamedTuple):
    """One kind of request that a tool takes."""

    request_type: type[Request]
    # The argument that asks for this form: a field of the request, or else a flag of its own.
    selector: str = ""
    defaults: Mapping[str, object] = {}  # where they differ from the command line's


class Tool(NamedTuple):
    description: str
    form: Form
    other_form: Form | None = None  # taken instead when its selector is given
    writes: bool = False
    # Claude Code otherwise hides a tool until the model looks for it. One that writes always is.
    always_loaded: bool = False


TOOLS = {
    "okf_search": Tool(
        "Search project memory for what the brief leaves out. query: plain words. for_path: "
        "a file's rules, if no hook gave you a brief. filter: such as type=Decision. scope: "
        "project, user, local or shared. Re-check a hit that is suspect. "
        "report: open specs and tasks, or statistics.",
        Form(SearchRequest, defaults={"limit": 5}),
        Form(ReportRequest, selector="report"),
        always_loaded=True,
    ),
    "okf_show": Tool(
        "Read one concept in full. depth: add neighbours. graph=in: instead, what depends on this "
        "concept or source path, with inferred chains.",
        Form(ShowRequest),
        Form(GraphRequest, selector="graph"),
        always_loaded=True,
    ),
    "okf_create": Tool(
        "Record a fact, rule, decision or trap. This call is all it takes: it refuses a duplicate, "
        "tests the checks, and starts the bundle. concept_id: such as decisions/rate-limiting, or "
        "user:ID if personal. description: the fact and its reason in one sentence. body: what was "
        "rejected, or other detail. code_refs: the narrowest files, folders, globs or file#name; "
        "!path excludes. governance: constraint for a rule on those files; hold only if the user "
        "asks for a freeze. checks: give them whenever a pattern can test a rule or correction, "
        "and they are enforced at each edit and command. Each is like "
        '{"forbid_code":"print($$$)","example":"print(x)"} (ast-grep, for calls: $X is one node, '
        "$$$ any; names match as written, so give one for each spelling), {forbid: regex, example} "
        "(imports, SQL, any text), {forbid_command: regex, example} (shell; needs no refs), "
        "{require: regex} or {change_with: path}. Old offences do not fail. set: other "
        "frontmatter.",
        Form(CreateRequest),
        writes=True,
    ),
    "okf_update": Tool(
        "Overwrite the given fields with what is true now. body and lists are replaced; related "
        "links stay. checks: as in okf_create. change_note: why, for the log.",
        Form(UpdateRequest),
        writes=True,
    ),
    "okf_relate": Tool(
        "Link two concepts. rel: such as depends_on.", Form(RelateRequest), writes=True
    ),
    "okf_batch": Tool(
        "Several writes, all or nothing. Each has op: create, update or relate (arguments as those "
        "tools); confirm {concept_id} (checked, still true); move {concept_id, new_id}; deprecate "
        "{concept_id, by?}.",
        Form(BatchRequest),
        writes=True,
    ),
    "okf_check": Tool(
        "Audit memory; read-only. With sync: suspect concepts, with the hunks that bear on each.",
        Form(CheckRequest),
        Form(SyncRequest, selector="sync"),
    ),
    "okf_review": Tool(
        "Run before you open or review a pull request: the checks that the branch and uncommitted "
        "work fail, the holds, constraints and decisions they touch, and the concepts they make "
        "suspect. base: a ref, if not the default branch.",
        Form(ReviewRequest),
    ),
    "okf_validate": Tool(
        "Check conformance to OKF.",
        Form(ValidateRequest, defaults={"strict": True, "drift": True}),
    ),
    "okf_changes": Tool(
        "Concepts changed since a date or a duration such as 7d.", Form(ChangesRequest)
    ),
}
