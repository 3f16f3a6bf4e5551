"""The requests that find concepts or read one."""

from typing import Annotated, NamedTuple

from okf_memory.requests.declaration import Argument


class SearchRequest(NamedTuple):
    query: Annotated[str, Argument("plain words; any may match", "QUERY", positional=True)] = ""
    for_path: Annotated[str, Argument("what governs this path", "PATH")] = ""
    filter: Annotated[str, Argument("such as type=Decision,freshness!=fresh")] = ""
    stale_within: Annotated[str, Argument("expiring by then", "30d")] = ""
    scope: Annotated[str, Argument("project, user, local, shared, @name or a package")] = "all"
    limit: Annotated[int, Argument("default 10, at most 100")] = 10
    deprecated: Annotated[bool, Argument("include deprecated concepts")] = False


class ShowRequest(NamedTuple):
    concept_id: Annotated[str, Argument(metavar="ID", positional=True)]
    depth: Annotated[int, Argument("add concepts this many links away")] = 0
    max_bytes: Annotated[int, Argument("their budget (default 4000)", cli_only=True)] = 4_000
