"""Serving MCP over a pair of streams, with one JSON message on each line."""

import json
from typing import BinaryIO

from okf_memory import limits
from okf_memory.mcp.protocol import INVALID_REQUEST, Toolbox, answer_text, error_reply

_SKIPPED_BYTES_AT_ONCE = 2**20


def serve(toolbox: Toolbox, requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer each line of `requests`, until the client closes it."""
    while line := requests.readline(limits.MCP_LINE_BYTES + 1):
        if len(line) > limits.MCP_LINE_BYTES:
            _skip_rest_of_line(line, requests)
            problem = f"Over the limit of {limits.MCP_LINE_BYTES:,} bytes."
            _send(error_reply(None, INVALID_REQUEST, problem), replies)
        elif line.strip() and (reply := answer_text(toolbox, line)):
            _send(reply, replies)


def _skip_rest_of_line(part: bytes, requests: BinaryIO) -> None:
    while part and not part.endswith(b"\n"):
        part = requests.readline(_SKIPPED_BYTES_AT_ONCE)


def _send(reply: object, replies: BinaryIO) -> None:
    replies.write(json.dumps(reply).encode() + b"\n")
    replies.flush()
