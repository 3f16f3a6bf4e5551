"""Hook events as Claude Code sends them, and a repository with one rule of each tier."""

import json
import shutil
import subprocess
import uuid

from snapshots import built_once

BASH = shutil.which("bash")  # found now, as some tests empty PATH
OLD_CODE = "function old(a) {\n  console.log(a)\n  return a\n}\n"


@built_once
def add_rules(project):
    for path in ("billing/ledger.py", "api/routes.py", "core/auth.py", "plain.py"):
        project.write(path, "def verify_token():\n    return 1\n")
    hold = "Billing is frozen for the audit."
    rule = "Routes return problem documents."
    fact = "Sessions are stateless tokens signed with rotating keys."
    for concept_id, tier, text, ref in [
        ("holds/billing", "hold", hold, "billing/"),
        ("rules/errors", "constraint", rule, "api/**/*.py"),
        ("decisions/sessions", "context", fact, "core/auth.py"),
    ]:
        options = "--governance", tier, "--desc", text, "--code-ref", ref
        project.okf("create", concept_id, *options, "--body", f"The {tier} in detail.")
    project.commit("rules")


@built_once
def add_checked_rules(project):
    """A rule for each kind of check, and code that has one old offence."""
    project.write("src/a.js", "const n = 1\n")
    project.write("src/old.js", OLD_CODE)
    project.write("lib/a.py", "# SPDX\nx = 1\n")
    project.write("api/a.py", "x = 1\n")
    project.write("docs/api.md", "The routes.\n")
    log = {"forbid": r"console\.log\(", "example": "console.log(x)"}
    fetch = {"forbid_code": "fetch($$$)", "example": "fetch(x)"}
    push = {"forbid_command": r"git push .*--force|cat \.env", "example": "git push --force"}
    writes = []
    for name, text, refs, check in [
        ("logging", "Log through the logger.", ["src/"], log),
        ("http", "Call servers with our client.", ["src/"], fetch),
        ("licence", "Each library file names its licence.", ["lib/"], {"require": "SPDX"}),
        ("docs", "Describe routes in the manual.", ["api/"], {"change_with": "docs/api.md"}),
        ("shell", "Never force a push, or print keys.", [], push),
    ]:
        fields = {"description": text, "code_refs": refs, "checks": [check]}
        writes.append({"op": "create", "concept_id": f"rules/{name}", **fields})
    project.okf("batch", "-", stdin=json.dumps(writes))
    project.commit("rules")


class Session:
    def __init__(self, project):
        self.project = project
        self.id = uuid.uuid4().hex

    def send(self, name, **fields):
        event = {"session_id": self.id, "cwd": str(self.project.root), "hook_event_name": name}
        out = self.project.okf("hook", stdin=json.dumps(event | fields)).out
        response = json.loads(out) if out else {}
        return response.pop("hookSpecificOutput", {}) | response

    def tool(self, name, tool, path, agent=None, **arguments):
        key = "notebook_path" if tool == "NotebookEdit" else "file_path"
        given = {key: str(self.project / path), **arguments}
        return self.send(name, tool_name=tool, tool_input=given, agent_id=agent)

    def read(self, path, **options):
        return self.tool("PreToolUse", "Read", path, **options)

    def edit(self, path, old="1", new="2", **options):
        return self.tool("PreToolUse", "Edit", path, old_string=old, new_string=new, **options)

    def write(self, path, content):
        """A Write that goes through."""
        self.project.write(path, content)
        return self.tool("PostToolUse", "Write", path, content=content)

    def before(self, command, tool="Bash"):
        """The answer to a command that is about to run."""
        self.call = {"tool_name": tool, "tool_input": {"command": command}}
        self.call["tool_use_id"] = uuid.uuid4().hex
        return self.send("PreToolUse", **self.call)

    def run(self, command):
        """Really run a command, and return the answer at the end of the latest call."""
        self.ran = subprocess.run(
            [BASH, "-c", command], cwd=self.project.root, input=b"", capture_output=True
        )
        event = "PostToolUseFailure" if self.ran.returncode else "PostToolUse"
        return self.send(event, **self.call)

    def bash(self, command):
        """The answer after a command about which nobody is asked."""
        assert self.before(command) == {}, command
        return self.run(command)

    def hidden(self, command):
        """A command that runs `command` from a script, where the hooks cannot read it."""
        script = self.project.root.parent / f"{uuid.uuid4().hex}.sh"
        script.write_text(command)
        return f"'{BASH}' '{script}'"

    def script(self, command):
        return self.bash(self.hidden(command))
