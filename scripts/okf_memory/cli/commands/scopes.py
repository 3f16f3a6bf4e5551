"""`okf scopes`: list the scopes, after adding, fetching, allowing or removing a shared bundle."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.errors import Refusal
from okf_memory.hub.state import stored_state
from okf_memory.locations import okf_command
from okf_memory.requests.sharing import ScopesRequest
from okf_memory.scopes import shared_bundles
from okf_memory.scopes.listing import ListedScope, list_scopes
from okf_memory.store.memory import Memory


def add_arguments(parser: Parser) -> None:
    parser.add_argument("action", nargs="?", choices=["add", "fetch", "allow", "remove"])
    add_request_flags(parser, ScopesRequest)
    parser.add_bundle()
    parser.epilog = (
        "With no action, lists the scopes. allow: let okf read a folder outside the repository."
    )


def run(args: Arguments) -> Reply:
    request = request_from(args, ScopesRequest)
    request = request._replace(name=request.name.removeprefix("@"))
    _check_arguments(args.action, request)
    place = Arguments(bundle=_bundle_argument(args, request))
    on_memory(place, lambda memory: _act(memory, args.action, request))
    scopes = on_memory(place, list_scopes)
    hub = stored_state()
    for scope in scopes:
        if hub and hub.synced_at and scope["scope"] == "user":
            scope["synced_at"] = hub.synced_at
    return Reply(scopes, "\n".join(_scope_line(scope) for scope in scopes))


def _check_arguments(action: str | None, request: ScopesRequest) -> None:
    """Refuse an action that lacks an argument, or that has a flag which it would ignore."""
    see_help = f"See: {okf_command('scopes', '--help')}"
    lacks_source = action == "add" and not request.source
    lacks_name = action in ("allow", "remove") and not request.name
    if lacks_source or lacks_name:
        raise Refusal(f"{action} needs more arguments. {see_help}")
    if action != "add":
        for flag, value in (("--commit", request.commit), ("--folder", request.folder)):
            if value:
                raise Refusal(f"{flag} goes only with add. Leave it out. {see_help}")


def _bundle_argument(args: Arguments, request: ScopesRequest) -> str | None:
    """The BUNDLE argument. Only `add` has a SOURCE, so for the others it follows the NAME."""
    bundle: str | None = args.bundle
    if args.action == "add" or not request.source:
        return bundle
    if bundle:
        raise Refusal(f"{args.action} takes no SOURCE. Leave '{request.source}' out.")
    return request.source


def _act(memory: Memory, action: str | None, request: ScopesRequest) -> None:
    if action == "add":
        shared_bundles.add_shared(memory, request)
    elif action == "fetch":
        shared_bundles.fetch_shared(memory, request.name)
    elif action == "allow":
        shared_bundles.allow_shared(memory, request.name)
    elif action == "remove":
        shared_bundles.remove_shared(memory, request.name)


def _scope_line(scope: ListedScope) -> str:
    line = f"{scope['scope']:<12}{scope['concepts']:>6} concept(s)  {scope['path']}"
    if "synced_at" in scope:
        line += f"  (last synced {scope['synced_at']})"
    return line
