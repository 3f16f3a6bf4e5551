"""Places to ask git about: paths from the root, or `*text*` for any path that has the text."""

from okf_memory.format.refs import is_at_or_below
from okf_memory.locations import fold_name

EVERYWHERE = ["."]
# Git tries each place on each file, so past this many their parents are quicker.
_MOST_PLACES = 16
_MOST_TEXTS = 5


def lies_in(path: str, places: list[str]) -> bool:
    path = fold_name(path)
    for place in map(fold_name, places):
        if place.startswith("*") and place.strip("*") in path:
            return True
        if place == "." or is_at_or_below(path, place):
            return True
    return False


def few_places(places: set[str]) -> list[str]:
    """`places`, or folders above them if they are many."""
    texts = {place for place in places if place.startswith("*")}
    places = places - texts
    while len(places) > _MOST_PLACES:
        deepest = max(place.count("/") for place in places)
        places = {"/".join(place.split("/")[:deepest]) or "." for place in places}
    if "." in places or len(texts) > _MOST_TEXTS:
        return EVERYWHERE
    return sorted(places | texts)
