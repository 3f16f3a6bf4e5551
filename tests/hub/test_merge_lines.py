"""Two edits of one text merge with each line where its author put it, or else conflict."""

import random
from contextlib import suppress

import pytest

from okf_memory.hub.merge_lines import Conflict, merge_lines
from okf_memory.hub.state import hold_hub_lock

BASE = "## Staging\n- Resetting is fine.\n"


@pytest.fixture(autouse=True)
def hub_folder():
    with hold_hub_lock():
        yield


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("- Drop tables.\n", "\n## Production\n- Ask first.\n"),
        ("- Drop tables.\n", "\nIn production:\n- Ask first.\n"),
        ("- Drop tables.\n", "Production:\n- Ask first.\n"),
        ("- Drop tables.\n", "**Production**\n- Ask first.\n"),
        ("- Drop tables.\n", "For production\n- Ask first.\n"),
        ("  - Even on Fridays.\n", "- Drop tables.\n"),
        ("\n### Tables\nDrop them.\n", "\n## Production\nAsk first.\n"),
        ("\nDrop tables.\n", "## Production\nAsk first.\n"),
    ],
)
def test_an_addition_that_continues_a_section_comes_first(first, second):
    for ours, theirs in [(first, second), (second, first)]:
        assert merge_lines(BASE, BASE + ours, BASE + theirs) == BASE + first + second


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("- a\n", "- b\n"),
        ("\n## Billing\nNever force-push.\n", "\n## Website\nNever force-push.\n"),
        ("\n```sh\n# now\nmake deploy\n```\n", "\n```sh\n# now\nmake wipe\n```\n"),
        ("\n```\n<<<<<<< a\n=======\n```\n", "\n```\n||||||| b\n>>>>>>> c\n```\n"),
    ],
)
def test_additions_in_one_place_are_kept_whole(theirs, ours):
    assert merge_lines(BASE, BASE + ours, BASE + theirs) == BASE + theirs + ours


def test_a_shared_start_of_two_additions_is_kept_once():
    merged = merge_lines(BASE, BASE + "- x\n- y\n", BASE + "- x\n- z\n")
    assert merged == BASE + "- x\n- z\n- y\n"


@pytest.mark.parametrize("label", ["{}:", "**{}**", "{}\n-----", "{}\n====="])
def test_a_line_never_lands_under_another_label(label):
    base = f"{label.format('Allowed')}\n\n- a\n- b\n- c\n"
    forbidden = f"\n{label.format('Forbidden')}\n\n"
    for one, other in [
        (base.replace("Allowed", "Forbidden"), base + "- d\n"),
        (base.replace("- b", forbidden + "- b"), base + "- d\n"),
        (base + forbidden + "Pushing.\n", base + "\nPulling.\n"),
    ]:
        for ours, theirs in [(one, other), (other, one)]:
            with pytest.raises(Conflict):
                merge_lines(base, ours, theirs)


SCRATCH = "## Scratch\n- a\n- b\n- c\n"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", SCRATCH + "- Drop tables.\n"),
        ("- a\n- b\n- c\n", SCRATCH + "- Drop tables.\n"),
        (SCRATCH.replace("Scratch", "Production"), SCRATCH + "- Drop tables.\n"),
        (SCRATCH.replace("- b", "## Production\n- b"), SCRATCH + "- Drop tables.\n"),
        (SCRATCH + "- d\n\n## Live\n- e\n", SCRATCH + "- f\n\n## Test\n- g\n"),
        (SCRATCH + "```\nopen\n", SCRATCH + "- d\n"),
        (SCRATCH + "\nNow for production.\n", SCRATCH + "\nDrop tables.\n"),
        (SCRATCH + "- \0\n", SCRATCH + "- d\n"),
        (SCRATCH.replace("- b", "- x"), SCRATCH.replace("- b", "- y")),
    ],
)
def test_edits_that_could_change_each_others_meaning_conflict(one, other):
    for ours, theirs in [(one, other), (other, one)]:
        with pytest.raises(Conflict):
            merge_lines(BASE + SCRATCH, BASE + ours, BASE + theirs)


def test_neighbouring_lines_merge_in_a_long_note_that_repeats_itself():
    def habits(run=" ", read=" "):
        days = [f"## Day {day}\n\n- [ ] run\n- [ ] read\n- [ ] sleep\n\n" for day in range(100)]
        days[50] = f"## Day 50\n\n- [{run}] run\n- [{read}] read\n- [{run}] sleep\n\n"
        return "".join(days)

    assert merge_lines(habits(), habits(run="x"), habits(read="x")) == habits("x", "x")


def test_random_additions_keep_their_headings():
    chance = random.Random(0)

    def with_additions(lines, side):
        lines = list(lines)
        for number in range(2):
            place = chance.randint(1, len(lines))
            heading = [f"## {side}{number}", "- same"] * chance.randint(0, 1)
            lines[place:place] = [*heading, f"- {side}{number}"]
        return lines

    def placed(lines):
        pairs = set()
        for line in lines:
            if line.startswith("#"):
                heading = line
            pairs.add((heading, line))
        return pairs

    base = ["## A", "- same", "- a", "## B", "- same", "- b"]
    merges = 0
    for _ in range(40):
        ours, theirs = with_additions(base, "ours"), with_additions(base, "theirs")
        with suppress(Conflict):
            merged = merge_lines(*("\n".join(lines) for lines in (base, ours, theirs)))
            assert (placed(ours) | placed(theirs)) - placed(base) <= placed(merged.splitlines())
            merges += 1
    assert merges > 10


@pytest.mark.parametrize("title", ["Forbidden", "**Forbidden**", "`rm` is forbidden"])
@pytest.mark.parametrize(("underline", "marks"), [("=====", "##"), ("= ", "##"), (" --- ", "###")])
def test_a_section_never_lands_under_an_underlined_heading(title, underline, marks):
    underlined = f"{title}\n{underline}\n- x\n"
    section = f"{marks} Sub\n- y\n"
    for ours, theirs in [(underlined, section), (section, underlined)]:
        for gap in ["", "\n"]:
            with pytest.raises(Conflict):
                merge_lines(BASE, BASE + gap + ours, BASE + gap + theirs)


def test_a_section_may_follow_an_underlined_one_of_its_level():
    underlined, section = "\nBilling\n-------\nAsk.\n", "\n## Website\nPush.\n"
    for ours, theirs in [(underlined, section), (section, underlined)]:
        assert merge_lines(BASE, BASE + ours, BASE + theirs) == BASE + underlined + section


def test_a_section_added_under_a_renamed_underlined_title_conflicts():
    base = "Allowed\n=======\n\n## Files\n- a\n- b\n"
    with pytest.raises(Conflict):
        merge_lines(base, base.replace("Allowed", "Forbidden"), base + "\n## Tables\n- c\n")
