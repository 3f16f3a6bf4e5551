"""What counts as a new offence."""

import json
import re
import threading
from contextlib import suppress

import ast_grep_py  # noqa: F401 (loaded once here, and not in every child process)
import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf_memory import dependencies, limits
from okf_memory.checks import searching
from okf_memory.checks.engine import ChangedFile, check_change, check_command, check_edits, text_of
from okf_memory.checks.needles import may_match
from okf_memory.checks.rules import CheckedRule
from okf_memory.format.checks import Check
from okf_memory.format.refs import parse_refs

LOG = Check("forbid", r"console\.log\(", "console.log(a)")
ANY = Check("forbid", r": any\b", "a: any")
UNWRAP = Check("forbid", r"\.unwrap\(\)", "a.unwrap()")
FETCH = Check("forbid_code", "fetch($$$)", "fetch('/x')")
NOQA = Check("forbid", "# noqa", "a  # noqa")
CHAINED = Check("forbid_code", "$A.unwrap()", "a.unwrap()")
RUNAWAY = Check("forbid", "(a+)+$", "aa")


def rule(*checks, refs=(".",), name="rules/a"):
    parsed = tuple(parse_refs(refs).values())
    return CheckedRule(name, name, "Because.", checks, (), parsed, "knowledge")


def new_lines(check, before, after, path="a.ts"):
    verdict = check_edits([rule(check)], [ChangedFile(path, before, after)])
    assert verdict.not_run == []
    return [offence.line for offence in verdict.offences]


@pytest.mark.parametrize(
    ("check", "before", "after", "lines"),
    [
        (LOG, None, "a\nconsole.log(a)\n", [2]),
        (LOG, "console.log(a)\nb\n", "b\nif (c) {\n\tconsole.log(a)\n}\n", []),
        (LOG, "console.log('a', b)\n", 'console.log(\n  "a",\n  b,\n);\n', []),
        (LOG, "console.log(a)\n", "\ufeffx\r\nconsole.log(a)\r\n", []),
        (LOG, "x = 1; console.log(a)\n", "x = 2; console.log(a) // why\n", []),
        (LOG, "console.log(a)\n", "console.log(b)\n", [1]),
        (LOG, "console.log(\n  a\n)\n", "console.log(\n  b\n)\n", [1]),
        (LOG, "x\nconsole.log(a)\ny\n", "console.log(a)\nx\nconsole.log(a)\ny\n", [1]),
        (LOG, "x\nconsole.log(a)\ny\n", "x\nconsole.log(a)\ny\nconsole.log(a)\n", [4]),
        (ANY, "function f(a: any, b: B) {\n", "function f(\n  a: any,\n  b: B,\n) {\n", []),
        (ANY, "let a: any\n", "let b: any\n", [1]),
        (NOQA, "a\nwith http.Client():  # noqa\n", "a\nwith http2.Client():  # noqa\n", []),
        (NOQA, "a\ndef run(  # noqa\n  b,\n):\n", "a\ndef run(c: C):  # noqa\n", []),
        (ANY, "let a: any // for now\n", "let a: any // only for now\n", []),
        (NOQA, "a\nimport first  # noqa\nb\n", "a\nrun(second)  # noqa\nb\n", [2]),
        (NOQA, "a\nimport http  # noqa\nb\n", "a\nb\nc\nimport http2  # noqa\nd\n", [4]),
        (NOQA, "import http  # noqa\n", "import http  # noqa\nimport http2  # noqa\n", [2]),
        (ANY, "a\nb: any\nc\nd\ne: any // 1 a\n", "a\nb: any // 1\nc\nd\ne: any // 1 b a\n", []),
        (CHAINED, "", "a = b\n  .c()\n  .unwrap();\n", [3]),
        (CHAINED, "a = b.c(d).unwrap();\n", "a = b\n  .c(\n  d,\n)\n  .unwrap();\n", []),
        (CHAINED, "a = read(path).unwrap();\n", "a = read(path, mode).unwrap();\n", []),
        (CHAINED, "a = read(path).unwrap();\n", "a = parse(text).unwrap();\n", [1]),
        (CHAINED, "a.unwrap();\n", "a.unwrap().b().unwrap();\n", [1]),
        (UNWRAP, "let a = b.c().unwrap();\n", "let a = b\n  .c()\n  .unwrap();\n", []),
        (UNWRAP, "a\n  .unwrap();\n", "b\n  .unwrap();\n", [2]),
        (Check("forbid", r"^\s*print", "print"), "", "a\n\n\n  print\n", [4]),
        (Check("forbid", r" +$", "a "), "a \n", "a \r\nb \r\n", [2]),
        (FETCH, "", "// fetch(a)\n'é fetch(a)'\nfetch(b)\n", [3]),
        (FETCH, "a = fetch('/a')", "b = await fetch(\n  `/a`,\n);", []),
        (FETCH, "fetch('/a')", "fetch('/b')", [1]),
        (FETCH, "fetch(a, {\nb,\nc,\nd,\n})", "fetch(a, {\nb,\nC,\nd,\n})", []),
        (FETCH, "fetch(\na,\nb,\nc\n)", "fetch(\nA,\nb,\nc\n)", []),
        (FETCH, "fetch(\na,\nb,\nc\n)", "fetch(\nA,\nB,\nC\n)", [1]),
        (LOG, "console.log({\na,\nb,\nc\n})", "console.log({\nA,\nB,\nc\n})", [1]),
        (LOG, 'console.log("password")', "console.log(password)", [1]),
        (LOG, 'console.log({"a": "b"})', "console.log({ a: 'b' })", []),
        (LOG, 'console.log("a"\n"b")', 'console.log("ab")', []),
        (LOG, "// console.log(a)", "console.log(a)", [1]),
        (LOG, "b() // console.log(a)", "b(); console.log(a)", [1]),
        (LOG, "# if b: console.log(a)", "if b: console.log(a)", [1]),
        (LOG, "/*\nconsole.log(a)\n*/", "\nconsole.log(a)\n", [2]),
        (LOG, "glob('a/*')\nconsole.log(a)", "console.log(a)", []),
        (LOG, "console.log(a)", "// console.log(a)", []),
        (LOG, "console.log(a)", "// console.log(a)\nconsole.log(a)", [1]),
        (ANY, "// let a: any", "let a: any", [1]),
        (ANY, "f(a: any) {\n", "f(\n  z: Z,\n  a: any,\n) {\n", []),
        (NOQA, "a\n\n# noqa\nb\n\nc\n", "a\n\nb\n\npay(b)  # noqa\nc\n", [5]),
        (FETCH, "fetch(a)", "fetch<A>(a)", [1]),
    ],
)
def test_only_what_a_change_adds_is_an_offence(check, before, after, lines):
    assert new_lines(check, before, after) == lines


