"""In the real Claude Code, the MCP tools read and write in the worktree that their caller is in."""

from dataclasses import dataclass

import pytest

from claude_harness import tool
from installing import copy_of_source, install
from support import Project


@dataclass
class Setup:
    project: Project
    prefix: str  # of our tools' names
    args: list

    def call(self, name, **arguments):
        return tool(f"{self.prefix}{name}", **arguments)

    def create(self, concept_id):
        return self.call("create", concept_id=concept_id, description=f"About {concept_id}.")

    def run(self, claude, script, *allowed, args=()):
        allow = ["EnterWorktree", "ExitWorktree", *(self.prefix + name for name in allowed)]
        args = [*self.args, *args, "--allowedTools", ",".join(allow)]
        return claude.run(self.project, "go", script, args=args, trust=self.project)

    def folders_with(self, name):
        files = self.project.root.rglob(f"{name}.md")
        return [file.parent.relative_to(self.project.root).as_posix() for file in files]


@pytest.fixture(params=["pack", "plugin"])
def setup(request, bare, tmp_path):
    if request.param == "pack":
        install(bare)
        made = Setup(bare, "mcp__okf__okf_", [])
    else:
        plugin = copy_of_source(tmp_path / "the plugin")
        # The pack's settings allow its read tools. For a plugin's, the user does.
        prefix = "mcp__plugin_okf-memory_okf__okf_"
        made = Setup(bare, prefix, ["--plugin-dir", plugin, "--allowedTools", f"{prefix}search"])
    bare.okf("init")
    bare.commit()
    return made


def test_the_tools_follow_the_agent_into_a_worktree_and_out(claude, setup):
    search = setup.call("search", query="inside")
    script = [
        tool("EnterWorktree", name="feat"),
        setup.create("inside"),
        search,
        setup.call("update", concept_id="inside", description="Not allowed."),
        tool("ExitWorktree", action="keep"),
        search,
        setup.create("outside"),
    ]
    result = setup.run(claude, script, "create")
    _, _, found, refused, _, not_found, _ = result.tool_results()
    assert setup.folders_with("inside") == [".claude/worktrees/feat/knowledge"]
    assert setup.folders_with("outside") == ["knowledge"]
    assert "About inside." in str(found)
    assert "About inside." not in str(not_found)
    # The hook granted nothing.
    assert refused["is_error"] and "permission" in str(refused)
    assert "_caller_folder" not in str(result.requests)


def test_two_subagents_at_once_each_write_in_their_own_worktree(claude, setup):
    options = {"prompt": "Do it", "run_in_background": False, "isolation": "worktree"}
    agents = [tool("Agent", description=name, **options) for name in ("One", "Two")]
    # Both ask for their first turn long before either's tool call is done.
    script = [agents, setup.create("one"), setup.create("two"), "ok", "ok", setup.create("parent")]
    setup.run(claude, script, "create")
    [one], [two] = setup.folders_with("one"), setup.folders_with("two")
    assert one.startswith(".claude/worktrees/") and two.startswith(".claude/worktrees/")
    assert one != two
    assert setup.folders_with("parent") == ["knowledge"]


def test_a_session_that_starts_in_a_worktree_can_leave_it(claude, setup):
    script = [setup.create("inside"), tool("ExitWorktree", action="keep"), setup.create("outside")]
    setup.run(claude, script, "create", args=["--worktree", "feat"])
    assert setup.folders_with("inside") == [".claude/worktrees/feat/knowledge"]
    assert setup.folders_with("outside") == ["knowledge"]
