"""An edit changes the value asked for and no other byte."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from okf_memory.errors import Refusal
from okf_memory.format.parse import parse_concept
from okf_memory.format.splice import compose_concept, set_body, set_fields

# Ways to write the field K.
SPELLINGS = [
    "K: plain text\n",
    "K:   0123   # note\n",
    "K: 1.10\n",
    "K: NO\n",
    "K:\n",
    "K: # note\n",
    "'K': 'it''s'\n",
    'K: "a: b \\" é 😀"\n',
    "K: two\n  lines\n",
    'K:\n  "below"\n',
    "K: |\n  literal\n\n  # text\n",
    "K: >- # note\n  folded\n  日本語\n",
    "K: |+\n  kept\n",
    "K: [a, 'b' , c]  # note\n",
    "K: [\n  a,\n  b,\n  ]\n",
    "K: []\n",
    "K:\n- a\n- b\n",
    "K:\n    - a # note\n    # between\n    - b\n",
    "K:\n  - a: 1\n    b: 2\n  - a: 3\n",
    "K: { a: x, b: 2026-01-01T00:00:00Z }\n",
    "K:\n  a: x # note\n  b:\n    - 1\n",
    "K:\n  a:\n  b: |\n    text\n",
    "K: !!str 5\n",
]
AWKWARD = st.sampled_from(
    ["a", "b", "NO", "0123", "1.10", "null", "a: b", "a #b", "- x", "\n---\n", "'\"", "\x85\u2028"]
)
TEXT = AWKWARD | st.text(st.characters(codec="utf-8"), max_size=12)
SCALARS = TEXT | st.booleans() | st.integers(-9, 999)
MAPPINGS = st.dictionaries(st.sampled_from("abc"), SCALARS)
VALUES = st.none() | SCALARS | st.lists(AWKWARD | MAPPINGS, max_size=4) | MAPPINGS


def fields_of(text):
    concept, _ = parse_concept("a", text.encode())
    assert concept.problem is None
    return concept.fields


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(SPELLINGS), min_size=1, max_size=4),
    st.integers(0, 4),
    VALUES,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["", "# é comment\n"]),
)
def test_one_field_changes_and_nothing_around_it(spellings, at, value, newline, mark, gap):
    parts = [gap + spelling.replace("K", f"k{n}") for n, spelling in enumerate(spellings)]
    at = min(at, len(parts))
    head = (mark + "---\n" + "".join(parts[:at])).replace("\n", newline)
    tail = ("".join(parts[at + 1 :]) + "---\n\nBody  \n---\n").replace("\n", newline)
    text = head + "".join(parts[at : at + 1]).replace("\n", newline) + tail
    edited = set_fields(text, {f"k{at}": value})
    assert edited.startswith(head) and edited.endswith(tail)
    assert edited.count("é comment") == text.count("é comment")
    assert edited.count("\r\n") in (0, edited.count("\n"))
    expected = {**fields_of(text), f"k{at}": value}
    if value is None:
        del expected[f"k{at}"]
    assert fields_of(edited) == expected
    assert set_fields(edited, {f"k{at}": value}) == edited


@given(st.lists(st.tuples(st.sampled_from(SPELLINGS), VALUES), min_size=2, max_size=4))
def test_several_fields_change_at_once(fields):
    source = "".join(spelling.replace("K", f"k{n}") for n, (spelling, _) in enumerate(fields))
    changes = {f"k{n}": value for n, (_, value) in enumerate(fields)} | {"new": "x"}
    edited = set_fields(f"---\n{source}---\n", changes)
    assert fields_of(edited) == {key: v for key, v in changes.items() if v is not None}


@given(st.dictionaries(TEXT.filter(str.isalnum), VALUES, min_size=1), TEXT)
def test_a_new_concept_reads_the_same_in_a_yaml_1_1_parser(fields, body):
    text = compose_concept(fields, body)
    assert fields_of(text) == fields == yaml.safe_load(text.split("\n---\n")[0])


@given(TEXT, st.sampled_from(["---\ntype: a # note\n---\n", "\ufeff---\r\ntype: a\r\n---"]))
def test_a_new_body_leaves_the_frontmatter(body, head):
    edited = set_body(head, body)
    assert edited.startswith(head)
    assert parse_concept("a", edited.encode())[1].split() == body.split()


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("k: 'a'  # why\n", "b", "k: 'b'  # why\n"),
        ("k: >  # why\n  a\n", "b", "k: b  # why\n"),
        ("k: true\n", 1, "k: 1\n"),
        ("k:\n- a # 1\n- b # 2\n", ["b", "c", "d"], "k:\n- b # 2\n- c\n- d\n"),
        ("k: [a ,'b']\n", ["a", "b", "c"], "k: [a ,'b', c]\n"),
        ("k:\n  by: a # who\n", {"by": "b", "at": "c"}, "k:\n  by: b # who\n  at: c\n"),
    ],
)
def test_style_and_comments_within_a_value_survive(old, value, new):
    assert set_fields(f"---\n{old}---\n", {"k": value}) == f"---\n{new}---\n"


def test_an_edit_that_would_change_an_alias_is_refused():
    with pytest.raises(Refusal, match="by hand"):
        set_fields("---\na: &x 1\nb: *x\n---\n", {"a": 2})
