"""A source file, and the notes that are cut from it."""

import os
import posixpath
import re
from typing import Any, NamedTuple

from okf_memory import limits
from okf_memory.disk.files import decode_or_refuse
from okf_memory.errors import Refusal
from okf_memory.format.concept import as_text
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.salvage import salvage
from okf_memory.format.text import BOM, one_line
from okf_memory.format.yaml_nodes import YamlError, parse_yaml
from okf_memory.governance.secrets import Secret, find_secrets, redact_secrets


class Source(NamedTuple):
    """One file, without its secrets and with line feeds for line ends."""

    file: str  # its real path
    path: str  # from the repository root; empty for a file outside
    name: str  # from the parent of the folder being imported
    head: str  # the frontmatter's text
    fields: dict[str, Any]
    body: str
    secrets: list[Secret]

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.name))[0]

    @property
    def frontmatter_as_text(self) -> str:
        """Kept in the body, where a key such as `verified` or `governance` has no force."""
        return f"\n\n{fenced(self.head, 'yaml')}" if self.head.strip() else ""

    def field(self, key: str) -> str:
        return one_line(as_text(self.fields.get(key)))


class Note(NamedTuple):
    """A concept to be."""

    source: Source
    id: str  # a proposal, not yet made portable or unique
    type: str
    title: str
    description: str
    body: str
    section: str = ""  # its headings, where a file gives several notes
    refs: tuple[str, ...] | None = None  # None: the paths that the text names
    fallback_ref: str = ""  # if it names none
    governance: str = ""
    status: str = "stable"
    successor: str = ""  # the file that supersedes it
    tags: tuple[str, ...] = ()
    can_be_slimmed: bool = False  # text missing from the source may now live only in the concept


def read_text(file: str, label: str) -> str:
    # Half, as rewritten links make a concept longer than its source.
    most = limits.CONCEPT_BYTES // 2
    limits.enforce(f"The size of {label}", os.path.getsize(file), most, "Split it.")
    with open(file, "rb") as stream:
        text = decode_or_refuse(label, stream.read()).removeprefix(BOM)
    if "\0" in text:
        raise Refusal(f"{label} is not UTF-8 text. Save it as UTF-8.")
    return re.sub(r"\r+\n|\r", "\n", text)


def parse_source(file: str, path: str, name: str, text: str) -> Source:
    secrets, text = list(find_secrets(text)), redact_secrets(text)
    opened = text.lstrip("\n")
    if layout := layout_of(opened):
        head = opened[layout.yaml_start : layout.yaml_end]
        # Two rules with prose between them are not frontmatter.
        if not head.strip() or re.search(r"(?m)^[\w-]+:", head):
            body = opened[layout.body_start :]
            return Source(file, path, name, head, _fields(head), body, secrets)
    return Source(file, path, name, "", {}, text, secrets)


def _fields(head: str) -> dict[str, Any]:
    """Cursor's `globs: *.ts` is not YAML, so what does not parse is read key by key."""
    try:
        root = parse_yaml(head)
    except YamlError:
        return salvage(head)
    return root.value if root and isinstance(root.value, dict) else {}


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def without_machine_paths(text: str, root: str, *, any_home: bool) -> str:
    """`text` with paths in the repository made relative, and the home folder as `~`."""
    start, end = r"(?:file://|(?<![\w./~-]))", r"(?![\w-]|\.\w)"
    # A one-part path such as /app or /root names nobody, and may well be a container's.
    if len(re.findall(r"[/\\]", root)) > 1:
        text = re.sub(rf"{start}{re.escape(root)}[/\\](?=[\w.])", "", text)
        text = re.sub(f"{start}{re.escape(root)}{end}", ".", text)
    if len(re.findall(r"[/\\]", home := os.path.expanduser("~"))) > 1:
        text = re.sub(f"{start}{re.escape(home)}{end}", "~", text)
        text = without_home_slug(text)
    if any_home:
        text = re.sub(rf"{start}(?:/home/|/Users/|[A-Z]:\\Users\\)[\w.-]+(?=[/\\])", "~", text)
    return text


def without_home_slug(text: str) -> str:
    """Claude Code names a repository's folder after its full path, with dashes."""
    slug = re.sub("[^A-Za-z0-9]", "-", os.path.expanduser("~"))
    return re.sub(rf"(?:\A|(?<=/)){slug}-", "~-", text)
