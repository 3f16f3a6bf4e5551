"""A git repository with the pack installed and a bundle of real text, for timing."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from retrieval import RetrievalSet, Row, write_concept

ROOT = Path(__file__).resolve().parent.parent
WORDS = 300
PER_FOLDER = 50
BOUND_SHARE, LINKING_SHARE, EDITED_SHARE = 0.3, 0.6, 0.1
_BATCH = 500


class Repository:
    kind = "repository"  # starts the name of its folder

    def __init__(self, work: Path, python: Path, size: int, sets: list[RetrievalSet]) -> None:
        self.size, self.python = size, python
        self.root = work / f"{self.kind}-{size}"
        self.bundle = self.root / "knowledge"
        self.peer_index = work / f"okf-ctx-{size}.db"
        self._sets = [s for s in sets if _is_english(s)]
        self._random = random.Random(size)
        # Every set gives as many queries as the smallest, in turn.
        rounds = zip(*(s.queries for s in self._sets), strict=False)
        self.queries = [query["text"] for queries in rounds for query in queries]
        built = work / f"{self.kind}-{size}.built"
        if not built.exists():
            self._build()
            built.touch()
        self.restore()

    def okf(self, *words: str) -> list[str]:
        return [str(self.python), ".agents/scripts/okf.py", *words]

    def run(self, *command: str | Path, stdin: str = "") -> None:
        done = subprocess.run(command, cwd=self.root, input=stdin, text=True, capture_output=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")

    def restore(self) -> None:
        """Undo what a measurement wrote, and install the pack as it is now."""
        self.run("git", "checkout", "--", "knowledge")
        self.run("git", "clean", "-fdq", "knowledge")
        self.run(self.python, ROOT / "install.py", self.root)

    def concept_path(self, number: int) -> Path:
        return self.bundle / f"{_concept_id(number)}.md"

    def text(self) -> tuple[str, str, str]:
        """A real title, a description, and a body of real documents that starts with its own."""
        docs = self._random.choice(self._sets).docs
        first: Row = self._random.choice(docs)
        body = first["text"]
        while len(body.split()) < WORDS:
            body += "\n\n" + self._random.choice(docs)["text"]
        end = list(re.finditer(r"\S+", body))[WORDS - 1].end()
        # okf-ctx ends the frontmatter at the first "---", wherever it stands.
        title, opening = (re.sub("-+", "-", text) for text in (first["title"], body))
        return title, " ".join(opening.split()[:20]), body[:end]

    def _build(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self.peer_index.unlink(missing_ok=True)
        self.root.mkdir(parents=True)
        self.run("git", "init", "-q", "-b", "main")
        self.run(self.python, ROOT / "install.py", self.root)
        self.run(*self.okf("init"))
        sources = [f"src/part{n // 10}/module{n}.py" for n in range(self.size // 2)]
        for path in [*sources, "src/ungoverned.py"]:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(self.text()[2], encoding="utf-8")
        bound = [_concept_id(n) for n in range(self.size) if self._write(n, sources)]
        self._commit()
        for start in range(0, len(bound), _BATCH):
            confirms = [{"op": "confirm", "concept_id": c} for c in bound[start : start + _BATCH]]
            self.run(*self.okf("batch", "-"), stdin=json.dumps(confirms))
        self.run(*self.okf("index"))
        self._commit()
        for path in self._random.sample(sources, round(len(sources) * EDITED_SHARE)):
            with open(self.root / path, "a", encoding="utf-8") as file:
                file.write("\nedited = True\n")
        self._commit()

    def _write(self, number: int, sources: list[str]) -> bool:
        """Write one concept, and say whether it is bound to code."""
        chance, (title, description, body) = self._random, self.text()
        fields: Row = {"type": "Fact", "title": title, "description": description}
        fields["tags"] = re.findall("[a-z]{4,}", title.lower())[:2]
        fields["generated"] = {"by": "agent/bench", "at": "2026-01-01T00:00:00Z"}
        if chance.random() < BOUND_SHARE:
            files = chance.sample(sources, chance.randint(1, 3))
            folder = files[0].rpartition("/")[0]
            refs = chance.choices([files, [f"{folder}/"], [f"{folder}/*.py"]], [8, 1, 1])[0]
            tier = chance.choices(["context", "constraint", "hold"], [75, 20, 5])[0]
            fields |= {"governance": tier, "code_refs": refs}
        if chance.random() < LINKING_SHARE:
            targets = map(_concept_id, chance.sample(range(self.size), chance.randint(1, 4)))
            body += "\n\n## Related\n\n" + "\n".join(f"- [See also](../{t}.md)" for t in targets)
        write_concept(self.concept_path(number), fields, body)
        return "code_refs" in fields

    def _commit(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "-m", "Build")


def _concept_id(number: int) -> str:
    return f"area{number // PER_FOLDER}/concept{number}"


def _is_english(found: RetrievalSet) -> bool:
    return sum(query["text"].isascii() for query in found.queries) > len(found.queries) / 2
