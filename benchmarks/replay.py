"""Replay real commits through `okf guard`, with checks for rules from each project's AGENTS.md."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from drift import checkout
from report import Target, print_table

OKF = Path(__file__).parent.parent / "scripts" / "okf.py"
LABELS = Path(__file__).parent / "labels"


class Rule(TypedDict):
    id: str
    description: str
    code_refs: list[str]
    checks: list[dict[str, str]]
    mends: NotRequired[str]  # the rule that this one replaced after the first run


class History(TypedDict):
    repo: str  # on GitHub
    earlier: NotRequired[str]  # the commits from here to `base` are a second sample
    base: str  # the rules were written from its AGENTS.md
    last: str
    rules: list[Rule]


class Failure(NamedTuple):
    """One rule that one commit fails."""

    repo: str
    commit: str
    rule: str


def replay(work: Path) -> list[Target]:
    histories: list[History] = json.loads((LABELS / "replay-rules.json").read_bytes())
    real = _labelled_real()
    rows = []
    later: list[Failure] = []
    earlier: list[Failure] = []
    for history in histories:
        failures = _failures_in(work, history, history["base"], history["last"])
        rows.append(_row(history["repo"], failures, real))
        later += failures
        if "earlier" in history:
            earlier += _failures_in(work, history, history["earlier"], history["base"])
    rows += [_row("All", later, real), _row("Earlier commits", earlier, real)]
    print_table(["Repository", "Failures", "Real offences"], rows)
    targets = []
    for name, failures in (("later", later), ("earlier", earlier)):
        percent = 100 * len(real.intersection(failures)) / len(failures)
        what = f"Failures in {name} commits that are real offences"
        targets.append(Target(what, percent, 90, "%", at_least=True))
    return targets


def _labelled_real() -> set[Failure]:
    """The failures that are labelled as real offences. One with no label counts as false."""
    real = set()
    for line in (LABELS / "replay-verdicts.jsonl").read_bytes().splitlines():
        verdict = json.loads(line)
        if verdict["real"]:
            real.add(Failure(verdict["repo"], verdict["commit"], verdict["rule"]))
    return real


def _row(name: str, failures: list[Failure], real: set[Failure]) -> list[str]:
    return [name, str(len(failures)), str(len(real.intersection(failures)))]


def _failures_in(work: Path, history: History, start: str, end: str) -> list[Failure]:
    """Commit the rules at `start`, and then judge each later commit as a change on top of them."""
    root = checkout(work, history["repo"], start)
    _okf(root, "init")
    replaced = {rule.get("mends") for rule in history["rules"]}
    for rule in history["rules"]:
        if rule["id"] not in replaced:
            _write_rule(root, rule)
    _git(root, "add", "-A")
    _git(root, "commit", "-q", "-m", "Add the rules")
    failures = []
    for commit in _git(root, "rev-list", "--first-parent", "--reverse", f"{start}..{end}").split():
        _git(root, "restore", "--source", commit, "--staged", "--worktree", ".", ":!knowledge")
        _git(root, "commit", "-q", "--allow-empty", "-m", commit)
        report = json.loads(_okf(root, "guard", "--base", "HEAD^", "--json"))
        for violation in report["violations"]:
            failure = Failure(history["repo"], commit[:10], violation["address"])
            places = [f"{place['file']}:{place['line']}" for place in violation["places"]]
            print(*failure, *places, file=sys.stderr)
            failures.append(failure)
    return failures


def _write_rule(root: Path, rule: Rule) -> None:
    words = ["create", rule["id"], "--desc", rule["description"]]
    for ref in rule["code_refs"]:
        words += ["--code-ref", ref]
    for check in rule["checks"]:
        for key, value in check.items():
            words += [f"--{key.replace('_', '-')}", value]
    _okf(root, *words)


def _git(folder: Path, *words: str) -> str:
    command = ["git", "-c", "user.name=Replay", "-c", "user.email=replay@example.com", *words]
    return subprocess.check_output(command, cwd=folder, text=True)


def _okf(root: Path, *words: str) -> str:
    command = [sys.executable, str(OKF), *words]
    result = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True)
    if words[0] != "guard":  # which exits with 1 when it finds an offence
        result.check_returncode()
    return result.stdout
