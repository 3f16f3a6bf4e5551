"""The phrases with which a message gives a reason, or turns an option down."""

import string

# By weight. The heaviest speak of what the code cannot show: an option that is not in it.
_PHRASES = {
    4: """we tried, i tried, also tried, first tried, we considered, i considered, also considered,
        was considered, were considered, decided against, decided not, chose not, opted not,
        ruled out, we rejected, alternative would, alternative was, alternative is, another option,
        other option, alternatives considered, on purpose, deliberately, intentionally, by design,
        not worth, isn't worth, tempting, do not upgrade, don't upgrade,
        absichtlich, bewusst, verworfen, volontairement, délibérément, a propósito, de propósito,
        descartamos, intencionalmente, volutamente, намеренно, специально, отказались""",
    3: """we decided, i decided, we chose, i chose, we opted, i opted, trade off, tradeoff,
        downside, turns out, turned out, we can't, we cannot, must not, must never, must stay,
        must remain, should never, never use, the reason, rationale,
        entschieden, décidé, decidimos, решили""",
    2: """because, otherwise, unfortunately, workaround, work around, in favor of, in favour of,
        rather than, we don't want, we do not want, too slow, reason, why, caused, broke,
        relies on, rely on, doesn't support, does not support, doesn't work, does not work,
        do not remove, do not use,
        weil, sonst, wegen, grund, leider, parce, sinon, puisque, car il, car le, car la, porque,
        ya que, debido, pois, devido, perché, altrimenti, omdat, потому, так как, иначе, из за,
        ponieważ, çünkü, eftersom""",
    1: """instead of, so that, due to, since, to avoid, to prevent, however,
        don't use, don't remove, breaks, no longer,
        statt, anstatt, damit, au lieu, plutôt, afin, en lugar, en vez, em vez, ao invés,
        para evitar, invece, in plaats, вместо, чтобы""",
}
# Found anywhere in a line, as these languages put no space before them.
_UNSPACED = {
    4: "あえて 意図的 見送 不採用 故意 放弃 有意 의도적",
    2: "ため ので なぜなら 理由 因为 因為 由于 由於 否则 原因 때문 이유",
    1: "代わりに ではなく 而不是 为了 避免 대신",
}
_PUNCTUATION = string.punctuation.replace("'", "").replace("_", "").encode()
_WITHOUT_PUNCTUATION = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def _phrases_by_longest_word() -> dict[bytes, list[tuple[bytes, int]]]:
    found: dict[bytes, list[tuple[bytes, int]]] = {}
    for weight, phrases in _PHRASES.items():
        for phrase in phrases.encode().split(b","):
            words = phrase.split()
            found.setdefault(max(words, key=len), []).append((b" %s " % b" ".join(words), weight))
    return found


# One regular expression for them all would take seconds on a long history.
_BY_LONGEST_WORD = _phrases_by_longest_word()


def cue_weights(text: str) -> list[int]:
    """The weight of each different phrase that `text` has, heaviest first."""
    plain = text.lower().replace("\u2019", "'").replace("\xa0", " ")
    words = plain.encode().translate(_WITHOUT_PUNCTUATION).split()
    spaced = b" %s " % b" ".join(words)
    weights = []
    for word in _BY_LONGEST_WORD.keys() & words:
        weights += [weight for phrase, weight in _BY_LONGEST_WORD[word] if phrase in spaced]
    if not text.isascii():
        for weight, phrases in _UNSPACED.items():
            weights += [weight for phrase in phrases.split() if phrase in text]
    return sorted(weights, reverse=True)
