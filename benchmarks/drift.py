"""Replay real histories against concepts that are labelled with when they become false."""

import io
import json
import shutil
import subprocess
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import NamedTuple, TypedDict

from report import Target, print_table

from okf_memory.cli.main import main


class LabelledConcept(TypedDict):
    id: str
    type: str
    description: str
    body: str
    governance: str
    code_refs: list[str]
    false_from: int | None  # the first checkpoint, from 1, at which it misleads


class History(TypedDict):
    repo: str  # on GitHub
    base: str
    checkpoints: list[str]
    concepts: list[LabelledConcept]


class Reading(NamedTuple):
    repo: str
    is_false: bool
    freshness: str
    is_suspect: bool


def drift(work: Path, concepts_file: Path) -> list[Target]:
    readings = []
    for line in concepts_file.read_text(encoding="utf-8").splitlines():
        history: History = json.loads(line)
        with chdir(checkout(work, history["repo"], history["base"])):
            readings += _replay(history)

    print_readings(readings)
    false = [reading for reading in readings if reading.is_false]
    true = [reading for reading in readings if not reading.is_false]
    fresh = sum(reading.freshness == "fresh" for reading in false)
    return [
        Target("False concepts that read `fresh`", fresh, 2, unit=""),
        Target("False concepts that are suspect", percent_suspect(false), 85, "%", at_least=True),
        Target("True concepts that are suspect", percent_suspect(true), 15, "%"),
    ]


def checkout(work: Path, repo: str, commit: str) -> Path:
    """A new clone at `commit`. The repository is fetched once, and kept."""
    name = repo.replace("/", "+")
    mirror = work / "histories" / f"{name}.git"
    if not mirror.exists():
        _git("clone", "-q", "--bare", f"https://github.com/{repo}", str(mirror))
    root = work / "histories" / name
    shutil.rmtree(root, ignore_errors=True)
    _git("clone", "-q", "--shared", "--no-checkout", str(mirror), str(root))
    _git("-C", str(root), "checkout", "-q", "-B", "replay", commit)
    return root


def _replay(history: History) -> list[Reading]:
    okf("init")
    for concept in history["concepts"]:
        flags = ["--type", concept["type"], "--governance", concept["governance"]]
        flags += ["--desc", concept["description"], "--body", concept["body"]]
        flags += [f"--code-ref={ref}" for ref in concept["code_refs"]]
        okf("create", concept["id"], "--allow-duplicate", *flags)

    readings = []
    still_true = history["concepts"]
    for number, checkpoint in enumerate(history["checkpoints"], start=1):
        _git("add", "--all")
        _git("commit", "-q", "--allow-empty", "-m", "Update memory")
        _git("merge", "-q", "--no-edit", checkpoint)
        flagged = []
        for concept in still_true:
            shown = json.loads(okf("show", concept["id"], "--json"))
            is_false = concept["false_from"] == number
            readings.append(
                Reading(history["repo"], is_false, shown["freshness"], shown["suspect"])
            )
            if shown["freshness"] in ("changed", "broken") and not is_false:
                flagged.append(concept["id"])
        still_true = [concept for concept in still_true if concept["false_from"] != number]
        okf("check", "--fix")
        # A concept whose file is gone cannot be confirmed, and so counts at each later reading.
        for concept_id in flagged:
            okf("confirm", concept_id, "--json")
    return readings


def print_readings(readings: list[Reading]) -> None:
    rows = []
    for repo in dict.fromkeys(reading.repo for reading in readings):
        rows.append(_row(repo, [reading for reading in readings if reading.repo == repo]))
    head = ["Repository", "False: suspect", "False: `fresh`", "True: suspect", "True: any flag"]
    print_table(head, [*rows, _row("All", readings)])


def _row(name: str, readings: list[Reading]) -> list[str]:
    false = [reading for reading in readings if reading.is_false]
    true = [reading for reading in readings if not reading.is_false]
    return [
        name,
        f"{sum(reading.is_suspect for reading in false)} of {len(false)}",
        str(sum(reading.freshness == "fresh" for reading in false)),
        f"{sum(reading.is_suspect for reading in true)} of {len(true)}",
        str(sum(reading.freshness in ("changed", "broken") for reading in true)),
    ]


def percent_suspect(readings: list[Reading]) -> float:
    return 100 * sum(reading.is_suspect for reading in readings) / len(readings)


def okf(*words: str) -> str:
    """What the command prints. It runs in this process, since a replay has hundreds."""
    with redirect_stdout(io.StringIO()) as output:
        main(list(words))
    return output.getvalue()


def _git(*words: str) -> None:
    subprocess.run(["git", *words], check=True)
