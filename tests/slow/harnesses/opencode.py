"""OpenCode, whose tools for editing depend on the model."""

import json
import shutil

from harnesses.harness import Harness, write_file
from programs import from_npm
from sandbox import isolated
from scripted_model import tool

VERSION = "1.19.5"
_OFFLINE = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    # Before it loads a plugin, it tries for over a minute to fetch a package that ours never uses.
    "npm_config_offline": "true",
}


class OpenCode(Harness):
    client = "opencode"
    provider, model = "anthropic", "claude-sonnet-4"

    def set_up(self, home, root):
        settings = {"model": f"{self.provider}/{self.model}", "snapshot": False}
        write_file(home / ".config/opencode/opencode.json", settings)

    def run(self, folder, home, prompt, script, resume):
        modules = from_npm("opencode-ai", VERSION)
        # The package's install script does no more than put this file on PATH.
        builds = modules.glob("opencode-linux-*/bin/opencode")
        command = [min(builds, key=lambda path: len(str(path))), "run", prompt]
        if resume:
            command.append("--continue")
        # It can end with a lock still held, which its next start would respect for a minute.
        shutil.rmtree(home / ".local/state/opencode/locks", ignore_errors=True)
        options = {"baseURL": "{mock}/v1", "apiKey": "dummy"}
        providers = {self.provider: {"options": options, "models": {self.model: {}}}}
        environment = {**_OFFLINE, "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": providers})}
        return isolated(command, folder, home, environment, script=script)

    def read(self, path):
        return tool("read", filePath=path)

    def write(self, path, content):
        return tool("write", filePath=path, content=content)

    def edit(self, path, old, new):
        return tool("edit", filePath=path, oldString=old, newString=new)

    def shell(self, command):
        return tool("bash", command=command, description="Run")

    def delegate(self, prompt):
        return tool("task", description="Work", prompt=prompt, subagent_type="general")

    def our_tool(self, name, arguments):
        return tool(f"okf_{name}", **arguments)


class OpenCodeWithGpt(OpenCode):
    has_patches = True
    provider, model = "openai", "gpt-5.4"

    def patch(self, text):
        return tool("apply_patch", patchText=text)
