"""What a sentence is about, and whether two sentences differ on it by a number or a "not"."""

import re
from functools import cached_property

from okf_memory.search.tokens import terms_of

STANCE_WORDS = ("not", "never", "no", "cannot", "without", "avoid", "always")
# Every sentence with a number or one of those words has this, in lower case.
SIGN_OF_STANCE = r"\d|not?\b|n['’]t|never|without|avoid|always"
# Anything longer is data, on which the patterns below could take quadratic time.
_LONGEST_SENTENCE = 1_000

# The "no" of `--no-verify` or "no-op" is part of a name.
_DENIAL = r"(?<![\w-])(?:not|never|no|cannot|without|avoid)(?![\w-])|n['’]t\b"
_UNIT = (
    r"[nuµm]?s|secs?|m|mins?|h|hrs?|[dwy]|[kmgtp]i?b|[km]bps|[kmg]?hz|[kbx]|px|pt|r?em|[ap]m"
    r"|st|nd|rd|th|-(?:second|minute|hour|day|week|month|year|byte|character|line|token)"
)
# 15, 1,000, 0.5, 02:30 or 10-20.
_DIGITS = r"\d++(?>,\d++)*+(?>[.:]\d++)?+(?>[-–]\d++)?+"
# The 15 of "15 minutes" or "15ms". Digits that touch a name are part of it, as in "v2", "#12",
# "utf-8", "@4ward", "3d-model", "1.2.3", "2026-01-02", "db:5432" or "docs/12".
_NUMBER = (
    rf"(?<![\w.#@/\\^§+-])(?<!\w:){_DIGITS}"
    rf"(?=(?:{_UNIT})?(?![a-z\d_@\\]|[-.:]\w|/\d|/\w*[./]\w))"
)
# What says nothing for or against, whatever digits or words it holds.
_MENTION = "|".join(
    [
        rf"``.*?``|`(?!{_DIGITS} ?(?:{_UNIT}|%)?`)[^`]*+`",  # code, but for a plain `30s`
        r"yes\W{1,3}(?:or\W{1,2})?no\b",
        r"://\S+|\]\([^)]*+\)",  # an address
        r"\[\^?\d+(?:[-,] ?\d+)*\]|\^\[[^\]]*+\]",  # a footnote
        r"\b(?:issue|pr|pull request|ticket|bug|rfc|adr|pep|iso|commit|id|section|§) #?\d[\w.]*",
    ]
)
# A setting in backticks, as in `MAX_CONNECTIONS=100`, which is a claim like any other.
_SETTING = rf"`(?P<name>[a-z_][\w.]*+) ?= ?(?P<value>{_DIGITS})`"
# A version such as 1.2.3 counts only in a sentence that prescribes it.
_VERSION = r"(?<![\w./-])(?P<version>\d++\.\d++\.\d++)(?![\w-]|\.\d)"
_PRESCRIPTION = r"(?i)\b(?:pin(?:s|ned)?|lock(?:s|ed)?|must)\b"
# "always", and the "3. " that opens an item of a list.
_FILLER = r"\balways\b|^\W*\d+[.)] "
# A plain `30s` is matched whole, or else its second backtick would open a code span.
_STANCE = (
    r"(?i)(?!\B[a-mo-z])"  # Only "n't" starts within a word, and trying the rest there is slow.
    rf"(?:(?P<filler>{_FILLER})|{_SETTING}|{_MENTION}|`(?P<quoted>{_DIGITS})[^`]*`"
    rf"|(?P<number>{_NUMBER})|{_VERSION}|(?P<denial>{_DENIAL}))"
)


class Stance:
    """A sentence, taken apart."""

    def __init__(self, sentence: str) -> None:
        self._sentence = sentence
        self.is_denial = False
        self.numbers: list[str] = []
        self.rest = sentence
        if len(sentence) <= _LONGEST_SENTENCE and re.search(SIGN_OF_STANCE, sentence.lower()):
            self.rest = re.sub(_STANCE, self._take, sentence)

    def _take(self, match: re.Match[str]) -> str:
        """Note a number or a denial. Returns what stays of the match."""
        if match["denial"]:
            self.is_denial = True
        elif number := match["number"] or match["quoted"]:
            self.numbers.append(re.sub(r",(?=\d{3})", "", number).replace("–", "-"))
        elif match["value"]:
            self.numbers.append(match["value"])
            return match["name"]
        elif match["version"] and re.search(_PRESCRIPTION, self._sentence):
            self.numbers.append(match["version"])
        elif not match["filler"]:
            return match[0]
        return " "

    @cached_property
    def subject(self) -> frozenset[str]:
        """The terms, without the numbers and words such as "always" and "never"."""
        return frozenset(terms_of(self.rest))

    def differs_from(self, other: "Stance") -> bool:
        """Whether just one of the two is a denial, or they give different numbers."""
        if self.is_denial != other.is_denial:
            # The same "not" may be in backticks in one of them.
            return self._count_denials() != other._count_denials()
        if not self.numbers:
            return False
        if self.numbers != other.numbers and sorted(self.numbers) == sorted(other.numbers):
            return self.rest == other.rest  # Otherwise the clauses have only changed places.
        # A number that only one of them gives is a detail.
        mine, theirs = set(self.numbers), set(other.numbers)
        return bool(mine - theirs) and bool(theirs - mine)

    def _count_denials(self) -> int:
        return len(re.findall(_DENIAL, self._sentence, re.IGNORECASE))
