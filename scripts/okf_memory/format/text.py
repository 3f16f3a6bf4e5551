"""Small rules for text that every format shares."""

import re

BOM = "\ufeff"
NOT_UTF8 = "it is not UTF-8; save it as UTF-8"
LONE_RETURNS = "its lines end in CR alone; save it with LF or CRLF"

# A start, an end, and the text to put between them.
Edit = tuple[int, int, str]


def newline_of(text: str) -> str:
    """The line end that additions to `text` should use."""
    first = text.find("\n")
    return "\r\n" if first > 0 and text[first - 1] == "\r" else "\n"


def decode_utf8(data: bytes) -> tuple[str, int | None]:
    """The text, and the first line that is not UTF-8, if any. Bad bytes are replaced."""
    try:
        return data.decode(), None
    except UnicodeDecodeError as error:
        return data.decode(errors="replace"), data.count(b"\n", 0, error.start) + 1


def has_lone_returns(data: bytes) -> bool:
    """Whether lines end in CR alone. To git, and so to us, that is all one line."""
    return b"\n" not in data and b"\r" in data


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike str.splitlines, only a line feed ends one, as in git."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def common_length(one: list[str], other: list[str]) -> int:
    """How many lines the two lists open with in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def apply_edits(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def one_line(text: str, width: int | None = None) -> str:
    """`text` without line breaks or control characters, cut to `width`."""
    flat = " ".join(text.split())
    if not flat.isprintable():
        flat = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", flat).split())
    return flat if width is None or len(flat) <= width else flat[: width - 1] + "…"


def first_few(items: list[str], most: int, separator: str = ", ") -> str:
    """Up to `most` of `items`, and a count of the rest."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join(items[:most] + rest)


def escape_markdown(text: str) -> str:
    """`text` as one line of Markdown that can open no link, tag or comment."""
    flat = one_line(text)
    # Backslashes before a tag are doubled, or the last would cancel ours.
    flat = re.sub(r"(?<!\\)(\\*+)<(?=[!?/a-zA-Z])", r"\1\1\\<", flat)
    return re.sub(r"(?<=\])[(\[]|(?<=\[)\[", r"\\\g<0>", flat)


def short_hash(content: str | bytes) -> str:
    import hashlib

    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:60].strip("-")
