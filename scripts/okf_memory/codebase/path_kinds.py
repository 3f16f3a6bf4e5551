"""Which paths are the project's own source, and which are tests, samples or vendored."""

import re

_NOT_SOURCE = re.compile(
    r"(^|/)(tests?|__tests__|specs?|testdata|fixtures|docs?|\.agents|\.claude)/"
    r"|(^|/)(test_[^/]*|conftest\.py|(CHANGELOG|CHANGES|HISTORY|NEWS|README)(\.\w+)?)$"
    r"|[._](test|spec)\.\w+$|\.(md|mdx|rst|adoc)$"
)


def is_source(path: str) -> bool:
    return not _NOT_SOURCE.search(path)
