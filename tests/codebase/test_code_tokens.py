import pytest

from okf_memory.codebase.code_tokens import Token, file_tokens


def tokens(path, text):
    return [token[:2] for token in file_tokens(path, text.encode())]


def test_tokens_have_a_kind_and_a_line():
    assert file_tokens("a.ts", b"// why\r\nlet port =\r\n  'eighty';\r\n") == [
        Token("other", "let", 2),
        Token("name", "port", 2),
        Token("other", "=", 2),
        Token("literal", "eighty", 3),
    ]


def test_an_unknown_language_has_no_tokens():
    assert file_tokens("a.sql", b"select 1") is None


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
