"""Every rule of `okf check` and `okf validate`. docs/freshness.md lists those of `check`.

`check` ranks its findings in the order of this table, so the most pressing rule comes first.
"""

from okf_memory.findings import Rule, Severity, ValidateClass

# The rules that `check` reports, by id and in order. `_rule` fills it.
CHECK_RULES: dict[str, Rule] = {}


def _rule(
    rule_id: str, *, check: Severity | None, validate: ValidateClass = "warning", key: str = ""
) -> Rule:
    """Declare a rule, with its severity in `check` and its class in `validate`."""
    rule = Rule(rule_id, check, validate, key)
    if check:
        CHECK_RULES[rule_id] = rule
    return rule


# An error fails `check`.
SECRET = _rule("secret", check="error", validate="gate")
CONFLICT = _rule("conflict", check="error", validate="error")
UNREADABLE = _rule("unreadable", check="error", validate="error")
NO_TYPE = _rule("no-type", check="error", validate="error")
BROKEN = _rule("broken", check="error", key="code_refs")
EXPIRED = _rule("expired", check="error", key="stale_after")
BAD_TIER = _rule("bad-tier", check="error", validate="gate", key="governance")
BAD_REF = _rule("bad-ref", check="error", validate="gate", key="code_refs")
BAD_CHECK = _rule("bad-check", check="error", validate="gate", key="x-okf-checks")
BAD_SUCCESSOR = _rule("bad-successor", check="error", validate="error", key="superseded_by")

SUSPECT = _rule("suspect", check="warning", key="code_refs")
SLIP = _rule("slip", check="warning")
IDLE_RULE = _rule("idle-rule", check="warning", key="governance")
CONTRADICTION = _rule("contradiction", check="warning", key="description")
MOVED_REF = _rule("moved-ref", check="warning", key="code_refs")
DEAD_REF = _rule("dead-ref", check="warning", key="code_refs")
OUTSIDE_PACKAGE = _rule("outside-package", check="warning", key="code_refs")
BROKEN_LINK = _rule("broken-link", check="warning", validate="gate")
# The format's specification has no wikilinks, so a dead one fails no gate.
BROKEN_WIKILINK = BROKEN_LINK._replace(in_validate="warning")
CUT_SHORT = _rule("cut-short", check="warning")
DUPLICATE = _rule("duplicate", check="warning", key="description")
MERGED_TEXT = _rule("merged-text", check="warning")
HISTORY = _rule("history", check="warning")
BAD_ENTRY = _rule("bad-entry", check="warning")
BAD_AXIOM = _rule("bad-axiom", check="warning")
UNDECLARED_RELATION = _rule("undeclared-relation", check="warning")

CHANGED = _rule("changed", check="note", key="code_refs")
OFFENCES = _rule("offences", check="note", key="x-okf-checks")
UNBOUND = _rule("unbound", check="note")
TIMESTAMP = _rule("timestamp", check="note")
UNCOVERED = _rule("uncovered", check="note")
OVERSIZED = _rule("oversized", check="note")
ORPHAN = _rule("orphan", check="note", validate="gate")

# Matters of form alone, which `check` leaves to `validate`.
LEGACY = _rule("legacy", check=None, validate="gate")
BAD_FIELD = _rule("bad-field", check=None, validate="gate")
ODD_VALUE = _rule("odd-value", check=None)
RESERVED_SHAPE = _rule("reserved-shape", check=None)
SKIPPED = _rule("skipped", check=None)
INDEX_DRIFT = _rule("index-drift", check=None)
