"""Going through the changes to a concept's code for those that bear on it, and dating the first."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash, hash_in_version
from okf_memory.codebase.word_search import has_word
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_refs
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import is_folder_key, parse_key
from okf_memory.freshness.imported_sections import says_something_else
from okf_memory.freshness.quoted_spans import count_in, witness_of
from okf_memory.freshness.states import MOST_REASONS, UNCOMMITTED, Doubt, Freshness
from okf_memory.freshness.tracing import WORD_KINDS, Tracer
from okf_memory.freshness.word_traces import Trace, bearing_of, read_trace
from okf_memory.git.run import BlobReader

_MOST_FILES_READ = 50
_MOST_COMMITS = 200
# With no sound commit to stop at, older commits are ever less likely to be the one.
_MOST_COMMITS_SCANNED = 10
_SHORT_COMMIT = 7
_NOT_COMPARABLE = "changed, and cannot be compared with what it was"


class Cause(NamedTuple):
    """Why a concept is suspect, as a test that can be put to any version of a file."""

    path: str
    is_in: Callable[[bytes | None], object]  # takes the file's content, or None for no file
    old_path: str = ""  # where the baseline saw the file, if it may have moved


def find_doubts(
    tree: CodeTree,
    concept: Concept,
    body: str,
    baseline: Baseline,
    freshness: Freshness,
    needs_commit: bool,
) -> tuple[list[Doubt], str | None]:
    """The first few doubts, and the commit behind the first reason, or None if it is not needed."""
    doubts, causes = doubts_and_causes(tree, concept, body, baseline, freshness)
    causes = [*_known_causes(tree, baseline, freshness), *causes]
    if not causes:
        return doubts, ""
    if not needs_commit:
        return doubts, None
    return doubts, _commit_behind(tree, causes[0], baseline.commit)


def doubts_and_causes(
    tree: CodeTree, concept: Concept, body: str, baseline: Baseline, freshness: Freshness
) -> tuple[list[Doubt], list[Cause]]:
    """The first few changed files that bear on the concept's words, each with its test."""
    causes = []
    doubts: list[Doubt] = []
    for (kind, path), digest in baseline.traces.items():
        differs = partial(says_something_else, concept, body, digest)
        if kind == "source" and differs(tree.read(path)):
            doubts.append((path, f"its source in {path} now says something else"))
            causes.append(Cause(path, differs))

    judge = _Judge(tree, concept, body, baseline, freshness)
    for old_key, new_key in judge.keys.items():
        if len(doubts) >= MOST_REASONS:
            break
        path = parse_key(new_key).pattern
        bearing_in = partial(judge.bearing, old_key)
        data = tree.read(path)
        if data is None and tree.hash(path):  # too large to read
            if judge.is_named(old_key):
                doubts.append((path, f"{new_key} {_NOT_COMPARABLE}"))
        elif bearing := bearing_in(data):
            doubts.append((path, bearing))
            causes.append(Cause(path, bearing_in, parse_key(old_key).pattern))
    return doubts, causes


def _known_causes(tree: CodeTree, baseline: Baseline, freshness: Freshness) -> Iterator[Cause]:
    """The causes that `freshness` has already, in the order of its reasons."""
    for ref in parse_refs(list(freshness.gone_refs)).values():
        files = [key for key in baseline.files if ref.matches(key) and not is_folder_key(key)]
        path = min(files, default=ref.pattern)
        yield Cause(path, partial(_lacks_part, tree, path, ref.symbol))
    for name in freshness.gone_names:
        yield Cause(baseline.names[name], partial(_lacks_word, name))
    for span in freshness.lost_quotes:
        if ("path", span) in baseline.traces:
            path = baseline.traces["path", span]
            yield Cause(path, partial(_lacks_part, tree, path, ""))
        else:
            witness = witness_of(baseline.traces["quote", span])
            yield Cause(witness.path, partial(_has_fewer, span, witness.uses))


def _lacks_part(tree: CodeTree, path: str, symbol: str, data: bytes | None) -> bool:
    return data is None or hash_in_version(tree.memo, path, data, symbol) is None


def _lacks_word(word: str, data: bytes | None) -> bool:
    return not has_word(data or b"", word)


def _has_fewer(span: str, count: int, data: bytes | None) -> bool:
    return count_in(data or b"", span) < count


