"""Where a Markdown file's frontmatter ends and its body begins."""

from typing import NamedTuple

from okf_memory.format.text import BOM


class Layout(NamedTuple):
    """Offsets into the text: the YAML between the fences, and the body after them."""

    yaml_start: int
    yaml_end: int
    body_start: int


def layout_of(text: str) -> Layout | None:
    """None when `text` does not open with a closed frontmatter block."""
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    unmarked = text.removeprefix(BOM)
    if not handler.detect(unmarked):
        return None
    try:
        _, rest = handler.split(unmarked)
    except ValueError:
        return None
    # The library's fences swallow blank lines, so find the closing fence's own line.
    closing = text.rfind("\n---", 0, len(text) - len(rest)) + 1
    return Layout(text.index("\n") + 1, closing, text.find("\n", closing) + 1 or len(text))


def body_of(text: str) -> str:
    layout = layout_of(text)
    return text[layout.body_start :] if layout else text.removeprefix(BOM)
