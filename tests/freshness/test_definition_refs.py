import re
import subprocess
import sys

import pytest

from okf_memory import dependencies
from okf_memory.codebase import narrowing
from okf_memory.codebase.definitions import content_hash
from okf_memory.codebase.nearest_refs import plain_ref
from support import ROOT

API = """\
const LIMIT = 5

export function allow(user) {
  return user.role === 'admin'
}

export function other() {
  return 1
}
"""
ALLOW = API[API.index("export function allow") : API.index("export function other")]


def bind(project, ref="src/api.ts#allow", text=API):
    project.write(ref.partition("#")[0], text)
    result = project.json("create", "rule", "--desc", "Only admins get in.", "--code-ref", ref)
    project.commit("bind")
    return result


def freshness(project):
    return project.json("show", "rule")["freshness"]


def remove_parser(monkeypatch):
    monkeypatch.setattr(dependencies, "provide_optional", lambda group, waits=False: False)


def refuse_to_parse(monkeypatch):
    monkeypatch.setattr(narrowing, "parse", lambda path, data: pytest.fail(f"parsed {path}"))


def test_only_a_change_to_the_definition_counts(project):
    bind(project)
    for old, new, expected in [
        ("return 1", "return 2", "fresh"),
        ("  return user.role === 'admin'", '\t// why\n\treturn (user.role === "admin");', "fresh"),
        ("'admin'", "'guest'", "changed"),
        ("export function allow", "function allow", "changed"),
        ("function allow", "function permit", "broken"),
        ("function allow(user)", "function permit(user", "changed"),
    ]:
        project.write("src/api.ts", API.replace(old, new))
        assert freshness(project) == expected, new


def test_a_key_is_watched_alone_and_is_not_followed_to_its_namesake(project):
    project.write("web/package.json", '{"scripts": {"test": "jest"}}')
    bind(project, "package.json#scripts.test", '{"version": 1, "scripts": {"test": "jest"}}')
    for text, expected in [
        ('{\n\t"scripts": {"lint": "x", "test": "jest"},\n\t"version": 2\n}', "fresh"),
        ('{"scripts": {"test": "vitest"}}', "changed"),
        ('{"scripts": {"test": ', "changed"),
        ('{"scripts": {}}', "broken"),
    ]:
        project.write("package.json", text)
        assert freshness(project) == expected, text


@pytest.mark.parametrize(
    ("symbol", "old", "new", "after_fix"),
    [
        ("allow", ALLOW, ALLOW.replace("'", '"'), "fresh"),
        ("LIMIT", "const LIMIT = 5", "export const LIMIT = 5", "changed"),
    ],
    ids=["the same", "edited"],
)
def test_a_moved_definition_is_followed(project, monkeypatch, symbol, old, new, after_fix):
    bind(project, f"src/api.ts#{symbol}")
    project.write("src/api.ts", f"import {{ {symbol} }} from './rules'\n" + API.replace(old, ""))
    project.write("src/rules.tsx", new)
    assert freshness(project) == "changed"
    project.okf("check", "--fix")
    shown = project.json("show", "rule")
    assert (shown["code_refs"], shown["freshness"]) == ([f"src/rules.tsx#{symbol}"], after_fix)
    monkeypatch.setenv("OKF_CACHE_DIR", str(project.root.parent / "a teammate's cache"))
    remove_parser(monkeypatch)
    assert freshness(project) == after_fix


@pytest.mark.parametrize(
    ("ref", "text", "old", "new"),
    [
        ("a.py#f", "def f(a, b):\n    return (a + b) * 2\n", "(a + b)", "a + b"),
        ("a.py#A", 'A = ","\n', ",", ";"),
        ("a.json#react", '{"react": "18.2.0"}', "18", "^18"),
        ("a.ts#A", "interface A { b?: number }", "?", ""),
        ("a.rb#A.b", "class A\n  def b\n  end\nend\n", "  def", "  private\n  def"),
        ("a.cc#A.b", "class A {\n public:\n  int b;\n};\n", "public", "private"),
        ("a.c#A", "#ifdef B\n#define A 3\n#endif\n", "ifdef", "ifndef"),
        ("a.java#A.B", "enum A { B, C }", "B, C", "C, B"),
        ("a.go#A", "package a\n\n//go:embed b/*\nvar A embed.FS\n", "b/*", "c/*"),
    ],
)
def test_a_change_of_marks_or_context_makes_a_definition_suspect(project, ref, text, old, new):
    bind(project, ref, text)
    path = ref.partition("#")[0]
    project.write(path, f"\n{text}")
    assert freshness(project) == "fresh"
    project.write(path, text.replace(old, new))
    assert project.json("show", "rule")["suspect"]


