"""Shorthand for tests of the write path."""

import hashlib
import json
import re
from collections import Counter

from support import Project

SETTINGS = "knowledge/.okf-memory/settings.json"
PROJECT_FOLDERS = ("src/", "lib/", "adr/")
MEANT_TO_BE_COMMITTED = (
    r"knowledge/((?!\.).*\.md|\.gitattributes|.*/\.gitkeep)"
    r"|knowledge/\.okf-memory/(settings\.json|listed\.txt|\.gitattributes"
    r"|(folded|moves|baselines/.*)\.jsonl|pending/(\.keep|[\w-]+\.entry))"
)


def create(project, concept_id, *flags):
    """Create a concept with a description, however like another it is. Returns the reply."""
    described = "--desc", f"All about {concept_id}."
    return project.json("create", concept_id, *described, "--allow-duplicate", *flags)


def batch(project, *operations, flags=(), status=0):
    return project.json("batch", "-", *flags, stdin=json.dumps(operations), status=status)


def creation(concept_id, **fields):
    """A batch's operation that creates a concept."""
    return {"op": "create", "concept_id": concept_id, "allow_duplicate": True, **fields}


def hash_of(project, concept_id):
    return hashlib.sha256((project / f"knowledge/{concept_id}.md").read_bytes()).hexdigest()


def freshness(project, concept_id):
    return project.json("show", concept_id)["freshness"]


def pending(project):
    """The files of the pending entries, oldest first."""
    return sorted((project / "knowledge/.okf-memory/pending").glob("*.entry"))


def log_texts(project):
    """How often each text stands in log.md itself."""
    lines = re.findall(r"(?m)^\* \*\*\w+\*\* \[.*?\]: (.*?)\r?$", project.read("knowledge/log.md"))
    return Counter(lines)


def assert_clean(project):
    report = project.json("validate", "--strict", "--drift", status=None)
    assert report["errors"] + report["gate_findings"] + report["warnings"] == []


def assert_no_litter(project):
    """Git sees no file of ours but those that are meant to be committed."""
    listing = project.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = [path for path in listing.split("\0") if path and not path.startswith(PROJECT_FOLDERS)]
    assert [path for path in paths if not re.fullmatch(MEANT_TO_BE_COMMITTED, path)] == []


def assert_keeps_lines(old, new):
    """`new` is `old` with lines added."""
    remaining = iter(new.splitlines())
    assert [line for line in old.splitlines() if line not in remaining] == []


def team_repository(folder, files=3):
    """A clone of a team's repository, whose concept `shared` is bound to every file in src/."""
    origin = Project(folder / "origin.git")
    team = Project(folder / "team")
    origin.git("init", "-q", "--bare")
    team.git("init", "-q")
    for number in range(files):
        team.write(f"src/f{number}.py", f"value = {number}\n")
    team.okf("init")
    team.write(SETTINGS, '{"format": 1}\n')
    create(team, "notes/shared", "--code-ref", "src/")
    create(team, "notes/hub", "--body", "See [shared](shared.md).")
    team.commit("start")
    team.git("remote", "add", "origin", str(origin.root))
    team.git("push", "-q", "-u", "origin", "main")
    return team


def add_linked(project, name):
    """Create a note that links to the hub of a `team_repository`."""
    body = "Part of [the hub](hub.md)."
    return create(project, f"notes/{name}", "--body", body)


def fold(project):
    project.okf("index")
    return project.commit("fold")
