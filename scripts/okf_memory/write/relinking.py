"""Rewriting a concept's links so that each leads where it did, once concepts have moved."""

import re
from collections.abc import Callable

from okf_memory.format.concept import Concept, Link
from okf_memory.format.links import (
    Span,
    candidate_ids,
    find_links,
    is_amid_code,
    retarget,
    target_path,
)
from okf_memory.format.parse import PATH_FIELDS
from okf_memory.format.splice import set_fields
from okf_memory.format.text import Edit, apply_edits
from okf_memory.format.trust import verifications
from okf_memory.store.bundle import resolve_link
from okf_memory.store.cache import fold_name, name_of
from okf_memory.write.transaction import Draft, Write

# With one of these, as in my%20notes.md, a link can name a concept without spelling its name.
_ESCAPE_SIGNS = ("%", "\\")
_WIKILINK = r"\[\[[^\[\]]*\]\]"


class Relinker:
    """Says how links should read after `moves`, which gives the new id for each old one."""

    def __init__(self, write: Write, moves: dict[str, str]) -> None:
        self._write = write
        self._moves = moves
        # The last part of each old and new id. The new ones count because a wikilink by bare
        # name turns ambiguous when another concept takes that name.
        self.names = {name_of(moving_id) for moving_id in (*moves, *moves.values())}

    def changes_links_of(self, source: Concept) -> bool:
        """Whether any link in `source` must change."""
        return any(self._new_href(source.id, link) != link.href for link in source.links)

    def relinked_text(self, draft: Draft) -> str:
        """The draft's text, with the links in its body and frontmatter as they should read."""
        source = draft.concept
        body_start = len(draft.text) - len(draft.body)
        edits = []
        for span in find_links(draft.body):
            edits += self._edits_to(span, draft)
        text = draft.text[:body_start] + apply_edits(draft.body, edits)

        changed_fields = {}
        for key in PATH_FIELDS:
            old_value = source.fields.get(key)
            new_value = self._new_field_value(source.id, key, old_value)
            if new_value != old_value:
                changed_fields[key] = new_value
        if changed_fields:
            return set_fields(text, changed_fields)
        return text

    def _edits_to(self, span: Span, draft: Draft) -> list[Edit]:
        """The edits to the draft's body that keep one link leading where it did."""
        link, start, end = span
        source = draft.concept
        href = self._new_href(source.id, link)
        if href == link.href:
            return []
        new_target = (start, end, href)
        if link.kind == "wiki" and "/" not in link.href and is_amid_code(draft.body, span):
            self._warn_of_left_link(source, link, f"If it is a link, write [[{href}]].")
            return []
        if not self._is_written_as_words(source.id, link):
            return [new_target]
        closing = draft.body.index("]]", end)
        if "|" in draft.body[end:closing]:
            return [new_target]
        # A label is new text, which would void a baseline or a review, or reword a rule.
        if source.is_watched or verifications(source) or source.governance != "context":
            advice = f"To keep the link, write [[{href}|{link.href}]]."
            self._warn_of_left_link(source, link, advice)
            return []
        return [new_target, (closing, closing, _label_mark(draft.body, start) + link.href)]

    def _warn_of_left_link(self, source: Concept, link: Link, advice: str) -> None:
        self._write.memory.warnings.append(f"{source.path} still has [[{link.href}]]. {advice}")

    def _is_written_as_words(self, source_id: str, link: Link) -> bool:
        """Whether the link is text to read, as [[Unity Catalog]] is, and not its target's name."""
        if link.kind != "wiki" or "/" in link.href:
            return False
        target_id = self._resolve(source_id, link, self._exists_before) or ""
        _, _, name = target_id.rpartition("/")
        return link.href.strip().removesuffix(".md") != name

    def _new_field_value(self, source_id: str, key: str, value: object) -> object:
        """A frontmatter value with its paths relinked: a path, {resource: path}, or a list."""
        if isinstance(value, list):
            return [self._new_field_value(source_id, key, item) for item in value]
        if isinstance(value, dict) and "resource" in value:
            return {**value, "resource": self._new_field_value(source_id, key, value["resource"])}
        if isinstance(value, str):
            return self._new_href(source_id, Link(href=value, kind=key, relation="", line=1))
        return value

    def _new_href(self, source_id: str, link: Link) -> str:
        """The link's target as it should read. It stays as written wherever that still works."""
        new_source_id = self._moves.get(source_id, source_id)
        if new_source_id == source_id and not self._may_name_a_moving_concept(link):
            return link.href
        target_id = self._resolve(source_id, link, self._exists_before)
        if not target_id:
            return self._new_href_to_other_file(source_id, new_source_id, link)
        new_target_id = self._moves.get(target_id, target_id)
        still_resolves = self._resolve(new_source_id, link, self._exists_after) == new_target_id
        # [[old/name]] would be found by its last part alone, until another concept took that name.
        was_spelt_out = "/" in link.href and target_id in candidate_ids(source_id, link)
        loses_its_path = was_spelt_out and new_target_id not in candidate_ids(new_source_id, link)
        if still_resolves and not loses_its_path:
            return link.href
        if link.kind == "wiki":
            return new_target_id
        return retarget(link.href, new_source_id, f"{new_target_id}.md")

    def _new_href_to_other_file(self, source_id: str, new_source_id: str, link: Link) -> str:
        """As `_new_href`, for a link that leads to no concept, such as one to an image."""
        if link.kind == "wiki":
            return link.href
        path = target_path(source_id, link.href)
        if not path or path == target_path(new_source_id, link.href):
            return link.href
        # A frontmatter value that names no file is prose, or a path from some other root.
        if link.kind != "markdown" and not self._write.exists(path):
            return link.href
        return retarget(link.href, new_source_id, path)

    def _may_name_a_moving_concept(self, link: Link) -> bool:
        """A quick test that spares most links from being resolved."""
        href = fold_name(link.href)
        return any(text in href for text in (*self.names, *_ESCAPE_SIGNS))

    def _resolve(self, source_id: str, link: Link, exists: Callable[[str], bool]) -> str | None:
        """The id that the link leads to, among the concepts for which `exists` is true."""
        return resolve_link(source_id, link, exists, self._ids_named)

    def _ids_named(self, name: str) -> set[str]:
        """Every id that ends in `name`, in any spelling: stored, staged, old or new."""
        ids = set(self._write.bundle.cache.ids_named(name))
        for concept_id in (*self._write.touched, *self._moves, *self._moves.values()):
            if name_of(concept_id) == name_of(name):
                ids.add(concept_id)
        return ids

    def _exists_before(self, concept_id: str) -> bool:
        return concept_id in self._moves or self._write.current(concept_id) is not None

    def _exists_after(self, concept_id: str) -> bool:
        if concept_id in self._moves.values():
            return True
        return concept_id not in self._moves and self._exists_before(concept_id)


def _label_mark(text: str, position: int) -> str:
    """The bar before a wikilink's label. In a table's row, a bare one would end the cell."""
    line_start = text.rfind("\n", 0, position) + 1
    line, _, _ = text[line_start:].partition("\n")
    if "|" in re.sub(_WIKILINK, "", line):
        return "\\|"
    return "|"
