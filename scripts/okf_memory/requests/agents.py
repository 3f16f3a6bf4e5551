"""The request of `okf agents`, whose actions lint, start and link an AGENTS.md."""

from typing import Annotated, Literal, NamedTuple, get_args

from okf_memory.requests.declaration import Argument

# The default budgets, in tokens.
BLOCK_TOKENS = 400
FILE_TOKENS = 5_000

Domain = Literal["software", "research", "legal", "coaching", "books"]
_DOMAIN_CHOICES = "{" + ",".join(get_args(Domain)) + "}"


class LintOptions(NamedTuple):
    strict: Annotated[bool, Argument("lint, check: warnings fail too")] = False
    budget: Annotated[
        int | None, Argument(f"tokens for the block ({BLOCK_TOKENS}), or for a file with none", "N")
    ] = None
    file_budget: Annotated[int, Argument(f"tokens for the whole file ({FILE_TOKENS})", "N")] = (
        FILE_TOKENS
    )


class AgentsRequest(NamedTuple):
    """The options of all the actions. Each action takes only some of them."""

    lint: LintOptions
    domain: Annotated[Domain, Argument("init: a new file's first rules", _DOMAIN_CHOICES)] = (
        "software"
    )
    name: Annotated[str, Argument("init: the project's name in a new file")] = ""
    check: Annotated[bool, Argument("link: report, and change nothing")] = False
    force: Annotated[
        bool,
        Argument("init: replace the block; link: repoint symlinks, add an import to CLAUDE.md"),
    ] = False
