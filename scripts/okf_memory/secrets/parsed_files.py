"""Reading a concept that the cache lacks, such as a version in git, as the cache would give it."""

from okf_memory.format.concept import Concept
from okf_memory.format.parse import parse_file
from okf_memory.secrets.redaction import redact_parsed


def parse_redacted(path: str, content: bytes, bundle: str) -> tuple[Concept, str]:
    """The concept and its body, without the secrets that any part of the file gives away.

    `path` is the file's in the bundle, and `bundle` is the bundle's folder on disk.
    """
    concept, body = parse_file(path, content)
    return redact_parsed(concept, body, content.decode(errors="replace"), bundle)
