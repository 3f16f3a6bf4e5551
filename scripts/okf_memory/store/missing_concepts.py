"""What to say of an id that names no concept."""

import re

from okf_memory.errors import NoBundle
from okf_memory.format.text import first_few
from okf_memory.locations import okf_command
from okf_memory.requests.advice import suggest
from okf_memory.requests.lookups import SearchRequest
from okf_memory.store.bundle import Bundle

_MOST_NAMED = 5


def advice_on_missing(bundle: Bundle, concept_id: str, packages: list[Bundle]) -> str:
    """The likeliest next step. `packages` are the project's other bundles."""
    if moved := bundle.moved_from(concept_id):
        return f"It has moved to {bundle.address(moved.id)}."
    if bundle.files.has(f"{concept_id}.md"):
        return "The file is there, but has no `type` in its frontmatter. Add one."
    if guess := _guess(concept_id, [bundle, *packages]):
        return guess
    return f"Look for it: {suggest(SearchRequest(_name_in(concept_id)))}"


def no_bundle_at_root(concept_id: str, packages: list[Bundle]) -> NoBundle:
    """The error for a plain id where only the packages have bundles."""
    advice = _guess(concept_id, packages)
    if not advice:
        addresses = [package.address(concept_id) for package in packages]
        advice = (
            f"Name one in the id ({first_few(addresses, _MOST_NAMED, ', ')}), "
            f"or create a bundle for the whole project: {okf_command('init')}"
        )
    return NoBundle(f"Only the packages have bundles here. {advice}")


def _guess(concept_id: str, bundles: list[Bundle]) -> str:
    """A question that names the concepts with this id, or else one with its last part."""
    same_id = [bundle.address(concept_id) for bundle in bundles if bundle.get(concept_id)]
    if same_id:
        return f"Did you mean {first_few(same_id, _MOST_NAMED, ' or ')}?"
    for bundle in bundles:
        for namesake in bundle.cache.ids_named(_name_in(concept_id)):
            if bundle.get(namesake):
                return f"Did you mean {bundle.address(namesake)}?"
    return ""


def _name_in(concept_id: str) -> str:
    return re.split("[/:]", concept_id)[-1]
