"""Text to terms. Most of the ranking's quality is here."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """a about above after again against all am an and any are aren as at be because been before
    being below between both but by can could couldn d did didn do does doesn doing don down during
    each few for from further had hadn has hasn have haven having he her here hers herself him
    himself his how i if in into is isn it its itself just ll m me more most my myself no nor not
    now of off on once only or other our ours ourselves out over own re s same she should shouldn
    so some such t than that the their theirs them themselves then there these they this those
    through to too under until up ve very was wasn we were weren what when where which while who
    whom why will with won would wouldn you your yours yourself yourselves""".split()  # noqa: SIM905
)
STEMMER_VERSION: str = Stemmer.version()
# Scripts written without spaces, or with particles joined on: Thai and Lao, Burmese, Khmer, kana,
# Han and Hangul. Left to compile on first use, since such a class takes milliseconds.
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U000323af]+)"
)
_WORD = r"L+(?:(?:[-_]+|(?<=\d)\.(?=\d))L+)*(?:\+\+|#(?!\w))?"
_ASCII_WORD = re.compile(_WORD.replace("L", "[A-Za-z0-9]"))
# To `re`, the vowel signs of Indic scripts are not letters.
_ANY_WORD = _WORD.replace("L", r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])")
# Accents (but for the breve of й), soft hyphens, and the optional vowels of Hebrew and Arabic.
_MARKS = "[\u0300-\u036f\xad\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652](?<![иИ]\u0306)"
_PLAINER = {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i", "‐": "-"}
_PLAINER |= {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
_LANGUAGES = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}
_LONGEST_TERM = 64


def terms_of(text: str) -> list[str]:
    return [term for word in words_of(text) for term in word_terms(word)]


def words_of(text: str) -> list[str]:
    """Words as written. A hyphenated or snake-case name is one word, as is a run of CJK."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words: list[str] = []
    plain = strip_accents(text)
    runs = re.split(_UNSPACED, plain) if any(map(is_unspaced, set(plain))) else [plain]
    for place, run in enumerate(runs):
        words += [run] if place % 2 else re.findall(_ANY_WORD, run)
    return words


def strip_accents(text: str) -> str:
    """`text` without accents or differences of width."""
    bare = unicodedata.normalize("NFC", re.sub(_MARKS, "", unicodedata.normalize("NFKD", text)))
    for letter, plain in _PLAINER.items():
        bare = bare.replace(letter, plain)
    return bare


@lru_cache(maxsize=100_000)
def word_terms(word: str) -> tuple[str, ...]:
    """A word's parts, and for a compound name the whole too, so that an exact match wins."""
    if word.isascii() and word.isalpha() and word[1:].islower():  # as most words are
        plain = word.lower()
        return () if plain in STOP_WORDS else (_stemmer("english")([plain])[0][:_LONGEST_TERM],)
    if is_unspaced(word):
        return tuple(word[i : i + 2] for i in range(max(len(word) - 1, 1)))
    parts = parts_of(word)
    # `IT` and `WHO` are acronyms, not stop words.
    kept = [p.casefold() for p in parts if p.lower() not in STOP_WORDS or (p.isupper() and p[1:])]
    if len(parts) > 1:
        kept.append(word.replace("-", "").replace("_", "").casefold())
    return tuple(stem[:_LONGEST_TERM] for stem in stems(kept) if stem)


def is_unspaced(word: str) -> bool:
    could_be = "\u0e00" <= word < "\u1800" or word >= "\u3005"
    return could_be and bool(re.match(_UNSPACED, word))


def parts_of(word: str) -> list[str]:
    if word.isalpha() and (word.islower() or word.istitle()):
        return [word]
    boundary = r"[-_.]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})"
    parts = re.split(boundary, re.sub(r"(?<=[A-Z]{2})s$", "", word))
    return [part for part in parts if part]


def stems(words: list[str]) -> list[str]:
    """By the rules of the commonest language in the last word's script."""
    script = unicodedata.name(words[-1][0], "") if words and not words[-1].isascii() else ""
    return _stemmer(_LANGUAGES.get(script.partition(" ")[0], "english"))(words)


@cache
def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    stem_words: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    return stem_words
