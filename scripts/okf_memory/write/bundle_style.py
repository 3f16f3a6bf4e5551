"""The style of a bundle's lists, for a file that is new or too short to show its own."""

from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.format.list_style import ListStyle, style_of
from okf_memory.store.bundle import Bundle


def bundle_style(bundle: Bundle) -> ListStyle:
    """The style of the root index. The log tells what that does not, such as where lines wrap."""
    log_style = style_of(_read_if_possible(bundle, "log.md"))
    return style_of(_read_if_possible(bundle, "index.md"), log_style)


def _read_if_possible(bundle: Bundle, path: str) -> str:
    try:
        return read_text(bundle.path, path)
    except (Refusal, OSError):
        return ""  # whoever writes to the file reports this
