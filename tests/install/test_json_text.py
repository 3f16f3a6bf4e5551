import json

from hypothesis import given
from hypothesis import strategies as st

from okf_memory.format.commented_json import parse
from okf_memory.install.json_text import add_member, remove_member

TEXT = st.text('a"\\/*,:]} é\n', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
LAYOUTS = st.tuples(st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))


@given(st.dictionaries(TEXT, VALUES, max_size=3), st.lists(VALUES, max_size=3), VALUES, LAYOUTS)
def test_removing_undoes_adding(others, items, value, layout):
    indent, newline = layout
    document = {**others, "list": items}
    text = json.dumps(document, indent=indent, ensure_ascii=False).replace("\n", newline)

    with_key = add_member(text, [], "new", value)
    assert parse(with_key) == {**document, "new": value}
    assert remove_member(with_key, [], "new") == text

    with_item = add_member(text, ["list"], None, value)
    assert parse(with_item) == {**document, "list": [*items, value]}
    assert remove_member(with_item, ["list"], len(items)) == text


@given(st.lists(VALUES, min_size=1, max_size=4), st.data())
def test_any_member_can_go_and_comments_stay(items, data):
    index = data.draw(st.integers(0, len(items) - 1))
    lines = [
        f"  // before {n}\n  {json.dumps(item)}, /* after {n} */" for n, item in enumerate(items)
    ]
    text = remove_member("[\n" + "\n".join(lines) + "\n]", [], index)
    assert parse(text, comments=True) == items[:index] + items[index + 1 :]
    assert all(f"before {n}" in text and f"after {n}" in text for n in range(len(items)))


def test_an_addition_takes_the_layout_of_its_neighbours():
    text = '{\r\n\t"a": [1, 2],\r\n\t"b": {}\r\n}'
    text = add_member(add_member(text, ["a"], None, 3, "\t"), ["b"], "c", [4], "\t")
    assert text == '{\r\n\t"a": [1, 2, 3],\r\n\t"b": {\r\n\t\t"c": [4]\r\n\t}\r\n}'
