"""Estimating how many tokens a text costs in every conversation that loads it."""

import math
import re
import unicodedata

from okf_memory.format.text import BOM

# A Chinese, Japanese or Korean character, or a full-width form.
_CJK_CHARACTER = "[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]"
# The look-behind keeps a long run of spaces from being searched once for each of them.
_SPACE_AT_LINE_END = r"(?<![ \t\r])[ \t\r]+\n"


def estimate_tokens(text: str) -> int:
    """Roughly how many tokens `text` is.

    For ASCII this is the Go tool's estimate. Other scripts count by character here, where the Go
    tool counts bytes.
    """
    text = text.removeprefix(BOM)
    text = re.sub(_SPACE_AT_LINE_END, "\n", text).strip()
    text = unicodedata.normalize("NFC", text)
    ascii_count = len(text.encode("ascii", "ignore"))
    cjk_count = len(re.findall(_CJK_CHARACTER, text))
    other_count = len(text) - ascii_count - cjk_count
    # A token holds four ASCII characters, four thirds of a CJK one, or three of any other.
    by_characters = math.ceil(ascii_count / 4 + cjk_count * 3 / 4 + other_count / 3)
    # However short the words are, five of them take six tokens.
    by_words = len(text.split()) * 6 // 5
    return max(by_characters, by_words)
