"""Copilot CLI, whose tools for editing depend on the model."""

from typing import ClassVar

from harnesses.front_end import agree_with_copilot, through_front_end
from harnesses.harness import Harness, write_file
from programs import TOOLS, from_npm
from sandbox import isolated
from scripted_model import text_tool, tool

VERSION = "1.0.102"


def _command():
    return [from_npm("@github/copilot", VERSION) / ".bin/copilot", "--allow-all-tools"]


class Copilot(Harness):
    client = "copilot"
    provider: ClassVar = {
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": "{mock}",
        "COPILOT_MODEL": "claude-sonnet-4",
    }

    def set_up(self, home, root):
        write_file(home / ".copilot/config.json", {"trustedFolders": [str(root)]})

    def run(self, folder, home, prompt, script, resume):
        command = [*_command(), "--prompt", prompt]
        if resume:
            command.append("--continue")
        return isolated(command, folder, home, self._environment(), script=script)

    def run_with_person(self, folder, home, prompt, script):
        command = through_front_end(agree_with_copilot, [*_command(), "--interactive", prompt])
        return isolated(command, folder, home, self._environment(), script=script)

    def _environment(self):
        return {
            **self.provider,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_OFFLINE": "true",
            # It would unpack 230 MB into each new home.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / f"copilot-{VERSION}" / "unpacked"),
        }

    def read(self, path):
        return tool("view", path=path)

    def write(self, path, content):
        return tool("create", path=path, file_text=content)

    def edit(self, path, old, new):
        return tool("edit", path=path, old_str=old, new_str=new)

    def shell(self, command):
        return tool("bash", command=command, description="Run")

    def delegate(self, prompt):
        return tool(
            "task",
            name="work",
            description="Work",
            prompt=prompt,
            agent_type="general-purpose",
            mode="sync",
        )

    def our_tool(self, name, arguments):
        return tool(f"okf-{name}", **arguments)


class CopilotWithGpt(Copilot):
    has_patches = True
    provider: ClassVar = {
        "COPILOT_PROVIDER_TYPE": "openai",
        "COPILOT_PROVIDER_WIRE_API": "responses",
        "COPILOT_PROVIDER_BASE_URL": "{mock}/v1",
        "COPILOT_MODEL": "gpt-5.4",
    }

    def patch(self, text):
        return text_tool("apply_patch", text)
