"""A glance at a file never passes over what parsing would take for a rule."""

import random

import pytest

from okf_memory.format.concept import as_text
from okf_memory.format.parse import parse_file
from okf_memory.format.skim import skim_refs
from okf_memory.format.trust import claims_human

RULES = [
    "code_refs: [a]\ncoderefs: [b]",
    "code_refs:\n  - a\n    b",
    "code_refs: [a]\ngovernance: hold",
    "C-o-d-e Ref: a",
    '"\\x63ode_refs": [a]',
    '? "code\\\n  _refs"\n: [a]',
    "name: &key code_refs\n*key : [a]",
    "word: &word hold\ngovernance: *word",
    'governance: "\\x68old"',
    "governance: >\n  On\n  hold",
    "tier: Holds\npaths: a",
    "governance: constraint",
    "goverance: contraints",
    "governance: [\nhold",
    "x-okf-checks: [{forbid_command: push}]",
    "Checks:\n  - require: licence",
    "cheks: [{change_with: docs/}]",
    "generated: {by: human:ana}",
    "generated:\n  by: Human/ana",
    "generated:\n  by: human",
    "verified: [{by: 'human:ana', at: 2026-01-01}]",
]
PLAIN_REFS = [
    "code_refs: [a.py, src/b-c/, \"**/*.ts\", '!x/y']\nstatus: stable",
    "code_refs:\n  - src/a.py#Class.name\n  - .github/",
    "code_refs:\r\n- a\r\n- b\r",
]
NO_TEXT = [b"\0\1\2", b"---\n---\n\1", b"version https://git-lfs", b"\xff\xfe\xfd" * 9]
PLAIN = [
    "---\ntype: Fact\ntitle: Data governance of containers\n---\ncode_refs: [a]\n",
    "---\ntype: Fact\ndescription: Human feedback sets a threshold for each tier\n---\n",
    "# A page\n\nWith no frontmatter.\n",
]


def matters(path, data, known_refs=()):
    concept, _ = parse_file(path, data)
    is_by_person = claims_human(as_text(concept.generated.get("by")))
    has_tier = concept.is_concept and concept.governance != "context"
    names_person = is_by_person or "human:" in concept.text("verified")
    has_refs = set(concept.refs).difference(known_refs)
    return bool(has_refs or has_tier or names_person or concept.is_undecodable)


def with_fences(lines):
    return f"---\ntype: Fact\n{lines}\n---\nText.\n".encode()


@pytest.mark.parametrize("data", [*map(with_fences, RULES), *NO_TEXT])
def test_what_hooks_need_is_noticed(data):
    assert matters("a.md", data)
    assert skim_refs("a.md", data) is None


@pytest.mark.parametrize("text", PLAIN)
def test_ordinary_files_are_passed_over_unless_they_are_conventions(text):
    assert skim_refs("a.md", text.encode()) == []
    assert skim_refs("convention/a.md", text.encode()) is None


@pytest.mark.parametrize("data", [*map(with_fences, PLAIN_REFS)])
def test_plain_refs_are_read_at_a_glance(data):
    assert skim_refs("a.md", data) == parse_file("a.md", data)[0].refs != []


def test_rules_with_random_slips():
    chance = random.Random(0)
    slips = [b"", b"\n", b"\r", b" ", b"\t", b"-", b"---\n", b"#", b'"', b":", b"\0", b"\xe9", b"x"]
    still_matter = 0
    for _ in range(1_000):
        data = bytearray(with_fences(chance.choice(RULES + PLAIN_REFS)))
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(data))
            data[start : start + chance.randint(0, 4)] = chance.choice(slips)
        refs = skim_refs("a.md", bytes(data))
        if matters("a.md", bytes(data), refs or []):
            still_matter += 1
            assert refs is None, data
    assert still_matter > 200
