"""Describing a repository's shape from its file names. Only agent instructions are opened."""

import os
import posixpath
import re
from collections import Counter
from itertools import islice
from typing import NotRequired, TypedDict

from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.codebase.path_kinds import is_sample_or_vendored
from okf_memory.disk.files import read_any_text
from okf_memory.git.ignore_rules import present_files
from okf_memory.git.run import find_git
from okf_memory.git.worktrees import worktree_root
from okf_memory.importing import discover
from okf_memory.importing.offers import ImportOffer, offer_imports
from okf_memory.importing.sources.package_manifests import is_manifest
from okf_memory.limits import CONCEPT_BYTES
from okf_memory.locations import display_path, is_inside, relative_path
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

_FOLDER_DEPTH = 3
_MOST_FOLDERS = 60
_MOST_LISTED = 12
_MOST_EXTENSIONS = 6
_MOST_TYPES = 8
_MOST_FILES_OUTSIDE_GIT = 100_000
# To be listed before a folder that is one level higher, a folder needs this many times its files.
_DEPTH_PENALTY = 4

_DOCUMENT_EXTENSIONS = (*discover.MARKDOWN_EXTENSIONS, ".rst", ".adoc")
_INSTALLED_BY_US = (
    r"\.agents/((scripts|templates|commands)/|okf-memory\.json)"
    r"|\.(agents|claude)/(skills|commands)/okf-"
)
_LOCAL_INSTRUCTIONS = "CLAUDE.local.md"


class FileCount(TypedDict):
    path: str
    files: int


class AgentFile(TypedDict):
    """An instructions file or a rule file."""

    path: str
    lines: int
    tokens: int
    links_to: NotRequired[str]  # only for a symbolic link


class BundleFacts(TypedDict):
    path: str
    concepts: int
    types: dict[str, int]  # the commonest, with the number of concepts of each


class OmittedCounts(TypedDict):
    """How many items each list of the report leaves out."""

    folders: int
    manifests: int
    docs: int
    agent_files: int
    imports: int


class ScanReport(TypedDict):
    root: str
    in_git: bool
    files: int
    complete: bool  # False if there were too many files to count
    extensions: dict[str, int]  # the commonest, with the number of files of each
    folders: list[FileCount]
    readme: str | None
    manifests: list[str]
    docs: list[FileCount]
    agent_files: list[AgentFile]
    imports: list[ImportOffer]
    bundle: BundleFacts | None
    omitted: OmittedCounts


def scan(memory: Memory) -> ScanReport:
    """What the repository holds, and what of that could be imported."""
    root = memory.root
    bundle = memory.project_if_any()
    in_git = worktree_root(root) is not None and find_git() is not None
    all_files = _list_files(root, in_git)
    files = without_our_files(all_files, [bundle] if bundle else [])
    own_files = [path for path in files if not is_sample_or_vendored(path)]

    files_by_folder = _count_by_folder(files)
    manifests = [path for path in own_files if is_manifest(path)]
    docs = _count_documents(own_files)
    agent_files = _find_agent_files(root, own_files)
    imports = offer_imports(root, own_files, agent_files, bundle)
    return ScanReport(
        root=display_path(root),
        in_git=in_git,
        files=len(files),
        complete=in_git or len(all_files) < _MOST_FILES_OUTSIDE_GIT,
        extensions=_count_extensions(files),
        folders=_largest_folders(files_by_folder),
        readme=_find_readme(files),
        manifests=manifests[:_MOST_LISTED],
        docs=docs[:_MOST_LISTED],
        agent_files=[_describe_agent_file(root, path) for path in agent_files[:_MOST_LISTED]],
        imports=imports[:_MOST_LISTED],
        bundle=_describe_bundle(bundle),
        omitted=OmittedCounts(
            folders=max(len(files_by_folder) - _MOST_FOLDERS, 0),
            manifests=max(len(manifests) - _MOST_LISTED, 0),
            docs=max(len(docs) - _MOST_LISTED, 0),
            agent_files=max(len(agent_files) - _MOST_LISTED, 0),
            imports=max(len(imports) - _MOST_LISTED, 0),
        ),
    )


