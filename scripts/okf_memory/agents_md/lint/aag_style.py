"""The Go tool's style rules, for a managed block written in its Agent Action Grammar."""

import re
from collections.abc import Iterator

from okf_memory.agents_md.lint.findings import ERROR, Finding
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.text import one_line

_IN_THE_STYLE = r"(?m)^#+ .*(?:RFC 2119|Behavioral Invariants)|^\s*- ON \w+\(|\bASSERT\("
_RULES_HEADING = r"(?i)constraints|invariants|RFC 2119|^#+ 1\."
_MODAL = r"(?i)- (?:\*\*)?(?:(?:MUST|NEVER|PREFER|ALWAYS|SHOULD|MAY)\b|!)"
_CODEX = r"(?ms)^#+ (?:0\. [^\n]*Codex|[^\n]*Domain Codex).*?(?=^#+ |\Z)"


def style_findings(text: str, block: str, first_line: int) -> Iterator[Finding]:
    prose = without_code_blocks(block)
    if not re.search(_IN_THE_STYLE, prose):
        return
    among_rules = None
    for number, line in enumerate(prose.split("\n"), first_line):
        snippet = one_line(line, 100)
        if line.startswith("#"):
            among_rules = re.search(_RULES_HEADING, line)
        # The Go tool's own heading and credit hold an emoji and a dash.
        if not line.isascii() and not line.startswith(("#", ">")):
            message = "AAG is written in ASCII. Replace the other characters, as with => or --."
            yield Finding("AAG-001", ERROR, number, message, snippet)
        if among_rules and line.startswith("- ") and not re.match(_MODAL, line):
            message = "Open this rule with MUST, NEVER, PREFER, ALWAYS, SHOULD, MAY or !."
            yield Finding("AAG-002", ERROR, number, message, snippet)
        if re.search("okf_|tool_", line) and line.count("(") > line.count(")"):
            yield Finding("AAG-003", ERROR, number, "Close this tool call's parenthesis.", snippet)
    # The codex belongs to the style too, though it stands above the markers.
    codex = re.search(_CODEX, text)
    if codex and "mermaid" not in codex[0].lower():
        message = "The codex does not ask for Mermaid diagrams. Add a FORMAT rule that does."
        yield Finding("AAG-004", ERROR, text.count("\n", 0, codex.start()) + 1, message)
