"""Claude Code. Tests of what only it does use claude_harness.py directly."""

from claude_harness import Claude, trust_folder
from harnesses.harness import Harness
from scripted_model import tool


class ClaudeCode(Harness):
    client = "claude"
    install_flags = ()  # it is always set up

    def set_up(self, home, root):
        trust_folder(home, root)

    def run(self, folder, home, prompt, script, resume):
        args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__okf"]
        if resume:
            args.append("--continue")
        return Claude(self.new_home).run(folder, prompt, script, args=args, home=home)

    def read(self, path):
        return tool("Read", file_path=path)

    def write(self, path, content):
        return tool("Write", file_path=path, content=content)

    def edit(self, path, old, new):
        return tool("Edit", file_path=path, old_string=old, new_string=new)

    def shell(self, command):
        return tool("Bash", command=command)

    def our_tool(self, name, arguments):
        return tool(f"mcp__okf__{name}", **arguments)
