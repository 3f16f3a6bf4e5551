"""How many tokens a file costs in every conversation."""

import math
import re
import unicodedata
from typing import NamedTuple

from okf_memory.agents_md.lint.findings import ERROR, WARNING, Finding
from okf_memory.format.text import BOM

BLOCK_TOKENS = 400
FILE_TOKENS = 5_000
CODEX_BYTES = 32 * 1024

_CJK = "[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]"


class TokenStats(NamedTuple):
    estimated_tokens: int
    total_tokens: int
    budget_limit: int
    budget_exceeded: bool


def estimate_tokens(text: str) -> int:
    """The Go tool's estimate for ASCII. Other scripts count by character, where it counts bytes."""
    text = re.sub(r"(?<![ \t\r])[ \t\r]+\n", "\n", text.removeprefix(BOM)).strip()
    text = unicodedata.normalize("NFC", text)
    narrow = len(text.encode("ascii", "ignore"))
    wide = len(re.findall(_CJK, text))
    by_character = narrow / 4 + wide * 3 / 4 + (len(text) - narrow - wide) / 3
    return max(math.ceil(by_character), len(text.split()) * 6 // 5)


def check_budget(
    text: str, block: str | None, block_line: int, budget: int | None, file_budget: int
) -> tuple[TokenStats, list[Finding]]:
    """`budget` bounds the managed block or, as in the Go tool, a file that has none."""
    total = estimate_tokens(text)
    counted = total if block is None else estimate_tokens(block)
    limit = budget or (file_budget if block is None else BLOCK_TOKENS)
    budget_is_for_file = block is None and budget is not None
    advice = "Keep the rules that every task needs, and move the rest into concepts."
    findings = []
    if counted > limit and (block is not None or budget_is_for_file):
        part = "file" if block is None else "managed block"
        message = f"The {part} is about {counted:,} tokens, over its budget of {limit:,}."
        findings.append(Finding("AAG-005", ERROR, block_line, f"{message} {advice}"))
    if (size := len(text.encode())) > CODEX_BYTES:
        message = f"The file is {size:,} bytes, and Codex reads only the first {CODEX_BYTES:,}."
        severity = WARNING if budget_is_for_file or file_budget >= total else ERROR
        findings.append(Finding("AGT-001", severity, 1, f"{message} {advice}"))
    elif total > file_budget and not budget_is_for_file:
        message = f"The file is about {total:,} tokens, over its budget of {file_budget:,}."
        findings.append(Finding("AGT-001", WARNING, 1, f"{message} {advice}"))
    exceeded = counted > limit or (total > file_budget and not budget_is_for_file)
    return TokenStats(counted, total, limit, exceeded), findings
