import re

from okf_memory.audit.rules import CHECK_RULES
from support import ROOT


def documented_severities():
    text = (ROOT / "docs/freshness.md").read_text("utf-8")
    severities = {}
    for severity, cell in re.findall(r"(?m)^\| (error|warning|note) \| ([^|]+) \|", text):
        for rule_id in re.findall("`(.+?)`", cell):
            severities[rule_id] = severity
    return severities


def test_the_docs_list_the_rules_of_check():
    documented = documented_severities()
    assert documented == {rule.id: rule.severity for rule in CHECK_RULES.values()}


def test_errors_rank_first_and_notes_last():
    severities = [rule.severity for rule in CHECK_RULES.values()]
    assert severities == sorted(severities, key=["error", "warning", "note"].index)
