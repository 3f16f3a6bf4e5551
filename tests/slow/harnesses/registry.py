"""Every harness, by the name that it has in a test's id."""

from harnesses.claude_code import ClaudeCode
from harnesses.codex import Codex
from harnesses.copilot import Copilot, CopilotWithGpt
from harnesses.gemini import Gemini
from harnesses.opencode import OpenCode, OpenCodeWithGpt

HARNESSES = {
    "claude": ClaudeCode,
    "codex": Codex,
    "gemini": Gemini,
    "copilot": Copilot,
    "copilot-gpt": CopilotWithGpt,
    "opencode": OpenCode,
    "opencode-gpt": OpenCodeWithGpt,
}
