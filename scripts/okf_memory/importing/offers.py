"""The import commands that `okf scan` offers, one for each source that it finds."""

import os
import posixpath
import re
from collections import Counter
from typing import NamedTuple, TypedDict

from okf_memory.agents_md.managed_block import without_block
from okf_memory.clients.claude_code.auto_memory_folder import find_auto_memory_folder
from okf_memory.errors import Refusal
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.importing import discover
from okf_memory.importing.sections import cut_into_sections
from okf_memory.importing.source_file import read_source_text
from okf_memory.importing.sources import auto_memory, decision_records, rule_files, skill_folders
from okf_memory.locations import okf_command, relative_path
from okf_memory.requests.imports import SourceKind
from okf_memory.store.bundle import Bundle

_LIKELIEST_FIRST = (
    "instructions",
    "rules",
    "adr",
    "memory",
    "starter",
    "nested instructions",
    "markdown",
    "skill",
)
_TOP_DOCS_FOLDER = r"(?i)(docs?|documentation|wiki|notes|rfcs?)/"
_SERENA_MEMORIES = ".serena/memories"
# Where Serena, and the "memory bank" of Cline and its kin, keep an agent's notes.
_AGENT_NOTES_FOLDER = r"(?:^|/)(?:\.serena/memories|memory[-_]bank|cline_docs)/"
# What a package of source code has, whatever its name: `src/`, or pages about itself.
_IN_ANY_PACKAGE = r"(?i)src/|(?:readme|changelog|changes|license|contributing)[\w.]*$"


class ImportOffer(TypedDict):
    source: str
    kind: SourceKind
    files: int
    imported: int  # how many concepts have come from it so far
    command: str


class _Candidate(NamedTuple):
    """A file or folder that could be imported."""

    kind: SourceKind
    path: str


def offer_imports(
    root: str, files: list[str], agent_files: list[str], bundle: Bundle | None
) -> list[ImportOffer]:
    """An offer for each source in the repository, with those likeliest to be wanted first."""
    files_by_candidate = _count_candidates(root, files, agent_files)
    concepts_by_file = _count_imported(bundle)
    offers = []
    for candidate in sorted(files_by_candidate, key=_rank):
        offer = ImportOffer(
            source=candidate.path,
            kind=candidate.kind,
            files=files_by_candidate[candidate],
            imported=_total_within(candidate.path, concepts_by_file),
            command=_import_command(root, candidate),
        )
        offers.append(offer)
    return offers


def _count_candidates(root: str, files: list[str], agent_files: list[str]) -> Counter[_Candidate]:
    """The number of files in each candidate that has any."""
    counts: Counter[_Candidate] = Counter()
    for path in agent_files:
        if discover.is_instructions(path) and _has_own_text(os.path.join(root, path)):
            counts[_Candidate("instructions", path)] = 1

    skill_ending = f"/{skill_folders.ENTRY_FILE}"
    skills = {path.removesuffix(skill_ending) for path in files if path.endswith(skill_ending)}
    for path in files:
        is_text = path.endswith(discover.MARKDOWN_EXTENSIONS) or rule_files.is_rule_file(path)
        if is_text and not discover.is_instructions(path):
            candidate = _folder_holding(path, skills)
            if candidate:
                counts[candidate] += 1

    # Git often ignores these.
    serena_files = discover.files_below(os.path.join(root, _SERENA_MEMORIES), None)
    if serena_count := sum(path.endswith(".md") for path in serena_files):
        counts[_Candidate("markdown", _SERENA_MEMORIES)] = serena_count

    starter_files = discover.starter_files(files)
    if starter_files:
        counts[_Candidate("starter", ".")] = len(starter_files)
    memory_files = _count_auto_memory(root)
    if memory_files:
        counts[_Candidate("memory", auto_memory.SOURCE_NAME)] = memory_files
    return counts


def _has_own_text(file: str) -> bool:
    """False for a link, and for a file that only has our block or points at another."""
    if os.path.islink(file):
        return False
    try:
        text = without_block(read_source_text(file, label=""))
    except (Refusal, OSError):
        return True  # the import says what is wrong with it
    return bool(cut_into_sections(text, known_trails=()))


def _folder_holding(path: str, skills: set[str]) -> _Candidate | None:
    """The folder whose import would bring in the Markdown file at `path`, if one is likely."""
    if match := re.search(rule_files.FOLDER_PATTERN, path):
        return _Candidate("rules", path[: match.end()].removesuffix("/"))
    if skill := _outermost_skill_above(path, skills):
        return _Candidate("skill", skill)
    if match := re.search(decision_records.FOLDER_PATTERN, path):
        return _folder_of_notes("adr", path, match.end())
    if match := re.search(_AGENT_NOTES_FOLDER, path):
        return _folder_of_notes("markdown", path, match.end())
    if match := re.match(_TOP_DOCS_FOLDER, path):
        return _Candidate("markdown", match[1])
    return None


def _folder_of_notes(kind: SourceKind, path: str, end: int) -> _Candidate | None:
    """The folder `path[:end]`, unless the file in it is such as any package has."""
    if re.match(_IN_ANY_PACKAGE, path[end:]):
        return None
    return _Candidate(kind, path[:end].removesuffix("/"))


def _outermost_skill_above(path: str, skills: set[str]) -> str | None:
    outermost = None
    folder = posixpath.dirname(path)
    while folder:
        if folder in skills:
            outermost = folder
        folder = posixpath.dirname(folder)
    return outermost


def _count_auto_memory(root: str) -> int:
    folder = find_auto_memory_folder(root)
    if not folder:
        return 0
    return sum(name.endswith(".md") for name in os.listdir(folder))


def _rank(candidate: _Candidate) -> tuple[int, str]:
    group: str = candidate.kind
    if candidate.kind == "instructions" and "/" in candidate.path:
        group = "nested instructions"
    return _LIKELIEST_FIRST.index(group), candidate.path


def _count_imported(bundle: Bundle | None) -> Counter[str]:
    """The number of concepts that have been imported from each file."""
    counts: Counter[str] = Counter()
    if bundle:
        for concept in bundle.concepts():
            mark = concept.fields.get(IMPORT_KEY)
            if isinstance(mark, dict):
                counts[str(mark.get("source"))] += 1
    return counts


def _total_within(path: str, counts_by_file: Counter[str]) -> int:
    """The count for the file at `path`, or the sum for the files in the folder at `path`."""
    return sum(count for file, count in counts_by_file.items() if f"{file}/".startswith(f"{path}/"))


def _import_command(root: str, candidate: _Candidate) -> str:
    """The command that imports `candidate` when it is run in the current folder."""
    if candidate.kind == "memory":
        return okf_command("import", candidate.path)
    path = relative_path(os.path.join(root, candidate.path), os.getcwd())
    if path.startswith("-"):
        path = f"./{path}"  # or it would be taken for a flag
    return okf_command("import", path)