@pytest.mark.parametrize("path", ["a.py", "b.py"])
@pytest.mark.parametrize(
    ("check", "mended", "added"),
    [
        (ANY, "id: any;", "function pay(user_id: any, amount: number) {}"),
        (Check("forbid", "TODO", "TODO"), "// TODO", "pay(); // TODO check the amount"),
        (NOQA, "# noqa", "pay(u) # noqa: E501"),
        (Check("forbid_code", "now()", "now()"), "now(),", "expires = now() + TTL"),
    ],
)
def test_mending_a_short_offence_excuses_no_other(check, mended, added, path):
    files = {"a.py": ChangedFile("a.py", f"a\n\n{mended}\n\nb\n", "a\n\nb\n")}
    before, after = files.get(path, (path, None, ""))[1:]
    files[path] = ChangedFile(path, before, f"{after}\n{added}\n\nc\n")
    [offence] = check_edits([rule(check)], list(files.values())).offences
    assert added in offence.text


@pytest.mark.parametrize(
    ("ancestor", "ours", "theirs", "allowed"),
    [(1, 1, 1, 1), (0, 1, 1, 2), (1, 1, 2, 2), (1, 0, 1, 1), (1, 1, 0, 1), (1, 0, 0, 0)],
)
def test_a_merge_counts_once_what_both_sides_inherit(ancestor, ours, theirs, allowed):
    line = "console.log(a)\n"
    files = [ChangedFile("a.js", line * ours, line * (allowed + 1))]
    merged = [ChangedFile("a.js", line * ancestor, line * theirs)]
    assert len(check_edits([rule(LOG)], files, merged=merged).offences) == 1


