"""Every rule, over one file."""

import os
import re

from okf_memory.agents_md.client_files import hiding_files
from okf_memory.agents_md.lint.aag_style import style_findings
from okf_memory.agents_md.lint.dead_commands import missing_targets
from okf_memory.agents_md.lint.dead_paths import dead_links, missing_paths
from okf_memory.agents_md.lint.findings import ERROR, Finding
from okf_memory.agents_md.lint.needless_rules import path_rules, repeated_rules
from okf_memory.agents_md.lint.passages import read_passages
from okf_memory.agents_md.managed_block import find_block
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.agents_md.token_budget import TokenStats, check_budget
from okf_memory.errors import Refusal
from okf_memory.format.text import BOM


def lint_text(
    text: str, file: str, budget: int | None, file_budget: int
) -> tuple[TokenStats, list[Finding]]:
    """`text` is the content of `file`, an absolute path."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix(BOM))
    findings: list[Finding] = []
    block, block_lines = None, range(1, 1)
    try:
        span = find_block(text)
    except Refusal as damage:
        span = None
        findings.append(Finding("AGT-008", ERROR, int(str(damage.details["line"])), str(damage)))
    if span:
        lines = text[span.start : span.end].split("\n")
        first = text.count("\n", 0, span.start) + 1
        block, block_lines = "\n".join(lines[1:-1]), range(first, first + len(lines))
        findings += style_findings(text, block, first + 1)
    stats, over_budget = check_budget(text, block, block_lines.start, budget, file_budget)
    passages = read_passages(text)
    own = [passage for passage in passages if passage.line not in block_lines]
    tree = ProjectFiles(os.path.realpath(os.path.dirname(file)))
    findings += [
        *over_budget,
        *(hiding_files(file) if os.path.basename(file) == "AGENTS.md" else ()),
        *dead_links(passages, tree),
        *missing_paths(own, tree),
        *missing_targets(own, tree),
        *repeated_rules(passages),
        *path_rules(own, tree),
    ]
    return stats, sorted(findings, key=lambda finding: (finding.severity != ERROR, finding.line))
