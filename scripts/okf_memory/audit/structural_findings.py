"""The findings that `validate` and `check` share: on files, fields, links and indexes."""

from collections.abc import Iterator

from okf_memory.audit.check_findings import bad_check_findings
from okf_memory.audit.field_findings import field_findings
from okf_memory.audit.file_findings import file_findings
from okf_memory.audit.index_findings import index_findings
from okf_memory.audit.link_findings import link_findings
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import declared_version


def structural_findings(
    bundle: Bundle, concepts: list[Concept], *, with_index_drift: bool
) -> Iterator[Finding]:
    """Every fault that can be seen in the bundle alone, without reading the code."""
    version = declared_version(bundle.path) or ""
    yield from file_findings(bundle, version)
    bodies = bundle.cache.bodies()
    for concept in concepts:
        yield from field_findings(concept, bodies.get(concept.id, ""), version)
    yield from bad_check_findings(bundle, concepts)
    yield from link_findings(bundle, concepts)
    yield from index_findings(bundle, concepts, with_drift=with_index_drift)
