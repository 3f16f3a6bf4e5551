import importlib
import os
import re
import subprocess
import sys

import pytest

from hook_events import Session
from installing import install
from okf_memory.cli.catalog import COMMANDS
from okf_memory.cli.parser import Parser
from okf_memory.format.links import find_links, is_external
from okf_memory.mcp.tool_arguments import input_schema
from okf_memory.mcp.tools import TOOLS
from support import ROOT

PAGES = [ROOT / "CHANGELOG.md", ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PACK = [*(ROOT / "skills").rglob("*.md"), *(ROOT / "commands").glob("*.md")]


def read(path):
    return (ROOT / path).read_text("utf-8")


def flags_of(command):
    module = importlib.import_module(
        f"okf_memory.cli.commands.{command.replace('import', 'import_')}"
    )
    parser = Parser(command, COMMANDS[command])
    module.add_arguments(parser)
    return [action.option_strings for action in parser._actions if action.option_strings]


def commands_shown(page):
    """Commands in code spans and code blocks. A line of prose may start with "okf" too."""
    text = read(page).replace("\\\n", " ")
    blocks = "".join(re.findall(r"```\w*\n(.*?)```", text, re.DOTALL))
    in_spans = re.findall(r"`okf ([a-z]+)\b([^`\n]*)", text)
    in_blocks = re.findall(r"(?m)^(?:\$ )?okf ([a-z]+)\b([^`\n]*)", blocks)
    return in_spans + in_blocks


def steps_in(text):
    """Each command of the page's console blocks, with the output shown for it."""
    sessions = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)


def assert_shown(output, shown):
    pattern = ".*".join(map(re.escape, shown.strip().split("...")))
    assert re.fullmatch(pattern, output.strip(), re.DOTALL), (shown, output)


def run_step(folder, command, shown):
    [alias] = re.findall(r"(?m)^alias okf=.*", read("docs/tutorial.md"))
    alias = alias.replace("python3", f"'{sys.executable}'")
    script = f'cd "{ROOT}"\n{alias}\ncd "{folder.root}"\nexec 2>&1\n{command}'
    done = subprocess.run(["sh", "-c", script], cwd=folder.root, capture_output=True, text=True)
    assert_shown(done.stdout, shown)


@pytest.mark.skipif(os.name == "nt", reason="the tutorial is written for a POSIX shell")
def test_the_tutorial_runs_as_written(folder):
    steps = steps_in(read("docs/tutorial.md"))
    assert len(steps) > 15
    for step in steps:
        run_step(folder, *step)


@pytest.mark.skipif(os.name == "nt", reason="the README is written for a POSIX shell")
def test_the_readme_opens_with_a_rule_being_enforced(repo):
    install(repo)
    opening, _, _ = read("README.md").partition("\n## ")
    create, guard = steps_in(opening)
    [at_the_edit] = re.findall(r"```text\n(.*?)```", opening, re.DOTALL)
    repo.write("src/pay.js", "function pay(card) {\n}\n")
    repo.commit()
    run_step(repo, *create)
    repo.commit()

    offending = "function pay(card) {\n  console.log(card);\n}\n"
    session = Session(repo)
    session.read("src/pay.js")
    answer = session.tool("PreToolUse", "Write", "src/pay.js", content=offending)
    assert answer["permissionDecision"] == "deny"
    assert_shown(answer["permissionDecisionReason"], at_the_edit)

    repo.git("switch", "-qc", "work")
    repo.write("src/pay.js", offending)
    repo.commit()
    run_step(repo, *guard)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_command_and_flag(command):
    reference = read("docs/cli.md")
    assert re.search(rf"\| `okf {command}[ `]", reference)
    if command != "bootstrap":
        assert [f for f in flags_of(command) if not any(name in reference for name in f)] == []


@pytest.mark.parametrize("name", TOOLS)
def test_the_reference_has_every_tool_and_argument(name):
    reference = read("docs/mcp.md")
    assert [
        word for word in [name, *input_schema(TOOLS[name])["properties"]] if word not in reference
    ] == []


@pytest.mark.parametrize("page", PAGES + PACK, ids=lambda page: page.name)
def test_every_command_shown_exists_with_its_flags(page):
    for command, rest in commands_shown(page):
        assert command in COMMANDS
        known = {name for names in flags_of(command) for name in names}
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= known, (command, rest)


@pytest.mark.parametrize("page", PAGES + PACK, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link, _, _ in find_links(read(page)):
        if link.kind == "markdown" and not is_external(link.href):
            path, _, anchor = link.href.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            headings = re.findall(r"(?m)^#+ (.*)", read(target)) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert not anchor or anchor in slugs, link
