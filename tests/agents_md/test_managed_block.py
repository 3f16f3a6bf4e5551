import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf_memory.agents_md.managed_block import BEGIN, END, find_block, with_block, without_block
from okf_memory.errors import Refusal

PIECES = ["\n", "\r\n", "\r", " ", "# Règles", "規則", "```", "~~~", "\ufeff", f"`{BEGIN}`"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_adding_keeps_every_byte_and_removing_restores_the_file(text):
    added = with_block(text, "one\ntwo\n")
    assert added.startswith(text)
    assert with_block(added, "one\ntwo\n") == added
    assert with_block(added, "three") == with_block(text, "three")
    assert without_block(added) == text


def test_a_block_takes_the_files_line_ends():
    added = with_block("\ufeff# A\r\n", "one\ntwo\n")
    assert added == f"\ufeff# A\r\n\r\n{BEGIN}\r\n\r\none\r\ntwo\r\n\r\n{END}\r\n"


def test_a_block_in_the_middle_is_replaced_and_removed_in_place():
    text = f"above\n\n{BEGIN}\nold\n{END}\n\nbelow\n"
    assert text[slice(*find_block(text))] == f"{BEGIN}\nold\n{END}"
    assert with_block(text, "new") == text.replace("old", "\nnew\n")
    assert without_block(text) == "above\n\nbelow\n"
    assert without_block(text.removeprefix("above\n\n")) == "below\n"
    assert without_block(text.replace("\n\nbelow", "\nbelow")) == "above\n\nbelow\n"


def test_markers_shown_as_code_are_not_a_block():
    assert find_block(f"```md\n{BEGIN}\nexample\n{END}\n```\nSee `{BEGIN}`.\n") is None


@pytest.mark.parametrize(
    ("markers", "line", "cause"),
    [
        ([BEGIN], 2, "never ends"),
        ([END], 2, "never begins"),
        ([END, BEGIN], 2, "never begins"),
        ([BEGIN, BEGIN, END], 2, "never ends"),
        ([BEGIN, END, BEGIN, END], 4, "further marker"),
    ],
)
def test_damaged_markers_are_refused_with_their_line(markers, line, cause):
    text = "\n".join(["# A", *markers])
    for attempt in (find_block, without_block, lambda text: with_block(text, "new")):
        with pytest.raises(Refusal, match=cause) as refusal:
            attempt(text)
        assert refusal.value.details == {"line": line}
