"""Writing the bundle as one HTML file that needs nothing else."""

import base64
import hashlib
import html
import json
import os
import re
from typing import Literal, TypedDict

from okf_memory.disk.durable import save_file
from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.times import format_time, now
from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.locations import OPENED_BUNDLES, display_path
from okf_memory.secrets.redaction import redact_data, values_in
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import PERSONAL_SCOPES, Memory
from okf_memory.viewer.origin import project_name, revision_of
from okf_memory.viewer.page_data import PageEntry, page_entries
from okf_memory.viewer.path_index import PathIndex, path_index
from okf_memory.viewer.templates import CONCEPT_SCRIPTS, GRAPH_SCRIPTS, read_template
from okf_memory.viewer.unchecked_rules import project_bundles, unchecked_rules
from okf_memory.viewer.word_index import WordIndex, word_index
from okf_memory.viewer.worktree_map import WorktreeMap, map_worktree

DEFAULT_NAME = "okf-view.html"
_MOST_FOUND_VALUES = 200  # each takes a pass over the page
# How the template begins, in this format and in any later one.
_OWN_START = b'<!doctype html><meta name="generator" content="okf-memory view '
_SEARCH_SCRIPTS = (
    "vendor/minisearch.min.js",
    "vendor/snowball.min.js",
    "terms.js",
    "ranking.js",
    "paths.js",
    "pasted_paths.js",
    "search.js",
)
# They are joined into one script, so each sees the names of the others.
_SCRIPTS = (
    *_SEARCH_SCRIPTS,
    *CONCEPT_SCRIPTS,
    "folder_page.js",
    "overview.js",
    *GRAPH_SCRIPTS,
    "list.js",
    "reader.js",
    "navigation.js",
    "theme.js",
    "app.js",
)
# "{{title}}" in the template
_PLACEHOLDER = r"\{\{(?P<name>\w+)\}\}"
_OWNER_ONLY_MODE = 0o600
_USUAL_MODE = 0o666


class _PageData(TypedDict):
    """The JSON inside the page, which its scripts display."""

    name: str  # of the repository
    made: str  # a timestamp
    revision: str
    untyped: int  # how many Markdown files are left out, as they are no concepts
    scopes: list[str]
    concepts: list[PageEntry]
    word_index: WordIndex
    path_index: PathIndex
    worktree: WorktreeMap
    unchecked: list[str]  # where there are rules that the page cannot match to a path


class WrittenPage(TypedDict):
    status: Literal["success"]
    path: str
    concept_count: int
    needs_review: int
    scopes: list[str]
    private: bool  # it holds personal concepts
    bytes: int


def write_view(memory: Memory, out: str, scope: str = "project") -> WrittenPage:
    """Write the concepts of `scope` as a page in the file `out`, and say what was written."""
    path = os.path.join(memory.start, out)
    _refuse_unusable_path(path)
    data = _gather_data(memory, scope)
    content = _fill_template(data)
    is_private = any(name in PERSONAL_SCOPES for name in data["scopes"])
    _refuse_unusable_path(path)  # again, as rendering takes a while
    save_file(path, content, _OWNER_ONLY_MODE if is_private else _USUAL_MODE)
    if is_private or out == DEFAULT_NAME:
        hide_from_git(os.path.dirname(path), os.path.basename(path))
    to_review = [entry for entry in data["concepts"] if entry["review"]]
    return {
        "status": "success",
        "path": display_path(os.path.normpath(path)),
        "concept_count": len(data["concepts"]),
        "needs_review": len(to_review),
        "scopes": data["scopes"],
        "private": is_private,
        "bytes": len(content),
    }


def _gather_data(memory: Memory, scope: str) -> _PageData:
    named = [bundle for word in scope.split(",") for bundle in memory.bundles(word.strip())]
    bundles = list(dict.fromkeys(named))
    entries, known = redacted_entries({bundle: bundle.concepts() for bundle in bundles})
    words = word_index(bundles, entries, known)
    paths = path_index(bundles, entries, known)
    name = redact_data(project_name(memory), known=known)
    revision = redact_data(revision_of(memory.root), known=known)
    scopes = redact_data(list(dict.fromkeys(each.scope for each in bundles)), known=known)
    # Last, as what is cleared of secrets in the bundles that this opens must stay hidden.
    readable = project_bundles(memory)
    return {
        "name": name,
        "made": format_time(now()),
        "revision": revision,
        "untyped": sum(len(bundle.untyped_files()) for bundle in bundles),
        "scopes": scopes,
        "concepts": entries,
        "word_index": words,
        "path_index": paths,
        "worktree": map_worktree(bundles + readable, known),
        "unchecked": redact_data(unchecked_rules(memory, readable, bundles, entries), known=known),
    }


def redacted_entries(
    concepts: dict[Bundle, list[Concept]], opened: str | None = None
) -> tuple[list[PageEntry], list[str]]:
    """An entry for each of the concepts, and the secrets that were left out of them."""
    # A concept is redacted as it is read, but another may repeat its secret with no name near it.
    known: list[str] = []
    for bundle in concepts:
        known += bundle.cache.secret_values()
        known += values_in(read_text(bundle.path, "log.md"), [bundle.path])
    known = sorted(set(known), key=len, reverse=True)
    entries = []
    for bundle in concepts:
        entries += page_entries(bundle, concepts[bundle], known, opened)
    return _redacted(entries, known)


def _redacted(entries: list[PageEntry], known: list[str]) -> tuple[list[PageEntry], list[str]]:
    """The entries without the `known` secrets or any that one gives away, and all those secrets."""
    # One at a time, most entries can be seen at a glance to have no secret.
    redacted = [redact_data(entry, known=known) for entry in entries]
    found: list[str] = []
    for entry, clean in zip(entries, redacted, strict=True):
        if clean is not entry:
            found += values_in(entry, OPENED_BUNDLES)
    if not found:
        return redacted, known
    found = list(dict.fromkeys(found))[:_MOST_FOUND_VALUES]
    values = known + found + [html.escape(value, quote=False) for value in found]
    return [redact_data(entry, known=values) for entry in entries], values


def _fill_template(data: _PageData) -> bytes:
    script = "\n".join(read_template(name) for name in _SCRIPTS)
    style = read_template("style.css")
    data_json = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    parts = {
        "title": html.escape(data["name"]),
        "script": script,
        "style": style,
        "script_hash": _security_policy_hash(script),
        "style_hash": _security_policy_hash(style),
        # With no "<" in it, no text can close the element that holds the data.
        "data": data_json.replace("<", "\\u003c"),
    }
    page = re.sub(_PLACEHOLDER, lambda match: parts[match["name"]], read_template("page.html"))
    return page.encode(errors="replace")


def _security_policy_hash(text: str) -> str:
    """The hash by which the page's content security policy allows a script or a style."""
    digest = hashlib.sha256(text.encode()).digest()
    return base64.b64encode(digest).decode()


def _refuse_unusable_path(path: str) -> None:
    """Refuse a path in no folder, or one that holds anything but an earlier page."""
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        raise Refusal(f"There is no folder {display_path(folder)}. Make it first.")
    if os.path.lexists(path) and not _is_own_page(path):
        raise Refusal(
            f"{display_path(path)} exists and is not a page that okf view wrote, "
            "so it was left alone. Name another file with --out."
        )


def _is_own_page(path: str) -> bool:
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_OWN_START)) == _OWN_START
