import pytest

from okf_memory.codebase.code_tokens import node_tokens
from okf_memory.codebase.languages import parse


def tokens(path, text):
    parsed = parse(path, text.encode())
    return node_tokens(parsed, parsed.root)


def test_tokens_have_a_kind():
    assert tokens("a.ts", "// why\r\nlet port =\r\n  'eighty';\r\n") == [
        ("other", "let"),
        ("name", "port"),
        ("other", "="),
        ("literal", "eighty"),
    ]


SAME = [
    ("a.py", "def f(a,):\n  'Doc.'\n  return 'a' 'b', (a)", 'def f(a):\n    return ("ab", a)'),
    ("a.ts", "f(x => (a * b) + 'it\\'s',);", 'f((x) => a * b + "it\'s") // why'),
    ("a.py", "for (a, b) in c: x = 0XFF, .50, b'a' b'b'", "for a, b in c: x = (0xff, 0.5, b'ab')"),
    (
        "a.py",
        "from a import (b,\n c,)\nclass A(): x = u'{' f'{y}'",
        "from a import b, c\nclass A: x = f'{{{y}'",
    ),
    (
        "a.ts",
        "x = { 'a': new B, c: /x/ig, d: a && (b && c) }",
        "x = {a: new B(), c: /x/gi, d: a && b && c}",
    ),
    ("a.ts", "type A =\n | { a: 1, b: 2 }\n | B", "type A = { a: 1; b: 2 } | B;"),
    ("a.tsx", "x = <p>a b <i /></p>", "x = (\n<p>\n a\n b{' '}\n <i />\n</p>\n)"),
    ("a.js", "css`a:b`", "css`\n  a: b;\n`"),
    (
        "a.go",
        'import ("b"; "a")\nfunc f() { if (a) { b; } }',
        'import ("a"\n"b")\nfunc f() { if a { b } }',
    ),
    (
        "a.rs",
        "use a::{c, B}; fn f() { match a { 1 => |x| x, } }",
        "use a::{B, c}; fn f() { match a { 1 => { |x| { x } } } }",
    ),
]
DIFFERENT = [
    ("a.py", "if a:\n  b\n  c", "if a:\n  b\nc"),
    ("a.py", "b = f'{a:>3}'", "b = f'{a:>4}'"),
    ("a.ts", "(a + b) * c", "a + b * c"),
    ("a.ts", "x = a", "x = 'a'"),
    ("a.kt", "val a = 'x'", "val a = 'y'"),
    ("a.py", "x = (1,)", "x = (1)"),
    ("a.py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("a.py", "x = {a: 1}", "x = {'a': 1}"),
    ("a.py", "x = 'a'", "x = b'a'"),
    ("a.py", "x = '{a}'", "x = f'{a}'"),
    ("a.py", r"x = r'\n'", r"x = '\n'"),
    ("a.php", r"<?php f('\n');", r'<?php f("\n");'),
    ("a.ts", "x = `a  ${b}`", "x = `a ${b}`"),
    ("a.ts", "(await a).b", "await a.b"),
    ("a.ts", "(a || b) && c", "a || b && c"),
    ("a.c", "int f() { return (*a)++; }", "int f() { return *a++; }"),
    ("a.rs", "fn f() { (a + b).c() }", "fn f() { a + b.c() }"),
]


@pytest.mark.parametrize(("path", "one", "other"), SAME)
def test_what_a_formatter_changes_does_not_count(path, one, other):
    assert tokens(path, one) == tokens(path, other)


@pytest.mark.parametrize(("path", "one", "other"), DIFFERENT)
def test_what_changes_the_meaning_counts(path, one, other):
    assert tokens(path, one) != tokens(path, other)
