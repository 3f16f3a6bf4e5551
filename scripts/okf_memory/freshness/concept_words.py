"""The words of a concept, as the terms by which it is set against code.

A *term* is a name in one spelling, or the stem of a word or of a part of a name. `maxRetries` has
the terms maxretries, max and retri. Baselines store digests of terms, so the stems are crude ones
that no package's version can change.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.format.text import STOP_WORDS

# Latin letters end a word, so that a name is found in text that has no spaces.
_WORD = r"\d{1,3}(?:,\d{3})+\b|\d+(?:\.\d+)+|[A-Za-z0-9_À-ɏ]+|[^\WA-Za-z0-9_À-ɏ]+"
_CODE_SPAN = r"`([^`\n]+)`"
_LINK_TARGET = r"(?<=\])\([^()\n]*\)|(?m:^\s*\d+[.)] )"  # or the number of a list's item
_PART_BOUNDARY = r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})"
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_NUMBER = re.compile(r"[\d.]+")
_STEM_LENGTH = 6
_ONES = "zero one two three four five six seven eight nine ten eleven twelve"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_DIGITS = {word: str(number) for number, word in enumerate(_ONES.split())}
_DIGITS |= {word: f"{tens}0" for tens, word in enumerate(_TENS.split(), start=2)}
_DIGITS |= {"fifteen": "15", "thousand": "1000", "million": "1000000", "twice": "2"}
# How code may give an amount: 2 MB in bytes, or 2 minutes in seconds or milliseconds.
_AMOUNT = r"(?i)\b(\d{1,9}|[a-z]{3,8})[ -]?([kmg]i?b|k|s|sec|second|min|minute|hour|day)s?\b"
_FACTORS = {
    "k": (10**3,),
    "kb": (10**3, 2**10),
    "mb": (10**6, 2**20),
    "gb": (10**9, 2**30),
    "s": (1000,),
    "se": (1000,),
    "mi": (60, 60_000),
    "ho": (60, 3600, 3_600_000),
    "da": (24, 86_400, 86_400_000),
}
_NEGATION = r"(?i)\b(?:not|no|never|cannot|without)\b|n['’]t\b"
_MOST_TERMS = 150
# A rewording is small if it replaces no more than this many words, or this share of them.
_FEW_WORDS = 2
_SMALL_SHARE = 0.2
# How alike a word and its typo are.
_RESPELT = 0.75


class Word(NamedTuple):
    """What a term is to a concept."""

    written: str  # the concept's word that has it
    weight: int  # doubled in the description, and doubled in a name from the code
    is_name: bool  # the term is the whole of such a name


def concept_words(concept: Concept, body: str) -> dict[str, Word]:
    """The concept's weightiest terms."""
    text = statement_of(concept, body)
    in_description: set[str] = set()
    for word in words_of(concept.description):
        in_description.update(terms_of(word))
    names = names_in(text)
    words: dict[str, Word] = {}
    for written in sorted(words_of(text), key=lambda word: word not in names):
        for term in terms_of(written):
            weight = 1
            if term in in_description:
                weight *= 2
            if written in names or written.isupper():
                weight *= 2
            is_name = written in names and term == whole_term(written)
            if is_name or term not in words:
                words[term] = Word(written, weight, is_name)
    for match in re.finditer(_AMOUNT, text):
        for term in _amounts(whole_term(match[1]), match[2]):
            words.setdefault(term, Word(match[0], 1, is_name=False))
    ranked = sorted(words, key=lambda term: (not term[0].isdigit(), -words[term].weight))
    return {term: words[term] for term in ranked[:_MOST_TERMS]}


def _amounts(number: str, unit: str) -> list[str]:
    if not number.isdecimal():
        return []
    factors = _FACTORS.get(unit.lower().replace("ib", "b")[:2], ())
    return [str(int(number) * factor) for factor in factors]


def name_words(symbol: str) -> dict[str, Word]:
    """The term of the last name in a ref's `symbol`, as if the description quoted it."""
    names = filter(whole_term, words_of(symbol)[-1:])
    return {whole_term(name): Word(name, 4, is_name=True) for name in names}


def statement_of(concept: Concept, body: str) -> str:
    """All that the concept says."""
    return f"{concept.description}\n\n{body}"


