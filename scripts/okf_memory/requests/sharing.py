"""The request that adds, fetches, allows or removes a shared bundle."""

from typing import Annotated, NamedTuple

from okf_memory.requests.declaration import Argument


class ScopesRequest(NamedTuple):
    name: Annotated[str, Argument("of a shared bundle", "NAME", positional=True)] = ""
    source: Annotated[str, Argument("for add: a folder or git URL", "SOURCE", positional=True)] = ""
    commit: Annotated[str, Argument("for add: the revision to pin (default: HEAD)", "REV")] = ""
    folder: Annotated[str, Argument("for add: where in SOURCE the bundle is")] = ""
