"""Which concepts are orphans when they have no links."""

from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.sources import commits_cited_by


def needs_links(concept: Concept) -> bool:
    """False for one bound to code, a check or a commit, and for a glossary, which bears on all."""
    is_bound = bool(concept.refs or concept.fields.get(CHECKS_KEY) or commits_cited_by(concept))
    return not is_bound and concept.type.lower() != "glossary"
