"""Paths and links that lead nowhere."""

import posixpath
import re
from collections.abc import Iterator

from okf_memory.agents_md.agents_file import AGENTS_MD
from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.passages import Passage
from okf_memory.agents_md.lint.path_claims import claims_to_exist, gives_as_place, sends_reader_to
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.findings import Finding
from okf_memory.format.links import target_path
from okf_memory.locations import relative_path

# A code span that is just a path: `src/a.py`, `./src/`, `HACKING.md`, `src/a.py:12`, `a/b.md#part`.
_PATH = (
    r"(?:\./)?"
    r"(?P<path>(?:[\w.][\w.@+-]*/)+(?:[\w.][\w.@+-]*)?|[A-Z][A-Z_]+\.md)"
    r"(?::[\w:-]+|#\S+)?"
)
# A file or folder in running text, but no piece of an address, an import, a glob or a template.
# Chinese and Japanese text may touch it, as they leave no spaces.
_BARE_PATH = (
    r"(?a)(?<![^\s(\"'“\x80-\U0010ffff])(?<![À-ɏ])(?:\./)?"
    r"((?>[\w.][\w.+-]*+/)++(?:[\w.-]*\w\.[a-z]\w*+)?|[A-Z][A-Z_]+\.md)"
    r"(?=[.,;:!?)\"']*(?:\s|$)|[:#]\w|[^\x00-\u1fff])"
)
# What shows that a slash in running text means "or", as in a.py/b.py and React/Next.js.
_ALTERNATIVES = r"\w\.[a-z]+/|(?i:/(?:node|next|nuxt|vue|react|express|nest|three|chart|d3)\.js$)"
# The script that a command runs, as in `./scripts/setup.sh --all` or `python tools/gen.py`.
_SCRIPT = (
    r"(?:^\s*(?:\$ )?\./|\b(?:bash|sh|node|python3?|tsx) (?:\./)?)([\w.][\w./-]*/[\w.-]+)(?=\s|$)"
)
_SOURCE_FILE = r"\w\.(?:mdx?|rst|py|[cm]?[jt]sx?|vue|go|rs|java|kt|rb|php|cs|swift|c|h|cpp|sh|sql)$"
_USUAL_FOLDERS = ("src", "lib", "app", "docs", "tests", "scripts", "config", "packages", "pkg")
# A part that shows a path to be made up, as in src/foo.py or path/to/file.
PLACEHOLDER = (
    r"(?i:\.\.|12345|(?<![a-z])(?:foo|bar|baz|x{2,}|xyz|x\.[xy]|y{4}|n{2,}"
    r"|my|your|mon|mi|meu|path/to)(?![a-z]))"
    r"|\b(?:My|Your|Foo|Xxx)[A-Z]|(?:Component|Feature|Module)Name|[/_-][XN]\b|[_-]name/"
)


def dead_link_findings(
    passages: list[Passage], file: str, project: ProjectFiles
) -> Iterator[Finding]:
    """A finding on each Markdown link to a file that the repository should have, and lacks."""
    # The two differ for .claude/CLAUDE.md, whose links an agent may read from either folder.
    own_path = relative_path(file, project.root)
    agents_path = project.from_here(AGENTS_MD)
    for passage in passages:
        for href in passage.links:
            path = target_path(own_path, href)
            if not path or path.startswith(("..", "~")):
                continue  # It leads out of the repository.
            readings = {path, target_path(agents_path, href) or path}
            if all(_is_absent(reading, project) for reading in readings):
                message = f"The link to {path} leads nowhere. {advice_on(path, project)}"
                yield Finding(rule_table.DEAD_LINK, message, line=passage.line_of(href))


def missing_path_findings(passages: list[Passage], project: ProjectFiles) -> Iterator[Finding]:
    """A finding on the first mention of each path that is said to be there, and is not."""
    reported_paths: set[str] = set()
    for passage in passages:
        for code, path in _paths_in(passage):
            if path in reported_paths or not _is_missing(path.rstrip("/"), project):
                continue
            if _is_meant_as_ours(passage, code, path, project):
                reported_paths.add(path)
                message = f"{path} does not exist. {advice_on(path, project)}"
                yield Finding(rule_table.MISSING_PATH, message, line=passage.line_of(code))


def _is_absent(path: str, project: ProjectFiles) -> bool:
    if path.startswith(".."):
        return True
    return not project.exists(path) and not project.may_be_absent(path)


def _paths_in(passage: Passage) -> Iterator[tuple[str, str]]:
    """Each piece of code or word that names a path, with that path."""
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
    for path in re.findall(_BARE_PATH, passage.prose):
        if not re.search(_ALTERNATIVES, path):
            yield path, path


def _is_meant_as_ours(passage: Passage, mention: str, path: str, project: ProjectFiles) -> bool:
    """Whether the passage gives `path` as one that this project has."""
    if not claims_to_exist(passage, mention):
        return False
    # A bare file name is often a kind of file, or another project's, unless one is sent to it.
    if "/" not in path:
        return sends_reader_to(passage, mention)
    if passage.kind == "shell" or gives_as_place(passage, mention):
        return True
    return _resembles_ours(path, project)


def _resembles_ours(path: str, project: ProjectFiles) -> bool:
    """Whether a path that is only named in passing has moved, was here, or would fit in."""
    namesakes = project.ending_in(posixpath.basename(path.rstrip("/")))
    if len(namesakes) == 1:
        return True
    if project.never_had(path.rstrip("/")):
        return False
    top_folder, _, _ = path.partition("/")
    if project.ending_in(top_folder):
        return True
    _, extension = posixpath.splitext(path)
    return top_folder in _USUAL_FOLDERS and any(file.endswith(extension) for file in project.files)


def _is_missing(path: str, project: ProjectFiles) -> bool:
    """Whether `path` surely means a file or folder of the project, and there is none."""
    if re.search(PLACEHOLDER, path):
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


def advice_on(path: str, project: ProjectFiles) -> str:
    namesakes = project.ending_in(posixpath.basename(path.rstrip("/")))
    if project.folder != ".":
        # A namesake in another package is seldom the one meant.
        namesakes = [other for other in namesakes if other.startswith(f"{project.folder}/")]
    if len(namesakes) == 1:
        return f"Is it {namesakes[0]}?"
    return "Correct it or remove it."
