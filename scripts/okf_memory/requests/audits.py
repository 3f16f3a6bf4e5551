"""The requests that look over a whole bundle."""

from typing import Annotated, NamedTuple

from okf_memory.requests.declaration import Argument


class CheckRequest(NamedTuple):
    fix: Annotated[bool, Argument("first make the safe mechanical repairs", cli_only=True)] = False
    rule: Annotated[str, Argument("show only this rule's findings, such as duplicate")] = ""
    limit: Annotated[int, Argument("findings to show (default 40)")] = 40


class ReviewRequest(NamedTuple):
    base: Annotated[
        str, Argument("where the change starts (default: the default branch)", "REF")
    ] = ""
    limit: Annotated[int, Argument("items of each kind, and places of each (default 10)")] = 10


class SyncRequest(NamedTuple):
    since: Annotated[
        str, Argument("look for uncovered changes from here", "REF", cli_only=True)
    ] = ""
    limit: Annotated[int, Argument("concepts to list (default 20)")] = 20
    budget: Annotated[int, Argument("characters of diff in all", cli_only=True)] = 12_000


class ValidateRequest(NamedTuple):
    strict: Annotated[bool, Argument("fail on orphans, broken links and old fields")] = False
    drift: Annotated[
        bool,
        Argument("warn of code and index drift", flags=("--drift", "--drift-git"), cli_only=True),
    ] = False
    stale: Annotated[bool, Argument("fail on concepts past stale_after")] = False
    stale_within: Annotated[str, Argument("or that will be by then", "30d")] = ""
