"""Which concepts are orphans when they have no links."""

from okf_memory.format.concept import CHECKS_KEY, Concept


def needs_links(concept: Concept) -> bool:
    """False for one that code or a check leads to, and for a glossary, which bears on them all."""
    is_bound = bool(concept.refs or concept.fields.get(CHECKS_KEY))
    return not is_bound and concept.type.lower() != "glossary"
