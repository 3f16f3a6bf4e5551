"""A large bundle that a model compiled from documentation, for timing.

It has the shape of github.com/claudiobottari/databricks-okf, with text from the retrieval sets:
5,120 concepts of about 5.5 kB in one folder, each with 24 lines of frontmatter, ten headings and
nine links; 556 longer source pages that have no type; and one index. A hold and a constraint are
added, which that bundle lacks.
"""

import re
import shutil
from pathlib import Path

from repository import ROOT, Repository
from retrieval import RetrievalSet, Row, write_concept

CONCEPTS, PAGES = 5_120, 556
HELD, CONSTRAINED, UNGOVERNED = "src/held.py", "src/constrained.py", "src/ungoverned.py"
_SECTIONS_OF_CONCEPT, _SECTIONS_OF_PAGE = 7, 17
_SECTION_WORDS = 60
_CODE_SHARE = 0.17  # of sections


class Wiki(Repository):
    kind = "wiki"

    def __init__(self, work: Path, python: Path, sets: list[RetrievalSet]) -> None:
        super().__init__(work, python, CONCEPTS, sets)

    def concept_path(self, number: int) -> Path:
        return self.bundle / "concepts" / f"{_name(number)}.md"

    def _build(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        (self.root / "src").mkdir(parents=True)
        self.run("git", "init", "-q", "-b", "main")
        for path in (HELD, CONSTRAINED, UNGOVERNED):
            (self.root / path).write_text("a = 1\n")
        for number in range(PAGES):
            self._write_page(number)
        entries = [self._write_concept(number) for number in range(CONCEPTS)]
        entries += [self._write_rule("hold", HELD), self._write_rule("constraint", CONSTRAINED)]
        index = "# Knowledge Bundle\n\n## Concepts\n\n" + "\n".join(entries)
        write_concept(self.bundle / "index.md", {"okf_version": "0.1"}, index)
        self.run(self.python, ROOT / "install.py", self.root)
        self._commit()

    def _write_page(self, number: int) -> None:
        title, _, _ = self.text()
        fields = {"title": title, "source": f"https://example.com/{number}", "ingestedAt": "2026"}
        sections = [self._section() for _ in range(_SECTIONS_OF_PAGE)]
        write_concept(self.bundle / "references" / _page(number), fields, "\n\n".join(sections))

    def _write_concept(self, number: int) -> str:
        """Write one concept, and return its entry in the index."""
        title, description, _ = self.text()
        page = _page(self._random.randrange(PAGES))
        provenance = {
            "schemaVersion": "0.1",
            "contentHash": self._random.randbytes(32).hex(),
            "pageDirectory": "concepts",
            "sources": [page],
            "confidence": 1,
            "provenanceState": "extracted",
            "freshnessStatus": "unverified",
            "aliases": [_name(number), f"C{number}"],
            "citations": [{"file": page}],
        }
        fields: Row = {"type": "concept", "x-llmwiki": provenance}
        fields |= {"title": title, "description": description}
        fields["tags"] = re.findall("[a-z]{4,}", description.lower())[:3]
        fields["timestamp"] = "2026-06-19T18:36:40.688Z"
        parts = [f"# {title}"]
        parts += [f"{self._section()}\n^[{page}]" for _ in range(_SECTIONS_OF_CONCEPT)]
        related = self._random.sample(range(CONCEPTS), self._random.randint(3, 13))
        links = [f"- [Concept {other}](/concepts/{_name(other)}.md)" for other in related]
        parts += ["## Related Concepts", "\n".join(links)]
        parts += ["# Citations", f"1. [{page}](/references/{page})"]
        write_concept(self.concept_path(number), fields, "\n\n".join(parts))
        return f"* [{title}](/concepts/{_name(number)}.md) - {description}"

    def _write_rule(self, tier: str, path: str) -> str:
        """Write a rule for one source file, and return its entry in the index."""
        title, description = f"A {tier}", f"It governs {path}."
        fields: Row = {"type": "Decision", "title": title, "description": description}
        fields |= {"governance": tier, "code_refs": [path]}
        write_concept(self.bundle / "concepts" / f"{tier}.md", fields, self._section())
        return f"* [{title}](/concepts/{tier}.md) - {description}"

    def _section(self) -> str:
        title, _, body = self.text()
        words = body.replace("`", "").split()
        start = self._random.randrange(len(words) - _SECTION_WORDS)
        words = words[start : start + _SECTION_WORDS]
        for position in self._random.sample(range(_SECTION_WORDS), 2):
            words[position] = f"`{words[position]}`"
        section = f"## {' '.join(title.split()[:4])}\n\n{' '.join(words)}"
        if self._random.random() < _CODE_SHARE:
            section += f"\n\n```python\nrun({title!r})\n```"
        return section


def _name(number: int) -> str:
    return f"concept-with-a-name-of-usual-length-{number}"


def _page(number: int) -> str:
    return f"source-page-of-the-documentation-{number}.md"
