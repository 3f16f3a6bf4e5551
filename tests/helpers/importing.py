"""What the tests of `okf import` and `okf scan` share."""

import re

import pytest

from okf_memory.format.parse import parse_concept

AGENTS = """\
# Shop

Orders are billed in cents, never in floats.

## Testing

Run `scripts/test.sh` before each commit.
Fixtures live in `tests/data/`.

```sh
# not a heading
make test
```

## Billing

Never round in `src/billing.py`; see [the guide](docs/guide.md#rounding).
Refunds go through the ledger.
Invoices are immutable once sent.
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """So that no test sees the real user's Claude Code folder."""
    folder = tmp_path / "home" / "someone"
    folder.mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    return folder


@pytest.fixture
def shop(project):
    for path in ("scripts/test.sh", "tests/data/a.json", "src/billing.py", "docs/guide.md"):
        project.write(path, "text\n")
    project.write("AGENTS.md", AGENTS)
    project.commit()
    return project


def memory_folder(home, project):
    slug = re.sub("[^A-Za-z0-9]", "-", str(project.root))
    folder = home / ".claude" / "projects" / slug / "memory"
    folder.mkdir(parents=True)
    return folder


def outcomes(project, *words):
    return {c["concept_id"]: c["outcome"] for c in project.json("import", *words)["concepts"]}


def concept(project, concept_id):
    return parse_concept(concept_id, (project / f"knowledge/{concept_id}.md").read_bytes())[0]


def body(project, concept_id):
    return parse_concept(concept_id, (project / f"knowledge/{concept_id}.md").read_bytes())[1]


def bundle_text(project):
    files = project.files().items()
    return "".join(name + data.decode() for name, data in files if name.startswith("knowledge/"))


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))
