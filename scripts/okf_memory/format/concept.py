"""A concept as every layer sees it. This module is quick to import; `parse` does the parsing."""

import re
from typing import Any, Literal, NamedTuple, get_args

Frontmatter = dict[str, Any]  # YAML from outside: any key may hold anything
Tier = Literal["hold", "constraint", "context"]
Status = Literal["draft", "stable", "deprecated"]
TIERS: tuple[Tier, ...] = get_args(Tier)  # strictest first
STATUSES: tuple[Status, ...] = get_args(Status)
BUNDLE_NAMES = ("knowledge", ".knowledge", ".okf")
RESERVED = ("index.md", "log.md")
# Endings that people and editors give a Markdown file. A concept's is `.md`, in lower case.
_MARKDOWN_ENDINGS = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".md.txt")
HOLD_SPELLINGS = ("hold", "held", "hodl", "hlod")
CONSTRAINTS_FOLDER = "convention/"  # where that tier is the default
IMPORT_KEY = "x-okf-import"
CHECKS_KEY = "x-okf-checks"
MARK = "okf-allow:"  # in code, it makes one line an exception to a rule with checks

# Characters which suggest that one value was meant as a list.
_LIST_SIGNS = ",;\n "
# A comma that is not inside braces (as in `*.{ts,tsx}`), a semicolon, a line break, a list's
# dash, or a space after a folder or glob.
_LIST_SEPARATOR = r",(?![^{}]{0,200}\})|[;\n]|(?:^|\s)- |(?<=[/*]) (?!- )"
_ENDS_IN_EXTENSION = r"\.[a-z]\w*\Z"
_CURLY_QUOTES = "“”‘’"


class Link(NamedTuple):
    href: str
    kind: str  # "markdown", "wiki", or the frontmatter key that holds the path
    relation: str  # such as "depends-on"; empty for a plain link
    line: int


class Problem(NamedTuple):
    """Why a file cannot be read exactly. A file with one is searched but never rewritten."""

    line: int
    message: str


class Concept(NamedTuple):
    """One Markdown file of a bundle, without its body."""

    id: str
    hash: str  # SHA-256 of the file
    fields: Frontmatter
    links: list[Link]
    claims: str  # digest of what it says about the code; a baseline counts only for this
    wording: str  # digest of all that a reviewer read; a verification counts only for this
    problem: Problem | None = None
    cut_short: Problem | None = None  # text lost to an unquoted " #"
    slips: tuple[Problem, ...] = ()  # what was mistyped, and is read as it was meant
    is_undecodable: bool = False  # nothing of it can be read, so it may be a hold
    ending: str = ".md"  # "" for a file such as `a.MD`, whose id is its whole path

    @property
    def path(self) -> str:
        return self.id + self.ending

    def text(self, key: str) -> str:
        """The value of a frontmatter key as text, or "" if the key is missing."""
        return as_text(self.fields.get(key))

    @property
    def type(self) -> str:
        return self.text("type").strip()

    @property
    def title(self) -> str:
        """The declared title, or else the last part of the id."""
        if declared := self.text("title"):
            return declared
        _, _, name = self.id.rpartition("/")
        return name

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
        """The declared tier, or else a constraint if it has checks or is a convention."""
        declared = self.text("governance").strip().lower()
        if declared in TIERS:
            return declared
        if self.id.startswith(CONSTRAINTS_FOLDER) or self.fields.get(CHECKS_KEY):
            return "constraint"
        return "context"

    @property
    def refs(self) -> list[str]:
        """The refs that `code_refs` names, each once, even if its list was mistyped."""
        value = self.fields.get("code_refs")
        if value is None:
            return []
        if isinstance(value, str):
            refs = _split_mistyped_list(value.strip())
        else:
            listed = [_ref_text(item) for item in as_list(value)]
            refs = listed.copy()
            if self.governance == "hold":
                # Read both ways: a slip must not lift a hold, and a path may really hold a comma.
                for text in listed:
                    refs += _split_mistyped_list(text)
        if self.governance == "hold":
            # Likewise, a path may really hold a space.
            refs += [path for text in refs for path in _split_at_spaces(text)]
        return [ref for ref in dict.fromkeys(refs) if ref]

    @property
    def is_watched(self) -> bool:
        """Whether there are files to check the concept against: its refs', or its source."""
        return IMPORT_KEY in self.fields or bool(self.refs)

    @property
    def holds(self) -> bool:
        """Whether the concept is a hold that is in force."""
        return self.governance == "hold" and not self.deprecated

    @property
    def has_checks(self) -> bool:
        """Whether the concept has checks that are in force."""
        is_rule = self.governance != "context" and not self.deprecated
        return is_rule and bool(self.fields.get(CHECKS_KEY))

    @property
    def generated(self) -> Frontmatter:
        """The concept's authorship: who last changed it (`by`), and when (`at`)."""
        authorship = self.fields.get("generated")
        if isinstance(authorship, dict):
            return authorship
        return {}

    @property
    def written_at(self) -> str:
        """The timestamp of the last change. OKF 0.1 kept it under the key `timestamp`."""
        return as_text(self.generated.get("at")) or self.text("timestamp")

    @property
    def is_concept(self) -> bool:
        """False for plain Markdown such as a README. Broken frontmatter still counts."""
        return bool(self.type or self.problem or self.refs or self.fields.get(CHECKS_KEY))


def may_be_concept(path: str) -> bool:
    """Whether a file at this bundle path is read as a concept."""
    _, _, name = path.rpartition("/")
    is_hidden = "/." in f"/{path}"
    return is_markdown(name) and name not in RESERVED and not is_hidden


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_ENDINGS)


def as_list(value: object) -> list[Any]:
    """A YAML value as a list without empty items. A single value becomes a list of one."""
    if isinstance(value, list):
        return [item for item in value if item not in (None, "")]
    if value in (None, ""):
        return []
    return [value]


def as_text(value: object) -> str:
    """Any YAML value as text: `[a, 1, true]` gives "a, 1, true", and null gives ""."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items())
    return str(value).lower()


def _ref_text(item: object) -> str:
    """The ref in one item of `code_refs`. YAML reads `- src/a.py: a note` as a mapping."""
    if isinstance(item, dict):
        first_key = next(iter(item), "")
        return as_text(first_key).strip()
    return as_text(item).strip().strip(_CURLY_QUOTES)


def _split_mistyped_list(text: str) -> list[str]:
    """The refs in text such as `a.py, b.py`, which YAML reads as one value."""
    looks_like_list = text.startswith("-") or any(sign in text for sign in _LIST_SIGNS)
    if not looks_like_list:
        return [text.strip(_CURLY_QUOTES)]
    parts = re.split(_LIST_SEPARATOR, text)
    return [part.strip(f" {_CURLY_QUOTES}").removeprefix("-") for part in parts]


def _split_at_spaces(text: str) -> list[str]:
    """The paths in `a.py src/b.py` or `src/a src/b`. A name such as `My Docs/a b.md` is whole."""
    first, *words = text.split(" ")
    paths = [first]
    for word in filter(None, words):
        top_folder, slash, _ = word.partition("/")
        starts_alike = slash and text.startswith(f"{top_folder}/")
        looks_like_path = slash or re.search(_ENDS_IN_EXTENSION, word)
        if starts_alike or (looks_like_path and re.search(_ENDS_IN_EXTENSION, paths[-1])):
            paths.append(word)
        else:
            paths[-1] += f" {word}"
    if len(paths) == 1:
        return []
    return paths
