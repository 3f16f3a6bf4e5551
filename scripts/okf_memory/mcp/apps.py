"""MCP Apps: the viewer as a resource, which a host shows beside a result.

A host may cache the resource, so it holds no memory. Its script asks for that through `okf_show`.
"""

from okf_memory.mcp.protocol import APP_MIME_TYPE, APPS_EXTENSION, INVALID_PARAMS, Message, RpcError
from okf_memory.viewer.app_page import app_page

_VIEW = "ui://okf-memory/view.html"
_TOOLS_WITH_A_VIEW = ("okf_search", "okf_show")
# It names no origins, so the host lets it load nothing.
_VIEW_META = {"ui": {"prefersBorder": True, "availableDisplayModes": ["inline", "fullscreen"]}}


def with_views(method: str, result: Message) -> Message:
    """A request's result, with what it has to say to a client that shows apps."""
    if method in ("initialize", "server/discover"):
        result["capabilities"].update(resources={}, extensions={APPS_EXTENSION: {}})
    elif method == "tools/list":
        for tool in result["tools"]:
            if tool["name"] in _TOOLS_WITH_A_VIEW:
                tool.setdefault("_meta", {})["ui"] = {"resourceUri": _VIEW}
    return result


def resource_result(method: str, params: Message) -> Message | None:
    """The result of a request about resources, or None for any other."""
    view = {"uri": _VIEW, "mimeType": APP_MIME_TYPE, "_meta": _VIEW_META}
    match method:
        case "resources/list":
            return {"resources": [{**view, "name": "okf-view"}]}
        case "resources/templates/list":
            return {"resourceTemplates": []}
        case "resources/read":
            if params.get("uri") != _VIEW:
                raise RpcError(INVALID_PARAMS, f"There is no such resource. There is only {_VIEW}.")
            return {"contents": [{**view, "text": app_page()}]}
    return None
