"""Codex, which edits with patches and reads through the shell."""

import json
import shlex

from harnesses.harness import Harness, write_file
from programs import from_npm
from sandbox import isolated
from scripted_model import text_tool, tool

VERSION = "0.177.4"
_SETTINGS = """\
model = "gpt-5.5"
model_provider = "mock"
# Its own sandbox needs the right to mount, which a container may lack.
sandbox_mode = "danger-full-access"
# It would try to download these.
features.plugins = false
"""
_PROVIDER = '{name="mock", base_url="{mock}/v1", request_max_retries=0, stream_max_retries=0}'


class Codex(Harness):
    client = "codex"
    has_patches = True

    def set_up(self, home, root):
        trust = f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n'
        write_file(home / ".codex/config.toml", _SETTINGS + trust)

    def run(self, folder, home, prompt, script, resume):
        command = [from_npm("@openai/codex", VERSION) / ".bin/codex", "exec"]
        command += ["-c", f"model_providers.mock={_PROVIDER}"]
        # Or on a busy machine, its first turn does not wait for the server.
        command += ["-c", "mcp_servers.okf.required=true"]
        command += ["-c", "mcp_servers.okf.startup_timeout_sec=120"]
        # A person approves hooks in the terminal interface, which a test does not have.
        command += ["--dangerously-bypass-hook-trust"]
        if resume:
            command += ["resume", "--last"]
        return isolated([*command, prompt], folder, home, {}, script=script)

    def read(self, path):
        return self.shell(f"cat {shlex.quote(path)}")

    def patch(self, text):
        return text_tool("apply_patch", text)

    def shell(self, command):
        # By default, a command that takes over ten seconds goes on behind the next step.
        return tool("exec_command", cmd=command, yield_time_ms=30_000)

    def our_tool(self, name, arguments):
        return tool(name, **arguments) | {"namespace": "mcp__okf"}
