"""A ref that starts with `!` means the same wherever refs are used."""

import pytest

from hook_events import Session
from okf_memory.format.parse import parse_concept
from okf_memory.format.refs import any_ref_matches, ref_fault
from okf_memory.governance.authority import how_hold_is_weakened


def hold_text(refs):
    return f"---\ntype: Rule\ndescription: Frozen.\ngovernance: hold\ncode_refs: {refs}\n---\n"


def hold_on(refs):
    concept, _ = parse_concept("h", hold_text(refs).encode())
    return concept


@pytest.fixture
def sources(project):
    for path in ("src/a.py", "src/dev/b.py", "!notes/c.txt"):
        project.write(path, f"name = '{path}'\n")
    project.commit()
    return project


def create(project, tier, *refs):
    options = [word for ref in refs for word in ("--code-ref", ref)]
    result = project.json("create", "h", "--governance", tier, "--desc", "Frozen.", *options)
    project.commit()
    return result


@pytest.mark.parametrize(
    ("refs", "path", "expected"),
    [
        (["src/", "!src/dev/"], "src/a.py", True),
        (["src/", "!src/dev/"], "src/dev/b.py", False),
        (["!src/dev/", "src/"], "src/dev/b.py", False),
        (["src/", "! .\\src\\dev"], "src/dev/b.py", False),
        (["**/*.ts", "!**/*.{test,d}.ts"], "a/b.d.ts", False),
        (["src/", "!src/dev/", "src/dev/b.py"], "src/dev/b.py", True),
        (["src/dev/b.py", "!src/dev/"], "src/dev/b.py", False),
        (["!src/dev/"], "src/a.py", False),
        (["src/", "!"], "src/a.py", True),
        (["src/", "!src/a.py#name"], "src/a.py", True),
        (["./!notes/"], "!notes/c.txt", True),
        (["src/", "!notes/"], "!notes/c.txt", True),
        (["**", "!./!notes/"], "!notes/c.txt", False),
    ],
)
def test_matching(refs, path, expected):
    assert any_ref_matches(refs, [path]) is expected


@pytest.mark.parametrize("ref", ["!", "!../x", "!a.py#name"])
def test_faults(ref):
    assert ref_fault(ref)


@pytest.mark.parametrize(
    "refs",
    [
        "[src/, !src/dev/]",
        "[!src/dev/, src/]",
        "[ src/, !src/dev/ ]",
        "\n  - src/\n  - !src/dev/  # scratch",
        "\n  - src/\n  - ! src/dev/",
        "\n  - !**/{dev,tmp}/**\n  - src/",
        "src/, !src/dev/",
        "!src/dev/, src/",
    ],
)
def test_an_exclusion_needs_no_quotes(refs):
    hold = hold_on(refs)
    assert any_ref_matches(hold.refs, ["src/a.py"])
    assert not any_ref_matches(hold.refs, ["src/dev/b.py"])


@pytest.mark.parametrize(
    ("before", "after", "how"),
    [
        ("[src/]", '[src/, "!src/dev/"]', "excludes src/dev"),
        ('[src/, "!src/dev/x"]', '[src/, "!src/dev/"]', "excludes src/dev"),
        ("[src/]", '["**", "!**/*.md"]', "excludes **/*.md"),
        ('["!src/dev/", src/dev/b.py]', '[src/dev/b.py, "!src/dev/"]', "excludes src/dev"),
        ('[src/, "!src/dev/", src/dev/b.py]', '[src/, "!src/dev/"]', "excludes src/dev"),
        ('[src/, "!src/dev/"]', "[src/]", None),
        ('[src/, "!docs/"]', "[src/]", "drops !docs/"),
        ('[src/, "!src/dev/"]', '[src/, "!src/dev/x"]', None),
        ("[src/api/]", '[src/, "!src/dev/"]', None),
    ],
)
def test_adding_or_widening_one_weakens_a_hold(before, after, how):
    assert how_hold_is_weakened(hold_on(before), hold_on(after)) == how


def test_hooks_search_and_guard_leave_excluded_files_alone(sources):
    assert "warning" not in create(sources, "hold", "src/", "!src/dev/", "./!notes/")
    session = Session(sources)
    for path in ("src/a.py", "!notes/c.txt"):
        assert session.edit(path)["permissionDecision"] == "ask"
    assert session.edit("src/dev/b.py") == {}
    assert session.bash("echo x >> src/dev/b.py") == {}
    for path in ("src/dev/b.py", "src/dev"):
        assert "Frozen" not in sources.okf("search", "--for-path", path, status=None).out
    sources.git("add", "-A")
    sources.okf("guard", "--staged")
    sources.write("knowledge/h.md", hold_text('[src/, "!src/dev/", "!src/a.py", ./!notes/]'))
    sources.git("add", "-A")
    assert "excludes src/a.py" in sources.okf("guard", "--staged", status=1).out


def test_an_excluded_file_does_not_outdate_a_concept(sources):
    create(sources, "context", "src/", "!src/dev/", "!src/later/", "!docs/")
    sources.write("src/dev/b.py", "other = 1\n")
    sources.write("src/dev/new.py", "new = 1\n")
    assert sources.json("show", "h")["freshness"] == "fresh"
    assert "matches nothing" not in sources.okf("check").out
    sources.write("src/a.py", "other = 1\n")
    assert sources.json("show", "h")["freshness"] == "changed"


@pytest.mark.parametrize("tier", ["hold", "context"])
def test_a_repair_moves_an_exclusion_with_its_folder(sources, tier):
    sources.write("src/more.py", "more = 1\n")
    create(sources, tier, "src/", "!src/dev/")
    sources.git("mv", "src", "lib")
    sources.commit()
    sources.okf("check", "--fix")
    refs = sources.json("show", "h")["code_refs"]
    assert any_ref_matches(refs, ["lib/a.py"])
    assert not any_ref_matches(refs, ["lib/dev/b.py"])
