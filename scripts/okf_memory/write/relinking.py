"""Rewriting a concept's links so that each leads where it did, once concepts have moved."""

import posixpath
from collections.abc import Callable
from typing import Any

from okf_memory.format.links import Link, find_links, retarget, target_path
from okf_memory.format.parse import PATH_FIELDS
from okf_memory.format.splice import set_fields
from okf_memory.format.text import apply_edits
from okf_memory.store.bundle import resolve_link
from okf_memory.write.transaction import Draft, Write


class Relinker:
    def __init__(self, write: Write, moves: dict[str, str]) -> None:
        self._write, self._moves = write, moves
        # A wikilink by bare name is also upset when another concept takes that name.
        self.names = {posixpath.basename(known) for move in moves.items() for known in move}

    def may_change(self, link: Link) -> bool:
        """A quick test, for a link in a concept that stays where it is."""
        return any(sign in link.href for sign in (*self.names, "%", "\\"))

    def relinked(self, draft: Draft) -> str:
        """`draft`'s text with its links as they should read after the moves."""
        source, fields = draft.concept.id, draft.concept.fields
        offset = len(draft.text) - len(draft.body)
        edits = [
            (offset + start, offset + end, self.href(source, link))
            for link, start, end in find_links(draft.body)
        ]
        text = apply_edits(draft.text, edits)
        paths = {key: self._value(source, key, fields[key]) for key in PATH_FIELDS if key in fields}
        changed = {key: value for key, value in paths.items() if value != fields[key]}
        return set_fields(text, changed) if changed else text

    def href(self, source: str, link: Link) -> str:
        home = self._moves.get(source, source)
        if home == source and not self.may_change(link):
            return link.href
        if meant := self._resolve(source, link, self._is_before):
            target = self._moves.get(meant, meant)
            if self._resolve(home, link, self._is_after) == target:
                return link.href
            return target if link.kind == "wiki" else retarget(link.href, home, f"{target}.md")
        path = target_path(source, link.href)
        if not path or path == target_path(home, link.href) or link.kind == "wiki":
            return link.href
        # A frontmatter value that names no file is prose, or a path from some other root.
        is_path = link.kind == "markdown" or self._write.exists(path)
        return retarget(link.href, home, path) if is_path else link.href

    def _value(self, source: str, key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(source, key, item) for item in value]
        if isinstance(value, dict) and "resource" in value:
            return {**value, "resource": self._value(source, key, value["resource"])}
        return self.href(source, Link(value, key, "", 1)) if isinstance(value, str) else value

    def _resolve(self, source: str, link: Link, exists: Callable[[str], bool]) -> str | None:
        def ids_named(name: str) -> set[str]:
            moving = (*self._write.touched, *self._moves, *self._moves.values())
            staged = {k for k in moving if posixpath.basename(k).casefold() == name.casefold()}
            return staged.union(self._write.bundle.cache.ids_named(name))

        return resolve_link(source, link, exists, ids_named)

    def _is_before(self, concept_id: str) -> bool:
        return concept_id in self._moves or self._write.current(concept_id) is not None

    def _is_after(self, concept_id: str) -> bool:
        arrives = concept_id in self._moves.values()
        return arrives or (concept_id not in self._moves and self._is_before(concept_id))
