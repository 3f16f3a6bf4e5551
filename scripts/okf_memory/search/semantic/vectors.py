"""Each concept's passages as vectors, kept by content, so that every checkout shares them."""

from contextlib import closing

import numpy

from okf_memory.format.concept import Concept
from okf_memory.progress import with_progress
from okf_memory.search.semantic.body_passages import passages_of
from okf_memory.search.semantic.embedding_model import Model, Vectors
from okf_memory.store.cache import ConceptCache
from okf_memory.store.vector_table import VectorTable

# Raise this when the passages or their encoding change.
_REVISION = 2


def vectors_of(model: Model, cache: ConceptCache) -> dict[int, Vectors]:
    """For each doc number, a row for each passage. Files that are new to the model are embedded."""
    hashes = cache.hashes_by_doc()
    packed_by_hash = _load_or_embed(model, cache, hashes)
    vectors = {}
    for doc, file_hash in hashes.items():
        if packed := packed_by_hash[file_hash]:
            vectors[doc] = numpy.frombuffer(packed, numpy.float32).reshape(-1, model.width)
    return vectors


def _load_or_embed(model: Model, cache: ConceptCache, hashes: dict[int, str]) -> dict[str, bytes]:
    """The packed vectors by hash. They are empty for a file that another process just replaced."""
    with closing(VectorTable(f"{model.identity}-{_REVISION}")) as table:
        packed = {file_hash: table.get(file_hash) for file_hash in hashes.values()}
        missing = {file_hash: doc for doc, file_hash in hashes.items() if not packed[file_hash]}
        for file_hash, doc in with_progress(missing.items(), "embedding"):
            if concept := cache.get_by_doc(doc):
                packed[file_hash] = _embed(model, concept, cache.body(concept.id))
                table.put(file_hash, packed[file_hash])
        if missing:
            table.drop_unused()
    return packed


def _embed(model: Model, concept: Concept, body: str) -> bytes:
    # Only what is in the file counts, since its hash is the key. `concept.title` may be the id.
    title = concept.text("title")
    first_passage, *later_passages = passages_of(body)
    texts = [f"{title}\n{concept.description}\n{first_passage}"]
    for passage in later_passages:
        texts.append(f"{title}\n{passage}")
    return b"".join(model.embed(text).tobytes() for text in texts)
