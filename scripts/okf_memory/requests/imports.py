"""The request that brings existing notes into a bundle."""

from typing import Annotated, Literal, NamedTuple, get_args

from okf_memory.requests.declaration import Argument

SourceKind = Literal["instructions", "rules", "adr", "memory", "skill", "markdown", "starter"]
ImportScope = Literal["project", "local", "user"]
IMPORT_SCOPES: tuple[ImportScope, ...] = get_args(ImportScope)  # in the order they are locked


def _list_choices(choices: tuple[str, ...]) -> str:
    """The choices as --help shows them, such as `{project,local,user}`."""
    return "{" + ",".join(choices) + "}"


_SOURCE = Argument(
    "a file or folder; the repository root for its README and manifests; or auto-memory",
    "SOURCE",
    positional=True,
)
_KIND = Argument(
    "default: told from each file", _list_choices(get_args(SourceKind)), flags=("--as",)
)
_SCOPE = Argument("personal notes never go to the project", _list_choices(IMPORT_SCOPES))
_OVERWRITE = Argument("give this kept concept its source's text (repeatable)", "ID")


class ImportRequest(NamedTuple):
    source: Annotated[str, _SOURCE]
    kind: Annotated[SourceKind | None, _KIND] = None
    scope: Annotated[ImportScope | None, _SCOPE] = None
    overwrite: Annotated[list[str] | None, _OVERWRITE] = None
    actor: Annotated[str, Argument("who is writing")] = "process:okf-import"
    dry_run: Annotated[bool, Argument("list the changes and write nothing")] = False
