"""A stand-in for GitHub: it sends events, runs the workflows' shell steps, and answers `gh api`."""

import json
import os
import re
import sys
from dataclasses import dataclass, field

import yaml

from installing import run
from programs import from_conda_forge
from support import ROOT, Project

CHECK = ROOT / "templates" / "github-workflow.yml"
FOLD = ROOT / "templates" / "github-fold-workflow.yml"
# It logs each call. For `gh api`, it prints the file that is named by the last argument.
GH = """#!/bin/bash
echo "$@" >> "$RUNNER_TEMP/gh.log"
[ "$1" != api ] || cat "$RUNNER_TEMP/api/${!#}"
"""


def evaluate(text, context):
    """`text` with its `${{ }}` filled in. Only the operators that our workflows use are known."""

    def look_up(name):
        value = context
        for key in name.split("."):
            value = (value or {}).get(key, "")
        return value

    def fill_in(match):
        code = " ".join(match[1].split()).replace("&&", "and").replace("||", "or")
        code = re.sub(r"\b(?:github|steps)\.[\w.]+", r"look_up('\g<0>')", code)
        code = code.replace(" ==", ".lower() ==")
        value = eval(code, {"look_up": look_up, "format": str.format})
        return json.dumps(value) if isinstance(value, bool) else str(value)

    return re.sub(r"(?s)\$\{\{(.*?)\}\}", fill_in, text)


class GitHub:
    def __init__(self, checkout):
        self.checkout = checkout
        self.runner = Project(checkout.root.parent / "runner")
        self.runner.write("gh", GH).chmod(0o755)
        self.pulls = []
        self.run_names = {}  # by commit
        self.is_down = False
        self.last_event = {"event": {"repository": {"default_branch": "main"}}}
        self.log = ""

    def open_pull(self, files, base="main"):
        pull = Pull(self, len(self.pulls) + 1, base, head=f"origin/{base}")
        self.pulls.append(pull)
        pull.commit(files)
        return pull

    def check(self, event):
        """Whether guard passes in a run, or a re-run, for this `github` context."""
        self.last_event = event
        self.checkout.git("switch", "-q", "--detach", event["sha"])
        name = evaluate(yaml.safe_load(CHECK.read_text())["run-name"], {"github": event})
        name = name or event["event"]["pull_request"]["title"]
        self.run_names.setdefault(event["sha"], []).append(name)
        if not self.is_down:
            self._publish()
        output = self.runner.write("output", "")
        approval = self.step(CHECK, "Look for an approval", status=int(self.is_down))
        outputs = dict(line.split("=") for line in output.read_text().splitlines())
        guard = self.step(CHECK, "Guard holds and checks", None, {"approval": {"outputs": outputs}})
        self.log = approval.stdout + guard.stdout
        assert guard.returncode == 0 or "A person must approve" in guard.stdout, guard.stderr
        return guard.returncode == 0

    def step(self, file, name, status=0, steps=None):
        workflow = yaml.safe_load(file.read_text())
        [job] = workflow["jobs"].values()
        [step] = [each for each in job["steps"] if each.get("name") == name]
        context = {"github": self.last_event, "steps": steps}
        declared = workflow["env"] | step.get("env", {})
        env = {key: evaluate(text, context) for key, text in declared.items()}
        jq = from_conda_forge("jq", "1.8.1")
        folders = [self.runner.root, os.path.dirname(sys.executable), jq.parent, os.environ["PATH"]]
        ref = self.last_event.get("ref", "")
        env |= {
            "PATH": os.pathsep.join(map(str, folders)),
            "RUNNER_TEMP": self.runner.root,
            "GITHUB_STEP_SUMMARY": self.runner / "summary",
            "GITHUB_OUTPUT": self.runner / "output",
            "GITHUB_EVENT_NAME": self.last_event.get("event_name", ""),
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": "org/shop",
            "GITHUB_WORKFLOW_REF": f"org/shop/.github/workflows/okf-memory.yml@{ref}",
        }
        command = "bash", "-eo", "pipefail", "-c", step["run"]
        return run(*command, cwd=self.checkout.root, status=status, **env)

    def _publish(self):
        for pull in self.pulls:
            self.runner.write(f"api/repos/org/shop/pulls/{pull.number}", json.dumps(pull.as_json()))
            runs = [{"display_title": name} for name in self.run_names.get(pull.head, [])]
            path = f"api/repos/org/shop/actions/workflows/okf-memory.yml/runs?head_sha={pull.head}"
            self.runner.write(path, json.dumps({"workflow_runs": runs}))


@dataclass
class Pull:
    """A pull request. What a person does to it returns whether the check then passes."""

    github: GitHub
    number: int
    base: str
    head: str
    title: str = "A change"
    labels: list = field(default_factory=list)

    def as_json(self):
        labels = [{"name": name} for name in self.labels]
        ends = {"head": {"sha": self.head}, "base": {"ref": self.base}}
        return {"title": self.title, "labels": labels, **ends}

    def event(self, action, **details):
        event = {"action": action, "number": self.number, "pull_request": self.as_json(), **details}
        names = {"ref": f"refs/pull/{self.number}/merge", "base_ref": self.base, "head_ref": "work"}
        return {"event_name": "pull_request", "event": event, "sha": self.head, **names}

    def commit(self, files):
        checkout = self.github.checkout
        checkout.git("switch", "-q", "--detach", self.head)
        for path, content in files.items():
            checkout.write(path, content)
        self.head = checkout.commit()

    def push(self, files):
        self.commit(files)
        return self.github.check(self.event("synchronize"))

    def add_label(self, name):
        self.labels.append(name)
        return self.github.check(self.event("labeled", label={"name": name}))

    def remove_label(self, name):
        self.labels.remove(name)
        return self.github.check(self.event("unlabeled", label={"name": name}))

    def enqueue(self, behind):
        checkout = self.github.checkout
        parent = checkout.git("rev-parse", behind)
        checkout.git("switch", "-q", "--detach", parent)
        checkout.git("merge", "-q", "--squash", "-Xtheirs", self.head)
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{parent}"
        event = {"action": "checks_requested", "merge_group": {"base_sha": parent}}
        context = {"event_name": "merge_group", "event": event, "sha": checkout.commit()}
        return self.github.check(context | {"ref": f"refs/heads/{branch}", "ref_name": branch})
