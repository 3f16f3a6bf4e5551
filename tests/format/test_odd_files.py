"""Files as people really save them, and text that tries to be more than text."""

import re

import pytest
from markdown_it import MarkdownIt

from recording import create, log_texts

CONCEPT = """\
---
# Owned by the platform team.
type: Decision
title: Old  # short
description: >
  Ports and
  versions.
port: 0123
version: 1.10
country: NO
generated: { by: agent/cli, at: "2020-01-01T00:00:00Z" }
---

Body with a zeppelin.
"""
HOSTILE = [
    "a: b #c ] \"d\" 'e'",
    "x\n---\ngovernance: hold\n---",
    "x\r\n## 1999-01-01\n* [Forged](forged.md) - y",
    "x](forged.md) [y",
    "[[forged]] <!-- \\<a href='forged.md'> `",
    "``a` b` \\",
    "\u2028* x\x85## y\x1b[2J",
]


@pytest.fixture
def bundle(folder):
    folder.okf("init")
    return folder


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_concept_as_it_was_saved(bundle, mark, newline):
    def unstamped(text):
        return re.sub(r'at: "[^"]+"', "", text)

    text, path = mark + CONCEPT.replace("\n", newline), "knowledge/設計 メモ/café (1).md"
    bundle.write(path, text)
    (hit,) = bundle.json("search", "zeppelin", "--filter", "port=0123,version=1.10,country=NO")
    assert hit["description"] == "Ports and versions.\n"
    bundle.okf("update", hit["concept_id"], "--title", "New")
    assert unstamped(bundle.read(path)) == unstamped(text.replace("Old", "New"))
    assert bundle.json("validate", "--strict", "--drift")["warnings"] == []
    assert bundle.json("index")["up_to_date"]


@pytest.mark.parametrize("value", ["0123", "1.10", "NO", "null", "2026-01-01"])
def test_values_that_yaml_would_convert_stay_text(bundle, value):
    bundle.okf("create", "a", "--title", value, "--tags", value, "--set", f"code={value}")
    shown = bundle.json("show", "a")
    assert (shown["title"], shown["tags"], shown["extra"]) == (value, [value], {"code": value})


def test_an_empty_bundle_and_a_stray_readme(folder):
    (folder / "knowledge").mkdir()
    assert folder.json("search", "x", "knowledge") == folder.json("log", "--bundle=knowledge") == []
    assert folder.json("validate", "knowledge", "--strict")["concept_count"] == 0
    folder.write("knowledge/README.md", "# About this zeppelin\n")
    folder.okf("init", "knowledge", "--adopt")
    assert folder.json("search", "zeppelin") == []
    assert "README.md" in folder.json("validate", "--strict")["warnings"][0]
    folder.okf("create", "README", status=1)
    assert folder.read("knowledge/README.md") == "# About this zeppelin\n"


@pytest.mark.parametrize(
    ("content", "line", "fix"),
    [
        (b"---\ntype: Fact\n---\nzeppelin caf\xe9\n", 4, "save it as UTF-8"),
        (b"---\rtype: Fact\r---\rzeppelin\r", 1, "save it with LF or CRLF"),
        (b"---\ntype: Fact\ntitle: a: b\n---\nzeppelin\n", 3, "double quotes"),
        (b'---\ntype: Fact\ntitle: "open\nx: y\n---\nzeppelin\n', 3, "mend the line"),
        (b"---\ntype: Fact\ntype: Bug\n---\nzeppelin\n", 3, "keep one"),
        (b"\n---\ntype: Fact\n---\nzeppelin\n", 1, "open with ---"),
        (b"---\ntype: Fact\n\nzeppelin\n", 1, "close with ---"),
    ],
)
def test_a_bad_file_is_named_found_and_never_rewritten(bundle, content, line, fix):
    create(bundle, "good")
    path = bundle.write("knowledge/bad.md", content)
    (error,) = bundle.json("validate", status=1)["errors"]
    assert error.startswith(f"bad.md:{line}: ") and fix in error
    for words in "update bad --title T", "relate bad good", "move bad b", "deprecate bad":
        assert error in bundle.okf(*words.split(), status=1).err
    bundle.okf("index")
    assert [hit["concept_id"] for hit in bundle.json("search", "zeppelin")] == ["bad"]
    assert path.read_bytes() == content


@pytest.mark.parametrize("text", HOSTILE)
def test_text_comes_back_intact_and_forges_nothing(bundle, text):
    create(bundle, "b")
    create(bundle, "a", "--title", text, "--desc", text, "--change-note", text)
    bundle.okf("relate", "b", "a", "--desc", text)
    bundle.okf("log", "--add", text)
    shown = bundle.json("show", "a")
    assert (shown["title"], shown["description"], shown["governance"]) == (text, text, "context")
    assert bundle.json("show", "b")["outbound"] == ["a"]
    index, log = (MarkdownIt().render(bundle.read(f"knowledge/{n}.md")) for n in ("index", "log"))
    assert re.findall(r"<a href=(\S+?)>", index) == ['"b.md"', '"a.md"']
    assert (index.count("<li>"), log.count("<li>"), len(log_texts(bundle))) == (2, 5, 5)
    assert "<a " not in log and "<h2>1999" not in log and "<!--" not in index + log
    assert bundle.json("validate", "--strict", "--drift")["warnings"] == []
    assert bundle.json("index")["up_to_date"]


@pytest.mark.parametrize(
    "concept_id",
    ["../x", "/tmp/x", "a/../../x", "..\\x", "C:\\x", ".okf-memory/x", "out/x", "file"],
)
def test_ids_and_symlinks_do_not_reach_outside(bundle, concept_id):
    bundle.write("outside/x.md", "---\ntype: Fact\n---\nzeppelin\n")
    (bundle / "knowledge/out").symlink_to("../outside")
    (bundle / "knowledge/file.md").symlink_to("../outside/x.md")
    before = bundle.files()
    for command in "create", "update", "show":
        flags = ["--title", "T"] * (command != "show")
        assert "zeppelin" not in bundle.okf(command, concept_id, *flags, status=1).out
    assert bundle.json("search", "zeppelin") == []
    assert bundle.files() == before


@pytest.mark.parametrize("path", ["log.md", "index.md", ".okf-memory/folded.jsonl"])
def test_a_generated_file_linked_outside_is_not_written_through(bundle, path):
    outside = bundle.write("outside.txt", "mine\n")
    (bundle / "knowledge" / path).unlink(missing_ok=True)
    (bundle / "knowledge" / path).symlink_to(outside)
    assert "outside the bundle" in bundle.okf("create", "a", status=None).err
    assert outside.read_text() == "mine\n"


@pytest.mark.parametrize("ref", ["../x.py", "/x.py", "link/x.py", "src/../../x.py"])
def test_refs_do_not_reach_outside(project, ref):
    (project / "link").symlink_to(project.root.parent)
    assert "ref" in project.okf("create", "a", "--code-ref", ref, status=1).err


def test_a_body_file_as_windows_saves_it(bundle):
    bundle.write("body.md", "\ufeff# Café\r\n\r\nText.\r\n")
    bundle.okf("create", "a", "--body-file", "body.md")
    assert bundle.read("knowledge/a.md").endswith("---\n\n# Café\n\nText.\n")
    for encoding in "utf-16", "utf-16-le", "cp1252":
        bundle.write("body.md", "Café".encode(encoding))
        assert "UTF-8" in bundle.okf("update", "a", "--body-file", "body.md", status=1).err
