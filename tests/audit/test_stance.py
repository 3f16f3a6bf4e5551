import pytest

from okf_memory.audit.stance import Stance


def differ(one, other):
    return Stance(f"Uploads use {one}.").differs_from(Stance(f"Uploads use {other}."))


@pytest.mark.parametrize(
    "mention",
    [
        *["@Nward/maker", "`@Nward/maker`", "Nward", "Nd-model", "NPassword", "Nto3", "sN"],
        *["utf-N", "vN", "v1.N", "N.2.3", "1.2.N-rc.1", "N.x", "^N.2", "maker@N", "202N-01-02"],
        *["N_base.sql", "#N", "PR N", "RFC 723N", "§N", "JIRA-N", "Nfa9c1e", "N50e8400-e29b"],
        *["10.0.0.N", "https://a.example/?page=N", "db:543N", "docs/N", "N/docs/a.md", "N.md"],
        *["N@a.example", "`sleep N`", "``a ` N``", "[it](a.md?p=N)", "it [N]", "it[^N]"],
        *["`15s` and `sleep N`"],
    ],
)
def test_digits_in_a_name_are_not_a_number(mention):
    assert not differ(mention.replace("N", "4"), mention.replace("N", "5"))


@pytest.mark.parametrize(
    "amount",
    [
        *["N", "N workers", "Nms", "N0 MB", "NGiB", "N%", "$N", "0.N", "N,000", "1-N", "0N:30"],
        *["a N-minute limit", "`N`", "`Ns`", "(N)", "**N**", "N/s", "Python 3.1N", "N분"],
        *["`a` N `b`"],
    ],
)
def test_another_amount_is_a_difference(amount):
    assert differ(amount.replace("N", "4"), amount.replace("N", "5"))


@pytest.mark.parametrize(
    ("one", "other", "is_different"),
    [
        ("workers", "4 workers", False),
        ("4 workers", "4 workers and 2 queues", False),
        ("1,000 workers", "1000 workers", False),
        ("5-10 workers", "5–10 workers", False),
        ("4 workers, 2 queues", "2 queues, 4 workers", False),
        ("4 workers, 2 queues", "2 workers, 4 queues", True),
        ("a flag", "--no-verify", False),
        ("a column", "a `NOT NULL` column", False),
        ("`is not set`", "is not set", False),
        ("a yes/no flag", "a flag", False),
        ("a cache", "no cache", True),
        ("`NOT NULL`", "no `NOT NULL`", True),
    ],
)
def test_only_a_conflict_is_a_difference(one, other, is_different):
    assert differ(one, other) == differ(other, one) == is_different


@pytest.mark.parametrize("claim", ["`MAX_ROWS=N00`", "MAX_ROWS=N00", "React pinned to 1N.2.0"])
def test_a_setting_and_a_pinned_version_are_amounts(claim):
    assert differ(claim.replace("N", "4"), claim.replace("N", "5"))
