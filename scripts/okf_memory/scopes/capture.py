"""Keeping a turn of conversation in the local scope."""

import re
from itertools import count

from okf_memory import limits
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import escape_markdown
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.secrets.source_files import redact_code
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, Write, open_write

CAPTURE_TYPE = "AgentMemory"
_MOST_CHARACTERS = 20_000
# The start of a line that would make a heading ("# a", "===", "---") or define a link ("[a]: b").
_BEFORE_BLOCK_MARKUP = r"^(?=[#=]|--|\[.*\]:)"


def capture_turn(memory: Memory, prompt: str, answer: str, actor: str) -> None:
    """Append a prompt and its answer to today's file. A full file is continued in DATE-2.md."""
    with open_write(memory, memory.bundle("local"), Author(actor)) as write:
        day = f"{write.moment:%Y-%m-%d}"
        turn = f"\n## {write.moment:%H:%M:%S} UTC\n\n{turn_text(prompt, answer)}"
        for part in count(1):
            path = _capture_path(day, part)
            earlier_text = write.read(path) or _new_file_text(write, day)
            text = earlier_text + turn
            if len(text.encode()) <= limits.CONCEPT_BYTES:
                write.put(path, text)
                return


def turn_text(prompt: str, answer: str) -> str:
    """A turn as Markdown, in which neither side's text is more than a quotation."""
    return f"**User:**\n\n{_quote(prompt)}\n**Agent:**\n\n{_quote(answer)}"


def _capture_path(day: str, part: int) -> str:
    if part == 1:
        return f"{CAPTURE_FOLDER}{day}.md"
    return f"{CAPTURE_FOLDER}{day}-{part}.md"


def _new_file_text(write: Write, day: str) -> str:
    fields = {
        "type": CAPTURE_TYPE,
        "title": f"Conversations of {day}",
        "description": "A record of what was said, not of what is true.",
        "generated": write.authorship,
    }
    return compose_concept(fields, "")


def _quote(text: str) -> str:
    """The text as a Markdown quotation, without its secrets and cut to the limit."""
    valid_text = text.encode(errors="replace").decode()
    kept = redact_code(valid_text)
    if len(kept) > _MOST_CHARACTERS:
        kept = f"{kept[:_MOST_CHARACTERS]} [cut]"
    lines = kept.splitlines() or [""]
    return "".join(_quote_line(line) for line in lines)


def _quote_line(line: str) -> str:
    """The line behind `> `, escaped so that it cannot pose as a heading, a turn or a link."""
    indent = line.removesuffix(line.lstrip(" \t"))
    escaped = re.sub(_BEFORE_BLOCK_MARKUP, r"\\", escape_markdown(line))
    return f"> {indent}{escaped}".rstrip() + "\n"
