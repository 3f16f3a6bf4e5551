"""Paths and links that lead nowhere."""

import posixpath
import re
from collections.abc import Iterator

from okf_memory.agents_md.lint.findings import ERROR, WARNING, Finding
from okf_memory.agents_md.lint.passages import Passage
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.format.links import target_path

_PATH = r"(?:\./)?((?:[\w.][\w.@+-]*/)+(?:[\w.][\w.@+-]*)?|[A-Z][A-Z_]+\.md)(?::[\w:-]+|#\S+)?"
_SCRIPT = r"(?:^\s*(?:\$ )?\./|\b(?:bash|sh|node|python3?|tsx) (?:\./)?)([\w./-]+/[\w.-]+)(?=\s|$)"
_SOURCE_FILE = r"\w\.(?:mdx?|rst|py|[cm]?[jt]sx?|vue|go|rs|java|kt|rb|php|cs|swift|c|h|cpp|sh|sql)$"
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "tests", "scripts", "config", "packages", "pkg")
# A bare file name is often a kind of file, or another project's. Here it is surely this one's.
_SENT_TO = r"(?i)\b(?:see|read|follow|consult|refer to) `"
_STAND_IN = r"(?i)\.\.|(?<![a-z])(?:foo|bar|baz|x{3,}|xyz|y{4}|n{3,}|my|your|path/to)(?![a-z])"
# Such a sentence does not claim that the path is there. Its code spans are reduced to one backtick.
_NO_CLAIM = (
    r"(?i)\b(?:e\.g|examples?|branch(?:es)?|such as|removed|deleted|former(?:ly)?|renamed"
    r"|no longer|not exist|if (?:it exists|present)|generate[sd]|optional)\b"
    r"|\b(?:like|no|(?:re)?creat\w+|add|introduce|writes?|written to|outputs?)(?: an?| the| new)* `"
)


def dead_links(passages: list[Passage], tree: ProjectFiles) -> Iterator[Finding]:
    for passage in passages:
        for href in passage.links:
            path = target_path(tree.from_here("AGENTS.md"), href)
            if not path or path.startswith(("..", "~")) or tree.exists(path):
                continue
            if not tree.may_be_absent(path):
                message = f"The link to {path} leads nowhere. {_advice(path, tree)}"
                yield Finding("AGT-003", ERROR, passage.line_of(href), message)


def missing_paths(passages: list[Passage], tree: ProjectFiles) -> Iterator[Finding]:
    reported: set[str] = set()
    for passage in passages:
        for code in passage.code:
            whole = re.fullmatch(_PATH, code) if passage.kind != "shell" else None
            for path in [whole[1]] if whole else re.findall(_SCRIPT, code):
                if path in reported or any(path in href for href in passage.links):
                    continue
                prose = re.sub("`[^`]*`", "`", f"{passage.column}: {passage.sentence_with(code)}")
                is_claim = "/" in path or re.search(_SENT_TO, prose)
                if (
                    is_claim
                    and not re.search(_NO_CLAIM, prose)
                    and _is_missing(path.rstrip("/"), tree)
                ):
                    reported.add(path)
                    message = f"{path} does not exist. {_advice(path, tree)}"
                    yield Finding("AGT-002", WARNING, passage.line_of(code), message)


def _is_missing(path: str, tree: ProjectFiles) -> bool:
    if re.search(_STAND_IN, path):
        return False
    if tree.locate(path) or tree.ending_in(path):
        return False
    # Packages and their exports, branches and MIME types have slashes too.
    top = path.partition("/")[0]
    starts_here = top not in (".", ".git") and (top in _USUAL_FOLDERS or tree.locate(top))
    if not starts_here and not re.search(_SOURCE_FILE, path):
        return False
    is_import = any(posixpath.splitext(file)[0].endswith(path) for file in tree.files)
    return not is_import and not tree.may_be_absent(tree.from_here(path))


def _advice(path: str, tree: ProjectFiles) -> str:
    namesakes = tree.ending_in(posixpath.basename(path.rstrip("/")))
    return f"Is it {namesakes[0]}?" if len(namesakes) == 1 else "Correct it or remove it."
