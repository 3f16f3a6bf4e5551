"""Proving that a shorter draft of an instructions file loses nothing. This writes nothing."""

import os
from typing import Literal, TypedDict

from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.errors import CannotRun, Refusal
from okf_memory.importing.compared_lines import comparable_line
from okf_memory.importing.machine_paths import without_machine_paths
from okf_memory.importing.reader import Reader
from okf_memory.importing.source_file import read_source_text
from okf_memory.secrets.redaction import redact
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory


class LostLine(TypedDict):
    """A line of the original that is neither in the draft nor in a concept."""

    line: int  # from 1
    text: str


class SlimmingProof(TypedDict):
    status: Literal["success", "failed"]
    tokens_before: int
    tokens_after: int
    removed_lines: int
    lost_lines: list[LostLine]


def check_slimming(memory: Memory, original_name: str, draft_name: str) -> SlimmingProof:
    """Look in the live concepts for each line of the original that the draft drops."""
    original_file = _locate_file(memory, original_name)
    draft_file = _locate_file(memory, draft_name)
    if os.path.samefile(original_file, draft_file):
        raise Refusal("Both names are one file. Write the shorter draft to another, and name that.")
    original = read_source_text(original_file, original_name)
    draft = read_source_text(draft_file, draft_name)

    in_concepts = _lines_in_concepts(_bundles_that_count(memory, original_name))
    removed = _removed_lines(original, draft)
    redacted = redact(original)
    lost = []
    for number, line in removed.items():
        if _was_imported(line, in_concepts, memory):
            continue
        if line in redacted:
            lost.append(LostLine(line=number, text=line))
        else:
            # A secret's lines are never in a concept, and never printed.
            lost.append(LostLine(line=number, text="(it holds a secret)"))
    return SlimmingProof(
        status="failed" if lost else "success",
        tokens_before=estimate_tokens(original),
        tokens_after=estimate_tokens(draft),
        removed_lines=len(removed),
        lost_lines=lost,
    )


def _locate_file(memory: Memory, name: str) -> str:
    file = os.path.join(memory.start, os.path.expanduser(name))
    if not os.path.isfile(file):
        raise CannotRun(f"'{name}' is not a file. Name the original and its shorter draft.")
    return file


def _bundles_that_count(memory: Memory, original_name: str) -> list[Bundle]:
    """The bundles in which a removed line is safe."""
    [original] = Reader(memory).find(original_name, kind="instructions", scope=None)
    if original.scope == "project":
        # A line of the team's file is not safe in a scope that only one person has.
        return [memory.project]
    return memory.bundles()


def _lines_in_concepts(bundles: list[Bundle]) -> set[str]:
    """The comparable lines of every live concept's body."""
    lines = set()
    for bundle in bundles:
        for concept in bundle.concepts():
            if not concept.deprecated:
                lines.update(_comparable_lines(bundle.body(concept.id)))
    return lines


def _removed_lines(original: str, draft: str) -> dict[int, str]:
    """The original's lines that the draft lacks, by number. Punctuation alone does not count."""
    in_draft = _comparable_lines(draft)
    removed = {}
    for number, line in enumerate(original.split("\n"), start=1):
        has_words = any(character.isalnum() for character in line)
        if has_words and comparable_line(line) not in in_draft:
            removed[number] = line
    return removed


def _comparable_lines(text: str) -> set[str]:
    return {comparable_line(line) for line in text.split("\n")}


def _was_imported(line: str, in_concepts: set[str], memory: Memory) -> bool:
    """Whether a concept has the line, either as it is or as import rewrites it for sharing."""
    if comparable_line(line) in in_concepts:
        return True
    shared_line = without_machine_paths(line, memory.root, any_home=False)
    return comparable_line(shared_line) in in_concepts