@pytest.mark.parametrize("path", ["src/base.py", "src/app.py"])
def test_a_method_is_followed_to_its_base_class(project, path):
    method = "    def allow(self, user):\n        return user.role == 'admin'\n"
    project.write("src/twin.py", f"class Twin:\n{method}")
    bind(project, "src/app.py#App.allow", f"class App(Base):\n{method}")
    project.write("src/app.py", "class App(Base):\n    pass\n")
    assert freshness(project) == "broken"
    project.write(path, f"class Base:\n{method}class Other(Base):\n    pass\n")
    shown = project.json("show", "rule")
    assert (shown["freshness"], shown["suspect"]) == ("changed", False)
    project.okf("check", "--fix")
    shown = project.json("show", "rule")
    assert (shown["code_refs"], shown["freshness"]) == ([f"{path}#Base.allow"], "fresh")
    project.write(path, project.read(path).replace("admin", "guest"))
    assert "lost `admins`" in project.json("show", "rule")["drift"]


def test_a_confirm_says_when_a_definition_has_left_a_file_with_errors(project):
    bind(project)
    project.write("src/api.ts", "function other( {")
    assert "no such definition" in project.json("confirm", "rule")["warning"]
    assert freshness(project) == "unknown"


def test_a_namesake_that_was_always_there_is_no_move(project):
    project.write("src/twin.ts", ALLOW)
    bind(project)
    project.write("src/api.ts", API.replace(ALLOW, ""))
    assert freshness(project) == "broken"


def test_a_write_names_a_missing_definition_and_the_nearest(project):
    assert "Did you mean src/api.ts#allow?" in bind(project, "src/api.ts#Api.alow")["warning"]
    assert "such as src/api.ts#allow" in project.okf("check").out
    project.write("a.sql", "select 1")
    warning = project.json("update", "rule", "--code-ref", "a.sql#one")["warning"]
    assert "All of a.sql is watched" in warning
    assert "warning" not in project.json("update", "rule", "--code-ref", "src/api.ts#LIMIT")


def test_with_no_parser_the_whole_file_is_watched(project, monkeypatch):
    bind(project)
    with monkeypatch.context() as patch:
        remove_parser(patch)
        assert freshness(project) == "fresh"
        project.okf("confirm", "rule")
        project.write("src/api.ts", API.replace(ALLOW, ""))
        assert freshness(project) == "changed"
        project.write("src/api.ts", API + "more()\n")
        assert freshness(project) == "changed"
    assert freshness(project) == "fresh"


def test_python_is_narrowed_with_no_parser(project, monkeypatch):
    bind(project, "a.py#LIMIT", "LIMIT = 5\n")
    remove_parser(monkeypatch)
    for text, expected in [("LIMIT = 5\nb = 1", "fresh"), ("LIMIT = 6", "changed"), ("", "broken")]:
        project.write("a.py", text)
        assert freshness(project) == expected


@pytest.mark.parametrize(
    ("ref", "text", "part", "reformatted"),
    [
        ("src/api.ts#allow", API, API, API.replace(ALLOW, "// gone\n")),
        ("a.py#A", "A = 'a'\nB = 1\n", "A = 'a'", 'A = "a"\nB = 1\n'),
    ],
    ids=["whole file", "lines"],
)
def test_a_hash_of_the_first_release_keeps_its_meaning(project, ref, text, part, reformatted):
    path = ref.partition("#")[0]
    bind(project, ref, text)
    [baseline] = project.root.glob("knowledge/*/baselines/rule.jsonl")
    old_hash = content_hash(part.encode())
    stored = re.sub(r'.*"trace".*\n', "", project.read(baseline))
    stored, count = re.subn(r"(\w{16} )+t1:\w{16}", old_hash, stored)
    assert count == 1
    project.write(baseline, stored)
    assert freshness(project) == "fresh"
    project.write(path, reformatted)
    assert freshness(project) == "changed"
    project.write(path, text)
    project.okf("confirm", "rule")
    project.write(path, text.replace("'", '"'))
    assert freshness(project) == "fresh"


