"""A write that is refused leaves nothing behind, not even an empty folder."""

import os
from pathlib import Path

import pytest

from okf_memory.errors import Refusal
from okf_memory.requests.batches import read_operations
from okf_memory.write.first_write import init_bundle_for
from okf_memory.write.transaction import Author
from recording import assert_clean, batch, creation


def everything_in(project):
    return sorted([*project.root.rglob("*"), *Path(os.environ["OKF_DATA_DIR"]).parent.rglob("*")])


@pytest.mark.parametrize("scope", ["user", "local"])
def test_a_refused_first_write_makes_no_scope(project, scope):
    before = everything_in(project)
    project.okf("update", f"{scope}:missing", "--title", "T", status=1)
    project.okf("create", f"{scope}:a", "--code-ref", "../outside", status=1)
    batch(project, creation(f"{scope}:a"), creation(f"{scope}:a"), status=1)
    assert everything_in(project) == before
    project.okf("create", f"{scope}:a")
    assert len(project.json("log", f"{scope}:a")) == 1


def test_a_refused_init_makes_no_folder(repo):
    before = everything_in(repo)
    assert "Unicode" in repo.okf("init", "deep/knowledge", "--name", "\udcff", status=1).err
    assert everything_in(repo) == before


@pytest.mark.parametrize(
    "bad",
    [
        creation("a"),
        creation("../b"),
        creation("b", code_refs=["../outside"]),
        creation("user:b"),
        {"op": "relate", "source_id": "a", "target_id": "missing"},
    ],
)
def test_no_bundle_is_made_for_a_write_that_would_be_refused(repo, bad):
    before = everything_in(repo)
    requests = read_operations([creation("a"), bad])
    with pytest.raises(Refusal):
        init_bundle_for(requests, Author(), str(repo / "knowledge"), str(repo.root))
    assert everything_in(repo) == before


def test_a_bundle_is_made_for_a_write_that_would_pass(repo):
    repo.write("src/a.py", "a = 1\n")
    operations = [
        creation("a", description="First.", code_refs=["src/a.py"]),
        creation("b", description="Second.", body="After [a](a.md)."),
    ]
    init_bundle_for(read_operations(operations), Author(), str(repo / "knowledge"), str(repo.root))
    batch(repo, *operations)
    assert_clean(repo)
