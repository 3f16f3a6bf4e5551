"""Gemini CLI."""

from harnesses.harness import Harness, write_file
from programs import from_npm
from sandbox import isolated
from scripted_model import tool

VERSION = "0.72.0"
_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
_ENVIRONMENT = {
    "GEMINI_API_KEY": "dummy",
    "GOOGLE_GEMINI_BASE_URL": "{mock}",
    "GEMINI_CLI_NO_RELAUNCH": "1",  # it would start a second time, with a larger heap
}


class Gemini(Harness):
    client = "gemini"

    def set_up(self, home, root):
        write_file(home / ".gemini/settings.json", _SETTINGS)
        write_file(home / ".gemini/trustedFolders.json", {str(root): "TRUST_FOLDER"})

    def run(self, folder, home, prompt, script, resume):
        command = [from_npm("@google/gemini-cli", VERSION) / ".bin/gemini"]
        command += ["--model", "gemini-2.5-flash", "--yolo", "--prompt", prompt]
        if resume:
            command += ["--resume", "latest"]
        return isolated(command, folder, home, _ENVIRONMENT, script=script)

    def read(self, path):
        return tool("read_file", file_path=path)

    def write(self, path, content):
        return tool("write_file", file_path=path, content=content)

    def edit(self, path, old, new):
        return tool("replace", file_path=path, old_string=old, new_string=new, instruction="Edit")

    def shell(self, command):
        return tool("run_shell_command", command=command)

    def delegate(self, prompt):
        return tool("invoke_agent", agent_name="generalist", prompt=prompt)

    def our_tool(self, name, arguments):
        return tool(f"mcp_okf_{name}", **arguments)
