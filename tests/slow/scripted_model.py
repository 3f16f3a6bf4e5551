"""A model on loopback that answers from a script, in the APIs of Anthropic, OpenAI and Google.

A turn of the script is a string, a tool(...) or a list of those. Once the script is used up the
model says "done". A request that offers no tools, such as one for a title, takes no turn.
"""

import json
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tool(name, /, **arguments):
    """One scripted tool call, e.g. tool("Read", file_path="/abs/a.py")."""
    return {"type": "tool_use", "name": name, "input": arguments}


def text_tool(name, text):
    """A call of a tool whose argument is bare text. Only the Responses API has those."""
    return {"type": "tool_use", "name": name, "input": text}


def _messages_events(blocks, model):
    """One turn in Anthropic's Messages API."""
    yield {
        "type": "message_start",
        "message": {
            "id": "msg_" + uuid.uuid4().hex,
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": None,
            "usage": {"input_tokens": 10, "output_tokens": 1},
        },
    }
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
        else:
            start = {**block, "id": "toolu_" + uuid.uuid4().hex, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = "end_turn" if all(isinstance(b, str) for b in blocks) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


def _responses_item(block):
    item = {"id": uuid.uuid4().hex, "status": "completed"}
    if isinstance(block, str):
        content = [{"type": "output_text", "text": block, "annotations": []}]
        return item | {"type": "message", "role": "assistant", "content": content}
    item |= {"call_id": uuid.uuid4().hex, "name": block["name"]}
    if isinstance(block["input"], str):
        return item | {"type": "custom_tool_call", "input": block["input"]}
    if "namespace" in block:
        item["namespace"] = block["namespace"]
    return item | {"type": "function_call", "arguments": json.dumps(block["input"])}


def _responses_events(blocks, model):
    """One turn in OpenAI's Responses API."""
    items = [_responses_item(block) for block in blocks]
    response = {"id": uuid.uuid4().hex, "object": "response", "created_at": 0, "model": model}
    yield {"type": "response.created", "response": response | {"output": []}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    response |= {"status": "completed", "output": items, "usage": usage}
    yield {"type": "response.completed", "response": response}


def _gemini_events(blocks, model):
    """One turn in Google's Gemini API."""
    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append({"text": block})
        else:
            parts.append({"functionCall": {"name": block["name"], "args": block["input"]}})
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


# By the end of the request's path.
_APIS = {
    "/messages": _messages_events,
    "/responses": _responses_events,
    ":streamGenerateContent": _gemini_events,
}


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.script = list(script)
        self.requests = []
        self.side_requests = []

    def answer(self, path, body):
        """The events that answer a request, or None if it asks for no stream."""
        encode = next((_APIS[end] for end in _APIS if path.endswith(end)), None)
        is_streamed = encode and (body.get("stream") or encode is _gemini_events)
        if is_streamed and body.get("tools"):
            self.requests.append(body)
            turn = self.script.pop(0) if self.script else "done"
        else:
            self.side_requests.append({"path": path, "body": body})
            turn = "ok"
        if not is_streamed:
            return None
        return encode(turn if isinstance(turn, list) else [turn], body.get("model"))


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.split("?")[0]
        events = self.server.answer(path, body)
        if events:
            self._send(200, "text/event-stream", "".join(map(_server_sent, events)))
        elif path == "/v1/messages/count_tokens":
            self._send(200, "application/json", json.dumps({"input_tokens": len(str(body)) // 4}))
        else:
            self._send(
                404, "application/json", '{"type":"error","error":{"type":"not_found_error"}}'
            )

    do_GET = do_HEAD = do_POST

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
