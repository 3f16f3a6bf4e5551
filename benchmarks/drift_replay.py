"""Replay a Python repository's history against concepts bound to it, and count the flags.

Usage: python benchmarks/drift_replay.py GIT_URL SOURCE_FOLDER [COMMITS]

Each concept describes one definition and quotes up to three names that it uses. It is bound twice:
to its whole file and to the definition. A changed concept is confirmed, and a broken one is written
again from the code, as /okf-sync would have it.
"""

import ast
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from okf_memory.audit.repairs import repair
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.quoted_names import quoted_names
from okf_memory.requests.batches import read_operations
from okf_memory.store.memory import Memory
from okf_memory.write.batch import perform
from okf_memory.write.new_bundle import init_bundle
from okf_memory.write.transaction import Author, WriteOptions

CONCEPTS = 40
Request = dict[str, Any]


def git(root: Path, *words: str) -> str:
    return subprocess.check_output(["git", *words], cwd=root, text=True).strip()


def definitions(root: Path, folder: str) -> list[tuple[str, str, str]]:
    """For each sizeable top-level definition: its file, its name, and a body that quotes it."""
    found = []
    for file in sorted((root / folder).rglob("*.py")):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and len(ast.dump(node)) > 1_500:
                used = (getattr(n, "id", getattr(n, "attr", "")) for n in ast.walk(node))
                names = [name for name in dict.fromkeys(used) if quoted_names(f"`{name}`")]
                body = f"`{node.name}` relies on " + ", ".join(f"`{name}`" for name in names[:3])
                found.append((file.relative_to(root).as_posix(), node.name, body))
    return found


def request(op: str, concept_id: str, definition: tuple[str, str, str]) -> Request:
    path, name, body = definition
    ref = f"{path}#{name}" if concept_id.startswith("narrowed") else path
    extra = {"allow_duplicate": True} if op == "create" else {}
    return {"op": op, "concept_id": concept_id, "body": body, "code_refs": [ref], **extra}


def replay(root: Path, folder: str, count: int) -> Counter[tuple[str, str]]:
    commits = git(root, "rev-list", "--first-parent", f"-n{count + 1}", "HEAD").split()[::-1]
    git(root, "checkout", "-q", commits[0])
    init_bundle(str(root / "knowledge"))
    memory, chance = Memory(str(root / "knowledge")), random.Random(1)
    tally: Counter[tuple[str, str]] = Counter()

    def write(requests: list[Request]) -> None:
        if requests:
            memory.run(lambda m: perform(m, read_operations(requests), Author(), WriteOptions()))

    chosen = enumerate(chance.sample(definitions(root, folder), CONCEPTS))
    write([request("create", f"{k}/{n}", d) for n, d in chosen for k in ("whole", "narrowed")])
    for commit in commits[1:]:
        git(root, "checkout", "-q", commit)
        drifts = memory.run(
            lambda m: [(c, freshness_of(m.project, c)) for c in m.project.concepts()]
        )
        if any(freshness.lost_refs for _, freshness in drifts):
            memory.run(repair)
        work: list[Request] = []
        for concept, freshness in drifts:
            tally[concept.id.partition("/")[0], freshness.state] += 1
            if freshness.state == "broken":
                print(f"{commit[:8]} {concept.refs[0]}: {freshness.reason}", file=sys.stderr)
                work.append(request("update", concept.id, chance.choice(definitions(root, folder))))
            elif freshness.state == "changed":
                work.append({"op": "confirm", "concept_id": concept.id})
        write(work)
    print(f"{len(commits) - 1} commits, {commits[0][:8]}..{commits[-1][:8]}, {CONCEPTS} concepts")
    return tally


def main() -> None:
    url, folder, count = [*sys.argv[1:], "300"][:3]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"OKF_CACHE_DIR": f"{scratch}/cache", "OKF_DATA_DIR": f"{scratch}/data"}
        git(Path(scratch), "clone", "-q", url, "clone")
        tally = replay(Path(scratch, "clone").resolve(), folder, int(count))
    for (kind, freshness), flags in sorted(tally.items()):
        print(f"{kind:<9}{freshness:<8}{flags:>6}")


if __name__ == "__main__":
    main()
