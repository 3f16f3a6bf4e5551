"""How well prompt recall and the duplicate guard judge, on the English public bundles.

Usage: python benchmarks/judgement.py DATA_FOLDER [tune|test]
"""

import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.requests.batches import read_operations
from okf_memory.search.prompt_hits import strong_hits
from okf_memory.store.memory import Memory
from okf_memory.write.batch import perform
from okf_memory.write.new_bundle import init_bundle
from okf_memory.write.transaction import Author, WriteOptions

LABELS = Path(__file__).parent / "labels"
# What people add to a task, which dilutes its subject.
INSTRUCTIONS = (
    " Keep the change small, follow the style of the surrounding lines, and avoid new third-party"
    " dependencies. When you are finished, summarise what you changed in two sentences, list the"
    " files touched, and mention anything that surprised you."
)
Label = dict[str, Any]


def read_labels(name: str) -> list[Label]:
    return [json.loads(line) for line in (LABELS / name).read_text("utf-8").splitlines()]


def recall(memory: Memory, prompts: list[Label], kind: str = "") -> Counter[str]:
    tally: Counter[str] = Counter()
    for label in prompts:
        hits = memory.run(lambda m: strong_hits(m, label["prompt"]))  # noqa: B023
        offered = {concept.id for _, concept in hits}
        if label["relevant"]:
            tally.update({"related": 1, "offered": bool(offered & set(label["relevant"]))})
        else:
            tally.update({"unrelated": 1, "silent": not offered})
    return Counter({kind + key: count for key, count in tally.items()})


def create(memory: Memory, request: Label, *, dry_run: bool) -> tuple[bool, list[str]]:
    """Whether it was refused as a duplicate, and the concepts named."""
    try:
        outcome = memory.run(
            lambda m: perform(
                m,
                read_operations([{"op": "create", **request}]),
                Author(),
                WriteOptions(dry_run=dry_run),
            )
        )
    except Refusal as refusal:
        if "duplicate_of" not in refusal.details:
            raise
        return True, [str(refusal.details["duplicate_of"])]
    return False, outcome.results[0]["similar"]


def recreations(original: Memory, empty: Memory) -> Counter[str]:
    tally: Counter[str] = Counter()
    bundle = original.run(lambda memory: memory.project)
    for concept in bundle.concepts():
        request = {"concept_id": concept.id, "title": concept.title, "type": concept.type}
        request |= {"description": concept.description, "body": bundle.body(concept.id)}
        refused, named = create(empty, request, dry_run=False)
        tally.update({"recreated": 1, "refused": refused, "with a mention": bool(named)})
    return tally


def rewordings(memory: Memory, labels: list[Label]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for label in labels:
        request = {key: label[key] for key in ("type", "title", "description", "body")}
        refused, named = create(memory, {"concept_id": label["id"], **request}, dry_run=True)
        caught = label["of"] in named
        tally.update({"reworded": 1, "caught": caught, "caught by refusal": caught and refused})
    return tally


def measure(data: Path, split: str, scratch: Path) -> Counter[str]:
    prompts, reworded = (read_labels(f"{kind}-{split}.jsonl") for kind in ("prompts", "rewordings"))
    tasks = read_labels(f"tasks-{split}.jsonl")
    elsewhere = read_labels(f"elsewhere-{split}.jsonl")
    tally: Counter[str] = Counter()
    for name in sorted({label["bundle"] for label in prompts}):
        copy, empty = scratch / name / "knowledge", scratch / name / "empty"
        shutil.copytree(data / "bundles" / name, copy, copy_function=shutil.copyfile)
        for folder in [copy, *copy.rglob("*/")]:
            folder.chmod(0o755)
        init_bundle(str(empty))
        memory = Memory(str(copy))
        tally += recall(memory, [label for label in prompts if label["bundle"] == name])
        its_tasks = [label for label in tasks if label["bundle"] == name]
        tally += recall(memory, its_tasks, "task ")
        long_tasks = [label | {"prompt": label["prompt"] + INSTRUCTIONS} for label in its_tasks]
        tally += recall(memory, long_tasks, "long task ")
        tally += recall(memory, elsewhere, "other repository's task ")
        tally += rewordings(memory, [label for label in reworded if label["bundle"] == name])
        tally += recreations(memory, Memory(str(empty)))
    return tally


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"OKF_CACHE_DIR": f"{scratch}/cache", "OKF_DATA_DIR": f"{scratch}/data"}
        tally = measure(Path(sys.argv[1]), [*sys.argv[2:], "test"][0], Path(scratch))
    for part, whole in [
        ("offered", "related"),
        ("silent", "unrelated"),
        ("task offered", "task related"),
        ("task silent", "task unrelated"),
        ("long task offered", "long task related"),
        ("long task silent", "long task unrelated"),
        ("other repository's task silent", "other repository's task unrelated"),
        ("refused", "recreated"),
        ("with a mention", "recreated"),
        ("caught", "reworded"),
        ("caught by refusal", "reworded"),
    ]:
        print(
            f"{whole}, {part}: {tally[part]} of {tally[whole]} ({tally[part] / tally[whole]:.1%})"
        )


if __name__ == "__main__":
    main()
