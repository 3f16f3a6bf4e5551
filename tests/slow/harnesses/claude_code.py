"""Claude Code. Tests of what only it does use claude_harness.py directly."""

from claude_harness import Claude, environment_for, trust_folder
from harnesses.front_end import agree_with_claude_code, through_front_end
from harnesses.harness import Harness
from sandbox import isolated
from scripted_model import tool

_PERMISSIONS = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__okf"]


class ClaudeCode(Harness):
    client = "claude"
    install_flags = ()  # it is always set up

    def set_up(self, home, root):
        trust_folder(home, root)

    def run(self, folder, home, prompt, script, resume):
        args = [*_PERMISSIONS]
        if resume:
            args.append("--continue")
        return Claude(self.new_home).run(folder, prompt, script, args=args, home=home)

    def run_with_person(self, folder, home, prompt, script):
        command = [Claude(self.new_home).executable, "-p", "--verbose", *_PERMISSIONS]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-prompt-tool", "stdio"]
        command = through_front_end(agree_with_claude_code, [*command, prompt])
        return isolated(command, folder, home, environment_for(home), script=script)

    def read(self, path):
        return tool("Read", file_path=path)

    def write(self, path, content):
        return tool("Write", file_path=path, content=content)

    def edit(self, path, old, new):
        return tool("Edit", file_path=path, old_string=old, new_string=new)

    def shell(self, command):
        return tool("Bash", command=command)

    def delegate(self, prompt):
        return tool("Agent", description="Work", prompt=prompt, run_in_background=False)

    def our_tool(self, name, arguments):
        return tool(f"mcp__okf__{name}", **arguments)
