"""What must hold for each of the public bundles."""

import csv
import re

from okf_memory import limits
from okf_memory.store.memory import Memory
from recording import assert_keeps_lines, batch
from support import public_data

SMALL = [
    "acme-retail",
    "cardpack",
    "designs",
    "fastendpoints",
    "llm-wiki",
    "llmoxie-sample",
    "okf-skills",
    "okf-studio",
    "portfolio-ko",
]


def check_reads(project, name):
    """Returns the concepts that parse."""
    before = project.files()
    concepts = Memory(start=project.root).run(lambda memory: memory.project.concepts())
    parsed = [concept for concept in concepts if not concept.problem]
    with public_data("bundles", "MANIFEST.tsv").open(encoding="utf-8") as file:
        manifest = {row["dir"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert len(parsed) == int(manifest[name]["concepts_that_parse_strictly"])
    report = project.json("validate", "--strict", "--drift", "--stale", status=None)
    assert report["concept_count"] == len(concepts)
    for concept in concepts[:: len(concepts) // 4]:
        assert project.json("show", concept.id)["hash"] == concept.hash
        hits = project.json("search", concept.title, "--limit", "100")
        assert concept.deprecated or concept.id in [hit["concept_id"] for hit in hits]
    assert bool(project.json("log")) == ("knowledge/log.md" in before)
    project.okf("changes", "--since", "2000-01-01")
    assert project.files() == before
    return parsed


def check_index(project):
    before = project.files()
    project.okf("index")
    after = project.files()
    for path, content in before.items():
        if path.endswith("/index.md"):
            assert_keeps_lines(content, after[path])
        else:
            assert after[path] == content
    assert project.json("index")["up_to_date"]
    assert project.files() == after
    assert "is not listed" not in project.okf("validate", "--drift", status=None).out


def check_edits(project, concepts):
    def without_edited_fields(content):
        head, fence, body = content.partition(b"\n---")
        fields = rb"(?m)^(description|generated):.*\n(?:[ \t].*\n)*"
        return re.sub(fields, b"", head + fence) + body

    before = project.files()
    steps = [{"op": "update", "concept_id": c.id, "description": "New: #1"} for c in concepts]
    for start in range(0, len(steps), limits.BATCH_OPERATIONS):
        batch(project, *steps[start : start + limits.BATCH_OPERATIONS])
    after = project.files()
    edited = Memory(start=project.root).run(lambda m: {c.id: c for c in m.project.concepts()})
    for concept in concepts:
        old, new = (files[f"knowledge/{concept.path}"] for files in (before, after))
        assert without_edited_fields(new) == without_edited_fields(old), concept.id
        stamp = {**concept.generated, "by": "agent/cli", "at": edited[concept.id].written_at}
        expected = {**concept.fields, "description": "New: #1", "generated": stamp}
        assert edited[concept.id].fields == expected
    old, new = before.get("knowledge/log.md", b""), after["knowledge/log.md"]
    remaining = iter(new.splitlines(keepends=True))
    assert all(line in remaining for line in old.splitlines(keepends=True))
