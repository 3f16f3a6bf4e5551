"""Small helpers for text that every format shares: lines, edits, escaping and digests."""

import json
import re

BOM = "\ufeff"
NOT_UTF8 = "it is not UTF-8; save it as UTF-8"
MISNAMED = "its name must end in .md, in lower case; rename it"
LONE_RETURNS = "its lines end in CR alone; save it with LF or CRLF"

# A start, an end, and the text to put between them.
Edit = tuple[int, int, str]

_LINE = r"[^\n]*\n|[^\n]+"
_CONTROL_CHARACTER = r"[\x00-\x1f\x7f-\x9f]"
# Those too, but for tabs and line ends; and the marks that reorder the text after them.
_MISLEADING = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)"
# The `<` of `<a`, `</a`, `<!--` or `<?`, and the backslashes before it.
_TAG_OPENING = r"(?<!\\)(\\*+)<(?=[!?/a-zA-Z])"
# The second character of `](`, `][` or `[[`.
_LINK_OPENING = r"(?<=\])[(\[]|(?<=\[)\["
_LETTERS_AND_DIGITS = r"[^\W_]+"
DIGEST_LENGTH = 16
_SLUG_LENGTH = 60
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


def newline_of(text: str) -> str:
    """The line end that additions to `text` should use, which is that of its first line."""
    line_feed = text.find("\n")
    if line_feed > 0 and text[line_feed - 1] == "\r":
        return "\r\n"
    return "\n"


def split_bom(text: str) -> tuple[str, str]:
    """The byte order mark that opens `text` ("" if none does), and the rest."""
    if text.startswith(BOM):
        return BOM, text.removeprefix(BOM)
    return "", text


def decode_utf8(data: bytes) -> tuple[str, int | None]:
    """The text, and the number of the first line that is not UTF-8. Bad bytes are replaced."""
    try:
        return data.decode(), None
    except UnicodeDecodeError as error:
        bad_line = data.count(b"\n", 0, error.start) + 1
        return data.decode(errors="replace"), bad_line


def decode_any(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or UTF-32, without its byte order mark. Bad bytes are replaced."""
    return data.decode(json.detect_encoding(data), errors="replace")


def has_lone_returns(data: bytes) -> bool:
    """Whether lines end in CR alone. To git, and so to us, that is all one line."""
    return b"\n" not in data and b"\r" in data


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike str.splitlines, only a line feed ends one, as in git."""
    return re.findall(_LINE, text)


def line_or_empty(lines: list[str], number: int) -> str:
    """The line at this index, or "" where the index is outside the list."""
    if 0 <= number < len(lines):
        return lines[number]
    return ""


def count_common_ends(one: list[str], other: list[str]) -> tuple[int, int]:
    """How many lines two lists share at their start, and how many more at their end."""
    at_start = _count_common_start(one, other)
    at_end = _count_common_start(one[at_start:][::-1], other[at_start:][::-1])
    return at_start, at_end


def _count_common_start(one: list[str], other: list[str]) -> int:
    count = 0
    for line, other_line in zip(one, other, strict=False):
        if line != other_line:
            break
        count += 1
    return count


def line_number(text: str, offset: int) -> int:
    """The number, from 1, of the line that holds `offset`."""
    return text.count("\n", 0, offset) + 1


def line_start(text: str, offset: int) -> int:
    """The offset at which the line that holds `offset` starts."""
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """The offset just past the line that holds `offset`, and past its line feed."""
    line_feed = text.find("\n", offset)
    if line_feed < 0:
        return len(text)
    return line_feed + 1


def apply_edits(text: str, edits: list[Edit]) -> str:
    """`text` with the edits made. They may come in any order, but must not overlap."""
    pieces = []
    position = 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def one_line(text: str, width: int | None = None) -> str:
    """`text` without line breaks or control characters, cut to `width`."""
    flat = " ".join(text.split())
    if not flat.isprintable():
        printable = re.sub(_CONTROL_CHARACTER, " ", flat)
        flat = " ".join(printable.split())
    if width is None or len(flat) <= width:
        return flat
    return flat[: width - 1] + "…"


def escape_controls(text: str) -> str:
    """`text` for a terminal, with each control character as JSON would escape it."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_MISLEADING, lambda control: f"\\u{ord(control[0]):04x}", text)


def display_width(text: str) -> int:
    """The columns that `text` takes: two for a wide character, and none for an accent."""
    if text.isascii():
        return len(text)
    import unicodedata  # deferred: only laying out a formatted file needs it

    width = 0
    for character in text:
        if unicodedata.east_asian_width(character) in ("W", "F"):
            width += 2
        elif not unicodedata.combining(character):
            width += 1
    return width


def first_few(items: list[str], most: int, separator: str = ", ") -> str:
    """Up to `most` of `items` and a count of the rest, such as "a, b, and 3 more"."""
    shown = items[:most]
    if len(items) > most:
        shown.append(f"and {len(items) - most:,} more")
    return separator.join(shown)


def escape_markdown(text: str) -> str:
    """`text` as one line of Markdown that can open no link, tag or comment."""
    flat = one_line(text)
    # Backslashes before a tag are doubled, or the last would cancel ours.
    flat = re.sub(_TAG_OPENING, r"\1\1\\<", flat)
    return add_backslashes(_LINK_OPENING, flat)


def add_backslashes(pattern: str, text: str) -> str:
    """`text` with a backslash before each match of `pattern`."""
    return re.sub(pattern, r"\\\g<0>", text)


def short_hash(content: str | bytes) -> str:
    """The digest that users' bookkeeping files store: the start of a SHA-256, in hex."""
    import hashlib  # deferred: slow to load, and a warm search hashes nothing

    if isinstance(content, str):
        content = content.encode(errors="replace")
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]


def slug(text: str) -> str:
    """`text` as a file name: "Use JWTs (v2)" gives "use-jwts-v2"."""
    words = re.findall(_LETTERS_AND_DIGITS, text.lower())
    return "-".join(words)[:_SLUG_LENGTH].strip("-")
