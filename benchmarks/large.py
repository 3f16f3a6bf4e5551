"""Hooks in a repository of 100,000 files, and beside a file of 100 MB."""

import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from processes import Run, peak_megabytes
from report import Target, print_table
from repository import ROOT
from retrieval import Row

FILES = 100_000
# The targets are CPU seconds on a machine where a bare Python start takes this long.
_BARE_SECONDS = 0.013
_ROUNDS = 7
_SOURCE = "pkg1/m1/f5100.py"
_BIG_FILE = "data/rows.csv"


class LargeRepository:
    """Many small Python files in one commit. Each measure starts a bundle of its own on that."""

    def __init__(self, work: Path, python: Path) -> None:
        self.python = str(python)
        self.root = work / "large"
        built = work / "large.built"
        if not built.exists():
            self._build()
            built.touch()

    def okf(self, *words: str) -> list[str]:
        return [self.python, ".agents/scripts/okf.py", *words]

    def run(self, *command: str, stdin: str = "") -> str:
        done = subprocess.run(command, cwd=self.root, input=stdin, text=True, capture_output=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def start_bundle(self, refs_by_id: dict[str, str], tier: str) -> None:
        """Go back to the first commit, and add the pack and a concept for each ref."""
        self.run("git", "reset", "-q", "--hard", "files")
        self.run("git", "clean", "-fdqx")
        self.run(self.python, str(ROOT / "install.py"), ".")
        self.run(*self.okf("init"))
        shared = {"op": "create", "governance": tier, "allow_duplicate": True}
        creates = [
            {**shared, "concept_id": name, "description": f"About {ref}", "code_refs": [ref]}
            for name, ref in refs_by_id.items()
        ]
        self.run(*self.okf("batch", "-"), stdin=json.dumps(creates))
        self.commit()

    def commit(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "-m", "Build")

    def event(self, name: str, session: str, **details: object) -> str:
        event: Row = {"hook_event_name": name, "session_id": session, "cwd": str(self.root)}
        return json.dumps({**event, "tool_use_id": "call", **details})

    def _build(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        for number in range(FILES):
            folder = self.root / f"pkg{number // 5000}" / f"m{number // 100 % 50}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"f{number}.py").write_text(f"value = {number % 997}\n")
        time.sleep(1)  # git reads a file again each time if it is as new as the index
        self.run("git", "init", "-q", "-b", "main")
        self.commit()
        self.run("git", "tag", "files")


def large(work: Path, python: Path, rounds: int) -> list[Target]:
    repository = LargeRepository(work, python)
    rounds = min(rounds, _ROUNDS)

    def hooks(expected: str, *events: tuple[str, Row]) -> float:
        def converse() -> None:
            session = uuid.uuid4().hex
            for name, details in events:
                stdin = repository.event(name, session, **details)
                reply = repository.run(*repository.okf("hook"), stdin=stdin)
                if expected not in reply:
                    sys.exit(f"{name} gave no {expected!r}:\n{reply}")

        return _scaled_milliseconds(repository, converse, rounds)

    command: Row = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    around_command = [("PreToolUse", command), ("PostToolUse", command)]
    read: Row = {"tool_name": "Read", "tool_input": {"file_path": str(repository.root / _SOURCE)}}

    repository.start_bundle({f"rules/r{n}": f"**/m{n}/*.py" for n in range(50)}, "constraint")
    brief = hooks("[constraint, fresh", ("SessionStart", {"source": "startup"}))
    everywhere = hooks("", *around_command)

    repository.start_bundle({"python": "**/*.py"}, "context")
    baselines = (repository.root / "knowledge/.okf-memory").rglob("*.*")
    kilobytes = sum(path.stat().st_size for path in baselines if path.is_file()) / 1000
    (repository.root / _SOURCE).write_text("edited = True\n")
    broad = hooks("python [changed", ("PreToolUse", read))

    repository.start_bundle({f"holds/h{n}": f"pkg{n}/m1/" for n in range(5)}, "hold")
    held = hooks("", *around_command)

    print_table(["100,000 files, ms", ""], [["Hooks around a command, all governed", everywhere]])
    return [
        Target("Brief, 50 rules with `**/`, 100,000 files", brief, 500, " ms"),
        Target("A concept on `**/*.py`, 100,000 files: bookkeeping", kilobytes, 20, " kB"),
        Target("A concept on `**/*.py`, 100,000 files: hook", broad, 500, " ms"),
        Target("Hook, 100 MB file under a ref: memory", _beside_big_file(repository), 100, " MB"),
        Target("Hooks around a command, 5 held folders, 100,000 files", held, 300, " ms"),
    ]


def _beside_big_file(repository: LargeRepository) -> float:
    """The peak megabytes of a hook that finds the file changed, or of any git that it runs."""
    repository.start_bundle({"data": "data/"}, "context")
    path = repository.root / _BIG_FILE
    path.parent.mkdir()
    with open(path, "wb") as file:
        for _ in range(100):
            file.write(b"1,2,3,4,5\n" * 100_000)
    repository.run(*repository.okf("confirm", "data"))
    repository.commit()
    with open(path, "ab") as file:
        file.write(b"6\n")
    read = {"file_path": str(path)}
    stdin = repository.event("PreToolUse", uuid.uuid4().hex, tool_name="Read", tool_input=read)
    return peak_megabytes(Run(repository.okf("hook"), repository.root, stdin))


def _scaled_milliseconds(
    repository: LargeRepository, work: Callable[[], object], rounds: int
) -> float:
    """The median CPU time of `work`, git's included. One more round, first, warms the caches."""
    bare = []
    measured = []
    for _ in range(rounds + 1):
        bare.append(_cpu_seconds(lambda: repository.run(repository.python, "-c", "pass")))
        measured.append(_cpu_seconds(work))
    bare_starts = statistics.median(measured[1:]) / statistics.median(bare[1:])
    return bare_starts * _BARE_SECONDS * 1000


def _cpu_seconds(work: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