class _Judge:
    """Sets each changed file or definition against the concept's words."""

    def __init__(
        self, tree: CodeTree, concept: Concept, body: str, baseline: Baseline, freshness: Freshness
    ) -> None:
        self._tree = tree
        self._baseline = baseline
        self._tracer = Tracer(tree, concept, body)
        self.is_named = self._tracer.is_named
        moves = dict(freshness.moves)
        # A new file takes nothing from what the concept was checked against.
        keys = [key for key in freshness.keys if key in baseline.files and not is_folder_key(key)]
        # The reason names these already.
        explained = {*freshness.gone_refs, *map(baseline.names.get, freshness.gone_names)}
        keys = [key for key in keys if key not in explained]
        keys = [key for key in keys if ("source", key) not in baseline.traces]  # judged by section
        keys = [key for key in keys if not self._was_checked_as_it_is(key, moves.get(key, key))]
        keys.sort(key=lambda key: not self.is_named(key))
        # The new key of each old one.
        self.keys = {key: moves.get(key, key) for key in keys[:_MOST_FILES_READ]}
        self._old_files: dict[str, bytes | None] = {}
        self._blobs = BlobReader(tree.root, may_fetch=False)

    def _was_checked_as_it_is(self, old_key: str, new_key: str) -> bool:
        """Whether the code has only moved, or is back as it was before the last confirm."""
        checked = self._baseline.files[old_key] | self._baseline.former.get(old_key, set())
        ref = parse_key(new_key)
        return self._tree.hash(ref.pattern, ref.symbol, checked) in checked

    def _stored_traces(self, kind: str, key: str) -> list[Trace]:
        digests = sorted(self._baseline.files[key])
        stored = [self._baseline.traces.get((kind, digest), "") for digest in digests]
        return [trace for trace in map(read_trace, stored) if trace]

    def _old_traces(self, kind: str, key: str) -> list[Trace]:
        """The traces of the code as the baseline saw it: its own, or else one from history."""
        if self._stored_traces("words", key):
            return self._stored_traces(kind, key)
        if key not in self._old_files:
            self._old_files[key] = self._read_old_file(key)
        data = self._old_files[key]
        if data is not None and (trace := self._tracer.trace(kind, key, data)):
            return [trace]
        return []

    def _read_old_file(self, key: str) -> bytes | None:
        path = parse_key(key).pattern
        data = self._read(self._baseline.commit, path)
        if not self._is_as_recorded(key, data):
            data = self._read(find_baseline_commit(self._tree, self._baseline, key), path)
        if self._is_as_recorded(key, data):
            return data
        return None

    def _read(self, revision: str, path: str) -> bytes | None:
        if not (revision and self._tree.in_git):
            return None
        return self._blobs.read(f"{revision}:{path}", limits.SOURCE_BYTES)

    def _is_as_recorded(self, key: str, data: bytes | None) -> bool:
        if data is None:
            return False
        ref = parse_key(key)
        recorded = self._baseline.files[key]
        return hash_in_version(self._tree.memo, ref.pattern, data, ref.symbol, recorded) in recorded

    def bearing(self, old_key: str, data: bytes | None) -> str:
        """How the file with the content `data` casts doubt on the concept, or "" if it does not."""
        if data is not None:
            return self._bearing_of_content(old_key, data)
        key = self.keys[old_key]
        if words := self._tracer.words_lost_with(parse_key(key).pattern):
            return f"{key} was removed, and no file left is named for `{words[0]}`"
        if self._bearing_of_content(old_key, None):
            return f"{key} was removed"
        return ""

    def _bearing_of_content(self, old_key: str, data: bytes | None) -> str:
        if self._is_as_recorded(old_key, data):
            return ""
        key = self.keys[old_key]
        for kind in WORD_KINDS:
            new = self._tracer.passages(kind, key, data or b"")
            if not (new and (traces := self._old_traces(kind, old_key))):
                continue
            looks_same = any(trace.text_digest == new.text_digest for trace in traces)
            if looks_same and kind == "definition" and self._parser_saw_change(old_key, data):
                return f"{key} changed"  # in its brackets, say, so there is no telling
            return bearing_of(key, self._tracer.words(kind, key), traces, new)
        if self.is_named(old_key):
            return f"{key} {_NOT_COMPARABLE}"
        return ""

    def _parser_saw_change(self, old_key: str, data: bytes | None) -> bool:
        recorded = self._baseline.files[old_key]
        ref = parse_key(self.keys[old_key])
        digest = hash_in_version(self._tree.memo, ref.pattern, data or b"", ref.symbol, recorded)
        return (
            has_token_hash(recorded) and has_token_hash([digest or ""]) and digest not in recorded
        )


def _commit_behind(tree: CodeTree, cause: Cause, baseline_commit: str) -> str:
    """The commit that brought the cause in, UNCOMMITTED, or "" if this clone cannot tell."""
    if not (tree.in_git and cause.path.isprintable()):
        return ""
    blobs = BlobReader(tree.root, may_fetch=False)

    def is_sound_in(revision: str) -> bool:
        data = blobs.read(f"{revision}:{cause.path}", limits.SOURCE_BYTES)
        if data is None and tree.ask_git("ls-tree", "-d", revision, "--", cause.path):
            return True  # it is a folder
        return not cause.is_in(data)

    if not tree.head or is_sound_in("HEAD"):
        return UNCOMMITTED
    commits = []
    if baseline_commit.isalnum():
        commits = _commits_to(tree, cause.path, f"{baseline_commit}..HEAD", _MOST_COMMITS)
    if commits and is_sound_in(baseline_commit):
        position = bisect_left(commits, True, key=lambda commit: is_sound_in(f"{commit}^"))
    else:
        # The code was checked before it was committed, so older commits may be unsound too.
        commits = commits or _commits_to(tree, cause.path, "HEAD", _MOST_COMMITS_SCANNED)
        commits = commits[:_MOST_COMMITS_SCANNED]
        position = 0
        while position < len(commits) and not is_sound_in(f"{commits[position]}^"):
            position += 1
    # The edge of a shallow clone has no parent, and so seems to add every file.
    if position == len(commits) or not tree.ask_git("ls-tree", f"{commits[position]}^"):
        return ""
    return commits[position][:_SHORT_COMMIT]


def _commits_to(tree: CodeTree, path: str, revisions: str, most: int) -> list[str]:
    """The commits that touch `path`, newest first."""
    return tree.ask_git("log", "-n", str(most), "--format=%H", revisions, "--", path)
