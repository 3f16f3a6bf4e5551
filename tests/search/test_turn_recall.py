"""Which captured turns are recalled, in ordinary conversations. Each turn is a new session's."""

from typing import NamedTuple

import pytest

from okf_memory.agent_framework.recall import Budget, Known, recall
from okf_memory.agent_framework.session_workspace import Access, SessionWorkspace
from okf_memory.agent_framework.turns import keep_turn
from okf_memory.agents_md.token_estimate import estimate_tokens

FACT = "My parrot Zanzibar eats mango."
CORRECTION = "Zanzibar the parrot is on papaya now."
EAT = "What does my parrot Zanzibar eat?"
BUY = "What food should I buy for my parrot Zanzibar?"
HOTEL = "Book the usual hotel please"
NEWS = (
    "Sorry for the long silence, we moved house last month and the whole family has been very "
    "busy with boxes. The train to the office takes an hour, the garden is full of weeds, the "
    "children miss their old school, and the neighbours play drums until midnight. "
)
CHAT = [
    f"My parrot Zanzibar {does}."
    for does in ["sings at dawn", "hates baths", "bit the postman", "lost a feather", "is green"]
]
TIMES = ["at noon", "at night", "on Sunday", "in winter", "on trips"]


def asked_often(prompt, times=6):
    """A model words its answer differently each time."""
    return [(prompt, f"Answer {number}.") for number in range(times)]


class Case(NamedTuple):
    turns: list  # each a prompt, or a prompt and its answer
    prompt: str
    recalled: list  # in this order. With none, nothing may be recalled.
    left_out: tuple = ()
    budget: int = 2_000


BOTH = ["papaya", "mango"]
CASES = {
    "a fact": Case([FACT], EAT, ["mango"]),
    "a correction": Case([FACT, CORRECTION], EAT, BOTH),
    "repeats before a correction": Case([FACT, BUY, BUY, BUY, CORRECTION], BUY, BOTH),
    "repeats after a correction": Case([FACT, CORRECTION, *asked_often(BUY, 11)], BUY, BOTH),
    "repeats of another question": Case([FACT, CORRECTION, *asked_often(BUY)], EAT, BOTH),
    "repeats of a remark": Case([FACT, CORRECTION, *asked_often(CHAT[0])], EAT, BOTH),
    "reworded questions": Case(
        [FACT, CORRECTION, *[f"{EAT[:-1]} {time}?" for time in TIMES]], EAT, BOTH
    ),
    "questions with no mark": Case(
        [FACT, CORRECTION, *[f"what does my parrot Zanzibar eat {time}" for time in TIMES]],
        EAT,
        BOTH,
    ),
    "requests": Case(
        [
            FACT,
            CORRECTION,
            *[f"Please list what Zanzibar the parrot eats {at}." for at in TIMES],
        ],
        EAT,
        BOTH,
    ),
    "polite questions with no mark": Case(
        [FACT, CORRECTION, *[f"Do you know what my parrot Zanzibar eats {each}" for each in TIMES]],
        EAT,
        BOTH,
    ),
    "a correction that starts like a question": Case(
        [FACT, "When we moved, my parrot Zanzibar switched to papaya.", *CHAT[:2]]
        + [f"{EAT[:-1]} {time}?" for time in TIMES],
        EAT,
        BOTH,
    ),
    "two corrections": Case(
        [FACT, CORRECTION, "My parrot Zanzibar went over to figs.", *asked_often(EAT)],
        EAT,
        ["figs", *BOTH],
    ),
    "a denial with no new word": Case(
        [FACT, "My parrot Zanzibar does not eat mango.", *asked_often("Does Zanzibar eat mango?")],
        "Does Zanzibar eat mango?",
        ["does not eat", FACT],
    ),
    "a correction late in a long prompt": Case([FACT, NEWS + CORRECTION], EAT, BOTH),
    "a correction before a question": Case(
        [FACT, f"{CORRECTION} Is that healthy?", *asked_often(EAT)], EAT, BOTH
    ),
    "a correction after a question": Case(
        [FACT, "Remember my parrot Zanzibar? He is on papaya now.", *asked_often(EAT)], EAT, BOTH
    ),
    "a correction as a question": Case(
        [FACT, *CHAT, "Did I say that Zanzibar the parrot is on papaya?", EAT], EAT, BOTH
    ),
    "a correction after chat": Case([FACT, *CHAT, CORRECTION, *asked_often(EAT)], EAT, BOTH),
    "a correction before a remark": Case([FACT, CORRECTION, CHAT[0], *asked_often(EAT)], EAT, BOTH),
    "two facts before chat": Case(
        [FACT, "My parrot Zanzibar also eats walnuts.", *CHAT], EAT, ["walnuts", "mango"]
    ),
    "a fact in an answer": Case(
        [("Find me a vet.", "Dr Okafor treats your parrot Zanzibar."), *CHAT[:2]],
        "Who treats my parrot Zanzibar?",
        ["Okafor"],
    ),
    "an answer before chat": Case([(EAT, "Your file says millet."), *CHAT], EAT, ["millet"]),
    "a request with other answers": Case(
        [(HOTEL, "Lisbon."), *[(HOTEL, "Berlin.")] * 6], HOTEL, ["Berlin", "Lisbon"]
    ),
    "a question late in a long prompt": Case([FACT, CORRECTION], NEWS + EAT, BOTH),
    "a prompt of one word": Case([FACT, CORRECTION, *asked_often("Zanzibar?")], "Zanzibar?", BOTH),
    "Japanese": Case(
        ["オウムのザンジバルの餌はマンゴーです。", *asked_often("オウムのザンジバルの餌は何？")],
        "オウムのザンジバルの餌は何？",
        ["マンゴー"],
    ),
    "another subject": Case(
        [FACT, "My dog Rex eats kibble.", HOTEL], EAT, ["mango"], left_out=("kibble", "hotel")
    ),
    "a small budget": Case([FACT, CORRECTION, *asked_often(BUY)], BUY, ["papaya"], budget=150),
    "no budget": Case([FACT], EAT, [], budget=0),
    "an unrelated prompt": Case([FACT, BUY, CORRECTION], "How do I rotate the signing keys?", []),
    "one word in common": Case([FACT, BUY], "Should we buy a faster build server?", []),
    "steering": Case([FACT, "Thanks, go on."], "Thanks, go on.", []),
    # These words are too common to make a strong match.
    "words far apart in a turn": Case(
        asked_often(NEWS), "Which drums suit a jazz band in a small house?", []
    ),
    "words far apart in the prompt": Case(asked_often("My drums fill the house."), NEWS, []),
    "a Japanese ending in common": Case(
        asked_often("オウムの餌を教えてください。"), "署名鍵を更新する手順を書いてください。", []
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_what_a_conversation_recalls(folder, tmp_path, name):
    case = CASES[name]
    (folder / "knowledge").mkdir()
    access = Access(str(folder.root), str(tmp_path / "ann"), is_anonymous=False, writes="none")
    workspace = SessionWorkspace(access)
    for turn in case.turns:
        if isinstance(turn, str):
            turn = (turn, "Noted.")
        keep_turn(workspace, *turn)

    result = recall(workspace, case.prompt, Budget(case.budget, estimate_tokens), Known([], []))

    if not case.recalled:
        assert result is None
        return
    assert [words for words in case.recalled if words not in result.text] == []
    assert sorted(case.recalled, key=result.text.index) == case.recalled
    assert [words for words in case.left_out if words in result.text] == []
    assert estimate_tokens(result.text) <= case.budget
    assert len(result.keys) <= 5
