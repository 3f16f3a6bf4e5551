"""Snowball's stemmers: compiled in PyStemmer, or in pure Python where that is not installed.

The two give the same stems at the same version, so they can share a search index.
"""

import sys
from collections.abc import Callable
from functools import cache

from okf_memory import dependencies

StemWords = Callable[[list[str]], list[str]]

_IS_COMPILED = dependencies.activate(dependencies.FAST_STEMS)


def stemmer_version() -> str:
    if _IS_COMPILED:
        import Stemmer

        return str(Stemmer.version())
    versions = dependencies.versions_in(sys.path, ["snowballstemmer"])
    return ".".join(map(str, versions["snowballstemmer"]))


@cache
def stemmer_for(language: str) -> StemWords:
    if _IS_COMPILED:
        import Stemmer

        stemmer = Stemmer.Stemmer(language, maxCacheSize=0)  # its callers have a cache already
        stem_words: StemWords = stemmer.stemWords
        return stem_words
    return pure_stemmer_for(language)


def pure_stemmer_for(language: str) -> StemWords:
    import importlib.util

    # The package's own code loads all 36 languages, which takes a fifth of a search's time. So it
    # is entered without being run.
    if "snowballstemmer" not in sys.modules:
        package = importlib.util.find_spec("snowballstemmer")
        assert package, "the core has it"
        sys.modules[package.name] = importlib.util.module_from_spec(package)
    module = importlib.import_module(f"snowballstemmer.{language}_stemmer")
    stemmer = getattr(module, f"{language.title()}Stemmer")()
    stem_words: StemWords = stemmer.stemWords
    return stem_words
