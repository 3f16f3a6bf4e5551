"""Clones of one repository, and random unrelated work in them."""

import itertools
import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from unittest import mock
from zlib import crc32

from okf_memory.freshness.baselines import MOST_FILES_LISTED
from recording import SETTINGS, assert_no_litter, batch, create, creation, log_texts
from support import Project

FOLDERS = ["", "notes/", "design/", "design/deep/", "ops/", "rare/"]
# These files of the broad ref are in one group.
ONE_GROUP = [f"lib/f{n}.py" for n in range(150) if crc32(f"f{n}.py".encode()) % 32 == 7]
SHARED = ["shared", "broad"]
KINDS = ["one person", "several people", "several people since 0.1"]
PULLS = ["--rebase", "--no-rebase"]


def make_clones(folder, prepare, count=2):
    """Clones of a new repository whose first commit has what `prepare` writes."""
    origin, first = Project(folder / "origin.git"), Project(folder / "clone0")
    origin.git("init", "-q", "--bare")
    first.git("init", "-q")
    prepare(first)
    first.commit("start")
    first.git("remote", "add", "origin", str(origin.root))
    first.git("push", "-qu", "origin", "main")
    clones = [first]
    for number in range(1, count):
        clones.append(Project(folder / f"clone{number}"))
        clones[-1].git("clone", "-q", str(origin.root), ".")
    return clones


def on_day(days):
    """Writes in this block happen that many days from now."""
    moment = datetime.now(UTC) + timedelta(days=days)
    return mock.patch("okf_memory.write.transaction.now", lambda: moment)


def assert_valid(project):
    report = project.json("validate", "--strict", status=None)
    findings = report["errors"] + report["gate_findings"] + report["warnings"]
    assert [finding for finding in findings if "orphan" not in str(finding).lower()] == []


def assert_tidy(project):
    """The log and the indexes are as if one clone had made every write."""
    log = project.read("knowledge/log.md")
    days = re.findall(r"(?m)^## (.*)", log)
    assert days == sorted(set(days), reverse=True)
    assert log.count("# Update Log") == 1
    for section in log.split("\n## ")[1:]:
        assert set(re.findall(r"\[(.{10})T", section)) == {section[:10]}
    bundle = project / "knowledge"
    listed = Counter()
    for index in bundle.rglob("index.md"):
        text = index.read_text()
        assert len(re.findall(r"(?m)^# ", text)) == 1 and text.count("okf_version") <= 1, text
        listed.update(index.parent / href for href in re.findall(r"\]\((.*?)\)", text))
    assert listed == Counter(set(bundle.rglob("*.md")) - {bundle / "index.md", bundle / "log.md"})
    project.okf("index", "--check")


