"""Codex, which edits with patches and reads through the shell."""

import json
import shlex

from harnesses.front_end import list_codex_hooks, through_front_end
from harnesses.harness import Harness, write_file
from programs import from_npm
from sandbox import isolated
from scripted_model import text_tool, tool

VERSION = "0.177.4"
_SETTINGS = """\
model = "gpt-5.5"
# Its own sandbox needs the right to mount, which a container may lack.
sandbox_mode = "danger-full-access"
# It would wait on the network for each of these.
features.plugins = false
analytics.enabled = false
"""
_OUR_SERVER = "mcp__okf"
_PROVIDER = '{name="mock", base_url="{mock}/v1", request_max_retries=0, stream_max_retries=0}'


def _executable():
    return from_npm("@openai/codex", VERSION) / ".bin/codex"


def _approval_of_hooks(home, root):
    """What Codex adds to its settings when the person approves the project's hooks."""
    command = through_front_end(list_codex_hooks, [_executable(), "app-server"])
    listing = isolated(command, root, home, {})
    assert listing.returncode == 0, listing.stderr
    return "".join(
        f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in json.loads(listing.stdout)
    )


class Codex(Harness):
    client = "codex"
    has_patches = True

    def set_up(self, home, root):
        trust = f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n'
        settings = home / ".codex/config.toml"
        write_file(settings, _SETTINGS + trust)
        write_file(settings, _SETTINGS + trust + _approval_of_hooks(home, root))

    def run(self, folder, home, prompt, script, resume):
        command = [_executable(), "exec"]
        command += ["-c", "model_provider=mock", "-c", f"model_providers.mock={_PROVIDER}"]
        if _OUR_SERVER in json.dumps(script):
            # Or on a busy machine, its first turn does not wait for the server.
            command += ["-c", "mcp_servers.okf.required=true"]
            command += ["-c", "mcp_servers.okf.startup_timeout_sec=120"]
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
        return tool(name, **arguments) | {"namespace": _OUR_SERVER}
