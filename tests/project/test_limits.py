"""Past a limit comes a refusal that names it, and one bad file takes nothing else down."""

import json

import pytest

from okf_memory import limits
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun
from recording import create, creation

ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)
)
LONG_QUERY = "x" * (limits.QUERY_CHARACTERS + 1)


def nested(depth):
    return json.dumps([creation("b", set={"x": "@"})]).replace('"@"', "[" * depth + "]" * depth)


REQUESTS = {
    "body": (["create", "b", "--body", "x " * limits.CONCEPT_BYTES], "", limits.CONCEPT_BYTES),
    "id depth": (["create", "d/" * limits.ID_DEPTH + "b"], "", limits.ID_DEPTH),
    "id length": (["show", "x" * 5000], "", limits.REF_CHARACTERS),
    "ref length": (["create", "b", "--code-ref", "x/" * 600], "", limits.REF_CHARACTERS),
    "ref braces": (["create", "b", "--code-ref", "{a,b}" * 40], "", limits.REF_EXPANSIONS),
    "query": (["search", LONG_QUERY], "", limits.QUERY_CHARACTERS),
    "log query": (["log", "--query", LONG_QUERY], "", limits.QUERY_CHARACTERS),
    "note": (["log", "--add", LONG_QUERY], "", limits.QUERY_CHARACTERS),
    "reason": (["create", "b", "--change-note", LONG_QUERY], "", limits.QUERY_CHARACTERS),
    "batch": (["batch", "-"], json.dumps([{}] * 501), limits.BATCH_OPERATIONS),
    "input": (["batch", "-"], " " * (limits.MCP_LINE_BYTES + 1), limits.MCP_LINE_BYTES),
    "nesting": (["batch", "-"], nested(600), limits.YAML_DEPTH),
    "values": (["update", "a", "--tags", ",".join(map(str, range(50_001)))], "", limits.YAML_NODES),
}


@pytest.fixture
def bundle(folder):
    folder.okf("init")
    create(folder, "a", "--body", "zeppelin")
    return folder


def names(limit, message):
    return str(limit) in message.replace(",", "")


@pytest.mark.parametrize(("words", "stdin", "limit"), REQUESTS.values(), ids=REQUESTS)
def test_a_request_past_a_limit(bundle, words, stdin, limit):
    before = bundle.files()
    message = bundle.okf(*words, stdin=stdin, status=1).err
    assert names(limit, message) and len(message) < 400
    assert bundle.files() == before


@pytest.mark.parametrize(
    ("frontmatter", "limit"),
    [
        (ALIASES, limits.YAML_NODES),
        ("x: " + "[" * 100_000 + "\n", limits.YAML_DEPTH),
        ("x: " + "y" * limits.CONCEPT_BYTES + "\n", limits.CONCEPT_BYTES),
    ],
    ids=["aliases", "depth", "size"],
)
def test_a_file_past_a_limit(bundle, frontmatter, limit):
    bundle.write("knowledge/bad.md", f"---\ntype: Fact\n{frontmatter}---\n")
    (error,) = bundle.json("validate", status=1)["errors"]
    assert error.startswith("bad.md:") and names(limit, error)
    assert bundle.json("search", "zeppelin")[0]["concept_id"] == "a"
    create(bundle, "b")


def test_a_log_past_its_limit(bundle):
    with (bundle / "knowledge/log.md").open("ab") as file:
        file.truncate(limits.GENERATED_FILE_BYTES + 1)
    assert names(limits.GENERATED_FILE_BYTES, bundle.okf("validate", status=1).out)
    assert names(limits.GENERATED_FILE_BYTES, bundle.okf("create", "b").err)
    assert bundle.json("show", "b")["id"] == "b"


def test_a_lock_that_stays_busy(tmp_path):
    path = str(tmp_path / "lock")
    with (
        hold_lock(path),
        pytest.raises(CannotRun, match="Another okf"),
        hold_lock(path, seconds=0.05),
    ):
        pass
