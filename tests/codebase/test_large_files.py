"""Large files are hashed and searched piece by piece, with the same results."""

import hashlib
import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from hook_events import Session
from okf_memory import limits
from okf_memory.codebase.content_digest import file_digest
from okf_memory.codebase.listing import Listing
from okf_memory.format.refs import parse_ref

PIECE = st.lists(st.sampled_from([b"a", b" ", b"\t", b"\n", b"\r"]), min_size=1, max_size=4)


@given(st.lists(PIECE.map(b"".join), max_size=6))
def test_the_digest_is_the_released_one_wherever_the_content_is_cut(pieces):
    lines = [line.rstrip() for line in b"".join(pieces).splitlines()]
    assert file_digest(pieces) == hashlib.sha256(b"\n".join(lines).rstrip()).hexdigest()[:16]


def test_a_large_file_under_a_ref_is_never_held_in_memory(project):
    line = b"x" * 1023 + b"\n"
    content = line * (limits.SOURCE_BYTES // len(line) + 1)
    project.write("data/big.csv", content)
    project.commit()
    session = Session(project)
    project.okf("create", "warm", "--desc", "Loads `the_modules`.", "--code-ref", "knowledge/")
    project.okf("sync")
    tracemalloc.start()
    try:
        project.okf("create", "data", "--desc", "Has `row_id`.", "--code-ref", "data/big.csv")
        session.script("echo more >> data/big.csv")
        report = project.okf("sync").out
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "data/big.csv: binary or too large to compare" in report
    assert peak < len(content)


def test_a_listing_finds_what_the_ref_matches():
    paths = [f"p{n % 3}/m{n // 100}/f{n}.py" for n in range(600)] + ["m1/f.py", "[id].ts", "i.ts"]
    listing = Listing(paths)
    for text in ("**/m1/*.py", "**/m5", "*/m{1,4}/f?0?.py", "[id].ts", "p1/", ".", "**/none/**"):
        ref = parse_ref(text)
        assert list(listing.matching(ref)) == sorted(filter(ref.matches, paths)), text
