"""The hook before an edit of a file that many checks govern."""

import json
import shutil

from processes import Run, interleaved, milliseconds
from report import Target, print_table
from repository import ROOT, Repository

UNGOVERNED = "`okf hook`, ungoverned edit"
TEXT, CODE = "`okf hook`, edit under 20 text checks", "`okf hook`, edit under 20 code checks"
_RULES = 20
_SIZE = 1_000
_SOURCE = ROOT / "scripts/okf_memory/checks/engine.py"
_FILES = {UNGOVERNED: "checked/free.py", TEXT: "checked/text/a.py", CODE: "checked/code/a.py"}
# The file has the first few, so that it must be parsed, and has old offences.
_CALLS = ["sorted", "filter", "list", *(f"banned_{number}" for number in range(_RULES - 3))]


def checked_edit(repositories: list[Repository], rounds: int) -> list[Target]:
    repository = next((each for each in repositories if each.size == _SIZE), None)
    if repository is None:
        return []
    _add_rules(repository)
    for path in (_FILES[TEXT], _FILES[CODE]):
        _insist_that_checks_run(repository, path)
    cases = {name: lambda n, path=path: _edit(repository, path) for name, path in _FILES.items()}
    ms = interleaved(cases, rounds)
    shutil.rmtree(repository.root / "checked")
    repository.restore()
    print_table(["Checks at an edit, ms", f"{_SIZE:,}"], ([name, ms[name]] for name in ms))
    return [
        Target(f"{name}: ungoverned edits", ms[name] / ms[UNGOVERNED], bound)
        for name, bound in {TEXT: 1.5, CODE: 2.5}.items()
    ]


def _add_rules(repository: Repository) -> None:
    """Make a rule for each check, and have the agent see them all."""
    for path in _FILES.values():
        (repository.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(_SOURCE, repository.root / path)
    writes = []
    for call in _CALLS:
        patterns = {"text": {"forbid": rf"\b{call}\("}, "code": {"forbid_code": f"{call}($$$)"}}
        for kind, pattern in patterns.items():
            write = {"op": "create", "concept_id": f"{kind}/{call}", "allow_duplicate": True}
            write |= {"description": f"Do not call {call}.", "code_refs": [f"checked/{kind}/"]}
            writes.append(write | {"checks": [pattern | {"example": f"{call}(x)"}]})
    repository.run(*repository.okf("batch", "-"), stdin=json.dumps(writes))
    for path in _FILES.values():
        repository.run(*repository.okf("hook"), stdin=_event(repository, "Read", path))


def _insist_that_checks_run(repository: Repository, path: str) -> None:
    """Exit unless an offence is found. A hook that fails, or has no parser yet, is quick too."""
    event = _event(repository, "Edit", path, "banned_0(x)\ndef check_edits(")
    milliseconds(Run(repository.okf("hook"), repository.root, event, expected="breaks forbid"))


def _edit(repository: Repository, path: str) -> Run:
    return Run(repository.okf("hook"), repository.root, _event(repository, "Edit", path))


def _event(repository: Repository, tool: str, path: str, new: str = "def check_each(") -> str:
    arguments = {"file_path": str(repository.root / path)}
    arguments |= {"old_string": "def check_edits(", "new_string": new}
    event = {"hook_event_name": "PreToolUse", "session_id": "checks", "cwd": str(repository.root)}
    return json.dumps({**event, "tool_name": tool, "tool_input": arguments})
