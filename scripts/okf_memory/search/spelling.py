"""The terms that a word may have been meant as, if it is unfinished or mistyped."""

from okf_memory.format.text import STOP_WORDS
from okf_memory.search.tokens import is_unspaced, join_parts, parts_of, stems_of
from okf_memory.store.term_table import TermTable

SHORTEST_PREFIX = 3
MOST_COMPLETIONS = 20
_MOST_PAIRS = 500
SHORTEST_TYPO = 4
LONGEST_TYPO = 30
# How far an unfinished word is cut back in search of its stem.
MOST_LETTERS_CUT = 4
FEWEST_LETTERS_LEFT = 6
_LATIN_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_BLOCK_SIZE = 128  # Unicode keeps the letters of most alphabets within one such block.


def completions(table: TermTable, word: str) -> list[str]:
    """The indexed terms that `word` is the beginning of."""
    if is_unspaced(word):
        if len(word) > 1:
            return []
        # In such a script one character can be a word, but the terms are pairs.
        return table.starting_with(word, _MOST_PAIRS) + table.pairs_ending_with(word)
    prefix = join_parts(word)
    if len(prefix) < SHORTEST_PREFIX:
        return []
    return table.starting_with(prefix, MOST_COMPLETIONS)


def corrections(word: str) -> set[str]:
    """Guesses at the term that was meant by a word that no concept has."""
    is_plain_word = word.isalpha() and parts_of(word) == [word] and not is_unspaced(word)
    typed = word.casefold()
    if not is_plain_word or not SHORTEST_TYPO <= len(typed) <= LONGEST_TYPO:
        return set()
    guesses = set(stems_of(_one_edit_from(typed)))
    # An unfinished word can be longer than its stem: "configurat" against "configur".
    shortest = max(len(typed) - MOST_LETTERS_CUT, FEWEST_LETTERS_LEFT)
    for length in range(shortest, len(typed)):
        guesses.add(typed[:length])
    return guesses - STOP_WORDS


def _one_edit_from(word: str) -> list[str]:
    """Every spelling with one letter dropped, swapped with the next, added or replaced."""
    letters = _alphabet_of(word)
    spellings = []
    for place in range(len(word) + 1):
        before = word[:place]
        here = word[place : place + 1]
        after = word[place + 1 :]
        spellings.append(before + after)
        spellings.append(before + after[:1] + here + after[1:])
        for letter in letters:
            spellings.append(before + letter + here + after)
            spellings.append(before + letter + after)
    return spellings


def _alphabet_of(word: str) -> str:
    """The lower-case letters of the script that `word` seems to be in."""
    if word.isascii():
        return _LATIN_LETTERS
    highest = ord(max(word))
    block_start = highest - highest % _BLOCK_SIZE
    block = map(chr, range(block_start, block_start + _BLOCK_SIZE))
    return "".join(letter for letter in block if letter.isalpha() and not letter.isupper())
