"""Reading one file to import, and parting its frontmatter from its body."""

import os
import posixpath
import re
from typing import NamedTuple

from okf_memory import limits
from okf_memory.agents_md.managed_block import without_block
from okf_memory.disk.files import decode_or_refuse
from okf_memory.errors import Refusal
from okf_memory.format.concept import Frontmatter, as_text
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.salvage import read_or_salvage
from okf_memory.format.text import BOM, one_line
from okf_memory.secrets.finding import Secret, find_secrets
from okf_memory.secrets.redaction import redact

# Half a concept's limit, as rewritten links make a concept longer than its source.
_MOST_BYTES = limits.CONCEPT_BYTES // 2
_OTHER_LINE_END = r"\r+\n|\r"
_LINE_WITH_KEY = r"(?m)^[\w-]+:"
_SHORTEST_FENCE = 3


class Source(NamedTuple):
    """One file, without its secrets and with line feeds for line ends."""

    file: str  # its real path
    path: str  # from the repository root; empty for a file outside
    name: str  # from the parent of the folder being imported: "adr/1-a.md" for docs/adr
    head: str  # the frontmatter's text
    fields: Frontmatter
    body: str
    secrets: list[Secret]  # those that were redacted

    @property
    def stem(self) -> str:
        """The file's name without its folder and extension."""
        return posixpath.splitext(posixpath.basename(self.name))[0]

    @property
    def frontmatter_as_text(self) -> str:
        """The frontmatter as a code block to put after the body, or "" if there is none.

        In the body, a key such as `verified` or `governance` has no force.
        """
        if not self.head.strip():
            return ""
        return "\n\n" + code_block(self.head, "yaml")

    def field(self, key: str) -> str:
        """A frontmatter value as one line of text, or "" if the key is absent."""
        return one_line(as_text(self.fields.get(key)))


def read_source_text(file: str, label: str) -> str:
    """The file's text, with line feeds for line ends. A refusal calls the file `label`."""
    limits.enforce(f"The size of {label}", os.path.getsize(file), _MOST_BYTES, "Split it.")
    with open(file, "rb") as stream:
        text = decode_or_refuse(label, stream.read()).removeprefix(BOM)
    if "\0" in text:
        raise Refusal(f"{label} is not UTF-8 text. Save it as UTF-8.")
    return re.sub(_OTHER_LINE_END, "\n", text)


def parse_source(file: str, path: str, name: str, text: str) -> Source:
    """The `Source` for a file's text, with its secrets redacted and without our managed block."""
    secrets = find_secrets(text)
    head, body = _split_frontmatter(redact(without_block(text)))
    return Source(file, path, name, head, read_or_salvage(head), body, secrets)


def code_block(text: str, language: str = "") -> str:
    """`text` in a Markdown fence that is longer than any run of backticks in it."""
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _split_frontmatter(text: str) -> tuple[str, str]:
    """The frontmatter's text, which is "" if there is none, and the body."""
    trimmed = text.lstrip("\n")
    layout = layout_of(trimmed)
    if not layout:
        return "", text
    head = trimmed[layout.yaml_start : layout.yaml_end]
    if head.strip() and not re.search(_LINE_WITH_KEY, head):
        # Two horizontal rules with prose between them are not frontmatter.
        return "", text
    return head, trimmed[layout.body_start :]
