"""Taking a baseline: from the work tree, or from git history where none was recorded."""

import os
from collections.abc import Callable

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash, has_word
from okf_memory.format.baseline_file import Baseline, read_baselines, write_baseline
from okf_memory.format.concept import BUNDLE_NAMES, Concept
from okf_memory.format.pending_entries import HashChange, Snapshot
from okf_memory.format.refs import Ref, parse_ref
from okf_memory.git.run import git, git_paths, read_blobs

# A rule's folder or glob says what it governs, so only its presence is recorded, as "folder/".
PRESENT = "present"


def file_key(path: str, symbol: str) -> str:
    return f"{path}#{symbol}" if symbol else path


def covers(ref: Ref, key: str) -> bool:
    """Whether the baseline key `key` was recorded for `ref`."""
    if key.endswith("/"):
        return key == f"{ref.pattern}/"
    if ref.symbol:
        return key.endswith(f"#{ref.symbol}") and ref.matches(key.rpartition("#")[0])
    return ref.matches(key) and not parse_ref(key).symbol


def hashes_of(
    concept: Concept,
    matching: Callable[[Ref], list[str]],
    hash_of: Callable[[str, str], str | None],
) -> dict[str, str]:
    hashes = {}
    for ref in map(parse_ref, concept.refs):
        paths = matching(ref)
        if paths and paths != [ref.pattern] and concept.governance != "context":
            hashes[f"{ref.pattern}/"] = PRESENT
            continue
        for path in paths:
            if digest := hash_of(path, ref.symbol):
                hashes[file_key(path, ref.symbol)] = digest
    return hashes


def take_snapshot(tree: CodeTree, concept: Concept, body: str, base: Baseline | None) -> Snapshot:
    """The code as it is now: all of it, or with a `base` only what differs from that."""
    refs = [parse_ref(ref) for ref in concept.refs]
    # An ignored file is in no other clone, and may be a secret.
    ignored = tree.ignored([ref.pattern for ref in refs if tree.matching(ref) == [ref.pattern]])

    def matching(ref: Ref) -> list[str]:
        return [path for path in tree.matching(ref) if path not in ignored]

    hashes = hashes_of(concept, matching, tree.hash)
    names = _names(concept, body, [path for ref in refs for path in matching(ref)], tree.read)
    old = base or Baseline()
    files = {
        key: HashChange(sorted(old.files.get(key, ())), hashes.get(key))
        for key in hashes.keys() | old.files.keys()
        if old.files.get(key) != {hashes.get(key)}
    }
    differing = {n: names.get(n) for n in {*names, *old.names} if names.get(n) != old.names.get(n)}
    return Snapshot(concept.claims, base is None, tree.head, files, differing)


def commit_with(tree: CodeTree, baseline: Baseline, key: str) -> str:
    """A commit whose file is as the baseline saw it, or failing that the baseline's own.

    The two differ when the code was uncommitted at the time, or history was rewritten since.
    """
    path, symbol = parse_ref(key.removesuffix("/"))
    if not tree.in_git:
        return baseline.commit
    if key.endswith("/"):
        # For a rule's folder, the last commit that had it.
        folder = Ref(path, "").fixed_folder
        if git(tree.root, "ls-tree", "HEAD", folder):
            return tree.head
        parents = git(tree.root, "log", "-1", "--format=%P", "--", folder) or baseline.commit
        return parents.partition(" ")[0]

    def first_match(commits: list[str]) -> str | None:
        blobs = zip(commits, read_blobs(tree.root, [f"{c}:{path}" for c in commits]), strict=True)
        hashes = baseline.files.get(key, ())
        return next(
            (c for c, b in blobs if b is not None and content_hash(path, b, symbol) in hashes), None
        )

    def recent() -> list[str]:
        return (git(tree.root, "log", "-n", "30", "--format=%H", "--", path) or "").split()

    known = [baseline.commit] if baseline.commit else []
    return first_match(known) or first_match(recent()) or baseline.commit


