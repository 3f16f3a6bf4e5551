"""Sharing the room in one reply among the concepts that govern a file."""

from okf_memory.format.concept import TIERS
from okf_memory.governance.tiers import tier_of
from okf_memory.recall.quoting import FullQuote, escape_tags, headline, size_of
from okf_memory.store.bundle import ScopedConcept

_LEAST_TEXT = 2_000  # a rule is not cut shorter than this: it waits for the next reply
_MOST_CONTEXT_CONCEPTS = 5


def fit_concepts(
    concepts: list[ScopedConcept], room: int, unwarned: list[ScopedConcept]
) -> tuple[list[str], list[ScopedConcept]]:
    """Lines that quote as much of `concepts` as fits in `room`, and those that count as shown.

    Holds come first. Short rules are quoted whole, and long ones share the room that is left.
    A rule that is cut counts as shown only if no reply could hold all of it. At least one concept
    always counts, so that repeated calls get through any number of them.

    The `unwarned` rules are not called out of date: the change in hand is what disagrees with them.
    """
    rules = [scoped for scoped in concepts if tier_of(*scoped) != "context"]
    context = [scoped for scoped in concepts if tier_of(*scoped) == "context"]
    left = room
    shown = []
    quotes: list[tuple[FullQuote, bool]] = []  # each with whether it is whole
    for scoped in sorted(rules, key=_tier_and_length):
        if quotes and left < _length_of(scoped) and left < _LEAST_TEXT:
            continue  # it cannot fit, so its freshness is not worked out
        quote = FullQuote(*scoped, may_warn=scoped not in unwarned)
        whole_size = size_of(quote.whole())
        least_size = quote.frame_size() + _LEAST_TEXT
        if whole_size <= left:
            quotes.append((quote, True))
            left -= whole_size
            shown.append(scoped)
        elif least_size <= left or not quotes:
            quotes.append((quote, False))
            left -= least_size
            if whole_size > room:
                shown.append(scoped)

    context_lines = []
    for scoped in context[:_MOST_CONTEXT_CONCEPTS]:
        line = escape_tags(headline(*scoped))
        if size_of([line]) <= left:
            context_lines.append(line)
            left -= size_of([line])
            shown.append(scoped)
    return _rule_lines(quotes, left) + context_lines, shown


def _rule_lines(quotes: list[tuple[FullQuote, bool]], spare_room: int) -> list[str]:
    """The rules' lines. Those that are cut get equal shares of `spare_room`."""
    cut_count = sum(not is_whole for _, is_whole in quotes)
    lines = []
    for quote, is_whole in quotes:
        if is_whole:
            lines += quote.whole()
        else:
            lines += quote.cut(_LEAST_TEXT + spare_room // cut_count)
    return lines


def _tier_and_length(scoped: ScopedConcept) -> tuple[int, int]:
    return TIERS.index(tier_of(*scoped)), _length_of(scoped)


def _length_of(scoped: ScopedConcept) -> int:
    """About how long the concept's quote is."""
    bundle, concept = scoped
    return len(concept.id) + len(concept.description) + len(bundle.body(concept.id))
