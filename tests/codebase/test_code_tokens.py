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
]
DIFFERENT = [
    ("a.py", "if a:\n  b\n  c", "if a:\n  b\nc"),
    ("a.py", "b = f'{a:>3}'", "b = f'{a:>4}'"),
    ("a.ts", "(a + b) * c", "a + b * c"),
    ("a.ts", "x = a", "x = 'a'"),
    ("a.kt", "val a = 'x'", "val a = 'y'"),
]


@pytest.mark.parametrize(("path", "one", "other"), SAME)
def test_what_a_formatter_changes_does_not_count(path, one, other):
    assert tokens(path, one) == tokens(path, other)


@pytest.mark.parametrize(("path", "one", "other"), DIFFERENT)
def test_what_changes_the_meaning_counts(path, one, other):
    assert tokens(path, one) != tokens(path, other)