def test_an_offence_may_move_between_governed_files_but_not_be_copied():
    rules = [rule(LOG, refs=["src/", "!src/dev/"])]
    text = "console.log(a)\n"

    def offending(*files):
        return [each.path for each in check_edits(rules, [ChangedFile(*f) for f in files]).offences]

    assert offending(("src/b.js", None, text), ("src/a.js", text, None)) == []
    assert offending(("src/b.js", None, text), ("src/a.js", text, f"x\n{text}")) == ["src/b.js"]
    assert offending(("src/b.js", None, text), ("src/dev/a.js", text, None)) == ["src/b.js"]


@pytest.mark.parametrize(
    ("before", "after", "offences", "marks"),
    [
        ("", "console.log(a) // okf-allow: rules/a, as it is the CLI\n", [], [1]),
        ("", "/* okf-allow: rules/a */\nconsole.log(a)\nconsole.log(b)\n", [3], [2]),
        ("", "console.log(a) // okf-allow: rules/a\nconsole.log(b)\n", [2], [1]),
        ("", "console.log(\n  a,\n) // okf-allow: rules/a\n", [], [1]),
        ("", "console.log(a) // okf-allow: rules/ab\n", [1], []),
        ("", "console.log(\n  a\n); // okf-allow: rules/a\nconsole.log(b)", [4], [1]),
        ("", "{ // okf-allow: rules/a\nconsole.log(b)", [2], []),
        ("", "/* okf-allow: rules/a */ console.log(a)\nconsole.log(b)", [2], [1]),
        ("", "{/* okf-allow: rules/a */}\nconsole.log(b)", [], [2]),
        ("", "// okf-allow: rules/a\n\nconsole.log(b)", [3], []),
        ("", "console.log(a) // okf-allow: rules/x, rules/a", [], [1]),
        ("", "console.log(a) // okf-allow: rules/a.md", [], [1]),
        ("", "console.log(a) // okf-allow: `knowledge/rules/a.md`", [], [1]),
        ("console.log(a)\n", "console.log(a) // okf-allow: rules/a\n", [], [1]),
        ("console.log(a) // okf-allow: rules/a", "\n console.log(a) // okf-allow: rules/a", [], []),
        ("console.log(a) // okf-allow: rules/a", "console.log(b) // okf-allow: rules/a", [], [1]),
        (
            "console.log(a) #okf-allow: rules/a",
            "console.log(a) #okf-allow: rules/a\nconsole.log(a)",
            [2],
            [],
        ),
    ],
)
def test_a_mark_excuses_one_line_from_one_rule(before, after, offences, marks):
    verdict = check_edits([rule(LOG)], [ChangedFile("a.js", before, after)])
    assert [each.line for each in verdict.offences] == offences
    assert [each.line for each in verdict.marks] == marks


