"""The advice for broken frontmatter follows from the fault, whatever words the file holds."""

import pytest

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.checks import Check, checks_of
from okf_memory.format.parse import parse_concept
from okf_memory.format.splice import set_fields

QUOTE_IT = "put the value in double quotes, or mend the line"
INDENT_IT = "indent with plain spaces, not tabs or no-break spaces"


@pytest.mark.parametrize(
    ("frontmatter", "fix"),
    [
        ("description: *twice", QUOTE_IT),
        ("description: *limit", QUOTE_IT),
        ("description: *unlimited* retries", QUOTE_IT),
        ("x-okf-checks:\n\t- require: a", INDENT_IT),
        ("tags:\n\xa0\xa0- a\n\xa0\xa0- b", INDENT_IT),
        ("limit: 1\nlimit: 2", "keep one"),
        ("twice: " + "[" * 40 + "]" * 40, "simplify it"),
        ("twice: " + "[" * 2_000 + "]" * 2_000, "simplify it"),
        ("twice: [" + "a," * limits.YAML_NODES + "]", "simplify it"),
    ],
    ids=lambda text: text[:24],
)
def test_the_fix_fits_the_fault(frontmatter, fix):
    concept, _ = parse_concept("a", f"---\ntype: Fact\n{frontmatter}\n---\n".encode())
    assert concept.problem.message.endswith(f"; {fix}")


def test_checks_still_run_if_their_key_is_indented():
    text = "---\ntype: Rule\ncode_refs: [src/]\n  x-okf-checks:\n  - require: SPDX\n---\n"
    concept, _ = parse_concept("a", text.encode())
    assert concept.problem and concept.has_checks
    assert (concept.refs, checks_of(concept)) == (["src/"], [Check("require", "SPDX")])


def test_an_edit_past_a_limit_is_refused_as_too_large():
    with pytest.raises(Refusal, match="too large"):
        set_fields("---\ntype: Fact\n---\n", {"tags": ["a"] * limits.YAML_NODES})


def test_an_edit_that_breaks_an_alias_is_not_called_too_large():
    with pytest.raises(Refusal, match="by hand"):
        set_fields("---\na: &limit 1\nb: *limit\n---\n", {"a": None})
