"""`okf scan --history` on a long history, which is generated."""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from processes import Run, interleaved
from report import Target, print_table
from repository import ROOT

COMMITS, FILES = 50_000, 5_000
SCAN = f"`okf scan --history`, {COMMITS:,} commits"
OLDEST_REASON = "We tried polling and decided against it on purpose, because the vendor bans it."
_ROUNDS = 3
_WORDS = ("the", "a", "cache", "request", "parser", "is", "when", "with", "retry", "of", "reads")
_VERBS = ("Add", "Fix", "Update", "Refactor", "Remove")
_CUES = ("because", "instead of", "so that", "otherwise", "since", "and", "but", "then")


def history(work: Path, python: Path, rounds: int) -> list[Target]:
    root = work / f"history-{COMMITS}"
    built = work / f"{root.name}.built"
    if not built.exists():
        _build(root)
        built.touch()
    subprocess.run([python, ROOT / "install.py", root], check=True, capture_output=True)
    command = [str(python), ".agents/scripts/okf.py", "scan", "--history"]
    cases = {SCAN: lambda n: Run(command, root, expected=OLDEST_REASON)}
    ms = interleaved(cases, min(rounds, _ROUNDS))
    print_table(["History", "ms"], ms.items())
    return [Target(SCAN, ms[SCAN] / 1000, 5, " s")]


def _build(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    print(f"Generating {COMMITS:,} commits", file=sys.stderr)
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=root, check=True)
    stream = "".join(_commits()).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


def _commits() -> Iterator[str]:
    """The input of `git fast-import`. Most commits change a few files, and some hundreds."""
    chance = random.Random(COMMITS)
    paths = [f"src/area{n % 20}/part{n // 20 % 10}/file{n}.py" for n in range(FILES)]
    for number in range(COMMITS):
        message = _message(chance, number)
        changed = chance.sample(paths, chance.choice((1, 1, 2, 3, 5)))
        if number == 0:
            changed = paths
        elif number == 1:
            message = f"Use webhooks\n\n{OLDEST_REASON}"
        elif number % 1_000 == 0:
            changed = chance.sample(paths, 500)
        yield "commit refs/heads/main\n"
        yield f"committer Bench <bench@example.com> {1_500_000_000 + number * 5_000} +0000\n"
        yield _data(message)
        for path in changed:
            yield f"M 100644 inline {path}\n"
            yield _data(f"# {path}\nvalue = {number}\n")


def _message(chance: random.Random, number: int) -> str:
    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, k=count))

    subject = f"{chance.choice(_VERBS)} {words(6)} (#{number})"
    if number % 100 == 99:
        subject = f'Revert "{subject}"'
    count = chance.choice((0, 0, 2, 4, 8))
    sentences = [f"{words(8)} {chance.choice(_CUES)} {words(8)}." for _ in range(count)]
    return "\n".join([subject, "", *sentences])


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