def _list_files(root: str, in_git: bool) -> list[str]:
    """The paths of the repository's files, shallowest first."""
    if in_git:
        paths = present_files(root)
    else:
        paths = set(islice(discover.files_below(root, None), _MOST_FILES_OUTSIDE_GIT))
    return sorted(paths, key=lambda path: (path.count("/"), path))


def without_our_files(paths: list[str], bundles: list[Bundle]) -> list[str]:
    """`paths` without the bundles' files, and without those that okf installed."""
    for bundle in bundles:
        bundle_prefix = f"{bundle.folder}/"
        paths = [path for path in paths if not path.startswith(bundle_prefix)]
    return [path for path in paths if not re.match(_INSTALLED_BY_US, path)]


def _count_by_folder(files: list[str]) -> Counter[tuple[str, ...]]:
    """The number of files below each folder, by the parts of the folder's path."""
    counts: Counter[tuple[str, ...]] = Counter()
    for path in files:
        folder = tuple(path.split("/")[:-1])[:_FOLDER_DEPTH]
        while folder:
            counts[folder] += 1
            folder = folder[:-1]
    return counts


def _largest_folders(files_by_folder: Counter[tuple[str, ...]]) -> list[FileCount]:
    """The folders to list, in the order of a tree. A parent always outranks its children."""

    def rank(folder: tuple[str, ...]) -> tuple[float, tuple[str, ...]]:
        weight = files_by_folder[folder] / _DEPTH_PENALTY ** len(folder)
        return -weight, folder

    largest = sorted(files_by_folder, key=rank)[:_MOST_FOLDERS]
    return [
        FileCount(path="/".join(folder), files=files_by_folder[folder])
        for folder in sorted(largest)
    ]


def _count_extensions(files: list[str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for path in files:
        _, extension = posixpath.splitext(path)
        if extension:
            counts[extension.lower()] += 1
    return dict(counts.most_common(_MOST_EXTENSIONS))


def _find_readme(files: list[str]) -> str | None:
    for path in files:
        if discover.is_root_readme(path):
            return path
    return None


def _count_documents(files: list[str]) -> list[FileCount]:
    """Each top folder that has documents ("docs/") and each document at the root, largest first."""
    counts: Counter[str] = Counter()
    for path in files:
        is_document = path.lower().endswith(_DOCUMENT_EXTENSIONS)
        if is_document and not path.startswith(".") and not discover.is_instructions(path):
            first_part, slash, _ = path.partition("/")
            counts[first_part + slash] += 1
    return [FileCount(path=path, files=count) for path, count in counts.most_common()]


def _find_agent_files(root: str, files: list[str]) -> list[str]:
    """The instructions files and then the rule files, each in the order of `files`."""
    instructions = []
    rules = []
    # Git usually ignores this one.
    if _LOCAL_INSTRUCTIONS not in files and os.path.isfile(os.path.join(root, _LOCAL_INSTRUCTIONS)):
        instructions.append(_LOCAL_INSTRUCTIONS)
    for path in files:
        kind = discover.kind_by_path(path)
        if kind == "instructions":
            instructions.append(path)
        elif kind == "rules":
            rules.append(path)
    return instructions + rules


def _describe_agent_file(root: str, path: str) -> AgentFile:
    file = os.path.join(root, path)
    real_file = os.path.realpath(file)
    text = ""
    target = "outside the repository"
    if is_inside(real_file, root):
        target = relative_path(real_file, root)
        if os.access(real_file, os.R_OK):
            text = read_any_text(real_file, CONCEPT_BYTES)
    facts = AgentFile(path=path, lines=len(text.splitlines()), tokens=estimate_tokens(text))
    if os.path.islink(file):
        facts["links_to"] = target
    return facts


def _describe_bundle(bundle: Bundle | None) -> BundleFacts | None:
    if bundle is None:
        return None
    concepts = bundle.concepts()
    types = Counter(concept.type for concept in concepts)
    commonest = dict(types.most_common(_MOST_TYPES))
    return BundleFacts(path=bundle.folder, concepts=len(concepts), types=commonest)
