"""MCP's JSON-RPC messages, for every revision. It is our own, as the SDK is slow to import."""

import json
import traceback
from typing import Any, Protocol

from okf_memory import __version__

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
# In this revision there is no `initialize`: each request names the version itself.
STATELESS_VERSION = "2026-07-28"
_VERSIONS = (STATELESS_VERSION, *reversed(HANDSHAKE_VERSIONS))

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022

APPS_EXTENSION = "io.modelcontextprotocol/ui"
APP_MIME_TYPE = "text/html;profile=mcp-app"

_META_PREFIX = "io.modelcontextprotocol/"
_SERVER_INFO = {"name": "okf-memory", "version": __version__}

Message = dict[str, Any]


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Toolbox(Protocol):
    """What a server offers."""

    client_capabilities: object  # as the handshake gave them

    def instructions(self, client: str) -> str: ...
    def listing(self) -> list[Message]: ...
    def call(self, name: object, arguments: object) -> Message: ...


def answer_text(toolbox: Toolbox, text: bytes) -> Message | list[Message] | None:
    """The reply to one message, or to a batch of them. None where none is due."""
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        return error_reply(None, PARSE_ERROR, "Not JSON. Send one JSON object on each line.")
    if isinstance(message, list) and message:  # a batch, in revision 2025-03-26
        replies = [_answer(toolbox, each) for each in message]
        return [reply for reply in replies if reply]
    return _answer(toolbox, message)


def error_reply(request_id: object, code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}


def _answer(toolbox: Toolbox, message: object) -> Message | None:
    if not isinstance(message, dict):
        return error_reply(None, INVALID_REQUEST, "A request is a JSON object.")
    method = message.get("method")
    request_id = message.get("id")
    is_notification = isinstance(method, str) and "id" not in message
    is_response = "result" in message or "error" in message
    if is_notification or is_response:
        return None
    if not isinstance(method, str):
        return error_reply(request_id, INVALID_REQUEST, "A request needs a method.")
    params = message.get("params") or {}
    if not isinstance(params, dict):
        return error_reply(request_id, INVALID_PARAMS, "params must be an object.")
    version = _meta(params, "protocolVersion")
    if version is not None and version not in _VERSIONS:
        return _refuse_version(request_id, version)
    try:
        result = _result_of(toolbox, method, params)
    except RpcError as error:
        return error_reply(request_id, error.code, str(error))
    except Exception as error:
        traceback.print_exc()
        return error_reply(request_id, INTERNAL_ERROR, f"A bug in okf: {error!r}")
    if method == "server/discover" or version == STATELESS_VERSION:
        add_stateless_fields(method, result)
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def _refuse_version(request_id: object, version: object) -> Message:
    """The error from which a client picks another version, and tries again."""
    reply = error_reply(request_id, UNSUPPORTED_VERSION, "Unsupported protocol version")
    reply["error"]["data"] = {"supported": list(_VERSIONS), "requested": str(version)}
    return reply


def _result_of(toolbox: Toolbox, method: str, params: Message) -> Message:
    if method == "initialize":
        toolbox.client_capabilities = capabilities_in(method, params)
    if not shows_apps(capabilities_in(method, params) or toolbox.client_capabilities):
        return _plain_result(toolbox, method, params)
    from okf_memory.mcp import apps  # most clients do without it

    result = apps.resource_result(method, params) or _plain_result(toolbox, method, params)
    return apps.with_views(method, result)


def capabilities_in(method: str, params: Message) -> object:
    """What a request says that its client can do. After a handshake, it says nothing."""
    if method == "initialize":
        return params.get("capabilities", {})
    return _meta(params, "clientCapabilities")


def shows_apps(capabilities: object) -> bool:
    """Whether a client says that it can show an MCP App."""
    found = capabilities
    for key in ("extensions", APPS_EXTENSION, "mimeTypes"):
        if not isinstance(found, dict):
            return False
        found = found.get(key)
    return isinstance(found, list) and APP_MIME_TYPE in found


def _plain_result(toolbox: Toolbox, method: str, params: Message) -> Message:
    match method:
        case "initialize":
            return _initialize(toolbox, params)
        case "server/discover":
            return _discover(toolbox, params)
        case "ping":
            return {}
        case "tools/list":
            return {"tools": toolbox.listing()}
        case "tools/call":
            return toolbox.call(params.get("name"), params.get("arguments") or {})
    raise RpcError(METHOD_NOT_FOUND, f"There is no method {method}.")


def _initialize(toolbox: Toolbox, params: Message) -> Message:
    version = params.get("protocolVersion")
    if version not in HANDSHAKE_VERSIONS:
        version = HANDSHAKE_VERSIONS[-1]
    return {
        "protocolVersion": version,
        "capabilities": {"tools": {}},
        "serverInfo": _SERVER_INFO,
        "instructions": toolbox.instructions(_client_name(params.get("clientInfo"))),
    }


def _discover(toolbox: Toolbox, params: Message) -> Message:
    return {
        "supportedVersions": list(_VERSIONS),
        "capabilities": {"tools": {}},
        "instructions": toolbox.instructions(_client_name(_meta(params, "clientInfo"))),
        "_meta": {f"{_META_PREFIX}serverInfo": _SERVER_INFO},
    }


def add_stateless_fields(method: str, result: Message) -> None:
    result["resultType"] = "complete"
    if method in ("server/discover", "tools/list") or method.startswith("resources/"):
        result["ttlMs"] = 0
        result["cacheScope"] = "private"


def _meta(params: Message, key: str) -> object:
    meta = params.get("_meta")
    if not isinstance(meta, dict):
        return None
    return meta.get(_META_PREFIX + key)


def _client_name(client_info: object) -> str:
    if not isinstance(client_info, dict):
        return ""
    return str(client_info.get("name", ""))
