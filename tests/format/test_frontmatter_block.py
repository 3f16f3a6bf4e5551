"""The frontmatter's offsets are exact, however the fences were typed."""

import pytest

from okf_memory.format.frontmatter_block import body_of, layout_of, split_frontmatter


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "parts",
    [
        ("---\n", "a: 1\n", "---\n", "Body\n"),
        ("---\n", "\n\na: 1\n\n", "---\n", "\n \n\nBody\n"),
        ("--- \t\n", "a: 1\n", "---  \n", "Body"),
        ("-----\n", "a: 1\n", "----\n", "Body\n"),
        ("---\n", "", "---\n", "Body\n"),
        ("---\n", "a: 1\n", "---", ""),
        ("---\n", "a: |\n  ---\n---b: 1\n", "---\n", "---\nBody\n---\n"),
    ],
)
def test_the_parts_are_found_to_the_character(bom, newline, parts):
    opening, yaml, closing, body = (part.replace("\n", newline) for part in parts)
    text = bom + opening + yaml + closing + body
    layout = layout_of(text)
    assert text[: layout.yaml_start] == bom + opening
    assert text[layout.yaml_start : layout.yaml_end] == yaml
    assert text[layout.body_start :] == body_of(text) == body
    assert split_frontmatter(text) == (yaml, body)


@pytest.mark.parametrize(
    "text", ["", "---", "---\na: 1\n", "\n---\na: 1\n---\n", "--\na: 1\n--\n", "--- a\n---\n"]
)
def test_without_a_closed_block_at_the_top_all_is_body(text):
    assert layout_of(text) is None
    assert split_frontmatter(text) == (None, text)
    assert body_of(f"\ufeff{text}") == text
