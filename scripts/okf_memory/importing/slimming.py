"""Proof that a shorter instructions file loses nothing. It writes nothing."""

import os
from typing import Any

from okf_memory.agents_md.token_budget import estimate_tokens
from okf_memory.errors import CannotRun, Refusal
from okf_memory.governance.secrets import redact_secrets
from okf_memory.importing.importer import reader_for
from okf_memory.importing.notes import read_text, without_machine_paths
from okf_memory.importing.outline import comparable
from okf_memory.store.memory import Memory


def check_slimming(memory: Memory, given: str, slimmed: str) -> dict[str, Any]:
    files = [os.path.join(memory.start, os.path.expanduser(name)) for name in (given, slimmed)]
    for name, file in zip((given, slimmed), files, strict=True):
        if not os.path.isfile(file):
            raise CannotRun(f"'{name}' is not a file. Name the original and its shorter draft.")
    if os.path.samefile(*files):
        raise Refusal("Both names are one file. Write the shorter draft to another, and name that.")
    before, after = read_text(files[0], given), read_text(files[1], slimmed)
    # A line of the team's file is not safe in a scope that only one person has.
    is_shared = reader_for(memory).find(given, "instructions", None)[0].scope == "project"
    bundles = [memory.project] if is_shared else memory.bundles()
    held = {
        comparable(line)
        for bundle in bundles
        for concept in bundle.concepts()
        if not concept.deprecated
        for line in bundle.body(concept.id).split("\n")
    }
    remaining = set(map(comparable, after.split("\n")))
    lines = before.split("\n")
    removed = [
        number
        for number, line in enumerate(lines)
        if any(map(str.isalnum, line)) and comparable(line) not in remaining
    ]
    safe = redact_secrets(before)
    lost = [
        # A secret's lines are never in a concept, and never printed.
        {"line": number + 1, "text": line if line in safe else "(it holds a secret)"}
        for number in removed
        if comparable(line := lines[number]) not in held
        and comparable(without_machine_paths(line, memory.root, any_home=False)) not in held
    ]
    return {
        "status": "failed" if lost else "success",
        "tokens_before": estimate_tokens(before),
        "tokens_after": estimate_tokens(after),
        "removed_lines": len(removed),
        "lost_lines": lost,
    }
