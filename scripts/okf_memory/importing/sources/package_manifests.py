"""Package manifests: what each package is, how it is run and what it needs."""

import json
import posixpath
import re
import tomllib
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.concept import as_text
from okf_memory.format.text import one_line
from okf_memory.importing.notes import Note, Source, fenced

_NAMES = (
    r"package\.json|composer\.json|deno\.json|pyproject\.toml|Cargo\.toml|go\.mod|setup\.(py|cfg)"
    r"|requirements\.txt|Gemfile|pom\.xml|build\.gradle(\.kts)?|build\.sbt|mix\.exs|pubspec\.yaml"
    r"|Package\.swift|CMakeLists\.txt|.+\.(csproj|gemspec|cabal)"
)
_NOT_OURS = r"(?i)(^|/)(\.[^/]+|_*tests?_*|testdata|_*fixtures_*|examples?|vendor|third_party)/"
_QUOTED_LINES = 60


def is_manifest(path: str) -> bool:
    """Whether `path`, from the root, is a manifest of the project or one of its packages."""
    is_near = path.count("/") <= 2 and not re.search(_NOT_OURS, path)
    return is_near and bool(re.fullmatch(_NAMES, posixpath.basename(path)))


def read(source: Source) -> Note:
    path = source.path or source.name
    facts = _facts(source, path)
    name = one_line(as_text(facts.get("name")))
    description = one_line(as_text(facts.get("description")))
    parts = [description]
    for title, keys in (("Commands", ("scripts", "tasks")), ("Needs", ("dependencies", "require"))):
        listed: Any = next((facts[key] for key in keys if facts.get(key)), [])
        if isinstance(listed, dict):
            listed = [f"{key}: {as_text(value)}" for key, value in listed.items()]
        if listed and isinstance(listed, list):
            parts.append(f"## {title}\n\n" + fenced("\n".join(map(as_text, listed))))
    if not any(parts):
        lines = source.body.strip("\n").split("\n")
        parts = [fenced("\n".join(lines[:_QUOTED_LINES]))]
        if len(lines) > _QUOTED_LINES:
            parts.append("The rest is in the file.")
    return Note(
        source,
        f"project/packages/{path.replace('/', '-')}",
        "Package",
        f"{name} ({path})" if name else path,
        description or f"What {path} declares.",
        "\n\n".join(filter(None, parts)),
        refs=(source.path,) if source.path else (),
    )


def _facts(source: Source, path: str) -> dict[str, Any]:
    if not path.endswith((".json", ".toml")):
        return {}
    try:
        data = json.loads(source.body) if path.endswith(".json") else tomllib.loads(source.body)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} does not parse ({error}). Mend it.") from None
    facts: dict[str, Any] = {}
    for keys in ((), ("tool", "poetry"), ("workspace",), ("package",), ("project",)):
        table = data
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        facts |= table if isinstance(table, dict) else {}
    # Cargo writes an inherited value as a table.
    inherited = [key for key in ("name", "description") if isinstance(facts.get(key), dict)]
    return {key: value for key, value in facts.items() if key not in inherited}
