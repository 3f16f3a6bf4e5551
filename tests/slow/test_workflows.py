"""The workflows pass actionlint, and their shell steps work against a local remote."""

import os
import sys

import pytest
import yaml

from installing import install, run
from programs import from_conda_forge
from support import ROOT, Project

TEMPLATE = ROOT / "templates" / "github-workflow.yml"


def step(job, name, checkout, status=0, **env):
    workflow = yaml.safe_load(TEMPLATE.read_text())
    [script] = [each["run"] for each in workflow["jobs"][job]["steps"] if each.get("name") == name]
    tools = Project(checkout.root.parent / "runner")
    tools.write("gh", '#!/bin/sh\necho "$@" >> "$RUNNER_TEMP/gh.log"\n').chmod(0o755)
    path = os.pathsep.join([str(tools.root), os.path.dirname(sys.executable), os.environ["PATH"]])
    env |= {"OKF": workflow["env"]["OKF"], "DEFAULT_BRANCH": "main", "PATH": path}
    env |= {"RUNNER_TEMP": tools.root, "GITHUB_STEP_SUMMARY": tools / "summary"}
    return run("bash", "-eo", "pipefail", "-c", script, cwd=checkout.root, status=status, **env)


@pytest.fixture
def checkout(project):
    """A clone whose remote has the pack, a hold, and a merged branch's pending entry."""
    install(project, "--github")
    project.write("held.py", "")
    project.write(".gitattributes", "/.agents export-ignore\n")
    project.commit()
    project.git("switch", "-qc", "topic")
    hold = ["--desc", "Frozen for the audit.", "--governance", "hold", "--code-ref", "held.py"]
    project.okf("create", "freeze", *hold)
    project.commit()
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "topic")
    project.git("clone", "-q", "--bare", ".", "../remote.git")
    project.git("clone", "-q", "../remote.git", "../checkout")
    return Project(project.root.parent / "checkout")


def test_actionlint_passes():
    actionlint = from_conda_forge("actionlint", "1.7.12")
    shellcheck = from_conda_forge("shellcheck", "0.11.0")
    workflows = [TEMPLATE, *ROOT.glob(".github/workflows/*")]
    assert run(actionlint, "-shellcheck", shellcheck, *workflows).stdout == ""


def test_a_pull_request_needs_the_label_for_held_files_and_cannot_bring_its_own_guard(checkout):
    checkout.git("switch", "-qc", "change")
    checkout.write("held.py", "changed")
    checkout.commit()
    assert "Conformant" in step("check", "Validate", checkout).stdout
    assert "freeze" in step("check", "Report drift", checkout).stdout
    checkout.write(".agents/scripts/okf.py", "")
    checkout.commit()
    guard = ("check", "Guard held files", checkout)
    refused = step(*guard, status=1, BASE="origin/main", APPROVED="false")
    assert "held.py" in refused.stdout + refused.stderr
    step(*guard, BASE="origin/main", APPROVED="true")


@pytest.mark.parametrize("protected", [False, True])
def test_the_fold_is_pushed_or_offered_as_a_pull_request(checkout, protected):
    remote = Project(checkout.root.parent / "remote.git")
    if protected:
        remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n').chmod(0o755)
    assert "freeze" not in remote.git("show", "main:knowledge/log.md")
    step("fold", "Fold", checkout)
    branch = "okf-fold" if protected else "main"
    assert "freeze" in remote.git("show", f"{branch}:knowledge/log.md")
    calls = checkout.root.parent / "runner/gh.log"
    assert "pr create" in calls.read_text() if protected else not calls.exists()
