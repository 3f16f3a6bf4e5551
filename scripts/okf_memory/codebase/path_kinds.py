"""Which paths are the project's own source, and which are tests, samples or other people's code.

Paths are relative to the repository's root, with "/" between their parts.
"""

import re

# Groups of folder names. Each name is a regular expression.
_TESTS = ("tests?", "__tests__", "specs?", "testdata", "fixtures")
_UNDERSCORED_TESTS = ("_*tests?_*", "testdata", "_*fixtures_*")  # test, _tests, __fixtures__
_DOCS = ("docs?",)
_AGENT_SETTINGS = (r"\.agents", r"\.claude")
_SAMPLES = ("examples?",)
_TEMPLATES = ("templates?",)
_BENCHMARKS = ("benchmarks?", "benches")
_VENDORED = ("vendor", "third_party")
_HIDDEN = (r"\.[^/]+",)

# Folders that tools fill, by their exact names. A walk of the disk stays out of them.
_NODE_PACKAGES = "node_modules"
_PYTHON_PACKAGES = ".venv"
_PYTHON_CACHE = "__pycache__"
GIT_AND_PACKAGE_FOLDERS = (".git", _NODE_PACKAGES, _PYTHON_PACKAGES)
GIT_PACKAGE_AND_CACHE_FOLDERS = (*GIT_AND_PACKAGE_FOLDERS, _PYTHON_CACHE)


def _pattern_for_paths_below(*folder_names: str) -> str:
    """A regular expression that finds any of these folders in a path, at any depth."""
    return f"(^|/)({'|'.join(folder_names)})/"


# These stay text until they are used, as compiling them would slow every start.
_TEST_FILE = r"(^|/)(test_[^/]*|conftest\.py)$|[._](test|spec)\.\w+$"  # test_a.py, a.spec.ts
_DOCUMENT = r"(^|/)(CHANGELOG|CHANGES|HISTORY|NEWS|README)(\.\w+)?$|\.(md|mdx|rst|adoc)$"
_IN_TESTS_OR_DOCS = _pattern_for_paths_below(*_TESTS, *_DOCS, *_AGENT_SETTINGS)
_NOT_SOURCE = f"{_IN_TESTS_OR_DOCS}|{_TEST_FILE}|{_DOCUMENT}"
_BESIDE_THE_PRODUCT = _pattern_for_paths_below(*_VENDORED, _NODE_PACKAGES, *_SAMPLES, *_BENCHMARKS)
_SAMPLE_MATERIAL = _pattern_for_paths_below(*_UNDERSCORED_TESTS, *_TEMPLATES, *_SAMPLES, *_VENDORED)
_NOT_OWN_PACKAGE = _pattern_for_paths_below(*_HIDDEN, *_UNDERSCORED_TESTS, *_SAMPLES, *_VENDORED)
_WITHOUT_OWN_BUNDLE = _pattern_for_paths_below(*_TEMPLATES, "samples?", _NODE_PACKAGES)


def is_source(path: str) -> bool:
    """Whether `path` is anything but a test, a document or an agent's settings."""
    return not re.search(_NOT_SOURCE, path)


def is_test(path: str) -> bool:
    """Whether `path` is a test, also by the names of the JVM and .NET: jvmTest/, App.Tests/."""
    folders = _pattern_for_paths_below(*_TESTS, "[^/]*Tests?")
    return bool(re.search(f"{folders}|{_TEST_FILE}", path))


def is_product_source(path: str) -> bool:
    """Whether `path` is source of the product itself.

    Hidden files, vendored code, installed packages, samples and benchmarks are not.
    """
    is_hidden = path.startswith(".") or "/." in path
    return not is_hidden and is_source(path) and not re.search(_BESIDE_THE_PRODUCT, path)


def is_sample_or_vendored(path: str) -> bool:
    """Whether `path` is among tests, templates, samples or vendored code.

    An AGENTS.md or a README in such a folder does not describe this project.
    """
    return bool(re.search(_SAMPLE_MATERIAL, path))


def may_be_in_own_package(path: str) -> bool:
    """Whether `path` is outside hidden folders, tests, samples and vendored code, in any case.

    A manifest in one of those, such as `Examples/app/package.json`, is not the project's own.
    """
    return not re.search(_NOT_OWN_PACKAGE, path, re.IGNORECASE)


def may_have_own_bundle(folder: str) -> bool:
    """Whether a bundle in `folder` can be the project's memory, and not a fixture or a sample."""
    path = f"{folder}/"
    return may_be_in_own_package(path) and not re.search(_WITHOUT_OWN_BUNDLE, path, re.IGNORECASE)


def may_hold_code(folder_name: str) -> bool:
    """Whether a walk that looks for code should enter a folder of this name."""
    return not folder_name.startswith(".") and folder_name not in (_NODE_PACKAGES, _PYTHON_CACHE)
