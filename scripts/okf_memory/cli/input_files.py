"""Reading a file that a command names."""

import sys

from okf_memory import limits
from okf_memory.disk.files import decode_or_refuse
from okf_memory.errors import Refusal
from okf_memory.format.text import BOM


def read_input(path: str) -> str:
    """A file's text, or standard input's for `-`."""
    most_bytes = limits.MCP_LINE_BYTES
    if path == "-":
        data = sys.stdin.buffer.read(most_bytes + 1)
    else:
        with open(path, "rb") as file:
            data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise Refusal(f"{path} is over the limit of {most_bytes:,} bytes. Split it.")
    return decode_or_refuse(path, data).removeprefix(BOM)
