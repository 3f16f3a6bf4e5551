"""Random operations against a simple model. Files, index, log and search must match it."""

import os
import posixpath
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest

from recording import SETTINGS, assert_no_litter, log_texts, pending

IDS = ["a", "é", "x/a", "x/é", "x/y z/a", "x/y z/é"]
FILES = ["src/one.py", "src/two.py"]


@dataclass(eq=False)
class Note:
    """What the model expects of one concept."""

    word: str
    file: str
    links: set = field(default_factory=set)
    deprecated: bool = False
    fresh: bool = True
    events: int = 0


class Model:
    """Runs each operation on the project, and keeps what the project should then hold."""

    def __init__(self, project, seed, folds_on_write):
        self.project = project
        self.random = random.Random(seed)
        self.folds_on_write = folds_on_write
        self.notes = {}  # by id
        self.listed = {}  # by id, the description that the indexes should show
        self.reasons = []  # the change note of each write
        self.folded = []  # those of them that log.md should show

    def write(self, allowed, note, *words):
        """Run a write, which must change nothing unless it is `allowed`."""
        before = self.project.files()
        reason = f"reason{len(self.reasons)}"
        self.project.okf(*words, "--change-note", reason, status=0 if allowed else 1)
        if allowed:
            self.reasons.append(reason)
            note.events += 1
        else:
            assert self.project.files() == before
        return allowed

    def word(self):
        return "".join(self.random.choices("bcdfghjklmnpqrtvwxz", k=10))

    def create(self, one, _):
        note = Note(self.word(), self.random.choice(FILES))
        flags = "--desc", note.word, "--code-ref", note.file, "--allow-duplicate"
        if self.write(one not in self.notes, note, "create", one, *flags):
            self.notes[one] = note

    def update(self, one, _):
        word = self.word()
        note = self.notes.get(one)
        if self.write(note, note, "update", one, "--desc", word):
            note.word = word
            note.fresh = True

    def relate(self, one, other):
        note = self.notes.get(one)
        target = self.notes.get(other)
        if self.write(note and target, note, "relate", one, other, "--desc", self.word()):
            note.links.add(target)
            target.events += 1

    def move(self, one, other):
        note = self.notes.get(one)
        if self.write(note and other not in self.notes, note, "move", one, other):
            self.notes[other] = self.notes.pop(one)

    def deprecate(self, one, _):
        note = self.notes.get(one)
        if note and not note.deprecated and self.write(True, note, "deprecate", one):
            note.deprecated = True

    def confirm(self, one, _):
        note = self.notes.get(one)
        if self.write(note, note, "confirm", one):
            note.fresh = True

    def change_code(self, *_):
        file = self.random.choice(FILES)
        self.project.write(file, self.word())
        for note in self.notes.values():
            if note.file == file:
                note.fresh = False

    def index(self, *_):
        self.project.okf("index")
        self.note_fold()

    def note_fold(self):
        self.listed = {known: note.word for known, note in self.notes.items()}
        self.folded = list(self.reasons)

    def step(self):
        operations = [self.create, self.move] * 3 + [self.update, self.relate, self.confirm]
        operation = self.random.choice([*operations, self.deprecate, self.change_code, self.index])
        operation(*self.random.sample(IDS, 2))
        if self.folds_on_write:
            self.note_fold()

    def check_files(self):
        ids = set()
        for path in self.project.files():
            if path.endswith(".md") and not path.endswith(("index.md", "log.md")):
                ids.add(path.removeprefix("knowledge/").removesuffix(".md"))
        assert ids == self.notes.keys()
        for known, note in self.notes.items():
            shown = self.project.json("show", known)
            assert shown["description"] == note.word
            assert {self.notes[target] for target in shown.get("outbound", ())} == note.links
            assert note.deprecated or shown["freshness"] == ("fresh" if note.fresh else "changed")
        assert self.project.json("validate")["broken_links"] == []

    def check_indexes(self):
        listed = []
        for index in (self.project / "knowledge").rglob("index.md"):
            folder = index.parent.relative_to(self.project / "knowledge").as_posix()
            for name, word in re.findall(r"\]\((.*)\.md\) - (\w+)", index.read_text("utf-8")):
                listed.append((posixpath.normpath(f"{folder}/{name}"), word))
        assert sorted(listed) == sorted(self.listed.items())

    def check_log(self):
        def reasons(texts):
            return re.findall(r"reason\d+", " ".join(texts))

        events = self.project.json("log", "--limit", "999")
        assert reasons(event["text"] for event in events) == self.reasons[::-1]
        assert reasons(log_texts(self.project).elements()) == self.folded[::-1]
        assert len(pending(self.project)) == len(self.reasons) - len(self.folded)
        counts = Counter()
        for event in events:
            counts.update(event["concepts"])
        assert counts == {known: note.events for known, note in self.notes.items()}

    def check_search(self):
        words = " ".join(note.word for note in self.notes.values()) or "nothing"
        found = {hit["concept_id"] for hit in self.project.json("search", words)}
        assert found == {known for known, note in self.notes.items() if not note.deprecated}


@pytest.mark.parametrize("seed", range(int(os.environ.get("OKF_TEST_SEEDS", "2"))))
def test_random_operations_match_the_model(project, seed):
    folds_on_write = seed % 2 == 0
    if not folds_on_write:
        project.git("remote", "add", "origin", "../nowhere")
        project.write(SETTINGS, "{}")
    for file in FILES:
        project.write(file, "start")
    model = Model(project, seed, folds_on_write)
    for _ in range(40):
        model.step()
        model.check_files()
        model.check_indexes()
        model.check_log()
        model.check_search()
    assert_no_litter(project)
