"""Findings, which the audit and the AGENTS.md lint report, and the rules that they break.

The rules themselves are in audit/rules.py and agents_md/lint/rule_table.py.
"""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
# An error always fails `okf validate`, a gate fails it with --strict, and a warning never does.
ValidateClass = Literal["error", "gate", "warning"]


class Rule(NamedTuple):
    """One kind of fault, and how much it matters."""

    id: str  # stable, as users and programs name it: "broken-link"
    severity: Severity | None  # in `okf check` or the lint; None if only `okf validate` reports it
    in_validate: ValidateClass = "warning"
    key: str = ""  # the frontmatter key at which `okf check` points if a finding has no line


class Finding(NamedTuple):
    """One place that breaks a rule."""

    rule: Rule
    message: str
    path: str = ""  # within the bundle; the lint reads a single file, and leaves this empty
    line: int = 0  # 0 for the file as a whole
    fix: str = ""  # empty if the message says what to do
    subject: str = ""  # the link, ref or words at fault, which tell it from others in its file

    def __str__(self) -> str:
        """For example "a.md:7: broken link to b.md; mend or remove it"."""
        place = self.path
        if self.line:
            place += f":{self.line}"
        if self.fix:
            return f"{place}: {self.message}; {self.fix}"
        return f"{place}: {self.message}"
