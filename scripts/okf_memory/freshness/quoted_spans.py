"""The paths that a concept quotes, and whatever else a rule on a folder quotes from that folder.

A baseline has a *witness* for each: a file at that path, or the file that uses the span most. While
the witness stands, nothing else is read.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.word_search import files_with_any_text
from okf_memory.format.baseline_file import Baseline, Traces
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.format.text import decode_any
from okf_memory.freshness.baselines import MOST_FILES_LISTED, is_broad
from okf_memory.freshness.states import Freshness
from okf_memory.git.worktrees import head_mark

# A name, a path or a command. No formatter respells one, as it may a string or an expression.
_PLAIN_SPAN = r"(?<!`)`([\w.@/-][\w.:@/ -]{2,100}!?)(?:\(\))?`"
# What may follow a path in a code span: a line, or the name of a definition.
_PLACE_IN_FILE = r"(?<=`)([\w.@/-]+\.\w+)(?::\d[\d:-]*|#L\d[\dL-]*|(?:#|::)([\w.:]+))(?=`)"
_BARE_PATH = r"(?<![\w.:@/`-])(?>[\w.@-]+/)*+(?:[\w@-][\w.@-]*\.[A-Za-z]\w+|(?<=/)(?=[\s,)]))"
_PATH = r"[\w.@-]+(?:/[\w.@-]+)*(?:/|\.[A-Za-z]\w*|/[\w.@-]+)|\.\w+|[A-Z]\w+file"
_MOST_SPANS = 30
# With fewer uses than this, losing half says little.
_MANY_USES = 4


class Witness(NamedTuple):
    total: int  # uses in the rule's files
    in_code: int  # those that are not in comments
    uses: int  # those in the witness
    path: str


def witness_of(text: str) -> Witness:
    """The witness that a baseline stores as `text`. A damaged one has no uses."""
    match = re.fullmatch(r"(\d{1,9}) (\d{1,9}) (\d{1,9}) (.+)", text)
    if match is None:
        return Witness(0, 0, 0, "")
    return Witness(int(match[1]), int(match[2]), int(match[3]), match[4])


def trace_quotes(tree: CodeTree, concept: Concept, text: str) -> Traces:
    """A witness for each span in the concept's `text` that is a path, or is in a rule's files."""
    traces: Traces = {}
    others = []
    spans = re.findall(_PLAIN_SPAN, text)
    for path_and_name in re.findall(_PLACE_IN_FILE, text):
        spans += filter(None, path_and_name)
    for span in list(dict.fromkeys([*spans, *re.findall(_BARE_PATH, text)]))[:_MOST_SPANS]:
        if path := _file_at(tree, concept, span):
            traces["path", span] = path
        elif span in spans:
            others.append(span)
    if concept.governance != "context":
        for span, witness in _find_witnesses(tree, concept, others).items():
            traces["quote", span] = " ".join(map(str, witness))
    return traces


def with_lost_quotes(
    tree: CodeTree,
    concept: Concept,
    baseline: Baseline,
    freshness: Freshness,
    body_of: Callable[[str], str],
) -> Freshness:
    """`freshness`, with each quoted path that is gone and each span that has lost half its uses."""
    for (kind, span), value in baseline.traces.items():
        if freshness.lost_refs and not value.startswith(span):
            continue  # there is no telling where to look until the refs are mended
        if kind == "path" and not tree.is_file(value):
            is_lost = not _file_at(tree, concept, span)
            path = value
            bears = is_lost
        elif kind == "quote":
            witness = witness_of(value)
            path = witness.path
            is_lost, bears = _has_lost_uses(tree, concept, span, witness)
        else:
            continue
        if not is_lost or span in freshness.gone_names or span in freshness.gone_refs:
            continue
        is_quoted = span in concept.description or span in body_of(concept.id)
        if not is_quoted or tree.git_fault or tree.leaves_out(Ref(path, "")):
            continue
        freshness = freshness._replace(files=tuple(sorted({*freshness.files, path})))
        if bears:
            loss = {"path": "is gone", "quote": "has lost half or all of its uses"}[kind]
            freshness = freshness._replace(
                lost_quotes=(*freshness.lost_quotes, span),
                doubts=(*freshness.doubts, (path, f"`{span}` {loss}")),
            )
    return freshness


def _file_at(tree: CodeTree, concept: Concept, span: str) -> str:
    """A file at or below the path in `span`, which may start at the root or in a ref's folder."""
    # A linked worktree or a submodule has a file `.git`, which other checkouts have as a folder.
    if not re.fullmatch(_PATH, span) or ".git" in span.split("/"):
        return ""
    refs = parse_refs(concept.refs).values()
    for folder in dict.fromkeys([".", *(ref.fixed_folder for ref in refs)]):
        if tree.is_file(folder):
            folder = posixpath.dirname(folder)
        place = posixpath.normpath(posixpath.join(folder, span))
        if tree.is_file(place) or "/" in span:
            path = next(tree.each_match(Ref(place, "")), "")
            if path and tree.is_listed(path) and not tree.ignored([path]):
                return path
    for ref in refs:
        for path in islice(tree.each_match(ref), MOST_FILES_LISTED):
            if path.endswith(f"/{span}"):
                return path
    return ""


