"""Tidying a log never touches what people wrote in it."""

from collections import Counter

from okf_memory.format.log_file import line_hash, without_repeats


def test_a_folded_row_with_an_empty_digest_removes_no_prose():
    ours = "* **Update** [2026-09-28T21:40:02Z]: Updated a.\n"
    prose = "# Update Log\n\n## 2026-09-28\n* By hand.\n* By hand.\n"
    folded = Counter([line_hash(ours), ""])
    assert without_repeats(prose + ours + ours, folded) == prose + ours
