"""The workflows pass actionlint, and their shell steps work against a local remote."""

import json

import pytest
import yaml
from markdown_it import MarkdownIt

from github_runner import CHECK, FOLD, GitHub
from installing import install, run
from programs import from_conda_forge
from support import ROOT, Project

LABEL = "okf-approved"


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
    workflows = [CHECK, FOLD, *ROOT.glob(".github/workflows/*")]
    assert run(actionlint, "-shellcheck", shellcheck, *workflows).stdout == ""


def test_no_event_can_skip_the_required_check():
    check, fold = (yaml.safe_load(file.read_text()) for file in (CHECK, FOLD))
    assert set(check[True]) == {"pull_request", "merge_group"}  # YAML reads `on` as true
    assert not {"if", "needs"} & set(check["jobs"]["check"])
    assert set(check["permissions"].values()) == {"read"}
    assert "check" not in fold["jobs"]


def test_no_text_is_pasted_into_a_script():
    for file in (CHECK, FOLD):
        [job] = yaml.safe_load(file.read_text())["jobs"].values()
        assert not any("${{" in step.get("run", "") for step in job["steps"])


@pytest.mark.parametrize("file", [CHECK, FOLD], ids=["check", "fold"])
def test_a_help_centre_is_not_taken_for_the_bundle(repo, file):
    repo.write("knowledge/index.md", "# Help centre\n")
    install(repo, "--github")
    github = GitHub(repo)
    output = github.runner.write("output", "")
    github.step(file, "Find the bundle")
    assert output.read_text() == ""
    repo.okf("init")
    github.step(file, "Find the bundle")
    assert output.read_text() == "found=true\n"


def test_a_pull_request_needs_the_label_for_held_files_and_cannot_bring_its_own_guard(checkout):
    github = GitHub(checkout)
    pull = github.open_pull({"held.py": "changed"})
    assert "Conformant" in github.step(CHECK, "Validate").stdout
    assert not github.check(pull.event("opened"))
    assert "freeze" in github.step(CHECK, "Review").stdout
    assert not pull.push({".agents/scripts/okf.py": ""})
    assert "held.py" in github.log
    assert pull.add_label(LABEL)


def test_the_summary_is_one_block_of_text_without_secrets(checkout):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    text = "@org/all <img src=x> [a](b)\n```\n::error::x\r::stop-commands::y ##[error]z "
    text = text.ljust(235, "x") + f" {token}"  # where a description is cut
    checks = "[{forbid_code: 'eval($$$)', example: eval(a)}]"
    fields = f"description: {json.dumps(text)}\ncode_refs: [src/]\nx-okf-checks: {checks}"
    checkout.write("knowledge/odd.md", f"---\ntype: Convention\n{fields}\n---\n")
    checkout.git("update-ref", "refs/remotes/origin/main", checkout.commit())
    github = GitHub(checkout)
    pull = github.open_pull({"src/a\n::error::b ##[error].js": f"eval('</pre> ``` {token}')\n"})
    checkout.git("switch", "-q", "--detach", pull.head)
    github.last_event = pull.event("opened")
    log = github.step(CHECK, "Review").stdout
    summary = github.runner.read("summary")
    assert [token.type for token in MarkdownIt().parse(summary)] == ["code_block"]
    assert "breaks forbid_code" in summary and "@org/all" in summary
    assert "a1B2" not in summary and "##[" not in log
    assert not any(line.strip().startswith("::") for line in log.splitlines())


def test_an_approval_lasts_for_its_commit_and_base_while_the_label_stays(checkout):
    github = GitHub(checkout)
    pull = github.open_pull({"held.py": "1"})
    opened = pull.event("opened")
    assert not github.check(opened)
    assert pull.add_label(LABEL)
    approval = github.last_event
    assert github.check(opened)
    assert pull.add_label("bug")
    assert github.check(pull.event("reopened"))

    assert not pull.push({"held.py": "2"})
    assert "Remove it and add it again" in github.log
    assert not pull.add_label("urgent")
    assert github.check(approval)  # a re-run, which reports on the first commit
    assert not github.check(pull.event("reopened"))

    assert not pull.remove_label(LABEL)
    assert not github.check(approval)
    assert pull.add_label(LABEL.upper())
    checkout.git("update-ref", "refs/remotes/origin/release", "origin/main")
    pull.base = "release"
    assert not github.check(pull.event("edited"))


def test_a_merge_queue_judges_each_pull_request_by_its_own_approval(checkout):
    github = GitHub(checkout)
    first = github.open_pull({"held.py": "1"})
    assert not first.enqueue(behind="origin/main")
    assert first.add_label(LABEL)
    assert first.enqueue(behind="origin/main")
    ahead = checkout.git("rev-parse", "HEAD")
    assert github.open_pull({"plain.py": "1"}).enqueue(behind=ahead)
    assert not github.open_pull({"held.py": "2"}).enqueue(behind=ahead)
    assert not first.push({"held.py": "3"})
    assert not first.enqueue(behind="origin/main")


def test_names_stay_text(checkout):
    github = GitHub(checkout)
    base = "a/pr-9-$(touch${IFS}ran)'\"`false`@x"
    checkout.git("update-ref", f"refs/remotes/origin/{base}", "origin/main")
    pull = github.open_pull({"held.py": "1"}, base)
    pull.title = f"Approval of pull request 1 into {base}"
    pull.labels.append(LABEL)
    assert not pull.add_label(f'{LABEL}"; touch ran; "')
    assert not pull.remove_label(LABEL)
    assert pull.add_label(LABEL)
    assert pull.enqueue(behind="origin/main")
    assert not (checkout / "ran").exists()


def test_when_github_does_not_answer_only_held_files_fail(checkout):
    github = GitHub(checkout)
    github.is_down = True
    pull = github.open_pull({"plain.py": "1"})
    assert github.check(pull.event("opened"))
    pull.labels.append(LABEL)
    assert not pull.push({"held.py": "1"})


@pytest.mark.parametrize("protected", [False, True])
def test_the_fold_is_pushed_or_offered_as_a_pull_request(checkout, protected):
    remote = Project(checkout.root.parent / "remote.git")
    if protected:
        remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n').chmod(0o755)
    assert "freeze" not in remote.git("show", "main:knowledge/log.md")
    GitHub(checkout).step(FOLD, "Fold")
    branch = "okf-fold" if protected else "main"
    assert "freeze" in remote.git("show", f"{branch}:knowledge/log.md")
    calls = checkout.root.parent / "runner/gh.log"
    assert "pr create" in calls.read_text() if protected else not calls.exists()
