"""`guard --codeowners` gives the owner what is held, and nothing else."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from okf_memory.format.refs import any_ref_matches, parse_refs
from okf_memory.governance.owner_patterns import FileList, patterns_for


def lines_for(project, *refs):
    """The patterns that a hold on `refs` gets, and what is said on stderr."""
    project.write("knowledge/h.md", f"---\ngovernance: hold\ncode_refs: {json.dumps(refs)}\n---\n")
    result = project.okf("guard", "--codeowners", "--owner", "@org/audit")
    *lines, last = result.out.strip().splitlines()
    assert last == "/knowledge/h.md @org/audit"
    return [line.removesuffix(" @org/audit") for line in lines], result.err


@pytest.fixture
def files(project):
    paths = ["app/[id]/p.tsx", "src/a.py", "src/dev/b.py", "src/api/c.py", "t/test_a", "t/test_b/c"]
    for path in paths:
        project.write(path, "")
    return project


def test_refs_that_can_be_expressed(files):
    for ref, expected in {
        "billing/": ["/billing"],
        ".": ["*"],
        "*.sql": ["/*.sql"],
        "src/*": ["/src/*"],
        "src/a.py#name": ["/src/a.py"],
        "src/a**.p?": ["/src/a*.p?"],
        "**/*.{sql,proto}": ["/**/*.sql", "/**/*.proto"],
        "lib/*.[ch]": ["/lib/*.c", "/lib/*.h"],
        "app/[id]/p.tsx": [r"/app/\[id\]/p.tsx"],
        "my docs/{{name}}": [r"/my\ docs/\{\{name\}\}"],
    }.items():
        assert lines_for(files, ref) == (expected, "")
    assert lines_for(files, "src/a.py", "!**/*.md") == (["/src/a.py"], "")


def test_the_lines_can_be_appended_to_a_file_with_no_last_line_end(project):
    lines_for(project, "billing/")
    appended = "* @org/all" + project.okf("guard", "--codeowners", "--owner", "@a").out
    assert appended.splitlines() == ["* @org/all", "/billing @a", "/knowledge/h.md @a"]


def test_other_refs_are_named_and_their_files_listed(files):
    for refs, expected in {
        ("src/", "!src/dev/"): ["/src/a.py", "/src/api"],
        ("src/[!b]*.py",): ["/src/a.py"],
        ("t/test_*",): ["/t/test_a"],
        ("c#/",): [],
    }.items():
        patterns, said = lines_for(files, *refs)
        assert patterns == expected
        assert f"h: CODEOWNERS cannot express {refs[0]}," in said


def test_the_lines_follow_a_rename(files):
    lines_for(files, "src/api/")
    files.write("src/api/c.py", "held")
    files.commit()
    files.git("mv", "src/api", "service")
    assert lines_for(files, "src/api/") == (["/src/api", "/service"], "")


def test_a_path_inside_a_submodule_is_named(project):
    (project / "lib").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{project.commit()},lib")
    assert lines_for(project, "lib/") == (["/lib"], "")
    patterns, said = lines_for(project, "lib/src")
    assert patterns == []
    assert "inside the submodule or link lib" in said


@pytest.mark.parametrize("owner", ["", "audit", "@a\n* b", "#@a"])
def test_a_line_never_lacks_its_owner(project, owner):
    assert "@org/team" in project.okf("guard", "--codeowners", "--owner", owner, status=1).err


def owned_by(repo, patterns, paths):
    """Git's own matcher, with the one difference that GitHub documents: `a/*` goes no deeper."""
    owned = set()
    for pattern in patterns:
        assert not re.search(r"[#\[\] ]", re.sub(r"\\[^#]", "", pattern))
        repo.write(".git/info/exclude", pattern)
        answer = repo.git("check-ignore", "--no-index", *paths, check=False)
        for path in answer.splitlines():
            is_too_deep = path.count("/") >= pattern.count("/") and "**" not in pattern
            if not (pattern.endswith("/*") and is_too_deep):
                owned.add(path)
    return owned


FOLDERS = ["a", "b", "ab", "[ab]", "a b", "c#"]
NAMES = ["a.c", "b.h", "ab.c", "[ab].c", "1.c", "{a,b}.c"]
PARTS = [*FOLDERS, *NAMES, "*", "**", "?", "a*", "a**", "*.c", "*.[ch]", "*.{c,h}", "[!a]*"]
PARTS += ["{a,b}", "{a,ab/b}", "{,a}", "[0-9].c", "[a-b]", "{a,*.c}"]
PATHS = st.tuples(st.lists(st.sampled_from(FOLDERS), max_size=3), st.sampled_from(NAMES)).map(
    lambda parts: "/".join([*parts[0], parts[1]])
)
GLOBS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join)


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(GLOBS, st.lists(GLOBS, max_size=1), st.sets(PATHS, min_size=20, max_size=40))
def test_the_lines_own_exactly_the_held_files(repo, glob, excluded, paths):
    texts = [glob, *(f"!{each}" for each in excluded)]
    patterns, is_complete = patterns_for(parse_refs(texts)[glob], FileList(paths))
    held = {path for path in paths if any_ref_matches(texts, [path])}
    owned = owned_by(repo, patterns, paths)
    assert owned <= held
    assert all("#" in path and not is_complete for path in held - owned)
