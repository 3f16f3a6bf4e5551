"""One person's machines, each with a data folder of its own, and a bare repository for a hub."""

import os
import re
import shutil
from contextlib import contextmanager
from unittest import mock

from okf_memory.clients.agent_shell import AGENT_VARIABLES
from support import Project

BODY = "First line.\nSecond line.\nThird line.\n"


class Machine(Project):
    def __init__(self, root):
        super().__init__(root)
        self.scope = self.root / "data" / "user"

    @contextmanager
    def environment(self):
        variables = dict.fromkeys(AGENT_VARIABLES, "") | {"OKF_DATA_DIR": str(self / "data")}
        with mock.patch.dict(os.environ, variables):
            yield

    def okf(self, *words, **options):
        with self.environment():
            return super().okf(*words, **options)

    def spawn(self, *words, **options):
        with self.environment():
            return super().spawn(*words, **options)

    def create(self, name, *flags, body=BODY):
        self.okf("create", f"user:{name}", "--desc", f"About {name}.", "--body", body,
                 "--allow-duplicate", *flags)  # fmt: skip

    def update(self, name, *flags):
        self.okf("update", f"user:{name}", *flags)

    def reword(self, name, old, new):
        self.update(name, "--body", self.note(name).split("---\n")[2].replace(old, new))

    def note(self, name):
        return (self.scope / f"{name}.md").read_text("utf-8")

    def sync(self, **options):
        return self.json("hub", "sync", **options)

    def join(self, remote, other, *flags, **options):
        key = other.okf("hub", "key").out
        return self.okf("hub", "init", remote.root, "--key-file", "-", *flags, stdin=key, **options)

    def notes(self):
        """Every file of the user scope that travels."""
        return Project(self.scope).files()

    def log(self):
        return [line for line in self.note("log").splitlines() if line.startswith("* ")]


class Remote(Project):
    def __init__(self, root):
        super().__init__(root)
        self.empty()

    def empty(self):
        shutil.rmtree(self.root)
        self.root.mkdir()
        self.git("init", "-q", "--bare", "--template=")

    @property
    def tip(self):
        return self.git("rev-parse", "okf-hub")

    def move_to(self, commit):
        self.git("update-ref", "refs/heads/okf-hub", commit)


def settle(*machines):
    """Sync until all agree, and check what okf generates. Returns the last report."""
    for machine in [*machines, *machines[:-1]]:
        report = machine.sync()
    notes = machines[0].notes()
    assert all(machine.notes() == notes for machine in machines)
    assert len(machines[0].log()) == notes[".okf-memory/folded.jsonl"].count(b"\n")
    for path, content in notes.items():
        if path.endswith(("index.md", "log.md")):
            headings = re.findall(rb"(?m)^#.*", content)
            assert len(headings) == len(set(headings)), content
        if path.endswith("index.md"):
            links = re.findall(rb"\]\((.*?)\)", content)
            assert len(links) == len(set(links)), content
    return report
