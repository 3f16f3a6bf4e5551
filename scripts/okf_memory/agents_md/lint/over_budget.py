"""Whether a file, or its managed block, costs more tokens than its budget."""

from typing import TypedDict

from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.block_text import BlockText
from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.clients.codex import AGENTS_MD_BYTES
from okf_memory.findings import Finding
from okf_memory.requests.agents import BLOCK_TOKENS, LintOptions

_ADVICE = "Keep the rules that every task needs, and move the rest into concepts."


class TokenStats(TypedDict):
    """A file's size in tokens, with the Go tool's keys."""

    estimated_tokens: int  # of the managed block, or of a file that has none
    total_tokens: int  # of the whole file
    budget_limit: int  # the budget for `estimated_tokens`
    budget_exceeded: bool  # any budget


def check_budget(
    text: str, name: str, block: BlockText | None, options: LintOptions
) -> tuple[TokenStats, list[Finding]]:
    """The size of the file `name` that holds `text`, and a finding for each budget it exceeds.

    `--file-budget` bounds the file, and `--budget` its managed block. As in the Go tool, a
    `--budget` given for a file with no block bounds that whole file instead.
    """
    total = estimate_tokens(text)
    is_over_file_budget = total > options.file_budget
    findings = []
    if block:
        counted = estimate_tokens(block.text)
        limit = options.budget or BLOCK_TOKENS
        if counted > limit:
            message = _over_budget_message("managed block", counted, limit)
            findings.append(Finding(rule_table.BLOCK_OVER_BUDGET, message, line=block.begin_line))
    elif options.budget:
        counted = total
        limit = options.budget
        is_over_file_budget = False  # the given budget has taken its place
        if counted > limit:
            message = _over_budget_message("file", counted, limit)
            findings.append(Finding(rule_table.BLOCK_OVER_BUDGET, message, line=1))
    else:
        counted = total
        limit = options.file_budget

    size = len(text.encode())
    if size > AGENTS_MD_BYTES and name not in CLAUDE_MD_FILES:
        findings.append(_cut_off_finding(size, is_over_file_budget))
    elif is_over_file_budget:
        message = _over_budget_message("file", total, options.file_budget)
        findings.append(Finding(rule_table.FILE_OVER_BUDGET, message, line=1))
    stats: TokenStats = {
        "estimated_tokens": counted,
        "total_tokens": total,
        "budget_limit": limit,
        "budget_exceeded": counted > limit or is_over_file_budget,
    }
    return stats, findings


def _over_budget_message(part: str, tokens: int, budget: int) -> str:
    return f"The {part} is about {tokens:,} tokens, over its budget of {budget:,}. {_ADVICE}"


def _cut_off_finding(size: int, is_over_file_budget: bool) -> Finding:
    """The finding on a file too long for Codex. It only warns if the user allowed that much."""
    message = f"The file is {size:,} bytes, and Codex reads only the first {AGENTS_MD_BYTES:,}."
    rule = rule_table.FILE_OVER_BUDGET
    if is_over_file_budget:
        rule = rule_table.FILE_OVER_BUDGET_AND_CUT_OFF
    return Finding(rule, f"{message} {_ADVICE}", line=1)
