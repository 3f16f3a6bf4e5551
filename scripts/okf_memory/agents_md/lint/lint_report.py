"""`okf agents lint` and `okf agents check`: run every rule over one file, and report."""

import os
import re
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from okf_memory.agents_md.agents_file import AGENTS_MD, instructions_in, read_instructions
from okf_memory.agents_md.linking import LinkStatus, link_statuses
from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.aag_style import style_findings
from okf_memory.agents_md.lint.block_text import BlockText, read_block
from okf_memory.agents_md.lint.dead_commands import dead_command_findings
from okf_memory.agents_md.lint.dead_imports import dead_import_findings
from okf_memory.agents_md.lint.dead_paths import dead_link_findings, missing_path_findings
from okf_memory.agents_md.lint.hiding_files import hiding_file_findings
from okf_memory.agents_md.lint.needless_rules import path_rule_findings, repeated_rule_findings
from okf_memory.agents_md.lint.over_budget import TokenStats, check_budget
from okf_memory.agents_md.lint.passages import read_passages
from okf_memory.agents_md.managed_block import DamagedBlock
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.findings import Finding, Severity
from okf_memory.format.text import BOM
from okf_memory.locations import display_path
from okf_memory.requests.agents import LintOptions


class LintEntry(TypedDict):
    """A finding as JSON, with the Go tool's keys."""

    rule_id: str
    severity: Severity
    line: int
    message: str
    snippet: NotRequired[str]


class LintReport(TypedDict):
    """The result of `lint` or `lint_with_links`, with the Go tool's keys."""

    path: str
    passed: bool
    error_count: int
    warn_count: int
    findings: list[LintEntry]
    token_stats: TokenStats
    links: NotRequired[list[LinkStatus]]  # only from `lint_with_links`


def lint(path: str, options: LintOptions) -> LintReport:
    """Lint the file at `path`, or that folder's instructions. Errors come first, each by line."""
    if os.path.isdir(path):
        path = instructions_in(path)
    file = os.path.abspath(path)
    text = read_instructions(file).removeprefix(BOM)
    text = re.sub(r"\r\n?", "\n", text)
    findings, token_stats = _run_all_rules(text, file, options)

    findings.sort(key=lambda finding: finding.line)
    errors = [finding for finding in findings if finding.rule.severity == "error"]
    warnings = [finding for finding in findings if finding.rule.severity != "error"]
    passed = not errors
    if options.strict and warnings:
        passed = False
    return {
        "path": display_path(file),
        "passed": passed,
        "error_count": len(errors),
        "warn_count": len(warnings),
        "findings": [_as_json(finding) for finding in errors + warnings],
        "token_stats": token_stats,
    }


def lint_with_links(root: str, options: LintOptions) -> LintReport:
    """Lint the instructions in the folder `root`, and fail too if a client's symlink strays.

    A project need not have every client's file.
    """
    file = instructions_in(root)
    report = lint(file, options)
    links = []
    if os.path.basename(file) == AGENTS_MD:
        links = [status for status in link_statuses(root) if status["exists"]]
    if any(status["is_symlink"] and not status["is_valid"] for status in links):
        report["passed"] = False
    report["links"] = links
    return report


def _run_all_rules(text: str, file: str, options: LintOptions) -> tuple[list[Finding], TokenStats]:
    """The findings on `text`, and its size. `file` is the absolute path that it was read from."""
    findings = []
    try:
        block = read_block(text)
    except DamagedBlock as damage:
        block = None
        findings.append(Finding(rule_table.DAMAGED_BLOCK, str(damage), line=damage.line))
    if block:
        findings += style_findings(text, block)
    token_stats, over_budget = check_budget(text, os.path.basename(file), block, options)
    findings += over_budget
    if os.path.basename(file) == AGENTS_MD:
        findings += hiding_file_findings(file)
    findings += _passage_findings(text, file, block)
    return findings, token_stats


def _passage_findings(text: str, file: str, block: BlockText | None) -> Iterator[Finding]:
    folder = os.path.realpath(os.path.dirname(file))
    file = os.path.join(folder, os.path.basename(file))
    if os.path.basename(folder) == ".claude":
        folder = os.path.dirname(folder)  # which is what a file in there speaks of
    project = ProjectFiles(folder)
    passages = read_passages(text)
    # The paths and commands in the managed block are ours, and not the author's to mend.
    outside_block = passages
    if block:
        outside_block = [passage for passage in passages if not block.has_line(passage.line)]
    yield from dead_link_findings(passages, file, project)
    yield from dead_import_findings(file, project)
    yield from missing_path_findings(outside_block, project)
    yield from dead_command_findings(outside_block, project)
    yield from repeated_rule_findings(passages)
    yield from path_rule_findings(outside_block, project)


def _as_json(finding: Finding) -> LintEntry:
    assert finding.rule.severity  # every rule of the lint has one
    entry: LintEntry = {
        "rule_id": finding.rule.id,
        "severity": finding.rule.severity,
        "line": finding.line,
        "message": finding.message,
    }
    if finding.subject:
        entry["snippet"] = finding.subject
    return entry
