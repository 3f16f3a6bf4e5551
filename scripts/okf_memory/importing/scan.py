"""A repository's shape, from its file names. Of its files, only agent instructions are read."""

import os
import posixpath
import re
from collections import Counter
from itertools import islice
from typing import Any

from okf_memory.agents_md.managed_block import without_block
from okf_memory.agents_md.token_budget import estimate_tokens
from okf_memory.disk.files import read_any_text
from okf_memory.errors import Refusal
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.git.ignore_rules import present_files
from okf_memory.git.worktrees import worktree_root
from okf_memory.importing import discover
from okf_memory.importing.notes import read_text
from okf_memory.importing.outline import sections
from okf_memory.importing.sources import (
    auto_memory,
    decision_records,
    package_manifests,
    rule_files,
    skill_folders,
)
from okf_memory.limits import CONCEPT_BYTES
from okf_memory.locations import display_path, is_inside, okf_command, relative_path
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

DEPTH = 3
MOST_FOLDERS = 60
MOST_LISTED = 12
MOST_FILES_OUTSIDE_GIT = 100_000

_DOCUMENTS = (*discover.MARKDOWN, ".rst", ".adoc")
_OURS = r"\.agents/(scripts|templates|commands)/|\.(agents|claude)/(skills|commands)/okf-"
_SAMPLES = r"(^|/)(_*tests?_*|testdata|_*fixtures_*|templates?|examples?|vendor|third_party)/"


def scan(memory: Memory) -> dict[str, Any]:
    root, bundle = memory.root, memory.project_if_any()
    in_git = worktree_root(root) is not None
    listed = _files(root, in_git)
    folder = f"{bundle.folder}/" if bundle else "/"
    files = [path for path in listed if not (path.startswith(folder) or re.match(_OURS, path))]
    own = [path for path in files if not re.search(_SAMPLES, path)]
    agent_files = [p for p in own if discover.kind_by_path(p) in ("instructions", "rules")]
    agent_files.sort(key=lambda path: (not discover.is_instructions(path), path.count("/")))
    if "CLAUDE.local.md" not in files and os.path.isfile(os.path.join(root, "CLAUDE.local.md")):
        agent_files.insert(0, "CLAUDE.local.md")
    documents = [p for p in own if p.lower().endswith(_DOCUMENTS) and not p.startswith(".")]
    places = Counter(_top(path) for path in documents if not discover.is_instructions(path))
    lists: dict[str, list[Any]] = {
        "manifests": [path for path in own if package_manifests.is_manifest(path)],
        "docs": [{"path": path, "files": count} for path, count in places.most_common()],
        "agent_files": agent_files,
        "imports": _imports(root, own, agent_files, bundle),
    }
    folders, more_folders = _folders(files)
    result = {name: items[:MOST_LISTED] for name, items in lists.items()}
    result["agent_files"] = [_agent_file(root, path) for path in result["agent_files"]]
    more = {name: len(items) - len(result[name]) for name, items in lists.items()}
    kinds = Counter(filter(None, (posixpath.splitext(path)[1].lower() for path in files)))
    return {
        "root": display_path(root),
        "in_git": in_git,
        "files": len(files),
        "complete": in_git or len(listed) < MOST_FILES_OUTSIDE_GIT,
        "extensions": dict(kinds.most_common(6)),
        "folders": folders,
        "readme": next((path for path in files if re.fullmatch(discover.README, path)), None),
        **result,
        "bundle": bundle and _bundle_facts(bundle),
        "omitted": {"folders": more_folders, **more},
    }


def _files(root: str, in_git: bool) -> list[str]:
    """Shallowest first."""
    if in_git:
        paths = present_files(root)
    else:
        paths = set(islice(discover.files_below(root, None), MOST_FILES_OUTSIDE_GIT))
    return sorted(paths, key=lambda path: (path.count("/"), path))


def _top(path: str) -> str:
    return "".join(path.partition("/")[:2])