def test_a_concept_written_by_hand_is_narrowed_once_its_file_changes(project, monkeypatch):
    project.write("src/api.ts", API)
    project.write("knowledge/rule.md", "---\ntype: Note\ncode_refs: [src/api.ts#allow]\n---\nIn.\n")
    project.commit()
    with monkeypatch.context() as patch:
        refuse_to_parse(patch)
        assert freshness(project) == "fresh"
    project.write("src/api.ts", API + "more()\n")
    assert freshness(project) == "fresh"
    project.write("src/api.ts", API.replace("admin", "guest"))
    assert freshness(project) == "changed"


@pytest.mark.parametrize("moves", [False, True])
def test_a_changed_file_is_parsed_once(project, monkeypatch, moves):
    bind(project)
    if moves:
        project.write("src/api.ts", API.replace(ALLOW, ""))
    project.write("src/rules.ts" if moves else "src/api.ts", API.replace("admin", "guest"))
    assert freshness(project) == "changed"
    refuse_to_parse(monkeypatch)
    assert freshness(project) == "changed"


def test_a_search_with_no_changed_file_never_imports_the_parser(project, tmp_path, monkeypatch):
    bind(project)
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "empty-cache"))
    command = [sys.executable, "-v", ROOT / "scripts/okf.py", "search", "admins"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert "fresh" in done.stdout
    assert "import 'sqlite3'" in done.stderr or "import '_sqlite3'" in done.stderr
    assert "import 'ast_grep_py" not in done.stderr


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("a.go#(*Server).Start", "a.go#Server.Start"),
        ("a.go#func (s *Server[T]) Start(port int)", "a.go#Server.Start"),
        ("a.php#Api->run()", "a.php#Api::run"),
        ("a.php#/App/Http/Api::run", "a.php#Api::run"),
        ("a.cc#Cache<K, V>::Find", "a.cc#Cache::Find"),
        ("a.py#async def start()", "a.py#start"),
        ("a.py#L3-L9", "a.py#L3-L9"),
        ("a.json#a[0].b/c", "a.json#a[0].b/c"),
        ("notes/c#/a (1).txt", "notes/c#/a (1).txt"),
    ],
)
def test_a_definition_may_be_spelt_as_in_code(typed, plain):
    assert plain_ref(typed) == plain


def test_a_write_respells_a_ref_and_suggests_a_mistyped_file(project):
    assert "warning" not in bind(project, "src/api.ts#allow()")
    assert project.json("show", "rule")["code_refs"] == ["src/api.ts#allow"]
    refs = "--code-ref", "src/api.ts#LIMIT", "--code-ref", "src/apii.ts#allow"
    assert "Did you mean src/api.ts#allow?" in project.json("update", "rule", *refs)["warning"]
    assert project.json("show", "rule")["dead_refs"] == ["src/apii.ts#allow"]
    report = project.okf("check", "--rule", "dead-ref").out
    assert "such as src/api.ts#allow" in report
    assert "orphan" not in report


def test_check_suggests_the_new_name_of_a_renamed_definition(project):
    bind(project, "a.py#no_args", "def no_args(args):\n    return len(args) == 0\n")
    project.commit("code")
    project.okf("confirm", "rule")
    project.write("a.py", "def takes_none(args):\n    return len(args) == 0\n")
    assert "it seems to be a.py#takes_none now" in project.okf("check", status=1).out
    concept_id = project.json("sync")["concepts"][0]["concept_id"]
    for command in (["sync"], ["review", "--base", "HEAD"], ["show", concept_id]):
        assert "it seems to be a.py#takes_none now" in project.okf(*command).out


def test_several_concepts_are_confirmed_together_or_not_at_all(project):
    bind(project)
    project.okf("create", "other", "--desc", "Unrelated.", "--code-ref", "src/api.ts")
    project.write("src/api.ts", API + "more()\n")
    project.okf("confirm", "other", "missing", status=1)
    assert project.json("show", "other")["freshness"] == "changed"
    assert len(project.json("confirm", "rule", "other", "knowledge")["results"]) == 2
    assert project.json("show", "other")["freshness"] == "fresh"
