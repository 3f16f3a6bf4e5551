"""Concept ids: reading one that a user typed, and checking one for a new concept."""

import re

from okf_memory import limits
from okf_memory.errors import Refusal

_NUL_OR_NOT_UTF8 = "[\0\ud800-\udfff]"
_RESERVED_NAMES = ("index", "log", "agents", "claude")
_NOT_ON_WINDOWS = (
    r'[<>:"|?*\\\x00-\x1f\ud800-\udfff]'  # it forbids these
    r"|[ .]$"  # it drops these
    r"|^(con|conin\$|conout\$|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)"  # its devices
)
_UNPORTABLE_NAME = (
    rf"{_NOT_ON_WINDOWS}"
    r"|^-"  # a command would take it for a flag
    r"|^git~1$"  # git refuses this, as on Windows it is a second name for .git
    r"|`"  # it would end a code span
    r"|\.md$"  # a folder of this name would look like a concept
)
# File systems allow 255, and an extension is still to be added.
_MOST_NAME_BYTES = 240


def normalize_id(text: str) -> str:
    """The id that `text` means. People type one with or without `.md`, and with either slash."""
    path = text.strip().replace("\\", "/")
    concept_id = path.removeprefix("./").removesuffix(".md")
    limits.enforce("The id's length", len(concept_id), limits.REF_CHARACTERS, "Shorten it.")
    if re.search(_NUL_OR_NOT_UTF8, concept_id):
        raise Refusal(f"{text!a} is not a concept id. Give it as UTF-8 text.")
    if any(not part or part.startswith(".") for part in concept_id.split("/")):
        raise Refusal(
            f"'{text}' is not a concept id. Give a path inside the bundle, such as "
            "decisions/rate-limiting, with no part that is empty or starts with a dot."
        )
    return concept_id


def is_windows_name(name: str) -> bool:
    """Whether Windows, the strictest of the systems, lets a file have this name."""
    return bool(name) and not re.search(_NOT_ON_WINDOWS, name, re.IGNORECASE)


def check_new_id(concept_id: str) -> None:
    """Refuse an id that is reserved, or that some teammate's system could not check out."""
    parts = concept_id.split("/")
    limits.enforce("The id's depth", len(parts), limits.ID_DEPTH, "Use fewer folders.")
    name = parts[-1]
    if name.lower() in _RESERVED_NAMES:
        raise Refusal(f"'{name}.md' is a reserved file name. Choose another id.")
    for part in parts:
        if re.search(_UNPORTABLE_NAME, part, re.IGNORECASE) or not part.isprintable():
            raise Refusal(
                f"{concept_id!r} cannot be a file name on every system. "
                "Use letters, digits, hyphens and slashes."
            )
        size = len(part.encode())
        limits.enforce("A name's length in bytes", size, _MOST_NAME_BYTES, "Shorten the id.")
