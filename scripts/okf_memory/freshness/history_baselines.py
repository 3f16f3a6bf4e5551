"""A baseline from git history, for a concept that has none recorded.

It holds the files as of the last commit that changed what the concept says.
"""

import os
from typing import NamedTuple

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.codebase.definitions import content_hash, hash_in_version
from okf_memory.codebase.ref_selection import select
from okf_memory.format.baseline_file import Baseline, read_baselines, write_baseline
from okf_memory.format.concept import BUNDLE_NAMES, Concept
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.freshness.baselines import MOST_FILES_LISTED, hashes_of, is_broad
from okf_memory.git.file_versions import FileVersions, read_file_versions, read_shallow_edge
from okf_memory.git.run import git

_MOST_VERSIONS_READ = 50


class _Rewrite(NamedTuple):
    """A commit that changed what a concept says."""

    commit: str
    body: str  # the concept's, in that commit


def baseline_from_history(
    tree: CodeTree, concept: Concept, known_ids: list[str]
) -> Baseline | None:
    """The baseline that history gives, or None. `known_ids` are all that the concept has had."""
    if not tree.head:
        return None
    versions = _versions_of_concept(tree, known_ids)
    if not versions:
        return None
    baseline_text = _recall_or_build_baseline(tree, concept, versions)
    return read_baselines(baseline_text).get(concept.claims)


def _versions_of_concept(tree: CodeTree, known_ids: list[str]) -> list[str]:
    """The versions of the concept's file under each of its ids, as `commit:path`."""
    if tree.bundle_versions is None:
        tree.bundle_versions = _recall_or_read_bundle_versions(tree)
    versions = []
    for concept_id in known_ids:
        path = os.path.normpath(f"{tree.bundle_folder}/{concept_id}.md").replace(os.sep, "/")
        versions += tree.bundle_versions.get(path, [])
    return versions


def _recall_or_read_bundle_versions(tree: CodeTree) -> FileVersions:
    """The versions of every file in the bundle: from the memo, if history is as it was."""
    # The other usual names too, or renaming the bundle would seem to write every concept anew.
    folders = [tree.bundle_folder, *BUNDLE_NAMES]
    inputs = [tree.head, read_shallow_edge(tree.root)]
    remembered: tuple[list[str], FileVersions] | None = tree.memo.get("history")
    if remembered:
        remembered_inputs, versions = remembered
        if remembered_inputs == inputs:
            return versions
        old_head, old_edge = remembered_inputs
        between = ("rev-list", "-n1", f"{old_head}...{tree.head}", "--", *folders)
        if old_edge == inputs[1] and git(tree.root, *between) == "":  # most commits leave it alone
            tree.memo.put("history", [inputs, versions])
            return versions
    versions = read_file_versions(tree.root, folders)
    tree.memo.put("history", [inputs, versions])
    return versions


def _recall_or_build_baseline(tree: CodeTree, concept: Concept, versions: list[str]) -> str:
    """The baseline in the form of its file, or "" if there is none: from the memo, if it can be."""
    newest_version = versions[0]
    # A definition is hashed only once its file has changed.
    narrow_refs = [ref for ref in parse_refs(concept.refs).values() if ref.symbol]
    file_hashes = [tree.hash(path) for ref in narrow_refs for path in tree.each_match(ref)]
    inputs = [newest_version, len(versions), concept.hash, *file_hashes]
    memo_key = f"history {concept.id}"
    remembered: tuple[object, str] | None = tree.memo.get(memo_key)
    if remembered:
        remembered_inputs, text = remembered
        if remembered_inputs == inputs:
            return text
    rewrite = _find_last_rewrite(tree, concept, versions)
    if rewrite.commit in read_shallow_edge(tree.root):
        # The edge of a shallow clone seems to add every file, so it dates nothing.
        text = ""
    else:
        text = write_baseline(concept.claims, _baseline_as_of(tree, concept, rewrite))
    tree.memo.put(memo_key, [inputs, text])
    return text