def _has_lost_uses(tree: CodeTree, concept: Concept, span: str, old: Witness) -> tuple[bool, bool]:
    """Whether the span has lost half its uses, and whether it has outside comments."""
    if count_in(tree.read(old.path) or b"", span) >= old.uses:
        return False, False
    # A loss is not remembered, as any of the rule's files may make it good.
    memo_key = f"still used {concept.id!a} {span!a}"
    inputs = ascii([old, tree.hash(old.path), head_mark(tree.root)])
    if tree.memo.get(memo_key) == inputs:
        return False, False
    new = _find_witnesses(tree, concept, [span]).get(span, Witness(0, 0, 0, ""))
    if _is_halved(old.in_code, new.in_code):
        return True, True
    if _is_halved(old.total, new.total):
        return True, False
    tree.memo.put(memo_key, inputs)
    return False, False


def _is_halved(old: int, new: int) -> bool:
    return old > new == 0 or (old >= _MANY_USES and 2 * new <= old)


def _find_witnesses(tree: CodeTree, concept: Concept, spans: list[str]) -> dict[str, Witness]:
    if not spans:
        return {}
    from okf_memory.codebase.plain_syntax import without_comments  # a search seldom needs it

    witnesses: dict[str, Witness] = {}
    for path in dict.fromkeys(_files_in_folders(tree, concept, spans)):
        data = tree.read(path) or b""
        counts = {span: count for span in spans if (count := count_in(data, span))}
        if not counts:
            continue
        code = without_comments(path, decode_any(data)).encode(errors="replace")
        for span, count in counts.items():
            best = witnesses.get(span, Witness(0, 0, 0, ""))
            if count > best.uses:
                best = best._replace(uses=count, path=path)
            in_code = best.in_code + count_in(code, span)
            witnesses[span] = best._replace(total=best.total + count, in_code=in_code)
    return witnesses


def _files_in_folders(tree: CodeTree, concept: Concept, spans: list[str]) -> Iterator[str]:
    """The files of the concept's folders and globs that may have one of the spans."""
    for ref in parse_refs(concept.refs).values():
        if tree.is_file(ref.pattern):
            continue  # the baseline has its hash
        paths = tree.each_match(ref)
        if is_broad(ref, tree.each_match(ref)):
            words = [max(re.split(r"[. ]", span), key=len) for span in spans]
            paths = filter(ref.matches, files_with_any_text(tree, words, ref.fixed_folder))
        yield from paths


def count_in(data: bytes, span: str) -> int:
    """How often `data` has the span as whole words, wherever a formatter has broken the line."""
    first, *others = [re.escape(piece.encode()) for piece in re.split(r"(?=\.)| +", span) if piece]
    # The span leads the pattern so that the search can skip ahead to it.
    start = first + rb"(?<!\w" + first + rb")"
    return len(re.findall(rb"\s*".join([start, *others]) + rb"(?!\w)", data))
