"""Splitting a Markdown file into its frontmatter and its body, with python-frontmatter."""

import re
from typing import NamedTuple

from okf_memory.format.text import BOM

# The start of a line of three or more dashes. The library's own boundary swallows the fence and
# the blank lines after it. This one takes no text, so the parts' lengths give exact offsets.
_BEFORE_FENCE = re.compile(r"^(?=-{3,}+[^\S\n]*+$)", re.MULTILINE)


class Layout(NamedTuple):
    """Offsets into a file's text: the YAML between the fences, and the body after them."""

    yaml_start: int
    yaml_end: int
    body_start: int


def layout_of(text: str) -> Layout | None:
    """Where the parts of `text` lie, or None if it does not open with a closed block."""
    # Deferred, as it is slow to load and a command with a warm cache may split no file.
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler(fm_boundary=_BEFORE_FENCE)
    without_bom = text.removeprefix(BOM)
    if not handler.detect(without_bom):
        return None
    try:
        fence_and_yaml, fence_and_body = handler.split(without_bom)
    except ValueError:  # there is no closing fence
        return None
    yaml_end = len(text) - len(fence_and_body)
    return Layout(
        yaml_start=yaml_end - len(_after_first_line(fence_and_yaml)),
        yaml_end=yaml_end,
        body_start=len(text) - len(_after_first_line(fence_and_body)),
    )


def opens_with_fence(text: str) -> bool:
    """Whether the first line of `text` is a fence, whether or not another closes the block."""
    return bool(_BEFORE_FENCE.match(text.removeprefix(BOM)))


def split_frontmatter(text: str) -> tuple[str | None, str]:
    """The YAML that `layout_of` would find, or None if there is none, and the body.

    It loads no package, so hooks can afford it and the installer can use it.
    """
    text = text.removeprefix(BOM)
    if not opens_with_fence(text):
        return None, text
    _, fence_and_yaml, *fence_and_body = _BEFORE_FENCE.split(text, maxsplit=2)
    if not fence_and_body:
        return None, text
    return _after_first_line(fence_and_yaml), _after_first_line(fence_and_body[0])


def body_of(text: str) -> str:
    """The text after the frontmatter, or all of it if there is none."""
    _, body = split_frontmatter(text)
    return body


def _after_first_line(text: str) -> str:
    _, _, rest = text.partition("\n")
    return rest
