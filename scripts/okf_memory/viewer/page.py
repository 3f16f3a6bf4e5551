"""The bundle as one HTML file that needs nothing else."""

import base64
import hashlib
import html
import json
import os
import re
from pathlib import Path
from typing import Any

from okf_memory.disk.files import replace_file
from okf_memory.errors import Refusal
from okf_memory.format.times import format_time, now
from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.locations import display_path, pack_folder
from okf_memory.store.memory import Memory
from okf_memory.viewer.page_data import page_entries

DEFAULT_NAME = "okf-view.html"
# How the template begins, in this format and in any later one.
_OWN_START = b'<!doctype html><meta name="generator" content="okf-memory view '
_SCRIPTS = ("vendor/d3-force.min.js", "model.js", "graph.js", "reader.js", "app.js")


def write_view(memory: Memory, out: str, scope: str = "project") -> dict[str, Any]:
    path = os.path.join(memory.start, out)
    _refuse_to_overwrite(path)
    bundles = memory.bundles(scope)
    concepts = [entry for bundle in bundles for entry in page_entries(bundle)]
    scopes = [bundle.scope for bundle in bundles]
    name = os.path.basename(memory.root)
    content = _page(
        {"name": name, "made": format_time(now()), "scopes": scopes, "concepts": concepts}
    )
    is_private = bool({"user", "local"} & {*scopes})
    _refuse_to_overwrite(path)  # again, as rendering takes a while
    replace_file(path, content, 0o600 if is_private else 0o666)
    if is_private or out == DEFAULT_NAME:
        hide_from_git(*os.path.split(path))
    return {
        "status": "success",
        "path": display_path(os.path.normpath(path)),
        "concept_count": len(concepts),
        "needs_review": sum(bool(entry["review"]) for entry in concepts),
        "scopes": scopes,
        "private": is_private,
        "bytes": len(content),
    }


def _page(data: dict[str, Any]) -> bytes:
    def read(name: str) -> str:
        return Path(pack_folder(), "templates", "view", name).read_text(encoding="utf-8")

    script, style = "\n".join(map(read, _SCRIPTS)), read("style.css")
    parts = {
        "title": html.escape(data["name"]),
        "script": script,
        "style": style,
        "script_hash": _digest(script),
        "style_hash": _digest(style),
        # With no "<" in it, no text can close the element that holds the data.
        "data": json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    }
    page = re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], read("page.html"))
    return page.encode(errors="replace")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _refuse_to_overwrite(path: str) -> None:
    if not os.path.isdir(os.path.dirname(path)):
        raise Refusal(f"There is no folder {display_path(os.path.dirname(path))}. Make it first.")
    if not os.path.lexists(path):
        return
    if os.path.isfile(path) and not os.path.islink(path):
        with open(path, "rb") as file:
            if file.read(len(_OWN_START)) == _OWN_START:
                return
    raise Refusal(
        f"{display_path(path)} exists and is not a page that okf view wrote, so it was left alone. "
        "Name another file with --out."
    )
