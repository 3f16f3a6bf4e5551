"""Measure speed and relevance, and print the tables of docs/evaluation.md. See `make bench`."""

import argparse
import os
import platform
import sqlite3
import subprocess
import sys
import venv
from pathlib import Path

import quality
import timing
from checked_edit import checked_edit
from cold import cold
from drift import drift
from history import history
from large import large
from page_search import page_search
from replay import replay
from report import print_table
from repository import ROOT, Repository
from retrieval import load_sets
from server import server
from small_edits import small_edits
from wiki import Wiki

TIMED = {
    "search": timing.search,
    "server": server,
    "commands": timing.commands,
    "checks": checked_edit,
    "first": timing.first,
}
ON_WIKI = {"cold": cold, "audit": timing.audit}
SCORED = {"quality": quality.quality, "semantic": quality.semantic}


def main() -> int:
    args = _arguments()
    sets = [s for s in load_sets(args.data) if not args.sets or s.name in args.sets]
    if not sets:
        sys.exit(f"{args.data} holds no SET/docs.jsonl. Pass --data; see docs/evaluation.md.")
    work = args.work.resolve()
    _isolate(work)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n"
    )
    targets = []
    for part in args.parts:
        if part in TIMED:
            repositories = [Repository(work, _plain_python(work), n, sets) for n in args.sizes]
            targets += TIMED[part](repositories, args.rounds)
        elif part in ON_WIKI:
            targets += ON_WIKI[part](Wiki(work, _plain_python(work), sets), args.rounds)
        elif part == "large":
            targets += large(work, _plain_python(work), args.rounds)
        elif part == "history":
            targets += history(work, _plain_python(work), args.rounds)
        elif part == "drift":
            targets += drift(work, args.data.parent / "drift" / "concepts.jsonl")
        elif part == "page":
            targets += page_search(work, sets, args.data.parent / "bundles")
        elif part == "edits":
            targets += small_edits(work)
        elif part == "replay":
            targets += replay(work)
        else:
            targets += SCORED[part](work, sets)
    print_table(["Measure", "Target", "Measured", "Met"], (target.cells() for target in targets))
    return 0 if all(target.is_met for target in targets) else 1


def _arguments() -> argparse.Namespace:
    parts = [*TIMED, *ON_WIKI, "large", "history", *SCORED, "page", "drift", "edits", "replay"]
    data = Path(os.environ.get("OKF_TEST_DATA", ROOT.parent / "shared" / "data"), "retrieval")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}, or timed; default: all")
    parser.add_argument("--data", type=Path, default=data, help="the folder of retrieval sets")
    parser.add_argument("--sets", nargs="+", help="default: all")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--work", type=Path, required=True, help="a folder that is reused")
    args = parser.parse_args()
    args.parts = [p for part in args.parts or parts for p in (TIMED if part == "timed" else [part])]
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if args.work.resolve().is_relative_to(ROOT):
        parser.error("this project's rules would apply in that folder; give one outside it")
    return args


def _isolate(work: Path) -> None:
    """Keep the user's own cache, bundles, choices and git settings out of it."""
    work.mkdir(parents=True, exist_ok=True)
    (work / "gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
    os.environ["GIT_CONFIG_GLOBAL"] = str(work / "gitconfig")
    os.environ["OKF_CACHE_DIR"] = str(work / "cache")
    os.environ["OKF_DATA_DIR"] = str(work / "data")
    for name in ("PYTHONPATH", "CLAUDE_PROJECT_DIR"):
        os.environ.pop(name, None)


def _plain_python(work: Path) -> Path:
    """An interpreter with no start-up hooks, which would flatter every ratio to a bare start."""
    python = work / "plain" / "bin" / "python"
    if not python.exists():
        venv.create(work / "plain", with_pip=True, symlinks=True)
        uninstall = [python, "-m", "pip", "uninstall", "--yes", "setuptools"]
        subprocess.run(uninstall, check=True, capture_output=True)
    return python


if __name__ == "__main__":
    sys.exit(main())
