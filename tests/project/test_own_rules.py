"""This repository keeps to its own rules."""

import ast
import json
import re

import pytest

from okf_memory.mcp.workspace import Workspace
from support import ROOT, Project

PACKAGE = ROOT / "scripts" / "okf_memory"
# Each package may import only those in the rows below its own.
LAYERS = [
    {"launch", "newer_python"},
    {"cli", "agent_framework"},
    {"mcp", "hooks"},
    {"install"},
    {"importing", "viewer", "hub"},
    {"audit", "history", "scopes", "agents_md"},
    {"write", "clients"},
    {"search"},
    {"recall"},
    {"specs"},
    {"graph"},
    {"governance"},
    {"freshness", "checks"},
    {"store", "shell"},
    {"codebase"},
    {"dependencies", "requests", "secrets"},
    {"git", "disk"},
    {"format"},
    {"findings", "limits", "locations", "progress"},
    {"__init__", "__version__", "compiled_modules", "errors"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    upward = []
    for file in PACKAGE.rglob("*.py"):
        importer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        ours = {name.split(".")[1] for name in imports(file) if name.startswith("okf_memory.")}
        for imported in ours - {importer}:
            if LEVEL[imported] <= LEVEL[importer]:
                upward.append((file.relative_to(PACKAGE).as_posix(), imported))
    assert upward == []


def test_the_format_layer_does_no_io():
    used = {
        name.split(".")[0] for file in (PACKAGE / "format").glob("*.py") for name in imports(file)
    }
    assert not used & {"os", "pathlib", "shutil", "sqlite3", "subprocess"}


@pytest.mark.parametrize(
    "words", [["validate", "--strict", "--drift"], ["check"], ["agents", "lint", "--strict"]]
)
def test_our_own_memory_and_instructions_pass(words):
    assert Project(ROOT).okf(*words, status=None).status == 0


def test_the_code_keeps_the_checks_of_our_own_rules():
    findings = Project(ROOT).okf("check", "--rule", "offences", "--json").out
    assert json.loads(findings)["findings"] == []


def standing_cost():
    workspace = Workspace(None)
    pages = [ROOT / "skills/okf-memory/SKILL.md", *(ROOT / "commands").glob("*.md")]
    parts = [re.search("description: (.*)", page.read_text("utf-8"))[1] for page in pages]
    parts += [(ROOT / "templates/agents-block.md").read_text("utf-8"), workspace.instructions("")]
    return len("".join(parts) + json.dumps(workspace.listing(), separators=(",", ":")))


def test_the_standing_cost_and_the_skill_stay_small(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert standing_cost() < 10_000
    assert (ROOT / "skills/okf-memory/SKILL.md").read_text("utf-8").count("\n") < 150
