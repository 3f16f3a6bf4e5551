"""Rendered bodies, kept in the bundle's cache, since rendering is most of the work of a page.

If body_html.py, plain_text.py or format/links.py comes to give other HTML, raise the revision in
store/database.py.
"""

from typing import TypedDict

import markdown_it

from okf_memory.format.concept import Link
from okf_memory.format.text import short_hash
from okf_memory.store.memo import Memo
from okf_memory.viewer.body_html import BodyRenderer, Resolver


class _Kept(TypedDict):
    digest: str  # of all that the HTML was made from, but for where its links led
    targets: list[tuple[str, str, str | None]]  # each link's href and kind, and where it led
    html: str


class KeptHtml:
    """Renders a body again only if it has changed, or one of its links leads somewhere else."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._renderer = BodyRenderer()

    def render(self, body: str, address: str, resolve: Resolver, dead_hrefs: list[str]) -> str:
        """As `BodyRenderer.render`."""
        key = f"html:{address}"
        digest = short_hash("\0".join([markdown_it.__version__, body, *dead_hrefs]))
        kept: _Kept | None = self._memo.get(key)
        if kept and kept["digest"] == digest and _links_lead_as_before(kept, resolve):
            return kept["html"]

        targets = []

        def resolve_and_note(link: Link) -> str | None:
            target = resolve(link)
            targets.append((link.href, link.kind, target))
            return target

        html = self._renderer.render(body, address, resolve_and_note, dead_hrefs)
        self._memo.put(key, _Kept(digest=digest, targets=targets, html=html))
        return html


def _links_lead_as_before(kept: _Kept, resolve: Resolver) -> bool:
    for href, kind, target in kept["targets"]:
        if resolve(Link(href, kind, relation="", line=0)) != target:
            return False
    return True
