"""Links in Markdown: finding them outside code, resolving them, and writing them."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Link
from okf_memory.format.text import add_backslashes, one_line

# `<a b.md>`, or `a.md`, which may hold escapes and one level of round brackets.
_TARGET = r"<([^<>\n]*)>|((?>[^\s()\\]|\\.|\([^\s()]*\))++)"
_TITLE = r"""(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?"""
# Each form is matched as a lookahead, since a link's text may hold an image. Exactly one group
# takes part in a match, and it holds the target. Each form starts with its bracket, and looks back
# from there, as that lets `re` skip to the next bracket.
_LINK = (
    # [text](a.md "title")
    rf"\[(?<!\\\[)(?=(?>[^\[\]\\]|\\.|\[[^\[\]]*\])*+\]\([ \t]*(?:{_TARGET}){_TITLE}[ \t]*\))"
    # [name]: a.md "title"
    r"|\[(?:(?<=^\[)|(?<=^ \[)|(?<=^  \[)|(?<=^   \[))"
    rf"(?=(?!\^)[^\[\]\n]+\]:[ \t]*(?:{_TARGET}){_TITLE}[ \t\r]*$)"
    # [[a|text]]
    r"|\[(?<!\\\[)\[(?=(?P<wiki>[^\[\]\n|#\\]++)[^\[\]\n]*+\]\])"
    # <a href="a.md"> or <img src="a.png">
    r"""|<(?<!\\<)(?=(?:a|img)\s[^<>]*?(?<=\s)(?:href|src)=(?:"([^"<>\n]+)"|'([^'<>\n]+)'))"""
)
_SIGNS_OF_LINK = ("](", "[[", "href=", "src=")
_MAYBE_DEFINITION = r"(?m)^ {0,3}\[.*\]:"
# What stands before the link in "- `depends-on` [Cache](cache.md)".
_BULLET_RELATION = r"(?m)^[-*+] `(?P<relation>[\w-]+)` (?=\[)"
# The `depends-on:` in `[[depends-on:cache]]`.
_WIKI_RELATION = r"(?P<relation>[a-z][\w-]*):(?=[^\s/])"
# Words with single spaces between them, and no sign of a path or of code.
_TITLE_WORDS = r"[^\s/_]+(?: [^\s/_]+)+"
# What ends the text before rows[[name]] or rows_[[name]]. A lone underscore starts italics.
_BEFORE_AN_INDEX = r"[A-Za-z0-9)]_{0,2}\Z"
# What follows "[[bin]]" where it is the text of a Markdown link, or a table of TOML.
_AFTER_NO_LINK = r"[(\[](?![\[^])|[ \t\r]*\n\s*[\w.-]+ *="
_RELATED_HEADING = r"(?im)^#{1,6}[ \t]+Related(?: Concepts)?[ \t\r]*$"
_ANY_HEADING = r"(?m)^#{1,6}[ \t]"
# A scheme such as `https:`, a host after `//`, or another bundle, as in `@team/a.md`.
_EXTERNAL = r"[A-Za-z][A-Za-z0-9+.-]*:|//|@[\w-]+/"
# The backslash in `a\(1\).md`.
_ESCAPING_BACKSLASH = r"\\(?=[^\w.])"
_NEEDS_ENCODING = r"[^\w/.~+,=-]"
_SPECIAL_IN_LINK_TEXT = r"[\\\[\]<|]"


class Span(NamedTuple):
    """A link, and where its target stands in the text."""

    link: Link
    start: int
    end: int


def find_links(text: str, first_line: int = 1) -> list[Span]:
    """The links in `text`, in order, leaving out those in code and comments."""
    if not _may_have_links(text):
        return []
    prose = without_code(text)
    relations = _find_bullet_relations(text, prose)
    matches = {_target_span(match): match for match in re.finditer(_LINK, prose, re.MULTILINE)}
    spans = []
    line = first_line
    position = 0
    for (start, end), match in sorted(matches.items()):
        if start < position:
            continue  # part of another link's target
        line += text.count("\n", position, start)
        position = end
        kind = "markdown"
        relation = relations.get(match.start(), "")
        if match["wiki"]:
            kind = "wiki"
            if prefix := re.match(_WIKI_RELATION, text[start:end]):
                relation = prefix["relation"]
                start += prefix.end()
        link = Link(text[start:end], kind, relation, line)
        spans.append(Span(link, start, end))
    return spans


def _may_have_links(text: str) -> bool:
    """A quick test that spares most text without links the search for code."""
    if any(sign in text for sign in _SIGNS_OF_LINK):
        return True
    return "]:" in text and bool(re.search(_MAYBE_DEFINITION, text))


def _find_bullet_relations(text: str, prose: str) -> dict[int, str]:
    """The relations named in the Related section, by the offset of the link after each."""
    section = related_section(prose)
    if section is None:
        return {}
    start, end = section
    # A relation is written as code, so it is blanked in `prose`.
    matches = re.compile(_BULLET_RELATION).finditer(text, start, end)
    return {match.end(): match["relation"] for match in matches}


