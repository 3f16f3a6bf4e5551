"""Reading a package manifest: what the package is, how it is run and what it needs."""

import json
import posixpath
import re
import tomllib
from typing import Any, NamedTuple

from okf_memory.codebase.path_kinds import may_be_in_own_package
from okf_memory.errors import Refusal
from okf_memory.format.concept import as_text
from okf_memory.format.text import one_line
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source, code_block

_MANIFEST_NAME = (
    r"package\.json|composer\.json|deno\.json|pyproject\.toml|Cargo\.toml|go\.mod|setup\.(py|cfg)"
    r"|requirements\.txt|Gemfile|pom\.xml|build\.gradle(\.kts)?|build\.sbt|mix\.exs|pubspec\.yaml"
    r"|Package\.swift|CMakeLists\.txt|.+\.(csproj|gemspec|cabal)"
)
_MOST_FOLDERS_DEEP = 2
_MOST_QUOTED_LINES = 60
# The keys that lead to each table which may describe the package. A later table wins.
_TABLES = ((), ("tool", "poetry"), ("workspace",), ("package",), ("project",))


class _Package(NamedTuple):
    """What a manifest says. Anything that it does not say is empty."""

    name: str
    description: str
    commands: list[str]
    needs: list[str]


def is_manifest(path: str) -> bool:
    """Whether `path`, from the root, is a manifest of the project or one of its packages."""
    if path.count("/") > _MOST_FOLDERS_DEEP or not may_be_in_own_package(path):
        return False
    return bool(re.fullmatch(_MANIFEST_NAME, posixpath.basename(path)))


def read(source: Source) -> Note:
    """A note that sums the manifest up, or that quotes it if no facts can be read from it."""
    path = source.path or source.name
    package = _read_package(source.body, path)
    title = path
    if package.name:
        title = f"{package.name} ({path})"
    return Note(
        source=source,
        id=f"project/packages/{path.replace('/', '-')}",
        type="Package",
        title=title,
        description=package.description or f"What {path} declares.",
        body=_describe_package(package) or _quote_opening(source.body),
        refs=(source.path,) if source.path else (),
    )


def _describe_package(package: _Package) -> str:
    paragraphs = []
    if package.description:
        paragraphs.append(package.description)
    if package.commands:
        paragraphs += ["## Commands", code_block("\n".join(package.commands))]
    if package.needs:
        paragraphs += ["## Needs", code_block("\n".join(package.needs))]
    return "\n\n".join(paragraphs)


def _quote_opening(text: str) -> str:
    lines = text.strip("\n").split("\n")
    quotation = code_block("\n".join(lines[:_MOST_QUOTED_LINES]))
    if len(lines) > _MOST_QUOTED_LINES:
        return f"{quotation}\n\nThe rest is in the file."
    return quotation


def _read_package(text: str, path: str) -> _Package:
    manifest = _parse_manifest(text, path)
    facts: dict[str, Any] = {}
    for keys in _TABLES:
        table = _value_at(manifest, keys)
        if isinstance(table, dict):
            facts.update(table)
    return _Package(
        name=_own_text(facts.get("name")),
        description=_own_text(facts.get("description")),
        commands=_as_lines(facts.get("scripts") or facts.get("tasks")),
        needs=_as_lines(facts.get("dependencies") or facts.get("require")),
    )


def _parse_manifest(text: str, path: str) -> object:
    """The data in a JSON or TOML manifest, or None for any other."""
    try:
        if path.endswith(".json"):
            return json.loads(text)
        if path.endswith(".toml"):
            return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} does not parse ({error}). Mend it.") from None
    return None


def _value_at(data: object, keys: tuple[str, ...]) -> object:
    """The value that `keys` lead to through nested tables, or None."""
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def _own_text(value: object) -> str:
    """`value` as one line, or "" if it is a table, which is how Cargo writes an inherited one."""
    if isinstance(value, dict):
        return ""
    return one_line(as_text(value))


def _as_lines(value: object) -> list[str]:
    """A line for each item of a table or list."""
    if isinstance(value, dict):
        return [f"{key}: {as_text(item)}" for key, item in value.items()]
    if isinstance(value, list):
        return [as_text(item) for item in value]
    return []