def _folders(files: list[str]) -> tuple[list[dict[str, Any]], int]:
    """The largest folders, and the number left out. A parent always outranks its children."""
    counts: Counter[tuple[str, ...]] = Counter()
    for path in files:
        parts = tuple(path.split("/")[:-1])
        counts.update(parts[:depth] for depth in range(1, min(len(parts), DEPTH) + 1))
    ranked = sorted(counts, key=lambda parts: (-counts[parts] / 4 ** len(parts), parts))
    chosen = sorted(ranked[:MOST_FOLDERS])
    folders = [{"path": "/".join(parts), "files": counts[parts]} for parts in chosen]
    return folders, len(counts) - len(chosen)


def _agent_file(root: str, path: str) -> dict[str, Any]:
    real, text = os.path.realpath(os.path.join(root, path)), ""
    if is_inside(real, root) and os.access(real, os.R_OK):
        text = read_any_text(real, CONCEPT_BYTES)
    is_link = os.path.islink(os.path.join(root, path))
    target = relative_path(real, root) if is_inside(real, root) else "outside the repository"
    lines = len(text.splitlines())
    facts = {"path": path, "lines": lines, "tokens": estimate_tokens(text)}
    return {**facts, "links_to": target} if is_link else facts


def _bundle_facts(bundle: Bundle) -> dict[str, Any]:
    concepts = bundle.concepts()
    types = Counter(concept.type for concept in concepts)
    return {"path": bundle.folder, "concepts": len(concepts), "types": dict(types.most_common(8))}


def _imports(
    root: str, files: list[str], agent_files: list[str], bundle: Bundle | None
) -> list[dict[str, Any]]:
    """The likeliest sources first: the top instructions, rules, decisions, then the rest."""
    sources: Counter[tuple[int, str, str]] = Counter()
    for path in agent_files:
        if discover.is_instructions(path) and _has_own_text(os.path.join(root, path)):
            sources[0 if "/" not in path else 5, "instructions", path] = 1
    skills = tuple(
        p.removesuffix(skill_folders.ENTRY) for p in files if p.endswith(f"/{skill_folders.ENTRY}")
    )
    for path in files:
        if not path.endswith(discover.MARKDOWN) or discover.is_instructions(path):
            continue
        if match := re.search(rule_files.FOLDER, path):
            sources[1, "rules", path[: match.end() - 1]] += 1
        elif path.startswith(skills):
            sources[7, "skill", next(filter(path.startswith, skills))[:-1]] += 1
        elif match := re.search(decision_records.FOLDER, path):
            sources[2, "adr", path[: match.end() - 1]] += 1
        elif re.fullmatch(r"(?i)(docs?|documentation|wiki|notes|rfcs?)/", _top(path)):
            sources[6, "markdown", _top(path)[:-1]] += 1
    if starter := discover.starter_files(files):
        sources[4, "starter", "."] = len(starter)
    if folder := auto_memory.find_folder(root):
        sources[3, "memory", auto_memory.NAME] = sum(n.endswith(".md") for n in os.listdir(folder))
    marks = (concept.fields.get(IMPORT_KEY) for concept in (bundle.concepts() if bundle else ()))
    done = Counter(str(mark.get("source")) for mark in marks if isinstance(mark, dict))
    found = []
    for (_, kind, path), count in sorted((+sources).items()):
        typed = path if kind == "memory" else relative_path(os.path.join(root, path), os.getcwd())
        command = okf_command("import", f"./{typed}" if typed.startswith("-") else typed)
        imported = sum(n for source, n in done.items() if f"{source}/".startswith(f"{path}/"))
        facts = {"source": path, "kind": kind, "files": count}
        found.append({**facts, "imported": imported, "command": command})
    return found


def _has_own_text(file: str) -> bool:
    """False for a link, and for a file that only has our block or points at another."""
    try:
        return not os.path.islink(file) and bool(sections(without_block(read_text(file, "")), ()))
    except (Refusal, OSError):
        return True  # the import says what is wrong with it
