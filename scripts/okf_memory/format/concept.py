"""A concept as every layer sees it. Light to import: parsing lives in `parse`."""

import re
from typing import Any, Literal, NamedTuple, get_args

from okf_memory.format.links import Link

Frontmatter = dict[str, Any]  # YAML from outside: any key may hold anything
Tier = Literal["hold", "constraint", "context"]
Status = Literal["draft", "stable", "deprecated"]
TIERS: tuple[Tier, ...] = get_args(Tier)  # strictest first
STATUSES: tuple[Status, ...] = get_args(Status)
BUNDLE_NAMES = ("knowledge", ".knowledge", ".okf")
RESERVED = ("index.md", "log.md")
IMPORT_KEY = "x-okf-import"


class Problem(NamedTuple):
    """Why a file cannot be read exactly. A file with one is searched but never rewritten."""

    line: int
    message: str


class Concept(NamedTuple):
    id: str
    hash: str  # SHA-256 of the file
    fields: Frontmatter
    links: list[Link]
    claims: str  # digest of what it says about the code; a baseline counts only for this
    wording: str  # digest of all that a reviewer read; a verification counts only for this
    problem: Problem | None = None
    cut_short: Problem | None = None  # text lost to an unquoted " #"

    @property
    def path(self) -> str:
        return f"{self.id}.md"

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key))

    @property
    def type(self) -> str:
        return self.text("type").strip()

    @property
    def title(self) -> str:
        return self.text("title") or self.id.rpartition("/")[2]

    @property
    def description(self) -> str:
        return self.text("description")

    @property
    def tags(self) -> list[str]:
        return [as_text(tag) for tag in as_list(self.fields.get("tags"))]

    @property
    def status(self) -> str:
        return self.text("status").strip() or "stable"

    @property
    def deprecated(self) -> bool:
        return self.status.lower() == "deprecated"

    @property
    def governance(self) -> Tier:
        declared = self.text("governance").strip().lower()
        if declared in TIERS:
            return declared
        return "constraint" if self.id.startswith("convention/") else "context"

    @property
    def refs(self) -> list[str]:
        if (value := self.fields.get("code_refs")) is None:
            return []
        items = [value] if isinstance(value, str) else as_list(value)
        texts = [as_text(next(iter(i), "") if isinstance(i, dict) else i).strip() for i in items]
        if isinstance(value, str):
            texts = _meant_by(texts[0])
        elif self.governance == "hold":
            # Read both ways: a slip must not lift a hold, and a path may really hold a comma.
            texts += [meant for text in texts for meant in _meant_by(text)]
        return list(dict.fromkeys(filter(None, texts)))

    @property
    def holds(self) -> bool:
        return self.governance == "hold" and not self.deprecated

    @property
    def generated(self) -> dict[str, Any]:
        value = self.fields.get("generated")
        return value if isinstance(value, dict) else {}

    @property
    def written_at(self) -> str:
        return as_text(self.generated.get("at")) or self.text("timestamp")

    @property
    def is_concept(self) -> bool:
        """False for a README and its kind. A slip in the frontmatter hides nothing."""
        return bool(self.type or self.problem or self.refs)


def may_be_concept(path: str) -> bool:
    """Whether a file at this bundle path is read as a concept."""
    is_reserved = path.rpartition("/")[2] in RESERVED
    return path.endswith(".md") and not is_reserved and "/." not in f"/{path}"


def _meant_by(text: str) -> list[str]:
    """The refs in text that was meant as a list, but that YAML read as one value."""
    if not any(sign in text for sign in ",\n“‘ ") and not text.startswith("-"):
        return [text]
    parts = re.split(r",(?![^{}]{0,200}\})|\n|(?:^|\s)- ", text)
    return [part.strip(" “”‘’").removeprefix("-") for part in parts]


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for item in value if item not in (None, "")]
    return [] if value in (None, "") else [value]


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    return "" if value is None else str(value).lower()
