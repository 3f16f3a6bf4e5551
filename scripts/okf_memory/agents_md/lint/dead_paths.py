"""Paths and links that lead nowhere."""

import posixpath
import re
from collections.abc import Iterator

from okf_memory.agents_md.agents_file import AGENTS_MD
from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.findings import Finding
from okf_memory.format.links import target_path

# A code span that is just a path: `src/a.py`, `./src/`, `HACKING.md`, `src/a.py:12`, `a/b.md#part`.
_PATH = (
    r"(?:\./)?"
    r"(?P<path>(?:[\w.][\w.@+-]*/)+(?:[\w.][\w.@+-]*)?|[A-Z][A-Z_]+\.md)"
    r"(?::[\w:-]+|#\S+)?"
)
# The script that a command runs, as in `./scripts/setup.sh --all` or `python tools/gen.py`.
_SCRIPT = r"(?:^\s*(?:\$ )?\./|\b(?:bash|sh|node|python3?|tsx) (?:\./)?)([\w./-]+/[\w.-]+)(?=\s|$)"
_SOURCE_FILE = r"\w\.(?:mdx?|rst|py|[cm]?[jt]sx?|vue|go|rs|java|kt|rb|php|cs|swift|c|h|cpp|sh|sql)$"
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "tests", "scripts", "config", "packages", "pkg")
# A part that shows a path to be made up, as in src/foo.py or path/to/file.
_PLACEHOLDER = r"(?i)\.\.|(?<![a-z])(?:foo|bar|baz|x{3,}|xyz|y{4}|n{3,}|my|your|path/to)(?![a-z])"

# The next two are sought in a sentence whose code spans are each reduced to one backtick.
# Words that send the reader to a file.
_SENDS_READER_TO = r"(?i)\b(?:see|read|follow|consult|refer to) `"
# Words by which a path is an example, a branch, gone, optional or yet to be made.
_DISCLAIMER = (
    r"(?i)\b(?:e\.g|examples?|branch(?:es)?|such as|removed|deleted|former(?:ly)?|renamed"
    r"|no longer|not exist|if (?:it exists|present)|generate[sd]|optional)\b"
    r"|\b(?:like|no|(?:re)?creat\w+|add|introduce|writes?|written to|outputs?)(?: an?| the| new)* `"
)


def dead_link_findings(passages: list[Passage], project: ProjectFiles) -> Iterator[Finding]:
    """A finding on each Markdown link to a file that the repository should have, and lacks."""
    agents_path = project.from_here(AGENTS_MD)
    for passage in passages:
        for href in passage.links:
            path = target_path(agents_path, href)
            if not path or path.startswith(("..", "~")):
                continue  # It leads out of the repository.
            if not project.exists(path) and not project.may_be_absent(path):
                message = f"The link to {path} leads nowhere. {_advice_on(path, project)}"
                yield Finding(rule_table.DEAD_LINK, message, line=passage.line_of(href))


def missing_path_findings(passages: list[Passage], project: ProjectFiles) -> Iterator[Finding]:
    """A finding on the first mention of each path that is said to be there, and is not."""
    reported_paths: set[str] = set()
    for passage in passages:
        for code, path in _paths_in(passage):
            if path in reported_paths or not _claims_to_exist(passage, code, path):
                continue
            if _is_missing(path.rstrip("/"), project):
                reported_paths.add(path)
                message = f"{path} does not exist. {_advice_on(path, project)}"
                yield Finding(rule_table.MISSING_PATH, message, line=passage.line_of(code))


def _paths_in(passage: Passage) -> Iterator[tuple[str, str]]:
    """Each piece of code that names a path, with that path."""
    for code in passage.code:
        whole = re.fullmatch(_PATH, code)
        if whole and passage.kind != "shell":
            paths = [whole["path"]]
        else:
            paths = re.findall(_SCRIPT, code)
        for path in paths:
            # A path that is also linked to is left to the rule for links.
            if not any(path in href for href in passage.links):
                yield code, path


def _claims_to_exist(passage: Passage, code: str, path: str) -> bool:
    """Whether the sentence around `code` speaks of `path` as something that this project has."""
    sentence = f"{passage.column}: {passage.sentence_with(code)}"
    prose = re.sub(CODE_SPAN, "`", sentence)
    # A bare file name is often a kind of file, or another project's, unless one is sent to it.
    if "/" not in path and not re.search(_SENDS_READER_TO, prose):
        return False
    return not re.search(_DISCLAIMER, prose)


def _is_missing(path: str, project: ProjectFiles) -> bool:
    """Whether `path` surely means a file or folder of the project, and there is none."""
    if re.search(_PLACEHOLDER, path):
        return False
    if project.locate(path) or project.ending_in(path):
        return False
    # Packages and their exports, branches and MIME types have slashes too.
    if not _starts_in_project(path, project) and not re.search(_SOURCE_FILE, path):
        return False
    if _is_file_without_extension(path, project):
        return False
    return not project.may_be_absent(project.from_here(path))


def _starts_in_project(path: str, project: ProjectFiles) -> bool:
    top_folder, _, _ = path.partition("/")
    if top_folder in (".", ".git"):
        return False
    return top_folder in _USUAL_FOLDERS or project.locate(top_folder) is not None


def _is_file_without_extension(path: str, project: ProjectFiles) -> bool:
    """Whether `path` names a file as an import does: lib/auth for lib/auth.ts."""
    for file in project.files:
        stem, _extension = posixpath.splitext(file)
        if stem.endswith(path):
            return True
    return False


def _advice_on(path: str, project: ProjectFiles) -> str:
    namesakes = project.ending_in(posixpath.basename(path.rstrip("/")))
    if len(namesakes) == 1:
        return f"Is it {namesakes[0]}?"
    return "Correct it or remove it."