@pytest.mark.parametrize(
    ("path", "pattern", "example", "code"),
    [
        (
            "a.go",
            "fmt.Println($$$)",
            'fmt.Println("a")',
            "package a\nfunc g() { fmt.Println(1, 2) }",
        ),
        ("a.go", "fmt.Println($A)", "fmt.Println(a)", "package a\nfunc g() { fmt.Println(b) }"),
        ("a.go", "panic($$$)", "func f() { panic(a) }", "package a\nfunc g() { panic(b) }"),
        ("a.go", "func init() { $$$ }", "func init() { a() }", "package a\nfunc init() { b() }"),
        ("a.c", "strcpy($$$)", "strcpy(a, b)", "\nint g() { return *strcpy(c, d); }"),
        ("a.h", "strcpy($A, $B);", "strcpy(a, b);", "\nint g() { strcpy(c, d); }"),
        (
            "a.java",
            "System.out.println($$$)",
            "System.out.println(1);",
            "class A {\nvoid g() { System.out.println(2); } }",
        ),
        (
            "a.cs",
            "Console.WriteLine($$$)",
            "Console.WriteLine(1)",
            "class A {\nvoid g() { Console.WriteLine(2); } }",
        ),
        ("a.php", "var_dump($$$)", "var_dump($a)", "<?php\nvar_dump($b);"),
        ("a.rs", "$A.unwrap()", "a.unwrap()", "fn g() {\nlet c = b.c().unwrap(); }"),
        ("a.rs", "println!($$$)", 'println!("a")', 'fn g() {\nprintln!("{}", b); }'),
        ("a.rb", "sleep($$$)", "sleep(1)", "a\nsleep 2\n"),
        ("a.kt", "$A!!", "a!!", "fun g() {\nval c = b!! }"),
        ("a.swift", "print($$$)", "print(1)", "func g() {\nprint(2) }"),
        ("a.py", "print($$$)", "print(1)", "# print(1)\nprint(2, end='')\n"),
        ("a.py", "except: $$$", "except: pass", "try: a()\nexcept:\n  b()\n"),
        ("a.js", 'require("moment")', 'require("moment")', "a\nrequire('moment')"),
        ("a.js", "alert($$$);", "alert(1);", "a\nb = () => alert(2)"),
        ("a.lua", "print($$$)", "print(1)", "-- print(1)\nprint(2)"),
        ("a.tsx", "$A as any", "a as any", "f(<p>\n{b as any}</p>)"),
        ("a.ts", "alert($$$)", "<a onClick={() => alert(1)}>x</a>", "a\nalert(2)"),
        ("a.py", "eval($$$)", "`${eval(x)}`", "a\neval(y)"),
        ("a.ts", "api.get($$$)", "api.get(u)", "a\napi.get<Map<A, () => B[]>>(u)"),
        ("a.ts", "api.get($$$)", "api.get(u)", "a\napi!.get<{\n  a: A;\n}>(u)"),
        ("a.js", "api.get($$$)", "api.get(u)", "'api?.get(u)'\napi?.get?.(u)"),
        ("a.tsx", "use($$$)", "use(1)", "use<a && b>(c)\nuse<string>('')"),
        ("a.ts", "$A.get()", "a.get()", "a\nb()?.get()"),
        ("a.rs", "$A.parse()", "a.parse()", "fn g() {\nb?.parse::<u8>(); }"),
        ("a.cpp", "make($$$)", "make(1)", "void g() {\nauto a = make<A>(2); }"),
        ("a.cs", "$A.Get($$$)", "a.Get(1)", "class A { void g() {\nb?.Get<B>(2); } }"),
        ("a.java", "$A.of($$$)", "A.of(1)", "class A { void g() {\nB.<C>of(2); } }"),
        ("a.kt", "$A.get($$$)", "a.get(1)", "fun g() {\nb?.get<B>(2) }"),
        ("a.swift", "api.get($$$)", "api.get(1)", "func g() {\napi?.get(2) }"),
        ("a.rb", "$A.save($$$)", "a.save(1)", "a\nb&.save(2)"),
        ("a.php", "dump($$$)", "dump($a)", "<?php App\\dump($a); \\App\\dump($a);\n\\dump($b);"),
        ("a.php", "dump($$$)", "\\dump($a)", "<?php\ndump($b);"),
        ("a.php", "\\dump($$$)", "\\dump($a)", "<?php\ndump($b);"),
        ("a.php", "new PDO($$$)", "new PDO($a)", "<?php\n$a = new \\PDO($b);"),
        ("a.cpp", "strcpy($$$)", "strcpy(a, b)", "void g() { my::strcpy(c, d);\n::strcpy(c, d); }"),
        ("a.rb", "File.open($$$)", "File.open(a)", "My::File.open(a)\n::File.open(b)"),
        ("a.rs", "std::env::var($A)", "std::env::var(a)", "fn g() {\n::std::env::var(b); }"),
        ("a.cs", "Log.W($$$)", "Log.W(1)", "class A { void g() {\nglobal::Log.W(2); } }"),
        ("a.php", "$A->save()", "$a->save()", "<?php\n$b?->save();"),
        ("a.rs", "$A.unwrap()", "a.unwrap()", 'fn g() { println!("é a.unwrap()",\nb.unwrap()); }'),
        ("a.rs", "$A.unwrap()", "a.unwrap()", "fn g() { assert!(vec![\nb.unwrap(); 2].c()); }"),
        ("a.rs", "$A.unwrap()", "a.unwrap()", 'fn g() { json!({"a": 1,\n"b": b.unwrap()}); }'),
        ("a.rs", "$A.unwrap()", "a.unwrap()", "macro_rules! m { ($a:expr) => {\n$a.unwrap() } }"),
        ("a.rs", "panic!($$$)", "panic!()", "fn g() { m! { if a {\npanic!() } } }"),
        ("a.c", "strcpy($$$)", "strcpy(a, b)", "\n#define COPY(a) strcpy(a, b)\n"),
        ("a.php", "$_GET[$K]", '$_GET["a"]', '<?php $row["_GET"];\n$a = $_GET["id"];'),
        ("a.php", "$GLOBALS", "$GLOBALS", "<?php $a = 1; // GLOBALS\nf($GLOBALS);"),
        ("a.php", "$_SESSION->$M()", "$_SESSION->a()", "<?php $a->_SESSION();\n$_SESSION->b();"),
        ("bin/run", "print($$$)", "print(1)", "#!/usr/bin/env python3.12\nprint(2)"),
        ("bin/run", "eval $A", "eval a", "#!/bin/sh -e\neval b"),
        ("a.bash", "eval $A", "eval a", "a\neval b"),
        ("a.pyw", "print($$$)", "print(1)", "a\nprint(2)"),
        ("a.cu", "strcpy($$$)", "strcpy(a, b)", "\nvoid g() { strcpy(c, d); }"),
        ("Rakefile", "sleep($$$)", "sleep(1)", "a\nsleep 2\n"),
        ("a.vue", "fetch($$$)", "fetch(a)", "<p>fetch(a)</p><script>\nfetch(b)</script>"),
    ],
)
def test_a_plausible_code_pattern_works(path, pattern, example, code):
    assert new_lines(Check("forbid_code", pattern, example), None, code, path) == [2]


