"""Windsurf. We know only its instruction file, so `--client` does not offer it."""

from okf_memory.clients.client import Client, InstructionFile


class Windsurf(Client):
    name = "windsurf"
    instruction_file = InstructionFile("Windsurf", ".windsurfrules", "AGENTS.md")
