"""Recognising a ref that was written from its package's folder, and not from the root."""

import posixpath

from okf_memory.format.refs import is_exclusion, parse_refs
from okf_memory.store.bundle import Bundle


def ref_from_package(bundle: Bundle, text: str) -> str | None:
    """The ref `text` with the folder of the bundle's package before it, if that matches a file."""
    package = posixpath.dirname(bundle.folder)
    if bundle.scope != "project" or not package or is_exclusion(text):
        return None
    meant = f"{package}/{text.removeprefix('./').lstrip('/')}"
    if any(bundle.code.has(ref) for ref in parse_refs([meant]).values()):
        return meant
    return None
