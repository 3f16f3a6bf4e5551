"""A list's item as one piece of text, however many lines a formatter has wrapped it over."""

import re

# The start of an item that is not nested. Some formatters pad the bullet to a tab stop.
BULLET = r"[-*+] {1,3}(?=\S)"
# An indented line that continues the bullet above, and does not start a nested list.
WRAPPED_LINE = re.compile(r"[ \t]++(?![-*+] |\d+[.)] )\S")


def split_into_items(lines: list[str]) -> list[str]:
    """`lines`, with each bullet and the lines that continue it joined. No character is lost."""
    groups: list[list[str]] = []
    for line in lines:
        if groups and WRAPPED_LINE.match(line) and re.match(BULLET, groups[-1][0]):
            groups[-1].append(line)
        else:
            groups.append([line])
    return ["".join(group) for group in groups]


def item_text(item: str) -> str | None:
    """What an item says, on one line and without its bullet. None if `item` is not one."""
    bullet = re.match(BULLET, item)
    if bullet is None:
        return None
    return " ".join(line.strip() for line in item[bullet.end() :].strip().split("\n"))