def words_of(text: str) -> list[str]:
    text = re.sub(_LINK_TARGET, "", unicodedata.normalize("NFC", text))
    words = re.findall(_WORD, text)
    return [word.strip("_") for word in words if word.strip("_")]


def names_in(text: str) -> set[str]:
    """The words in code spans, and those that are spelt as only code is, such as max_size."""
    names = set(words_of(" ".join(re.findall(_CODE_SPAN, text))))
    names.update(filter(re.compile(_PART_BOUNDARY).search, set(words_of(text))))
    return names


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The terms of a word from a concept or from code. A stop word has none."""
    if word.isalpha() and word.islower():  # Most words are, and so have no parts.
        lower = word.casefold()
        if lower in STOP_WORDS:
            return ()
        return (_stem(lower),)
    if word[0].isdigit():
        word = re.sub(r"(?<=\d)[,_](?=\d)", "", word)
    parts = [part.casefold() for part in re.split(_PART_BOUNDARY, word) if part]
    terms = [_stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) > 1:
        terms.append("".join(parts))
    return tuple(dict.fromkeys(terms))


def terms_in(text: str) -> set[str]:
    return {term for word in words_of(text) for term in terms_of(word)}


def whole_term(word: str) -> str:
    """The term for all of `word`, or "" for a stop word."""
    return "".join(terms_of(word)[-1:])


def _stem(word: str) -> str:
    if number := _NUMBER.match(word):
        # 30s is 30, and 1.50 is 1.5.
        return re.sub(r"^(\d+\.\d*?)0*$", r"\1", number[0]).removesuffix(".")
    if word in _DIGITS:
        return _DIGITS[word]
    return _ENDING.sub("", word)[:_STEM_LENGTH].replace("y", "i")


def specifics_of(text: str) -> Counter[str]:
    """What no mere rewording alters: the numbers, names and capitals in `text`, and its nots."""
    names = names_in(text)
    specifics: Counter[str] = Counter()
    for word in words_of(text):
        term = whole_term(word)
        if term and (word in names or word.isupper() or term[0].isdigit()):
            specifics[term] = 1
    specifics["not"] = len(re.findall(_NEGATION, text))
    return specifics


def _with_typos_mended(old_text: str, new_text: str, kept: set[str]) -> str:
    """`old_text`, with each word that `new_text` respells as it has it, but for those `kept`."""
    from difflib import get_close_matches  # slow to load, and only a write needs it

    old_words, new_words = set(words_of(old_text)), set(words_of(new_text))
    added = {word.casefold(): word for word in new_words - old_words}
    if len(added) > _MOST_TERMS:
        return old_text
    for word in sorted(old_words - new_words - kept)[:_MOST_TERMS]:
        for match in get_close_matches(word.casefold(), added, n=1, cutoff=_RESPELT):
            is_number = any(re.search(r"\d", whole_term(each)) for each in (word, match))
            if not is_number and not re.search(_NEGATION, f"{word} {match}"):
                old_text = re.sub(rf"\b{re.escape(word)}\b", added[match], old_text)
    return old_text


def is_small_rewording(old_text: str, new_text: str, *, mends_code_spans: bool = False) -> bool:
    """Whether the new text only mends the spelling, the punctuation or a few plain words.

    A name in a code span that is spelt anew counts as a rename, unless `mends_code_spans`.
    """
    kept = set()
    if not mends_code_spans:
        kept = set(words_of(" ".join(re.findall(_CODE_SPAN, old_text))))
    old_text = _with_typos_mended(old_text, new_text, kept)
    old_terms = Counter(filter(None, map(whole_term, words_of(old_text))))
    new_terms = Counter(filter(None, map(whole_term, words_of(new_text))))
    old_specifics = specifics_of(old_text)
    new_specifics = specifics_of(new_text)
    if old_specifics["not"] != new_specifics["not"]:
        return False
    removed = list(old_terms - new_terms)
    added = list(new_terms - old_terms)
    if any(old_specifics[term] and term not in new_terms for term in removed):
        return False
    if any(new_specifics[term] and term not in old_terms for term in added):
        return False
    most = max(_FEW_WORDS, _SMALL_SHARE * old_terms.total())
    if old_terms and old_terms.keys().isdisjoint(new_terms):
        return False  # a short text has been replaced
    return max(len(removed), len(added)) <= most