class Team:
    """Each member writes only their own concepts and code, but all confirm the shared concepts."""

    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        self.numbers = itertools.count()
        # Clones fold as they write if they are one person's, or if the first release set them up.
        self.kind = KINDS[seed % len(KINDS)]
        self.clones = make_clones(folder, self.start, self.chance.choice([2, 3]))
        self.trunk = self.chance.choice(["main", "main", "main", "develop"])
        self.owned = {clone: [] for clone in self.clones}
        self.notes = []  # one for each write
        self.day = 0
        for number, clone in enumerate(self.clones):
            if self.kind != "one person":
                clone.git("config", "user.email", f"{number}@example.com")
            clone.git("config", "merge.conflictStyle", self.chance.choice(["merge", "diff3"]))
            clone.git("checkout", "-qB", self.trunk)
            clone.git("push", "-qu", "origin", self.trunk)

    def start(self, project):
        for number in range(3):
            project.write(f"src/clone{number}.py", "value = 0\n")
        project.write("src/LICENSE", "Free.\n")
        for number in range(MOST_FILES_LISTED + 1):
            project.write(f"lib/f{number}.py", "value = 0\n")
        project.okf("init")
        if self.kind == "several people since 0.1":
            project.write(SETTINGS, '{"format": 1, "fold": "on-write"}\n')
        create(project, "shared", "--code-ref", "src/")
        create(project, "broad", "--code-ref", "lib/")
        if self.chance.random() < 0.3:  # as the first release left it
            for path in (project / "knowledge").rglob(".gitattributes"):
                path.unlink()

    def work(self, steps):
        for _ in range(steps):
            clone = self.chance.choice(self.clones)
            [step] = self.chance.choices(
                [self.write, self.branch, self.pull, self.push], [9, 1, 2, 2]
            )
            step(clone)

    def write(self, clone):
        self.day += self.chance.random() < 0.3
        kinds = [self.create, self.change_code, self.change_broad_code, self.import_notes]
        if self.owned[clone]:
            kinds += [self.create, self.update, self.move, self.move, self.relate, self.deprecate]
        with on_day(self.day):
            self.chance.choice(kinds)(clone)
        clone.commit()

    def okf(self, clone, *words):
        self.notes.append(f"note{next(self.numbers)}")
        assert clone.okf(*words, "--change-note", self.notes[-1]).err == ""

    def new_id(self):
        return f"{self.chance.choice(FOLDERS)}c{next(self.numbers)}"

    def create(self, clone):
        concept_id = self.new_id()
        self.owned[clone].append(concept_id)
        flags = ["--allow-duplicate", "--desc", f"About {concept_id}.", "--code-ref", "src/LICENSE"]
        self.okf(clone, "create", concept_id, *flags[: self.chance.choice([3, 5])])

    def update(self, clone):
        concept_id = self.chance.choice(self.owned[clone])
        flag = self.chance.choice(["--desc", "--title", "--body"])
        self.okf(clone, "update", concept_id, flag, f"Wording {next(self.numbers)}")

    def move(self, clone):
        owned = self.owned[clone]
        old_id = owned.pop(self.chance.randrange(len(owned)))
        owned.append(self.new_id())
        self.okf(clone, "move", old_id, owned[-1])

    def relate(self, clone):
        source = self.chance.choice(self.owned[clone])
        self.create(clone)
        self.okf(clone, "relate", source, self.owned[clone][-1])

    def deprecate(self, clone):
        old_id = self.owned[clone].pop(0)
        self.okf(clone, "deprecate", old_id, "--by", "shared")

    def change_code(self, clone):
        """Edit the member's own file, and perhaps add or remove a second."""
        number = next(self.numbers)
        clone.write(f"src/{clone.root.name}.py", f"value = {number + 1}\n")
        extra = clone / f"src/{clone.root.name}_extra.py"
        if extra.exists():
            extra.unlink()
        elif self.chance.random() < 0.5:
            extra.write_text(f"extra = '{number}'\n")
        self.okf(clone, "confirm", "shared")

    def change_broad_code(self, clone):
        """Perhaps with more confirms than a baseline keeps."""
        for _ in range(self.chance.choice([1, 4])):
            clone.write(ONE_GROUP[self.clones.index(clone)], f"value = -{next(self.numbers)}\n")
            self.okf(clone, "confirm", "broad")
            clone.commit()

    def import_notes(self, clone):
        """Import a new file, and then change it and confirm the concept."""
        number = next(self.numbers)
        path = f"adr/{number:04}-topic{number}.md"
        text = f"# Topic{number}\n\n## Decision\n\nPart{number} lives in `src/LICENSE`.\n"
        clone.write(path, text)
        [concept] = clone.json("import", path, "--as", "adr")["concepts"]
        clone.write(path, f"{text}It never holds over {number} rows.\n")
        self.okf(clone, "confirm", concept["concept_id"])

    def branch(self, clone):
        """A pull request whose base moves on meanwhile. Like GitHub, it merges with no union."""
        self.push(clone)
        clone.git("checkout", "-qB", "topic")
        for _ in range(self.chance.randint(1, 2)):
            self.write(clone)
        clone.git("checkout", "-q", self.trunk)
        other = self.chance.choice([other for other in self.clones if other is not clone])
        self.write(other)
        self.push(other)
        self.pull(clone)
        way = self.chance.choice(["--no-ff", "--squash"])
        no_union = clone.write(".git/info/attributes", "* merge=text\n")
        clone.git("merge", "--no-edit", way, "topic")
        no_union.unlink()
        clone.commit()

    def pull(self, clone):
        clone.git("pull", "-q", "--no-edit", self.chance.choice(PULLS))
        assert_valid(clone)
        for concept_id in SHARED:
            assert clone.json("show", concept_id)["freshness"] == "fresh"

    def push(self, clone):
        self.pull(clone)
        clone.git("push", "-q")

    def assert_settles(self):
        for clone in self.clones:
            self.push(clone)
        last = self.clones[-1]
        events = [event["text"] for event in last.json("log", "--limit", "1000")]
        self.assert_each_note_once(events)
        assert last.json("check", "--rule", "merged-text")["findings"] == []
        last.git("checkout", "-qB", "main")
        with on_day(self.day):
            batch(last, creation("last"))
            if self.kind == "several people":
                last.okf("index")
        self.assert_each_note_once(log_texts(last).elements())
        assert_tidy(last)
        assert_no_litter(last)
        assert last.json("validate", "--drift")["warnings"] == []
        assert last.json("sync")["total"] == 0

    def assert_each_note_once(self, texts):
        assert sorted(re.findall(r"— (note\d+)", "\n".join(texts))) == sorted(self.notes)
