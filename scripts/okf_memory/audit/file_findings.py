"""Findings that need a file's raw text, and those on files that are not concepts.

A "§" in a message is a section of the OKF specification.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterator

from okf_memory import limits
from okf_memory.audit import rules
from okf_memory.audit.field_findings import slip_findings
from okf_memory.disk.files import read_bytes
from okf_memory.errors import Refusal
from okf_memory.findings import Finding
from okf_memory.format.conflicts import first_conflict
from okf_memory.format.frontmatter_block import opens_with_fence
from okf_memory.format.text import (
    BOM,
    LONE_RETURNS,
    NOT_UTF8,
    decode_utf8,
    has_lone_returns,
    line_number,
)
from okf_memory.locations import okf_command
from okf_memory.secrets.copies import secrets_and_copies
from okf_memory.secrets.finding import names_with_secrets
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import conflicted_tables

# A second-level heading that is anything but a date such as "## 2026-03-01".
_UNDATED_HEADING = r"(?m)^##[ \xa0]++(?!\d{4}-\d\d-\d\d\s*$)"
# File names such as README.md and LICENSE.md.
_NOT_MEANT_AS_CONCEPT = r"(?i)(readme|agents|claude|license|contributing|changelog)\b.*"
# Where the cache keeps the hashes of the concepts in whose text nothing was found.
_CLEAN_HASHES_KEY = "clean texts"


def file_findings(bundle: Bundle, version: str) -> Iterator[Finding]:
    """The findings on the bundle's files. `version` is the OKF version that it declares, if any."""
    for path, reason in bundle.files.skipped.items():
        yield Finding(rules.SKIPPED, f"skipped: it {reason}", path or ".")
    for path, reason in bundle.ledger.unreadable.items():
        yield Finding(rules.BAD_ENTRY, f"skipped: {reason}", path, fix="restore it from git")
    for path in conflicted_tables(bundle.path):
        fix = f"run {okf_command('index')}"
        yield Finding(rules.CONFLICT, "has a merge conflict", path, fix=fix)
    for other in bundle.untyped_files():
        yield from slip_findings(other)
        if other.ending:
            yield _not_a_concept(other.path, version)
    for path, kind in names_with_secrets(bundle.files.fingerprints, bundle.path).items():
        yield Finding(rules.SECRET, f"has {kind} in its name", path, fix="revoke it, and rename it")
    yield from _findings_in_all_texts(bundle)


def _not_a_concept(path: str, version: str) -> Finding:
    """The finding on a Markdown file with no `type`. From OKF 0.3 on, that is no error."""
    if version >= "0.3" or re.fullmatch(_NOT_MEANT_AS_CONCEPT, posixpath.basename(path)):
        rule = rules.SKIPPED
    else:
        rule = rules.NO_TYPE
    message = "not a concept: it has no frontmatter with a `type` (§4.1)"
    return Finding(rule, message, path, line=1, fix="add one, or move the file out of the bundle")


def _findings_in_all_texts(bundle: Bundle) -> Iterator[Finding]:
    """The findings on each file's text. A concept in which none was found is not read again."""
    cache = bundle.cache
    hash_by_path = cache.hashes_by_path()
    clean_before = set(cache.memo.get(_CLEAN_HASHES_KEY) or ())
    clean_now = clean_before & set(hash_by_path.values())
    for path in sorted([*bundle.files.fingerprints, *bundle.files.reserved]):
        if hash_by_path.get(path) in clean_now:
            continue
        if not path.endswith(".md") and bundle.get(path) is None:
            continue  # Such as notes.markdown, which is no part of the bundle.
        try:
            data = read_bytes(bundle.path, path) or b""
        except Refusal as refusal:
            yield Finding(rules.UNREADABLE, str(refusal), path)
            continue
        except OSError:
            continue
        findings = list(_findings_in_text(bundle, path, data))
        yield from findings
        # A value that is cleared today may not be tomorrow.
        if path in hash_by_path and not findings and not cache.has_secret(path):
            clean_now.add(hashlib.sha256(data).hexdigest())
    if clean_now != clean_before:
        cache.memo.put(_CLEAN_HASHES_KEY, sorted(clean_now))


def _findings_in_text(bundle: Bundle, path: str, data: bytes) -> Iterator[Finding]:
    is_index_or_log = path not in bundle.files.fingerprints
    text, undecodable_line = decode_utf8(data.removeprefix(BOM.encode()))
    is_cached_whole = not is_index_or_log and len(data) <= limits.CONCEPT_BYTES
    secrets = []
    if not is_cached_whole or bundle.cache.has_secret(path):
        secrets = secrets_and_copies(text, bundle.path)
    for secret in secrets:
        yield Finding(
            rules.SECRET,
            f"holds {secret.kind}",
            path,
            secret.line,
            fix=f"revoke it, and write where it is kept; if it is none, run {okf_command('allow')}",
            subject=str(secret.line),
        )
    conflict_offset = first_conflict(text)
    if conflict_offset is not None:
        fix = "resolve it"
        if is_index_or_log:
            fix = f"run {okf_command('index')}"
        line = line_number(text, conflict_offset)
        yield Finding(rules.CONFLICT, "has a merge conflict", path, line, fix)
    # In a concept, the parser has already noticed a bad encoding.
    if is_index_or_log:
        if has_lone_returns(data):
            yield Finding(rules.UNREADABLE, LONE_RETURNS, path, line=1)
        if undecodable_line:
            yield Finding(rules.UNREADABLE, NOT_UTF8, path, undecodable_line)
        yield from _index_or_log_shape_findings(path, text)


def _index_or_log_shape_findings(path: str, text: str) -> Iterator[Finding]:
    if opens_with_fence(text) and path != "index.md":
        message = "only the root index may have frontmatter (§8)"
        yield Finding(rules.RESERVED_SHAPE, message, path, line=1)
    if path.endswith("log.md"):
        heading = re.search(_UNDATED_HEADING, text)
        if heading:
            message = "log headings should be YYYY-MM-DD (§9)"
            yield Finding(rules.RESERVED_SHAPE, message, path, line_number(text, heading.start()))