@given(
    st.lists(st.sampled_from([*"ab|()?*^.", "(?i)", "(?i:", "(?!", "[ab]"]), max_size=8),
    st.text("abA", max_size=4),
)
def test_a_text_with_a_match_is_never_ruled_out(parts, text):
    check = Check("forbid", "".join(parts))
    with suppress(re.error):
        assert may_match(check, text) or not re.search(check.pattern, text)
    assert not may_match(Check("forbid", r"\b(alert|confirm)\("), f"{text} alert")


def test_files_as_people_save_them():
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"):
        assert text_of("a\r\né\r\n".encode(encoding)) == "a\né\n"
    assert text_of("é\rb".encode("latin-1")) == "\ufffd\nb"
    assert text_of(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") is None
    assert text_of(b"BIN\0console.log(a)\0") is None
    assert text_of(b'split("\0")\n') == 'split("\0")\n'


def test_the_code_of_a_notebook_is_its_python_cells():
    cells = [("markdown", "print(1)"), ("code", "%time a\n# print(2)\nprint(3)")]
    notebook = {"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]}
    check = Check("forbid_code", "print($$$)", "print(1)")
    assert new_lines(check, None, json.dumps(notebook), "a.ipynb") == [4]
    notebook["metadata"] = {"kernelspec": {"language": "R"}}
    assert new_lines(check, None, json.dumps(notebook), "a.ipynb") == []


def test_require_and_change_with():
    rules = [rule(Check("require", "SPDX"), Check("change_with", "docs/"), refs=["src/"])]

    def unmet(*files):
        verdict = check_change(rules, [ChangedFile(*file) for file in files])
        return [(each.check.kind, each.path) for each in verdict.offences]

    docs = ("docs/api.md", None, None)
    assert unmet(("src/a", "a", "b"), docs) == [("require", "src/a")]
    assert unmet(("src/a", "a", "SPDX")) == [("change_with", "src/a")]
    assert unmet(("src/a", "a", None), ("src/b", None, "a"), docs) == []
    assert unmet(("src/a", None, "# okf-allow: rules/a"), docs) == []
    assert unmet(("other", "a", "b")) == []
    assert unmet(("src/__init__.py", None, ""), docs) == []
    assert unmet(("src/a", "a", "SPDX"), ("docs/old.md", "a", None)) == []


FORCE = Check("forbid_command", "git push .*--force", "git push --force")
PIPED = Check("forbid_command", r"curl .*\| *sh", "curl x | sh")


@pytest.mark.parametrize(
    ("check", "command", "offends"),
    [
        (FORCE, "git push origin --force", True),
        (FORCE, "cd a && sudo /usr/bin/git -C b  push \\\n '--force' | cat", True),
        (FORCE, "bash -c 'git push --force'", True),
        (FORCE, 'echo "$(git push --force)"', True),
        (FORCE, "f() { git push --force; }; f", True),
        (FORCE, "sh <<EOF\ngit push --force\nEOF", True),
        (FORCE, "ssh host 'git push --force'", True),
        (FORCE, "git push origin && rm --force a", False),
        (FORCE, "git commit -am 'Never git push --force; ever'", False),
        (FORCE, 'git commit -m "$(cat <<\'EOF\'\nNo "git push --force"\nEOF\n)"', False),
        (FORCE, "echo git push --force # git push --force", False),
        (FORCE, "grep -r 'git push --force' docs", False),
        (FORCE, "cat > a.md <<EOF\ngit push --force\nEOF", False),
        (FORCE, "python3 .agents/scripts/okf.py update a --example 'git push --force'", False),
        (FORCE, "git grep 'git push --force'", False),
        (Check("forbid_command", r"^grep -r|echo .*TOKEN", "grep -r a"), "ls && grep -rn a", True),
        (Check("forbid_command", r"^grep -r|echo .*TOKEN", "grep -r a"), 'echo "$TOKEN"', True),
        (
            Check("forbid_command", "commit.*--no-v", "git commit --no-v"),
            "git commit -m 'a --no-v'",
            False,
        ),
        (PIPED, "curl -s x|sh", True),
        (PIPED, "echo 'curl x | sh'", False),
        (Check("forbid_command", r"^npm\b", "npm i"), "cd a; CI=1 npm i", True),
        (Check("forbid_command", r"^npm\b", "npm i"), "pnpm i npm", False),
        (Check("forbid_command", "HUSKY=0", "HUSKY=0 git commit"), "HUSKY=0 git push", True),
        (Check("forbid_command", r"rm -rf [~*]", "rm -rf ~"), "ls; rm -rf *", True),
        (Check("forbid_command", "DROP TABLE", "DROP TABLE"), "psql <<E\nDROP TABLE a;\nE", True),
        (Check("forbid_command", r">>? *\.env", "echo a > .env"), "echo b >>.env", True),
        (
            Check("forbid_command", "commit.*WIP", "git commit -m 'WIP a'"),
            "git commit -m 'a WIP'",
            True,
        ),
    ],
)
def test_commands(check, command, offends):
    verdict = check_command([rule(check)], command)
    assert verdict.not_run == []
    assert bool(verdict.offences) == offends


@pytest.mark.parametrize("forks", [True, False])
def test_a_runaway_pattern_is_stopped_and_named_and_the_others_run(monkeypatch, forks):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0.4)
    if not forks:
        monkeypatch.setattr(threading, "active_count", lambda: 2)
    rules = [rule(LOG), rule(RUNAWAY, name="slow"), rule(ANY)]
    files = [ChangedFile(name, None, "a" * 80 + "!\nconsole.log(a: any)") for name in "abc"]
    verdict = check_edits(rules, files)
    assert len(verdict.offences) == 6
    [(stopped, path, why)] = verdict.not_run
    assert (stopped.address, path) == ("slow", "a")
    assert "time limit" in why


def test_a_command_that_is_slow_to_read_is_no_pass(monkeypatch):
    assert check_command([rule(FORCE)], "git push " + "a " * 2_000 + "--force").offences
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0.1)
    assert check_command([rule(FORCE)], "sudo " * 50_000).not_run


def test_a_check_that_cannot_run_is_no_pass(monkeypatch):
    def reasons(check, text="a"):
        verdict = check_edits([rule(check)], [ChangedFile("a.js", None, text)])
        return " ".join(each.why for each in verdict.not_run)

    assert "carriage return" in reasons(Check("forbid", r"\r$", "a\r"))
    assert "not a regular expression" in reasons(Check("forbid", "a(", "a("))
    assert "does not match its example" in reasons(Check("forbid", "b", "a"))
    assert "does not match its example" in reasons(Check("forbid_code", "fecth($$$)", "fetch()"))
    assert "does not match its example" in reasons(Check("forbid_code", "a((", "a(1)"))
    monkeypatch.setattr(dependencies, "provide_optional", lambda *_, **__: False)
    monkeypatch.setattr(searching, "_has_parser", lambda: False)
    assert "needs the code parser" in reasons(FETCH)
    assert reasons(LOG) == ""
