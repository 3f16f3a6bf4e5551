"""Serving the tools over stateless HTTP, on the official SDK."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from urllib.parse import urlsplit

import mcp_types
import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError

from okf_memory import __version__, limits
from okf_memory.errors import CannotRun
from okf_memory.git.file_versions import read_shallow_edge
from okf_memory.locations import cache_folder, data_folder, is_inside
from okf_memory.mcp.caller_workspace import CallerWorkspace, user_folder_for
from okf_memory.mcp.http.addresses import ENDPOINT, authority, listen
from okf_memory.mcp.http.apps_middleware import offer_apps
from okf_memory.mcp.http.commits import identity_from
from okf_memory.mcp.http.issuer import EITHER_SCOPE, Issuer
from okf_memory.mcp.http.replica import Replica
from okf_memory.mcp.http.served_tools import READ, WRITE, Caller, ServedTools
from okf_memory.mcp.protocol import INTERNAL_ERROR, Message, RpcError
from okf_memory.store.packages import bundles_in_area

_INSTRUCTIONS = (
    "A project's memory. To record a fact, one okf_create is enough. Before you change a file, "
    "call okf_search with for_path, and ask the user if it returns a hold."
)
_SHUTDOWN_SECONDS = 10

_log = logging.getLogger("okf")


class Settings(NamedTuple):
    bundle: str | None
    host: str
    port: int
    issuer: str | None
    audience: str | None
    push: bool


def serve(settings: Settings) -> None:
    """Serve until the process is told to stop."""
    logging.basicConfig(format="okf: %(message)s", level=logging.WARNING)
    # One thread does all the work: a cache belongs to its thread, and calls share one checkout.
    with ThreadPoolExecutor(1) as worker, listen(settings.host, settings.port) as listener:
        tools = worker.submit(_open_tools, settings).result()
        port = listener.getsockname()[1]
        url = f"http://{authority(settings.host, port)}{ENDPOINT}"
        audience = settings.audience or url
        issuer = None
        auth = None
        if settings.issuer:
            issuer = Issuer(settings.issuer, audience)
            auth = _auth_settings(issuer, audience)
        app = _Handlers(tools, worker).server.streamable_http_app(
            streamable_http_path=ENDPOINT,
            stateless_http=True,
            json_response=True,
            max_request_body_size=limits.MCP_LINE_BYTES,
            transport_security=_header_checks(settings, port),
            token_verifier=issuer,
            auth=auth,
        )
        print(f"okf: serving {url}", file=sys.stderr, flush=True)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        uvicorn.Server(config).run([listener])


def _open_tools(settings: Settings) -> ServedTools:
    """Refuses a place that cannot be served."""
    workspace = CallerWorkspace(settings.bundle, _loopback_caller().user_folder)
    bundles = workspace.memory.run(bundles_in_area)
    root = bundles[0].root
    for variable, folder in (("OKF_DATA_DIR", data_folder()), ("OKF_CACHE_DIR", cache_folder())):
        if bundles[0].in_git and is_inside(os.path.realpath(folder), root):
            raise CannotRun(
                f"Callers' notes would be in {folder}, inside the repository that they all read. "
                f"Set {variable} to a folder outside it."
            )
    if bundles[0].in_git and read_shallow_edge(root):
        _log.warning("This clone is shallow, so okf_review may fail. Run: git fetch --unshallow")
    replica = None
    if settings.push:
        replica = Replica(root)
        replica.start(bundles)
    return ServedTools(settings.bundle, replica)


def _auth_settings(issuer: Issuer, audience: str) -> AuthSettings:
    return AuthSettings.model_validate(
        {
            "issuer_url": issuer.url,
            "resource_server_url": audience,
            "required_scopes": [EITHER_SCOPE],
            "scopes_supported": [READ, WRITE],
            "validate_token_resource": False,  # the verifier checks the audience
        }
    )


def _header_checks(settings: Settings, port: int) -> TransportSecuritySettings:
    """A web page must not reach the server by a name that its author has pointed at this host."""
    names = {settings.host, "localhost", "127.0.0.1", "::1"}
    hosts = [authority(name, port) for name in names]
    hosts += [host.removesuffix(":80") for host in hosts]
    origins = [f"http://{host}" for host in hosts]
    if settings.audience:
        public = urlsplit(settings.audience)
        origins.append(f"{public.scheme}://{public.netloc}")
    # Such a page has no token, and a proxy may send any Host.
    return TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=origins, validate_host=not settings.issuer
    )


def _loopback_caller() -> Caller:
    """With no issuer, all callers are one, who is still not the host's user."""
    identity = identity_from({"sub": "loopback", "name": "okf caller"})
    return Caller(user_folder_for("loopback"), identity, (READ, WRITE))


def _current_caller() -> Caller:
    token = get_access_token()
    if token is None:  # with an issuer, the SDK lets no such request through
        return _loopback_caller()
    claims = token.claims or {}
    folder = user_folder_for(claims["iss"], claims["sub"])
    return Caller(folder, identity_from(claims), token.scopes)


class _Handlers:
    """Hands the SDK's requests to the worker, in the order of their arrival."""

    def __init__(self, tools: ServedTools, worker: ThreadPoolExecutor) -> None:
        self._tools = tools
        self._worker = worker
        self.server: Server[object] = Server(
            "okf-memory",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        self.server.middleware.append(offer_apps)

    async def _list_tools(self, context: object, params: object) -> mcp_types.ListToolsResult:
        result = await self._answer(lambda workspace: {"tools": workspace.listing()})
        return mcp_types.ListToolsResult.model_validate(result)

    async def _call_tool(
        self, context: object, params: mcp_types.CallToolRequestParams
    ) -> mcp_types.CallToolResult:
        result = await self._answer(lambda each: each.call(params.name, params.arguments or {}))
        return mcp_types.CallToolResult.model_validate(result)

    async def _answer(self, work: Callable[[CallerWorkspace], Message]) -> object:
        caller = _current_caller()
        job = self._worker.submit(lambda: work(self._tools.workspace_of(caller)))
        try:
            result = await asyncio.wrap_future(job)
        except RpcError as error:
            raise MCPError(error.code, str(error)) from None
        except Exception:
            _log.exception("This is a bug in okf. Please report it.")
            raise MCPError(INTERNAL_ERROR, "A bug in okf. The server's log has more.") from None
        # A file's name may hold bytes that are not UTF-8, which the SDK cannot send.
        return json.loads(json.dumps(result, ensure_ascii=False).encode(errors="replace"))
