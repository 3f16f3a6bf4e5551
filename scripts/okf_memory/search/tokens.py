"""Turning text into terms, the units that a search matches. Most of the ranking's quality is here.

For example, "The retries in getUser" has the terms retri, get, user and getus.
"""

import re
import unicodedata
from functools import lru_cache

from okf_memory.format.text import STOP_WORDS
from okf_memory.search.stemmers import stemmer_for, stemmer_version

STEMMER_VERSION = stemmer_version()
LONGEST_TERM = 64
_WORDS_REMEMBERED = 100_000

# A run of a script that is written without spaces, or with particles joined on: Thai and Lao,
# Burmese, Khmer, kana, Han and Hangul. It compiles on first use, since that takes milliseconds.
UNSPACED_RUN = (
    "([\u0e00-\u0eff\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U000323af]+)"
)
# With L for a letter or digit, this matches dry-run, max_count, v1.2.3, C++ and C#.
_WORD_TEMPLATE = r"L+(?:(?:[-_]+|(?<=\d)\.(?=\d))L+)*(?:\+\+|#(?!\w))?"
_ASCII_WORD = re.compile(_WORD_TEMPLATE.replace("L", "[A-Za-z0-9]"))
# The ranges add the vowel signs of Indic scripts, which `re` does not take for letters.
ANY_WORD = _WORD_TEMPLATE.replace("L", r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])")
# Where a name divides: max|count in max_count, get|User, and HTTP|Response.
PART_BOUNDARY = r"[-_.]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})"
ACRONYM_PLURAL = r"(?<=[A-Z]{2})s$"  # the s of APIs
# Accents (but for the breve of й), soft hyphens, and the optional vowels of Hebrew and Arabic.
MARKS = "[\u0300-\u036f\xad\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652](?<![иИ]\u0306)"
# Characters that Unicode does not take apart into a plain one and a mark.
PLAIN_SPELLINGS = {
    "ø": "o",
    "Ø": "O",
    "ł": "l",
    "Ł": "L",
    "đ": "d",
    "Đ": "D",
    "ı": "i",
    "‐": "-",
    "æ": "ae",
    "Æ": "Ae",
    "œ": "oe",
    "Œ": "Oe",
}
_LANGUAGE_BY_SCRIPT = {
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
}


def terms_of(text: str) -> list[str]:
    """The terms of every word in `text`, in order and with repeats."""
    terms: list[str] = []
    for word in words_of(text):
        terms += word_terms(word)
    return terms


def words_of(text: str) -> list[str]:
    """The words as written. A hyphenated or snake-case name is one word, as is a run of CJK."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    plain = strip_accents(text)
    if not any(map(is_unspaced, set(plain))):
        return re.findall(ANY_WORD, plain)
    words = []
    # The pieces alternate: other text, an unspaced run, other text, and so on.
    for place, piece in enumerate(re.split(UNSPACED_RUN, plain)):
        if place % 2 == 1:
            words.append(piece)
        else:
            words += re.findall(ANY_WORD, piece)
    return words


def strip_accents(text: str) -> str:
    """`text` without accents or differences of width."""
    decomposed = unicodedata.normalize("NFKD", text)
    unmarked = re.sub(MARKS, "", decomposed)
    plain = unicodedata.normalize("NFC", unmarked)
    for character, spelling in PLAIN_SPELLINGS.items():
        plain = plain.replace(character, spelling)
    return plain


@lru_cache(maxsize=_WORDS_REMEMBERED)
def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one word. A stop word has none."""
    # Most words are like "retry" or "Retry", so those take a short cut.
    if word.isascii() and word.isalpha() and word[1:].islower():
        lower = word.lower()
        if lower in STOP_WORDS:
            return ()
        (stem,) = stemmer_for("english")([lower])
        return (stem[:LONGEST_TERM],)
    if is_unspaced(word):
        return _character_pairs(word)
    return _name_terms(word)


def _character_pairs(run: str) -> tuple[str, ...]:
    """Every two neighbouring characters of `run`. A lone character stands for itself."""
    if len(run) == 1:
        return (run,)
    return tuple(run[start : start + 2] for start in range(len(run) - 1))


def _name_terms(word: str) -> tuple[str, ...]:
    """The terms of a word's parts, then one for the whole of it, so that an exact match wins."""
    parts = parts_of(word)
    kept = []
    for part in parts:
        is_acronym = part.isupper() and len(part) > 1  # IT and WHO are not stop words.
        if is_acronym or part.lower() not in STOP_WORDS:
            kept.append(part.casefold())
    if len(parts) > 1:
        kept.append(join_parts(word))
    return tuple(stem[:LONGEST_TERM] for stem in stems_of(kept) if stem)


def is_unspaced(word: str) -> bool:
    """Whether `word` starts in a script that is written without spaces."""
    # Comparing first spares most text the compiling of the pattern.
    could_be = "\u0e00" <= word < "\u1800" or word >= "\u3005"
    return could_be and bool(re.match(UNSPACED_RUN, word))


def parts_of(word: str) -> list[str]:
    """The parts of a name: "parse", "HTTP" and "Response" for "parseHTTPResponse"."""
    if word.isalpha() and (word.islower() or word.istitle()):
        return [word]
    singular = re.sub(ACRONYM_PLURAL, "", word)
    return [part for part in re.split(PART_BOUNDARY, singular) if part]


def join_parts(word: str) -> str:
    """One spelling for a name in any style: "getuser" for get_user, get-user and getUser."""
    return word.replace("-", "").replace("_", "").casefold()


def stems_of(words: list[str]) -> list[str]:
    """The stem of each word, by the rules of the commonest language in the last word's script."""
    if not words:
        return []
    return stemmer_for(_language_of(words[-1]))(words)


def _language_of(word: str) -> str:
    if word.isascii():
        return "english"
    # A character's name starts with its script, as in "GREEK SMALL LETTER ALPHA".
    script, _, _ = unicodedata.name(word[0], "").partition(" ")
    return _LANGUAGE_BY_SCRIPT.get(script, "english")
