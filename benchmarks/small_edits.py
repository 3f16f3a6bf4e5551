"""Make small edits to real code, each labelled with whether a concept survives it."""

import json
from contextlib import chdir
from pathlib import Path
from typing import TypedDict

from drift import Reading, checkout, okf, percent_suspect, print_readings
from report import Target

LABELS = Path(__file__).parent / "labels"


class Edit(TypedDict):
    does: str
    falsifies: bool
    replace: list[tuple[str, str]]


class EditedConcept(TypedDict):
    repo: str  # on GitHub
    commit: str
    id: str
    ref: str
    description: str
    body: str
    edits: list[Edit]


def small_edits(work: Path) -> list[Target]:
    targets = []
    for name in ("tune", "test"):
        lines = (LABELS / f"edits-{name}.jsonl").read_bytes().splitlines()
        concepts: list[EditedConcept] = [json.loads(line) for line in lines]
        readings = []
        for repo, commit in dict.fromkeys((each["repo"], each["commit"]) for each in concepts):
            with chdir(checkout(work, repo, commit)):
                okf("init")
                for concept in concepts:
                    if concept["repo"] == repo:
                        readings += _try_edits(concept)
        print_readings(readings)
        caught = percent_suspect([reading for reading in readings if reading.is_false])
        what = f"Falsifying edits that are suspect ({name} set)"
        targets.append(Target(what, caught, 85, "%", at_least=True))
    return targets


def _try_edits(concept: EditedConcept) -> list[Reading]:
    flags = ["--desc", concept["description"], "--body", concept["body"]]
    okf("create", concept["id"], "--allow-duplicate", "--code-ref", concept["ref"], *flags)
    file = Path(concept["ref"].partition("#")[0])
    original = file.read_text(encoding="utf-8")
    readings = []
    for edit in concept["edits"]:
        text = original
        for old, new in edit["replace"]:
            text = text.replace(old, new)
        file.write_text(text, encoding="utf-8")
        shown = json.loads(okf("show", concept["id"], "--json"))
        readings.append(
            Reading(concept["repo"], edit["falsifies"], shown["freshness"], shown["suspect"])
        )
    file.write_text(original, encoding="utf-8")
    return readings
