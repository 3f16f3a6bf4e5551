"""What a concept cites in `sources`."""

import re

from okf_memory.format.concept import Concept, as_list, as_text

# As in git:1a2b3c4, or https://github.com/org/app/commit/1a2b3c4.
_CITED_COMMIT = r"(?:^|git:|commit[s:]?[/ ]?)([0-9a-f]{7,64})\b"


def commits_cited_by(concept: Concept) -> list[str]:
    """The ids, whole or short, of the commits among the concept's sources."""
    ids = []
    for source in as_list(concept.fields.get("sources")):
        if isinstance(source, dict):
            source = source.get("resource")
        ids += re.findall(_CITED_COMMIT, as_text(source))
    return ids
