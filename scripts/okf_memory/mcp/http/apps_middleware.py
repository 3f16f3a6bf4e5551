"""MCP Apps over HTTP. The view's data is a tool's result, so each caller gets only their own."""

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.exceptions import MCPError

from okf_memory.mcp import apps, protocol


async def offer_apps(ctx: ServerRequestContext[object], call_next: CallNext) -> HandlerResult:
    params = dict(ctx.params or {})
    capabilities = protocol.capabilities_in(ctx.method, params)
    # With no session, what a client said in its handshake is lost, so it may be a host of apps.
    if capabilities is not None and not protocol.shows_apps(capabilities):
        return await call_next(ctx)
    try:
        resources = apps.resource_result(ctx.method, params)
    except protocol.RpcError as error:
        raise MCPError(error.code, str(error)) from None
    if resources:
        if ctx.protocol_version == protocol.STATELESS_VERSION:
            protocol.add_stateless_fields(ctx.method, resources)
        return resources
    result = await call_next(ctx)
    if isinstance(result, dict):
        return apps.with_views(ctx.method, result)
    return result
