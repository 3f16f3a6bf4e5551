"""The request that reads a bundle's log."""

from typing import Annotated, NamedTuple

from okf_memory.requests.declaration import Argument


class LogRequest(NamedTuple):
    concept_id: Annotated[
        str, Argument("only this concept, with its commits", "ID", positional=True)
    ] = ""
    query: Annotated[str, Argument("rank the entries by these words")] = ""
    limit: Annotated[int, Argument("default 50")] = 50
