"""Adding to a snapshot the traces that later tell whether a change bears on the concept."""

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.data_keys import is_data_file
from okf_memory.codebase.definitions import named_part
from okf_memory.format.baseline_file import Traces
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_refs
from okf_memory.freshness.baselines import is_folder_key, parse_key
from okf_memory.freshness.concept_words import (
    Word,
    concept_words,
    name_words,
    statement_of,
    terms_in,
)
from okf_memory.freshness.imported_sections import section_digest, source_of
from okf_memory.freshness.passages import Passages
from okf_memory.freshness.quoted_spans import trace_quotes
from okf_memory.freshness.word_traces import Trace, passages_of, trace_of, write_trace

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
    tracer = Tracer(tree, concept, body)
    # In the order of the refs, but for those that name their file.
    keys = sorted(hashes, key=lambda key: key not in concept.refs)
    for key in [key for key in keys if not is_folder_key(key)][:_MOST_FILES_TRACED]:
        data = tree.read(parse_key(key).pattern)
        if data is None:
            continue  # it is too large to read
        for kind in WORD_KINDS:
            if trace := tracer.trace(kind, key, data):
                traces[kind, hashes[key]] = write_trace(trace)
    return traces


class Tracer:
    """Reads versions of a concept's files with its words. `data` is the content of `key`'s file."""

    def __init__(self, tree: CodeTree, concept: Concept, body: str) -> None:
        self._tree = tree
        self._memo = tree.memo
        self._words = concept_words(concept, body)
        self._refs = parse_refs(concept.refs).values()
        self._named_paths = {ref.pattern for ref in self._refs}

    def is_named(self, key: str) -> bool:
        """Whether a ref names the file itself, and not a folder or glob that has it."""
        return parse_key(key).pattern in self._named_paths

    def words_lost_with(self, removed_path: str) -> list[str]:
        """The description's words and the names that are in this path, and in none that is left."""
        terms = terms_in(removed_path) & self._words.keys()
        terms = {term for term in terms if self._words[term].weight > 1}
        for ref in self._refs:
            for path in self._tree.each_match(ref):
                terms -= terms_in(path)
                if not terms:
                    return []
        return sorted({self._words[term].written for term in terms})

    def words(self, kind: str, key: str) -> dict[str, Word]:
        if kind == "words":
            return self._words | name_words(parse_key(key).symbol)
        return self._words

    def passages(self, kind: str, key: str, data: bytes) -> Passages | None:
        ref = parse_key(key)
        if kind == "words":
            return passages_of(ref.pattern, data, self.words(kind, key))
        code = named_part(self._memo, ref.pattern, data, ref.symbol)
        if code is None or code == data:
            return None
        return passages_of(ref.pattern, code, self._words)

    def trace(self, kind: str, key: str, data: bytes) -> Trace | None:
        code = self.passages(kind, key, data)
        if code is None:
            return None
        is_definition = kind == "definition"
        if is_data_file(parse_key(key).pattern) and code.is_about_one_item():
            is_definition = False  # the other items may come and go
        words = self.words(kind, key)
        return trace_of(code, words, is_named=self.is_named(key), is_definition=is_definition)
