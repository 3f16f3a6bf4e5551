"""The requests for a report on links or on history."""

from typing import Annotated, Literal, NamedTuple

from okf_memory.requests.declaration import Argument


class GraphRequest(NamedTuple):
    # A concept's address, or a path.
    subject: Annotated[
        str,
        Argument(
            "default: statistics, or a diagram of all", "ID|PATH", positional=True, key="concept_id"
        ),
    ] = ""
    direction: Annotated[
        Literal["in", "out", "both"],
        Argument("default in: what points at it", "{in,out,both}", key="graph"),
    ] = "in"
    rel: Annotated[str, Argument("only this relation, such as depends_on")] = ""
    type: Annotated[
        str, Argument("only concepts of this type, or a subclass of it", cli_only=True)
    ] = ""
    depth: Annotated[int, Argument("the longest chain to follow (default 8)")] = 8
    limit: Annotated[int, Argument("the most edges to give (default 50)")] = 50


class ChangesRequest(NamedTuple):
    since: Annotated[str, Argument("a date, a time, or a duration such as 7d")]
    until: Annotated[str, Argument("default: now")] = ""
    limit: Annotated[int, Argument("default 50, at most 500")] = 50
