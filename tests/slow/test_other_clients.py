"""Each client that installs from npm finds our skills and connects to our server."""

import json
from pathlib import Path

import pytest

from claude_harness import isolated, tool
from installing import install
from programs import from_npm

SKILLS = ("okf-memory", "okf-init", "okf-sync", "okf-check")


@pytest.fixture
def home(client_home):
    return Path(client_home())


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_codex(bare, home):
    codex = from_npm("@openai/codex", "0.177.4") / ".bin/codex"
    install(bare, "--client=codex")
    write(
        home / ".codex/config.toml",
        f'[projects.{json.dumps(str(bare.root))}]\ntrust_level = "trusted"\n',
    )
    provider = '{name="mock", base_url="{mock}/v1", request_max_retries=0, stream_max_retries=0}'
    settings = ["-c", "model_provider=mock", "-c", f"model_providers.mock={provider}"]
    # Or on a busy machine, its first turn does not wait for the server.
    settings += ["-c", "mcp_servers.okf.required=true"]
    subfolder = bare.write("src/a.py", "").parent
    command = [codex, "exec", *settings, "--model", "mock", "hello"]
    turns = [tool("mcp__okf__okf_create", concept_id="queue", description="Jobs wait in Postgres.")]
    result = isolated(command, subfolder, home, {}, script=turns)
    assert (bare / "knowledge/queue.md").exists(), result.stderr
    sent = json.dumps(result.side_requests)
    assert all(f"{name}/SKILL.md" in sent for name in SKILLS), result.stderr
    assert "## Project memory" in sent and '"okf_relate"' in sent.replace("mcp__okf__", "")


def test_gemini(bare, home):
    gemini = from_npm("@google/gemini-cli", "0.72.0") / ".bin/gemini"
    install(bare, "--client=gemini")
    write(home / ".gemini/trustedFolders.json", json.dumps({str(bare.root): "TRUST_FOLDER"}))
    servers = isolated([gemini, "mcp", "list"], bare, home, {})
    assert "- Connected" in servers.stdout + servers.stderr
    skills = isolated([gemini, "skills", "list"], bare, home, {})
    assert all(f"{name}/SKILL.md" in skills.stdout + skills.stderr for name in SKILLS)


@pytest.mark.parametrize("hooks_crash", [False, True])
def test_copilot_which_also_runs_our_hooks(bare, home, hooks_crash):
    copilot = from_npm("@github/copilot", "1.0.102") / ".bin/copilot"
    install(bare, "--client=copilot")
    bare.okf("init")
    if hooks_crash:
        crash = "if sys.argv[1] == 'hook':\n    sys.exit(1)\nvariable ="
        launcher = bare.read(".agents/scripts/okf.py")
        bare.write(".agents/scripts/okf.py", launcher.replace("variable =", crash))
    write(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(bare.root)]}))
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": "{mock}",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4",
    }
    turns = [tool("create", path=str(bare / "new.txt"), file_text="written")]
    command = [copilot, "-p", "hello", "--allow-tool", "write"]
    result = isolated(command, bare, home, env, script=turns)
    assert "okf-okf_search" in [each["name"] for each in result.requests[0]["tools"]]
    assert all(name in json.dumps(result.requests[0]) for name in SKILLS)
    assert bare.read("new.txt") == "written"


def test_opencode(bare, home):
    modules = from_npm("opencode-ai", "1.19.5")
    opencode = min(modules.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))
    install(bare, "--client=opencode")
    subfolder = bare.write("src/a.py", "").parent
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    servers = isolated([opencode, "--pure", "mcp", "list"], subfolder, home, env)
    assert "✓ okf" in servers.stdout, servers.stdout + servers.stderr
    skills = isolated([opencode, "--pure", "debug", "skill"], subfolder, home, env)
    assert {skill["name"] for skill in json.loads(skills.stdout)} >= set(SKILLS)