def _target_span(link_match: re.Match[str]) -> tuple[int, int]:
    return link_match.span(link_match.lastindex or 0)


def is_title(href: str) -> bool:
    """Whether a wikilink's target is written as a title is, such as "Unity Catalog"."""
    return bool(re.fullmatch(_TITLE_WORDS, href))


def is_amid_code(text: str, wikilink: Span) -> bool:
    """Whether the text around the double brackets shows them to be something other than a link."""
    opening = text.rindex("[[", 0, wikilink.start)
    closing = text.index("]]", wikilink.end) + len("]]")
    if re.compile(_BEFORE_AN_INDEX).search(text, max(opening - 3, 0), opening):
        return True
    return bool(re.compile(_AFTER_NO_LINK).match(text, closing))


def related_section(prose: str) -> tuple[int, int] | None:
    """The start and end of the section that `relate` appends to, in text whose code is blanked."""
    heading = re.search(_RELATED_HEADING, prose)
    if heading is None:
        return None
    next_heading = re.compile(_ANY_HEADING).search(prose, heading.end())
    if next_heading is None:
        return heading.start(), len(prose)
    return heading.start(), next_heading.start()


def is_external(href: str) -> bool:
    """Whether `href` is a URL, or names a concept in another bundle."""
    return bool(re.match(_EXTERNAL, href))


@lru_cache(maxsize=10_000)
def target_path(source: str, href: str) -> str | None:
    """The bundle path that `href` names from the file `source`. It may start with `..`.

    None for an external link, and for a link within the page, such as `#usage`.
    """
    path = _path_part(href)
    if "\\" in path:
        path = re.sub(_ESCAPING_BACKSLASH, "", path)
    if not path or is_external(href):
        return None
    if "%" in path:
        from urllib.parse import unquote  # deferred: slow to load, and few links need it

        path = unquote(path)
    if path.startswith("/"):
        return posixpath.normpath(path.lstrip("/"))
    folder, slash, _ = source.rpartition("/")
    return posixpath.normpath(folder + slash + path)


def _path_part(href: str) -> str:
    """`href` without its `#fragment` and `?query`."""
    without_fragment, _, _ = href.partition("#")
    path, _, _ = without_fragment.partition("?")
    return path


def candidate_ids(source_id: str, link: Link) -> Iterator[str]:
    """The concept ids that a link in the concept `source_id` may mean, best first."""
    if link.kind == "wiki":
        yield from _wiki_candidate_ids(source_id, link.href)
        return
    sources = [source_id]
    if link.kind != "markdown":
        # Older bundles write frontmatter paths from the root, without the slash.
        sources.append("")
    for source in sources:
        path = target_path(source, link.href) or ""
        if path.endswith(".md") or link.kind == "superseded_by":
            yield path.removesuffix(".md")


def _wiki_candidate_ids(source_id: str, href: str) -> Iterator[str]:
    name = href.strip().removesuffix(".md")
    # It may be written from the root, from the concept's folder, or from above the bundle.
    yield name.lstrip("/")
    yield posixpath.normpath(posixpath.join(posixpath.dirname(source_id), name))
    _bundle_folder, _, inside_bundle = name.partition("/")
    yield inside_bundle


def href_to(source: str, target: str) -> str:
    """A relative, percent-encoded link from one bundle path to another."""
    # A stand-in for the root keeps paths that climb out of the bundle intact.
    root = "/\0" * (target.count("../") + 1)
    path = posixpath.relpath(f"{root}/{target}", f"{root}/{posixpath.dirname(source)}")
    return _encode_path(path)


def retarget(href: str, source: str, target: str) -> str:
    """`href` pointed at `target`, keeping its fragment and any leading or trailing slash."""
    old_path = _path_part(href)
    ending = href.removeprefix(old_path)
    if old_path.endswith("/"):
        ending = f"/{ending}"
    if old_path.startswith("/"):
        return f"/{_encode_path(target)}{ending}"
    return href_to(source, target) + ending


def _encode_path(path: str) -> str:
    """`path` percent-encoded, but for letters of any script, which stay readable."""
    from urllib.parse import quote  # deferred: slow to load, and only writes need it

    return re.sub(_NEEDS_ENCODING, lambda match: quote(match[0]), path)


def link_text(title: str) -> str:
    """`title` on one line, escaped to stand between a link's square brackets."""
    text = add_backslashes(_SPECIAL_IN_LINK_TEXT, one_line(title))
    # Backticks that may not pair up would open a code span that swallows the link.
    may_not_pair = title.count("`") % 2 == 1 or "``" in title or "\\`" in title
    if may_not_pair:
        return add_backslashes("`", text)
    return text
