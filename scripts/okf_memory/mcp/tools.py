"""The nine tools. Every conversation pays for their schemas, so the wording is spare."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from okf_memory.errors import Refusal
from okf_memory.requests.writes import AWAITS_FOLD, FLAG, NUMBER, TEXT, WRITES, Schema

if TYPE_CHECKING:
    from okf_memory.store.memory import Memory
    from okf_memory.write.batch import Outcome

ACTOR = "agent/mcp"
Arguments = dict[str, Any]


class Call(NamedTuple):
    memory: "Memory"
    arguments: Arguments
    seen: dict[str, str]  # the bodies that this client has read


class Tool(NamedTuple):
    run: Callable[[Call], dict[str, Any]]
    description: str
    properties: dict[str, Schema]
    required: int = 0  # how many of the first properties
    writes: bool = False


# Operations are imported on use: the server must start even when the packages are missing.
def _search(call: Call) -> dict[str, Any]:
    if report := call.arguments.pop("report", ""):
        from okf_memory.graph.statistics import statistics
        from okf_memory.specs.progress_report import spec_report, without_done

        if call.arguments:
            raise Refusal("A report covers the whole bundle. Give `report` alone.")
        is_specs = report == "specs"
        return without_done(spec_report(call.memory)) if is_specs else statistics(call.memory)
    from okf_memory.search.query import Query, search

    return {"results": search(call.memory, Query(**{"limit": 5, **call.arguments}))}


def _show(call: Call) -> dict[str, Any]:
    from okf_memory.recall.show import show
    from okf_memory.write.batch import body_digest

    address, direction = call.arguments.pop("concept_id"), call.arguments.pop("graph", "")
    if direction or call.arguments.get("rel") or "limit" in call.arguments:
        from okf_memory.graph.questions import Question, answer

        return answer(call.memory, Question(address, direction=direction or "in", **call.arguments))
    concept = show(call.memory, address, call.arguments.get("depth", 0))
    bundle, _ = call.memory.locate(concept["id"])
    call.seen[f"{bundle.path}/{concept['path']}"] = body_digest(concept["body"])
    del concept["raw_content"]  # it would say everything twice
    for key in ("backlinks", "links"):  # only the typed ones add to `inbound` and `outbound`
        if typed := [link for link in concept.pop(key, ()) if link["rel"] != "related"]:
            concept[key] = typed
    return concept


def _validate(call: Call) -> dict[str, Any]:
    from okf_memory.audit.validate import validate

    return validate(call.memory, **{"strict": True, "drift": True, **call.arguments})


def _check(call: Call) -> dict[str, Any]:
    if call.arguments.pop("sync", False):
        from okf_memory.audit.sync import sync

        return sync(call.memory)
    from okf_memory.audit.check import check

    return check(call.memory, **call.arguments)


def _changes(call: Call) -> dict[str, Any]:
    from okf_memory.history.changes import changes

    return changes(call.memory, **call.arguments)


def _perform(call: Call, requests: list[Any], dry_run: bool = False) -> "Outcome":
    from okf_memory.write.batch import perform
    from okf_memory.write.transaction import Author

    return perform(call.memory, requests, Author(ACTOR), dry_run=dry_run, seen=call.seen)


def _writer(op: str, done: str, description: str) -> Tool:
    def run(call: Call) -> dict[str, Any]:
        outcome = _perform(call, [{**call.arguments, "op": op}])
        result = {key: value for key, value in outcome.results[0].items() if key != "op"}
        if op == "relate":
            result["source_id"], result["target_id"] = result.pop("source"), result.pop("target")
        message = f"{done} {result['concept_id']}." if result.get("changed", True) else "No change."
        if outcome.pending:
            message += f" {AWAITS_FOLD}"
        return {"success": True, **result, "bundle": outcome.bundle, "message": message}

    return Tool(run, description, *WRITES[op], writes=True)


def _batch(call: Call) -> dict[str, Any]:
    operations, dry_run = call.arguments["operations"], call.arguments.get("dry_run", False)
    if any(operation.get("op") == "verify" for operation in operations):
        raise Refusal("Only a person verifies. To say that a concept is still true, use confirm.")
    outcome = _perform(call, operations, dry_run)
    extra = {"dry_run": True, "diff": outcome.diff} if dry_run else {"pending": outcome.pending}
    return {"success": True, "results": outcome.results, "bundle": outcome.bundle, **extra}


TOOLS = {
    "okf_search": Tool(
        _search,
        "Search project memory before you design, edit or record. query: plain words. for_path: "
        "the holds, constraints and context of a file. filter: such as type=Decision. scope: "
        "project, user, local or shared. Re-check a hit whose freshness is changed, broken or "
        "expired. report: open specs and tasks, or statistics.",
        {
            "query": TEXT,
            "for_path": TEXT,
            "filter": TEXT,
            "stale_within": TEXT,
            "scope": TEXT,
            "limit": NUMBER,
            "deprecated": FLAG,
            "report": {**TEXT, "enum": ["specs", "stats"]},
        },
    ),
    "okf_show": Tool(
        _show,
        "Read one concept in full. depth: add neighbours. graph=in: instead, what depends on this "
        "concept or source path, with inferred chains.",
        {
            "concept_id": TEXT,
            "depth": NUMBER,
            "graph": {**TEXT, "enum": ["in", "out", "both"]},
            "rel": TEXT,
            "limit": NUMBER,
        },
        1,
    ),
    "okf_create": _writer(
        "create",
        "Created",
        "Record a new fact; search first. concept_id: such as decisions/rate-limiting, or user:ID "
        "if personal. description: the fact in one sentence. code_refs: files, folders, globs or "
        "file.py#name. set: other frontmatter.",
    ),
    "okf_update": _writer(
        "update",
        "Updated",
        "Overwrite the given fields with what is true now. body and lists are replaced; related "
        "links stay. change_note: why, for the log.",
    ),
    "okf_relate": _writer("relate", "Linked", "Link two concepts. rel: such as depends_on."),
    "okf_batch": Tool(
        _batch,
        "Several writes, all or nothing. Each has op: create, update or relate (arguments as those "
        "tools); confirm {concept_id} (checked, still true); move {concept_id, new_id}; deprecate "
        "{concept_id, by?}.",
        {"operations": {"type": "array", "items": {"type": "object"}}, "dry_run": FLAG},
        1,
        writes=True,
    ),
    "okf_check": Tool(
        _check,
        "Audit memory; read-only. With sync: the concepts whose code changed, with diffs.",
        {"sync": FLAG, "rule": TEXT, "limit": NUMBER},
    ),
    "okf_validate": Tool(
        _validate,
        "Check conformance to OKF.",
        {"strict": FLAG, "stale": FLAG, "stale_within": TEXT},
    ),
    "okf_changes": Tool(
        _changes,
        "Concepts changed since a date or a duration such as 7d.",
        {"since": TEXT, "until": TEXT, "limit": NUMBER},
        1,
    ),
}