def _find_last_rewrite(tree: CodeTree, concept: Concept, versions: list[str]) -> _Rewrite:
    """The commit since which the concept has said what its newest version says, typos aside."""
    from okf_memory.freshness.concept_words import is_small_rewording, statement_of
    from okf_memory.secrets.parsed_files import parse_redacted  # loads YAML

    bundle = os.path.join(tree.root, tree.bundle_folder)
    versions = versions[:_MOST_VERSIONS_READ]
    newest_text = None
    claims = ""
    rewrite = _Rewrite(commit="", body="")
    for version in versions:
        parsed, body = parse_redacted(concept.path, tree.blobs.read(version) or b"", bundle)
        text = statement_of(parsed, body)
        if newest_text is None:
            newest_text, claims = text, parsed.claims
        if parsed.claims != claims and not (parsed.refs and is_small_rewording(text, newest_text)):
            break
        commit, _, _ = version.partition(":")
        rewrite = _Rewrite(commit, body)
    return rewrite


def _baseline_as_of(tree: CodeTree, concept: Concept, rewrite: _Rewrite) -> Baseline:
    from okf_memory.freshness.broad_refs import group_digests_in_commit
    from okf_memory.freshness.quoted_names import locate_quoted_names  # a search reads no Markdown

    paths_by_ref = _matched_files(tree, concept, rewrite.commit)
    contents: dict[str, bytes] = {}
    for ref, paths in paths_by_ref.items():
        # Of a broad ref, a few files are read so that some of the quoted names are found.
        if is_broad(ref, paths):
            paths = paths[:MOST_FILES_LISTED]
        for path in paths:
            blob = tree.blobs.read(f"{rewrite.commit}:{path}", limits.SOURCE_BYTES)
            if blob is not None:
                contents[path] = blob

    def files_matching(ref: Ref) -> list[str]:
        return paths_by_ref.get(ref, [])

    def hash_of(path: str, symbol: str) -> str | None:
        if path not in contents:  # too large to hold, so all of it is watched
            return committed_digest(tree.blobs, f"{rewrite.commit}:{path}")
        file_hash = content_hash(contents[path])
        if not symbol:
            return file_hash
        from okf_memory.codebase.narrowing import is_mentioned

        if file_hash == tree.hash(path) and is_mentioned(path, contents[path], symbol):
            return file_hash  # an untouched file is not parsed
        return hash_in_version(tree.memo, path, contents[path], symbol)

    def hashes_if_broad(ref: Ref) -> dict[str, str] | None:
        if not is_broad(ref, paths_by_ref[ref]):
            return None
        return group_digests_in_commit(tree, ref, rewrite.commit)

    hashes = hashes_of(concept, files_matching, hash_of, hashes_if_broad)
    baseline = Baseline()
    baseline.commit = rewrite.commit
    baseline.files = {key: {digest} for key, digest in hashes.items()}
    baseline.names = locate_quoted_names(concept, rewrite.body, list(contents), contents.get)
    return baseline


def _matched_files(tree: CodeTree, concept: Concept, commit: str) -> dict[Ref, list[str]]:
    """The files in `commit` that each of the concept's refs matches."""
    all_refs = parse_refs(concept.refs).values()
    refs = [ref for ref in all_refs if not ref.pattern.startswith("..")]
    # Most refs name a file, and the reader finds that without another run of git.
    paths = []
    folders = set()
    for ref in refs:
        if not ref.is_glob and committed_digest(tree.blobs, f"{commit}:{ref.pattern}"):
            paths.append(ref.pattern)
        else:
            folders.add(ref.fixed_folder)
    if folders:
        paths += tree.ask_git("ls-tree", "-r", "--name-only", commit, "--", *sorted(folders))
    paths = list(dict.fromkeys(paths))
    return {ref: list(filter(tree.is_listed, select(ref, paths))) for ref in refs}
