"""Cursor, Claude and Copilot rule files. One with globs becomes a constraint on those files."""

import posixpath
import re

from okf_memory.format.concept import as_list, as_text
from okf_memory.format.refs import ref_fault
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.sources.documents import whole

FOLDER = r"(?:^|/)\.(?:(?:cursor|claude)/rules|github/instructions)/"


def read(source: Source) -> Note:
    parts = re.split(FOLDER, source.path or source.file.replace("\\", "/"), maxsplit=1)
    base = parts[0] if source.path and len(parts) > 1 else ""
    name = posixpath.splitext(parts[1])[0] if len(parts) > 1 else source.stem
    name = name.removesuffix(".instructions").removesuffix("/RULE")
    note = whole(source, posixpath.join("rules", base, name), "Convention")
    # Cursor ignores the globs of a rule that always applies.
    globs = ["**"] if source.field("alwaysApply") == "true" else _globs(source)
    refs = tuple(ref for glob in globs if not ref_fault(ref := _ref(glob, base)))
    return note._replace(refs=refs, governance="constraint") if refs else note


def _globs(source: Source) -> list[str]:
    values = (source.fields.get(key) for key in ("globs", "paths", "applyTo"))
    listing = "\n".join(as_text(item) for value in values for item in as_list(value))
    # What did not parse as YAML still has its brackets, dashes and quotes.
    listing = re.sub(r"(?m)^\[([^\]]*)\]$|(?:^|\s)- ", lambda match: f"\n{match[1] or ''}", listing)
    items = (item.strip(" \"'") for item in re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", listing))
    return [item for item in items if item and not item.startswith("!")]


def _ref(glob: str, base: str) -> str:
    """As in .gitignore, a pattern with no slash matches at any depth."""
    anchored = "/" in glob.rstrip("/") or glob == "**"
    glob = glob.removeprefix("./").lstrip("/") if anchored else f"**/{glob}"
    return glob if glob.startswith(f"{base}/") else posixpath.join(base, glob)
