"""The test that spares a hook the parsing of most refs."""

import random

from okf_memory.format.refs import any_ref_matches, quick_test_for

NAMES = ["src", "SRC", "api", "a.py", "é", "e\u0301", "K", "\u212a", "[id]"]
SIGNS = [*NAMES, "", ".", "..", "*", "**", "{src,api}", " src", "a.py#f", "src\\api", "!src"]


def test_it_passes_every_ref_that_matches():
    chance = random.Random(0)
    matching = 0
    for _ in range(3_000):
        path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
        refs = ["/".join(chance.choices(SIGNS, k=chance.randint(1, 3))) for _ in range(2)]
        for texts in (refs[:1], refs):
            if any_ref_matches(texts, [path]):
                matching += 1
                assert quick_test_for([path])(texts), (texts, path)
    assert matching > 300


def test_it_fails_refs_in_other_folders():
    assert not quick_test_for(["src/a.py"])(["src/api/", "docs/**/*.md", "lib/a.py#f"])
