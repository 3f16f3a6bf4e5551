"""Bounds on input, each far above real use. docs/security.md lists them."""

from okf_memory.errors import Refusal

CONCEPT_BYTES = 2 * 2**20
GENERATED_FILE_BYTES = 32 * 2**20
SOURCE_BYTES = 8 * 2**20  # a larger file is hashed and searched, but never held in memory
YAML_DEPTH = 32
YAML_NODES = 50_000
ID_DEPTH = 8
REF_CHARACTERS = 1_000
REF_EXPANSIONS = 64
QUERY_CHARACTERS = 10_000
MCP_LINE_BYTES = 16 * 2**20
BATCH_OPERATIONS = 500
SEARCH_HITS = 100
GRAPH_DEPTH = 64
GRAPH_EDGES = 100_000
LOCK_SECONDS = 60
CHECKS = 100  # of one rule
PATTERN_CHARACTERS = 2_000
PARSED_CHARACTERS = 4_000_000
SEARCH_SECONDS = 2  # for one pattern in one file, and as much again for each mebibyte
HOOK_SECONDS = 6  # for one pass of all the patterns over a change


def enforce(what: str, size: int, limit: int, advice: str) -> None:
    """Refuse a size that is over its limit. `what` opens the message, and `advice` ends it."""
    if size > limit:
        raise Refusal(f"{what} is {size:,}, over the limit of {limit:,}. {advice}")


def check_range(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise Refusal(f"The {what} is {value:,}. Give a number from {least} to {most:,}.")
