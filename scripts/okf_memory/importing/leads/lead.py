"""A lead: a place in the history that may be worth a concept."""

from typing import Literal, TypedDict

from okf_memory.format.text import one_line
from okf_memory.secrets.redaction import redact

Kind = Literal["revert", "reason", "fixes", "pair", "generated"]

MOST_COMMITS = 3
MOST_PATHS = 3
_ID_LENGTH = 10


class Lead(TypedDict):
    kind: Kind
    commits: list[str]  # the newest few
    date: str  # of the first of those, or ""
    paths: list[str]  # the first few, under the names that they have today
    count: int  # of commits for "fixes" and "pair", and otherwise of files
    quotes: list[str]  # what people wrote: subjects, sentences of a message, or a file's marker


def short_id(commit_id: str) -> str:
    return commit_id[:_ID_LENGTH]


def quote(text: str, width: int) -> str:
    """`text` on one line. It is redacted before it is cut, as half a secret looks like none."""
    return one_line(redact(text), width)
