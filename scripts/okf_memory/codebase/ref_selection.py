"""Picking the paths that a ref matches out of a long list, without trying each one in full."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate

from okf_memory.format.refs import Ref, comparable_form

# Wildcards, and brackets with all that lies between them. `**/` may stand for no folder at all.
_NOT_LITERAL = r"\[.*\]|\{.*\}|/?\*\*/?|[*?]"


def select(ref: Ref, paths: Iterable[str]) -> Iterator[str]:
    """Those of `paths` that `ref` matches, in their order.

    Two files of one folder get the same answer if their names pass the same tests, so the ref is
    asked about only one of them.
    """
    name_tests = _name_tests(ref)
    answers: dict[tuple[str, int], bool] = {}
    for path in paths:
        folder, _, name = comparable_form(path).rpartition("/")
        passed = 0  # one bit for each test
        for test in name_tests:
            passed = passed * 2 + bool(test(name))
        answer = answers.get((folder, passed))
        if answer is None:
            answer = answers[folder, passed] = ref.matches(path)
        if answer:
            yield path


def literal_pieces(ref: Ref) -> list[str]:
    """Pieces of text that every path which `ref` matches has in its comparable form."""
    if ref.pattern == ".":
        return []
    pattern = comparable_form(ref.pattern)
    if "[" in pattern and "{" in pattern:
        return []  # one kind of bracket may open inside the other
    return [piece for piece in re.split(_NOT_LITERAL, pattern) if piece]


def _name_tests(ref: Ref) -> list[Callable[[str], object]]:
    """A test for each part of the ref and its exclusions that a file's name can be set against."""
    tests: list[Callable[[str], object]] = []
    parts = set()
    for pattern in [ref.pattern, *ref.without_braces()]:
        named_parts = [part for part in comparable_form(pattern).split("/") if part != "**"]
        parts.update(named_parts[-1:])
    for part in parts:
        tests.append(re.compile(rf"{re.escape(part)}\Z|{translate(part)}").match)
        if "[" in part:
            tests.append(part.__eq__)  # `[id].ts` is also a name as it stands
    for exclusion in ref.exclusions:
        tests += _name_tests(exclusion)
    return tests
