"""What each client's harness must answer, and a conversation held through one."""

import json
import os
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harnesses.steps import (
    Delegate,
    Edit,
    OurTool,
    Patch,
    Read,
    Shell,
    Write,
    add_file,
    update_file,
)
from sandbox import Run


def write_file(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


class Harness(ABC):
    client: str
    has_patches = False  # if so, writes and edits are sent as patches

    def __init__(self, new_home):
        self.new_home = new_home

    @property
    def install_flags(self):
        return [f"--client={self.client}"]

    def start(self, project, launch=".", home=None):
        """A new conversation, with the client launched in a folder of the project."""
        if home is None:
            home = self.new_home()
            self.set_up(home, project.root)
        return Conversation(self, project.root, project / launch, home)

    @abstractmethod
    def set_up(self, home, root):
        """Write the user's own settings, which trust the project."""

    @abstractmethod
    def run(self, folder, home, prompt, script, resume):
        """Answer one prompt without a terminal, and return the Run."""

    def run_with_person(self, folder, home, prompt, script):
        """As `run`, with a person who always agrees. The output is the questions, as JSON."""
        raise NotImplementedError

    # The client's tool call for each step. Paths are absolute.

    @abstractmethod
    def read(self, path): ...

    @abstractmethod
    def shell(self, command): ...

    @abstractmethod
    def our_tool(self, name, arguments): ...

    def write(self, path, content):
        raise NotImplementedError

    def edit(self, path, old, new):
        raise NotImplementedError

    def patch(self, text):
        raise NotImplementedError

    def delegate(self, prompt):
        raise NotImplementedError


@dataclass
class Sent:
    """What the model was sent in answer to one prompt."""

    at_prompt: str  # all of its first request, with any earlier prompts
    after: list  # for each of its turns but the last, the text that the next request added
    run: Run

    @property
    def in_all(self):
        """The last request, which has the whole conversation."""
        return self.run.text()


@dataclass
class Conversation:
    harness: Harness
    root: Path
    folder: Path
    home: Path
    has_begun: bool = False

    def ask(self, prompt, *turns):
        """Send a prompt, and have the model take each turn: a step, or a list of steps."""
        script = [self._scripted(turn) for turn in turns]
        run = self.harness.run(self.folder, self.home, prompt, script, resume=self.has_begun)
        self.has_begun = True
        assert run.returncode == 0 and run.requests, run.stdout + run.stderr
        after = [_added_text(run, index) for index in range(1, len(run.requests))]
        return Sent(run.text(0), after, run)

    def ask_and_agree(self, prompt, *turns):
        """As a first `ask`, in a client that can put questions. Returns those."""
        script = [self._scripted(turn) for turn in turns]
        run = self.harness.run_with_person(self.folder, self.home, prompt, script)
        assert run.returncode == 0, run.stdout + run.stderr
        return [json.dumps(question) for question in json.loads(run.stdout)]

    def _scripted(self, step):
        harness = self.harness
        match step:
            case str() | dict():  # an answer, or a call in the client's own terms
                return step
            case list():
                return [self._scripted(each) for each in step]
            case Read(path):
                return harness.read(str(self.root / path))
            case Write(path, content) if harness.has_patches:
                return self._scripted(Patch(add_file(self._relative(path), content)))
            case Write(path, content):
                return harness.write(str(self.root / path), content)
            case Edit(path, old, new) if harness.has_patches:
                return self._scripted(Patch(update_file(self._relative(path), old, new)))
            case Edit(path, old, new):
                return harness.edit(str(self.root / path), old, new)
            case Patch():
                return harness.patch(step.text)
            case Shell(command):
                return harness.shell(command)
            case OurTool(name, arguments):
                return harness.our_tool(name, arguments)
            case Delegate(prompt):
                return harness.delegate(prompt)
        raise TypeError(f"not a step: {step!r}")

    def _relative(self, path):
        return os.path.relpath(self.root / path, self.folder)


def _added_text(run, index):
    """The lines of a request beyond those of the one before it."""
    unmatched = Counter(run.text(index - 1).split("\n"))
    added = []
    for line in run.text(index).split("\n"):
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            added.append(line)
    return "\n".join(added)
