"""Links in Markdown: finding them outside code, resolving them, and writing them."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code
from okf_memory.format.text import one_line

_TARGET = r"<([^<>\n]*)>|((?:[^\s()\\]|\\.|\([^\s()]*\))++)"
_TITLE = r"""(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?"""
# Each form is matched as a lookahead, since a link's text may hold an image.
_LINK = (
    rf"(?<!\\)\[(?=(?:[^\[\]\\]|\\.|\[[^\[\]]*\])*+\]\([ \t]*(?:{_TARGET}){_TITLE}[ \t]*\))"
    rf"|^ {{0,3}}\[(?=(?!\^)[^\[\]\n]+\]:[ \t]*(?:{_TARGET}){_TITLE}[ \t\r]*$)"
    r"|(?<!\\)\[\[(?=(?P<wiki>[^\[\]\n|#\\]++)[^\[\]\n]*+\]\])"
    r"""|(?<!\\)<(?=(?:a|img)\s[^<>]*?(?<=\s)(?:href|src)=(?:"([^"<>\n]+)"|'([^'<>\n]+)'))"""
)
_RELATION = r"(?m)^[-*+] `([\w-]+)` (?=\[)"
_RELATED_HEADING = r"(?im)^#{1,6}[ \t]+Related(?: Concepts)?[ \t\r]*$"


class Link(NamedTuple):
    href: str
    kind: str  # "markdown", "wiki", or the frontmatter key that holds the path
    relation: str
    line: int


class Span(NamedTuple):
    """A link, and where its target stands in the text."""

    link: Link
    start: int
    end: int


def find_links(text: str, first_line: int = 1) -> list[Span]:
    may_define = "]:" in text and re.search(r"(?m)^ {0,3}\[.*\]:", text)
    if not (may_define or any(sign in text for sign in ("](", "[[", "href=", "src="))):
        return []
    prose = without_code(text)
    related = related_section(prose) or (0, 0)
    relations = {m.end(): m[1] for m in re.compile(_RELATION).finditer(text, *related)}
    targets = {m.span(m.lastindex or 0): m for m in re.finditer(_LINK, prose, re.MULTILINE)}
    spans, line, position = [], first_line, 0
    for (start, end), match in sorted(targets.items()):
        if start < position:
            continue  # part of another link's target
        line, position = line + text.count("\n", position, start), end
        kind = "wiki" if match["wiki"] else "markdown"
        relation = relations.get(match.start(), "")
        if kind == "wiki" and (typed := re.match(r"([a-z][\w-]*):(?=[^\s/])", text[start:end])):
            relation, start = typed[1], start + typed.end()
        spans.append(Span(Link(text[start:end], kind, relation, line), start, end))
    return spans


def related_section(prose: str) -> tuple[int, int] | None:
    """The span of the section that `relate` appends to, in text whose code is blanked."""
    heading = re.search(_RELATED_HEADING, prose)
    if heading is None:
        return None
    following = re.compile(r"(?m)^#{1,6}[ \t]").search(prose, heading.end())
    return heading.start(), following.start() if following else len(prose)


def is_external(href: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|//|@[\w-]+/", href))


@lru_cache(maxsize=10_000)
def target_path(source: str, href: str) -> str | None:
    """The bundle-relative path that `href` names from the file `source`. It may climb out."""
    path = href.partition("#")[0].partition("?")[0]
    if "\\" in path:
        path = re.sub(r"\\(?=[^\w.])", "", path)
    if not path or is_external(href):
        return None
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    folder = "" if path.startswith("/") else source[: source.rfind("/") + 1]
    return posixpath.normpath(folder + path.lstrip("/"))


def candidate_ids(source_id: str, link: Link) -> Iterator[str]:
    """The concept ids that `link` may mean, best first."""
    if link.kind == "wiki":
        name = link.href.strip().removesuffix(".md")
        yield name.lstrip("/")
        yield posixpath.normpath(posixpath.join(posixpath.dirname(source_id), name))
        yield name.partition("/")[2]  # written from the folder above the bundle
        return
    # Older bundles write frontmatter paths from the root, without the slash.
    for source in (source_id,) if link.kind == "markdown" else (source_id, ""):
        path = target_path(source, link.href) or ""
        if path.endswith(".md") or link.kind == "superseded_by":
            yield path.removesuffix(".md")


def href_to(source: str, target: str) -> str:
    """A relative, percent-encoded link from one bundle path to another."""
    # A stand-in for the root keeps paths that climb out of the bundle intact.
    root = "/\0" * (target.count("../") + 1)
    path = posixpath.relpath(f"{root}/{target}", f"{root}/{posixpath.dirname(source)}")
    return encode_path(path)


def retarget(href: str, source: str, target: str) -> str:
    """`href` pointed at `target`, keeping its fragment and any leading or trailing slash."""
    path = re.split("[#?]", href)[0]
    new = f"/{encode_path(target)}" if path.startswith("/") else href_to(source, target)
    slash = "/" if path.endswith("/") else ""
    return new + slash + href[len(path) :]


def encode_path(path: str) -> str:
    from urllib.parse import quote

    return re.sub(r"[^\w/.~+,=-]", lambda match: quote(match[0]), path)


def link_text(title: str) -> str:
    # Backticks that may not pair up would open a code span that swallows the link.
    unpaired = title.count("`") % 2 or "``" in title or "\\`" in title
    return re.sub(rf"[\\\[\]<|{'`' if unpaired else ''}]", r"\\\g<0>", one_line(title))
