"""Findings on wikilinks that lead nowhere. Much that stands in double brackets is no link."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.concept import BUNDLE_NAMES, Concept, Link
from okf_memory.format.links import (
    Span,
    candidate_ids,
    find_links,
    is_amid_code,
    is_external,
    target_path,
)
from okf_memory.format.text import first_few, slug
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle
from okf_memory.store.cache import fold_name, name_of
from okf_memory.store.memory import PERSONAL_SCOPES

_MOST_SUGGESTED = 3
# Signs of code or data, as in [[1, 2]], [[ -f $x ]], [[:alpha:]] or [["a"]]. A title may have a
# comma or a colon, but then it has a space after it and a word before it, as in "ADR 7: Queues".
_NOT_A_NAME = r"""^[-!'.](?!\.?/)|[$="<>*{};~^]|(?<![^\W\d]{2}),|^\w?:|[,:](?! )"""
_LETTER_OR_DATE = r"[^\W\d_]|\d{4}-\d\d"
_DOTTED_ENDING = r"\.[A-Za-z][\w-]*$"  # such as [[src/a.py]], or TOML's [[tool.uv.index]]
_ATTACHMENT = r"(?i)\.(avif|base|canvas|csv|excalidraw|gif|jpe?g|mov|mp[34]|pdf|png|svg|web[mp])$"
_AFTER_TOML_NAME = r" (?:table|section|array|attribute)s?\b"  # as in "a [[bin]] table"
# Markers for a table of contents, and the attributes of C++.
_KEYWORDS = (
    "toc",
    "_toc_",
    "deprecated",
    "fallthrough",
    "likely",
    "maybe_unused",
    "nodiscard",
    "noreturn",
    "unlikely",
)


class WikilinkAudit:
    """Judges the wikilinks of one bundle. As with other links, those that leave it are let be."""

    def __init__(self, bundle: Bundle, concepts: list[Concept]) -> None:
        self._bundle = bundle
        self._concepts = concepts
        self._own_names = (os.path.basename(bundle.path), *BUNDLE_NAMES)

    def findings_in(self, path: str, text: str, links: list[Link]) -> Iterator[Finding]:
        """A finding for each dead wikilink among `links`, which are in the `text` at `path`."""
        source_id = path.removesuffix(".md")
        wikilinks = [link for link in links if link.kind == "wiki"]
        unresolved = [link for link in wikilinks if not self._bundle.resolve(source_id, link)]
        if not unresolved:
            return
        spans = [span for span in find_links(text) if span.link.kind == "wiki"]
        meant_hrefs = {span.link.href for span in spans if _is_meant_as_link(text, span)}
        for link in unresolved:
            if link.href in meant_hrefs and not self._has_other_target(source_id, link):
                name = link.href.strip()
                message = f"broken link to [[{name}]]"
                fix = self._fix_for(name)
                yield Finding(rules.BROKEN_WIKILINK, message, path, link.line, fix, link.href)

    def _has_other_target(self, source_id: str, link: Link) -> bool:
        """Whether the link leads to another file, to a folder, or out of the bundle."""
        bundle = self._bundle
        name = link.href.strip().removesuffix(".md")
        path = target_path(source_id, name) or ""
        if path.startswith("../") or re.search(_ATTACHMENT, name):
            return True
        # A title that is not its concept's name joins nothing, but it is no mistake either.
        if self._title_counts[fold_name(name)] == 1 and fold_name(name) not in self._moved_by_name:
            return True
        for candidate in filter(None, candidate_ids(source_id, link)):
            if _is_page_or_folder(os.path.join(bundle.path, candidate)):
                return True
        first_folder, slash, _ = name.lstrip("/").partition("/")
        is_in_own_folder = slash and os.path.exists(os.path.join(bundle.path, first_folder))
        if re.search(_DOTTED_ENDING, name) and not is_in_own_folder:
            return True
        if not slash:
            return name.casefold() in self._other_page_names and not bundle.cache.ids_named(name)
        if _is_page_or_folder(os.path.join(bundle.root, name.lstrip("/"))):
            return True
        if is_in_own_folder:
            return False
        # Where links start above the bundle, any other first folder lies beside it.
        return first_folder not in self._own_names and self._links_start_above

    @cached_property
    def _title_counts(self) -> Counter[str]:
        return Counter(fold_name(concept.text("title")) for concept in self._concepts)

    @cached_property
    def _moved_by_name(self) -> dict[str, str]:
        """The present id of each concept that a move has renamed, by its old name."""
        moved = {}
        for old_id, _ in self._bundle.ledger.moves:
            concept = self._bundle.moved_from(old_id)
            if concept and not self._bundle.cache.ids_named(posixpath.basename(old_id)):
                moved[name_of(old_id)] = concept.id
        return moved

    @cached_property
    def _other_page_names(self) -> set[str]:
        """The names of the Markdown files in the bundle and around it, which an editor finds."""
        paths = [*self._bundle.files.fingerprints, *self._bundle.code.files]
        names = [posixpath.basename(path).casefold() for path in paths]
        pages = {name.removesuffix(".md") for name in names if name.endswith(".md")}
        return pages | {"index", "log"}

    @cached_property
    def _links_start_above(self) -> bool:
        """Whether most links with a folder start above the bundle, as [[knowledge/a]] does."""
        paths = []
        for concept in self._concepts:
            for link in concept.links:
                if link.kind == "wiki" and "/" in link.href:
                    paths.append(link.href.strip())
        from_above = [path for path in paths if path.partition("/")[0] in self._own_names]
        return len(from_above) > len(paths) / 2

    def _fix_for(self, name: str) -> str:
        if self._bundle.moved_from(name):
            return f"its target has moved; run {okf_command('check', '--fix')}"
        if new_id := self._moved_by_name.get(fold_name(name)):
            return f"its target has moved; write [[{new_id}|{name}]]"
        last_part = posixpath.basename(name.removesuffix(".md"))
        cache = self._bundle.cache
        # Several concepts have the name, or the link gives a title in place of an id.
        ids = cache.ids_named(last_part) or cache.ids_named(slug(name))
        if not ids:
            return "mend or remove it"
        return "name it by its id: " + first_few([f"[[{each}]]" for each in ids], _MOST_SUGGESTED)


def _is_meant_as_link(text: str, span: Span) -> bool:
    name = span.link.href.strip()
    if is_external(name) and ": " not in name:
        return False
    # [[user:a]] is in another scope, and Kiro's #[[file:PATH]] is outside the bundle.
    if span.link.relation in (*PERSONAL_SCOPES, "file") or name.lower() in _KEYWORDS:
        return False
    if re.search(_NOT_A_NAME, name) or not re.search(_LETTER_OR_DATE, name):
        return False
    if "/" in name:
        return True
    closing = text.index("]]", span.end) + len("]]")
    return not is_amid_code(text, span) and not re.compile(_AFTER_TOML_NAME).match(text, closing)


def _is_page_or_folder(place: str) -> bool:
    return os.path.exists(f"{place}.md") or os.path.exists(place)
