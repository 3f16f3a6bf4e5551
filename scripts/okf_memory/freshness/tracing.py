"""Adding to a snapshot the traces that later tell whether a change bears on the concept."""

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import named_part
from okf_memory.format.baseline_file import Traces
from okf_memory.format.concept import Concept
from okf_memory.freshness.baselines import is_folder_key, parse_key
from okf_memory.freshness.concept_words import Word, concept_words, name_words, statement_of
from okf_memory.freshness.imported_sections import section_digest, source_of
from okf_memory.freshness.quoted_spans import trace_quotes
from okf_memory.freshness.word_traces import Trace, trace_of, write_trace

# Beyond this many files, the old code is read from git when it is needed.
_MOST_FILES_TRACED = 30
# A definition's trace, and its file's. The second serves where the definition cannot be cut out.
WORD_KINDS = ("definition", "words")


def take_traces(tree: CodeTree, concept: Concept, body: str, hashes: dict[str, str]) -> Traces:
    """The traces of the concept's code as it is now. `hashes` has that code's hash by key."""
    traces: Traces = {}
    if source := source_of(concept):
        traces["source", source] = section_digest(concept, body, tree.read(source))
    if not concept.refs:
        return traces
    traces |= trace_quotes(tree, concept, statement_of(concept, body))
    words = concept_words(concept, body)
    # In the order of the refs, but for those that name their file.
    keys = sorted(hashes, key=lambda key: key not in concept.refs)
    for key in [key for key in keys if not is_folder_key(key)][:_MOST_FILES_TRACED]:
        data = tree.read(parse_key(key).pattern)
        if data is None:
            continue  # it is too large to read
        for kind in WORD_KINDS:
            if trace := trace_words(tree, kind, key, data, words):
                traces[kind, hashes[key]] = write_trace(trace)
    return traces


def trace_words(
    tree: CodeTree, kind: str, key: str, data: bytes, words: dict[str, Word]
) -> Trace | None:
    """The trace of that `kind` for `key`, in a file whose content is `data`, if it has one."""
    ref = parse_key(key)
    if kind == "words":
        return trace_of(ref.pattern, data, words | name_words(ref.symbol))
    if not ref.symbol:
        return None
    code = named_part(tree.memo, ref.pattern, data, ref.symbol)
    if code is None or code == data:
        return None
    return trace_of(ref.pattern, code, words)
