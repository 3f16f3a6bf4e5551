"""Whether each file is what the OKF specification asks for."""

import hashlib
import posixpath
import re
from collections.abc import Iterator

from okf_memory.audit.findings import Finding
from okf_memory.disk.files import read_bytes
from okf_memory.errors import Refusal
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import STATUSES, TIERS, Concept, as_list, as_text
from okf_memory.format.conflicts import first_conflict
from okf_memory.format.refs import ref_fault
from okf_memory.format.text import (
    BOM,
    LONE_RETURNS,
    NOT_UTF8,
    decode_utf8,
    has_lone_returns,
    line_number,
)
from okf_memory.format.times import parse_time
from okf_memory.format.trust import is_actor, verifications
from okf_memory.governance.secrets import find_secrets
from okf_memory.locations import okf_command
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import conflicted_tables

_Flaw = tuple[str, str, str]  # a rule, a message and a fix
_UNDATED_HEADING = r"(?m)^## (?!\d{4}-\d\d-\d\d\s*$)"
_NOT_MEANT_AS_CONCEPT = r"(?i)(readme|agents|claude|license|contributing|changelog)\b.*"


def file_findings(bundle: Bundle, version: str | None) -> Iterator[Finding]:
    """Findings that need a file's raw text, and those on files that are not concepts."""
    for path, reason in bundle.files.skipped.items():
        yield Finding("skipped", path or ".", 0, f"skipped: it {reason}")
    for path, reason in bundle.ledger.unreadable.items():
        yield Finding("bad-entry", path, 0, f"skipped: {reason}", "restore it from git")
    for path in conflicted_tables(bundle.path):
        yield Finding("conflict", path, 0, "has a merge conflict", f"run {okf_command('index')}")
    for other in bundle.other_files():
        stray = re.fullmatch(_NOT_MEANT_AS_CONCEPT, posixpath.basename(other.path))
        rule = "skipped" if stray or (version or "") >= "0.3" else "no-type"
        message = "not a concept: it has no frontmatter with a `type` (§4.1)"
        yield Finding(rule, other.path, 1, message, "add one, or move the file out of the bundle")
    yield from _unless_known_clean(bundle)


def _unless_known_clean(bundle: Bundle) -> Iterator[Finding]:
    """The findings on each file's text. A concept in which none was found is not read again."""
    cache = bundle.cache
    hashes, known = cache.hashes_by_path(), set(cache.database.get("clean texts") or ())
    clean = known & set(hashes.values())
    for path in sorted([*bundle.files.fingerprints, *bundle.files.reserved]):
        if hashes.get(path) in clean:
            continue
        try:
            data = read_bytes(bundle.path, path) or b""
        except Refusal as refusal:
            yield Finding("unreadable", path, 0, str(refusal))
        except OSError:
            continue
        else:
            yield from (found := list(_text_findings(bundle, path, data)))
            if path in hashes and not found:
                clean.add(hashlib.sha256(data).hexdigest())
    if clean != known:
        cache.database.put("clean texts", sorted(clean))


def _text_findings(bundle: Bundle, path: str, data: bytes) -> Iterator[Finding]:
    is_reserved = path not in bundle.files.fingerprints
    text, bad_line = decode_utf8(data.removeprefix(BOM.encode()))
    for secret in find_secrets(text):
        fix = "revoke it, and write where it is kept instead"
        yield Finding("secret", path, secret.line, f"holds {secret.kind}", fix, str(secret.line))
    if (offset := first_conflict(text)) is not None:
        fix = f"run {okf_command('index')}" if is_reserved else "resolve it"
        yield Finding("conflict", path, line_number(text, offset), "has a merge conflict", fix)
    if not is_reserved:
        return
    if has_lone_returns(data):
        yield Finding("unreadable", path, 1, LONE_RETURNS)
    if bad_line:
        yield Finding("unreadable", path, bad_line, NOT_UTF8)
    if text.startswith("---") and path != "index.md":
        yield Finding("reserved-shape", path, 1, "only the root index may have frontmatter (§8)")
    if path.endswith("log.md") and (heading := re.search(_UNDATED_HEADING, text)):
        line = line_number(text, heading.start())
        yield Finding("reserved-shape", path, line, "log headings should be YYYY-MM-DD (§9)")


def field_findings(concept: Concept, body: str, version: str | None) -> Iterator[Finding]:
    if concept.problem:
        yield Finding("unreadable", concept.path, *concept.problem)
        return
    if concept.cut_short:
        yield Finding("cut-short", concept.path, *concept.cut_short)
    since_0_2 = _flaws_since_0_2(concept, body) if (version or "") >= "0.2" else ()
    for rule, message, fix in (*_flaws(concept), *since_0_2, *_odd_values(concept)):
        yield Finding(rule, concept.path, 0, message, fix, message)


def _flaws(concept: Concept) -> Iterator[_Flaw]:
    if not concept.type:
        yield "no-type", "has no `type` (§4.1)", "add one"
    if concept.text("title").isspace():
        yield "no-type", "has a blank title", "write one or remove the key"
    for ref in concept.refs:
        if fault := ref_fault(ref):
            yield "bad-ref", f"the ref {ref[:80]!r} {fault}", ""
    if concept.text("governance").strip().lower() not in ("", *TIERS):
        yield "bad-tier", "has an unknown governance", f"use {', '.join(TIERS)}"


def _flaws_since_0_2(concept: Concept, body: str) -> Iterator[_Flaw]:
    fields = concept.fields
    if "timestamp" in fields and not concept.generated:
        yield (
            "legacy",
            "has `timestamp`, now `generated` (§13.1)",
            f"run {okf_command('check', '--fix')}",
        )
    if "# Citations" in body and re.search(r"(?m)^# Citations\s*$", without_code_blocks(body)):
        yield "legacy", "has `# Citations` (§13.1)", "move them to `sources`"
    if concept.status not in STATUSES:
        yield "bad-field", f"has the status {concept.status!r} (§5.4)", f"use {', '.join(STATUSES)}"
    if fields.get("generated") and not concept.generated.get("by"):
        yield "bad-field", "`generated` has no `by` (§5.2)", ""
    sources = as_list(fields.get("sources"))
    if not all(isinstance(source, dict) and source.get("resource") for source in sources):
        yield "bad-field", "a source has no `resource` (§5.1)", ""


def _odd_values(concept: Concept) -> Iterator[_Flaw]:
    stamps = [concept.generated, *verifications(concept)]
    for time in [concept.fields.get("stale_after"), *(stamp.get("at") for stamp in stamps)]:
        if time and not parse_time(time):
            yield "odd-value", f"{as_text(time)!r} is not an ISO 8601 time (§5)", ""
    for actor in (as_text(stamp.get("by")) for stamp in stamps):
        if actor and not is_actor(actor):
            yield "odd-value", f"{actor!r} is not producer/version or scheme:id (§7)", ""
    if concept.fields.get("superseded_by") and not concept.deprecated:
        yield "odd-value", "has `superseded_by` but is not deprecated", ""
