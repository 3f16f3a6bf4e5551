"""Keeping a turn of conversation in the local scope."""

import re
from itertools import count

from okf_memory import limits
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import escape_markdown
from okf_memory.governance.secrets import redact_likely_secrets
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write

_MOST_CHARACTERS = 20_000


def capture(memory: Memory, prompt: str, answer: str, actor: str) -> None:
    with open_write(memory, memory.bundle("local"), Author(actor)) as write:
        day = f"{write.moment:%Y-%m-%d}"
        turn = (
            f"\n## {write.moment:%H:%M:%S} UTC\n\n"
            f"**User:**\n\n{_quoted(prompt)}\n**Agent:**\n\n{_quoted(answer)}"
        )
        fields = {
            "type": "AgentMemory",
            "title": f"Conversations of {day}",
            "description": "A record of what was said, not of what is true.",
            "generated": write.authorship,
        }
        for part in count(1):
            path = f"{CAPTURE_FOLDER}{day}{f'-{part}' if part > 1 else ''}.md"
            text = (write.read(path) or compose_concept(fields, "")) + turn
            if len(text.encode()) <= limits.CONCEPT_BYTES:
                write.put(path, text)
                return


def _quoted(text: str) -> str:
    """Each line behind `> ` and made inert, so that none can pose as a heading, turn or link."""
    safe = redact_likely_secrets(text.encode(errors="replace").decode())
    kept = safe if len(safe) <= _MOST_CHARACTERS else f"{safe[:_MOST_CHARACTERS]} [cut]"
    return "".join(f"> {_inert_line(line)}".rstrip() + "\n" for line in kept.splitlines() or [""])


def _inert_line(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    return indent + re.sub(r"^(?=[#=]|--|\[.*\]:)", r"\\", escape_markdown(line))