def from_history(tree: CodeTree, concept: Concept, former_ids: list[str]) -> Baseline | None:
    """The files as of the last commit that changed what the concept says."""
    if not tree.head:
        return None
    history = _bundle_history(tree)
    paths = (os.path.normpath(f"{tree.bundle_folder}/{known}.md") for known in former_ids)
    versions = [version for path in paths for version in history.get(path.replace(os.sep, "/"), ())]
    if not versions:
        return None
    key, inputs = f"history {concept.id}", [versions[0], len(versions), concept.hash]
    known = tree.memo.get(key)
    if not known or known[0] != inputs:
        baseline = _as_of_last_rewrite(tree, concept, versions)
        known = [inputs, write_baseline(concept.claims, baseline) if baseline else ""]
        tree.memo.put(key, known)
    return read_baselines(known[1]).get(concept.claims)


def _bundle_history(tree: CodeTree) -> dict[str, list[str]]:
    """For each bundle file, its versions as `commit:path`, newest first, across renames."""
    if "history" not in tree.answers:
        inputs = [tree.head, _shallow_edge(tree)]
        known = tree.memo.get("history")
        if not known or known[0] != inputs:
            known = [inputs, _read_history(tree)]
            tree.memo.put("history", known)
        tree.answers["history"] = known[1]
    history: dict[str, list[str]] = tree.answers["history"]
    return history


def _read_history(tree: CodeTree) -> dict[str, list[str]]:
    # The other usual names too, or renaming the bundle would seem to write every concept anew.
    folders = tree.bundle_folder, *BUNDLE_NAMES
    options = "-M", "--name-status", "--format=%H", "--", *folders
    fields = iter(git_paths(tree.root, "log", *options))
    history: dict[str, list[str]] = {}
    later_name: dict[str, str] = {}
    commit = ""
    for field in fields:
        if len(status := field.strip()) >= 40:
            commit = status
            continue
        old = next(fields)
        path = next(fields) if status[0] in "RC" else old
        if status != "D":
            history.setdefault(later_name.get(path, path), []).append(f"{commit}:{path}")
        later_name[old] = later_name.get(path, path)
    return history


def _shallow_edge(tree: CodeTree) -> str:
    path = os.path.join(tree.root, git(tree.root, "rev-parse", "--git-path", "shallow") or "")
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="ascii") as file:
        return file.read()


def _as_of_last_rewrite(tree: CodeTree, concept: Concept, versions: list[str]) -> Baseline | None:
    from okf_memory.format.parse import parse_concept

    latest, body, commit = None, "", ""
    for version, data in zip(versions, read_blobs(tree.root, versions[:50]), strict=False):
        parsed, text = parse_concept(concept.id, data or b"")
        if latest and parsed.claims != latest.claims:
            break
        latest, body, commit = parsed, text, version.partition(":")[0]
    # The edge of a shallow clone seems to add every file, so it dates nothing.
    if commit in _shallow_edge(tree):
        return None
    refs = [ref for ref in map(parse_ref, concept.refs) if not ref.pattern.startswith("..")]
    folders = {ref.fixed_folder for ref in refs}
    listed = git_paths(tree.root, "ls-tree", "-r", "--name-only", commit, "--", *folders)
    paths = [p for p in listed if tree.is_listed(p) and any(ref.matches(p) for ref in refs)]
    blobs = dict(zip(paths, read_blobs(tree.root, [f"{commit}:{p}" for p in paths]), strict=True))
    hashes = hashes_of(
        concept,
        lambda ref: [path for path in paths if ref.matches(path) and blobs[path] is not None],
        lambda path, symbol: content_hash(path, blobs[path] or b"", symbol),
    )
    baseline = Baseline()
    baseline.commit, baseline.names = commit, _names(concept, body, paths, blobs.get)
    baseline.files = {key: {digest} for key, digest in hashes.items()}
    return baseline


def _names(
    concept: Concept, body: str, paths: list[str], read: Callable[[str], bytes | None]
) -> dict[str, str]:
    """The concept's quoted names that the files have, each with the first file that does."""
    from okf_memory.freshness.quoted_names import quoted_names

    wanted = quoted_names(f"{concept.description}\n\n{body}")
    found: dict[str, str] = {}
    for path in paths:
        if wanted:
            data = read(path) or b""
            found |= {name: path for name in wanted if has_word(data, name)}
            wanted -= found.keys()
    return found
