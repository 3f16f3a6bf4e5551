"""The Go tool's style rules, for a managed block written in its Agent Action Grammar (AAG)."""

import re
from collections.abc import Iterator

from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.block_text import BlockText
from okf_memory.agents_md.lint.passages import snippet_of
from okf_memory.findings import Finding
from okf_memory.format.code_blocks import without_code_blocks

# What shows that a block is in AAG: one of its headings, "- ON event(" or "ASSERT(".
_SIGN_OF_AAG = r"(?m)^#+ .*(?:RFC 2119|Behavioral Invariants)|^\s*- ON \w+\(|\bASSERT\("
# The heading of a list of rules, such as "## 1. Behavioral Invariants".
_RULES_HEADING = r"(?i)constraints|invariants|RFC 2119|^#+ 1\."
# The start of a rule as AAG wants it: "- MUST", "- **NEVER**" or "- !".
_OPENS_WITH_MODAL = r"(?i)- (?:\*\*)?(?:(?:MUST|NEVER|PREFER|ALWAYS|SHOULD|MAY)\b|!)"
_TOOL_NAME = "okf_|tool_"
# The section under a heading such as "## 0. Domain Codex", up to the next heading.
_CODEX_SECTION = r"(?ms)^#+ (?:0\. [^\n]*Codex|[^\n]*Domain Codex).*?(?=^#+ |\Z)"


def style_findings(text: str, block: BlockText) -> Iterator[Finding]:
    """The findings on the style of the file `text`. There are none unless its block is in AAG."""
    prose = without_code_blocks(block.text)
    if not re.search(_SIGN_OF_AAG, prose):
        return
    is_among_rules = False
    for number, line in enumerate(prose.split("\n"), block.begin_line + 1):
        if line.startswith("#"):
            is_among_rules = bool(re.search(_RULES_HEADING, line))
        yield from _line_findings(line, number, is_among_rules)
    # The codex belongs to the style too, though it stands above the markers.
    codex = re.search(_CODEX_SECTION, text)
    if codex and "mermaid" not in codex.group().lower():
        message = "The codex does not ask for Mermaid diagrams. Add a FORMAT rule that does."
        heading_line = text.count("\n", 0, codex.start()) + 1
        yield Finding(rule_table.NO_MERMAID, message, line=heading_line)


def _line_findings(line: str, number: int, is_among_rules: bool) -> Iterator[Finding]:
    snippet = snippet_of(line)
    # Headings and quotations pass, as the Go tool's own heading and credit are not ASCII.
    if not line.isascii() and not line.startswith(("#", ">")):
        message = "AAG is written in ASCII. Replace the other characters, as with => or --."
        yield Finding(rule_table.NOT_ASCII, message, line=number, subject=snippet)
    if is_among_rules and line.startswith("- ") and not re.match(_OPENS_WITH_MODAL, line):
        message = "Open this rule with MUST, NEVER, PREFER, ALWAYS, SHOULD, MAY or !."
        yield Finding(rule_table.NO_MODAL_VERB, message, line=number, subject=snippet)
    if re.search(_TOOL_NAME, line) and line.count("(") > line.count(")"):
        message = "Close this tool call's parenthesis."
        yield Finding(rule_table.UNCLOSED_CALL, message, line=number, subject=snippet)
