"""Durations as users type them."""

from datetime import timedelta

import pytest

from okf_memory.errors import Refusal
from okf_memory.format.times import now, parse_time_or_duration


@pytest.mark.parametrize("direction", [+1, -1])
@pytest.mark.parametrize(
    ("text", "days"),
    [("48h", 2), ("30d", 30), ("2w", 14), ("30mo", 900), ("30m", 900), ("1y", 365)],
)
def test_each_unit_and_that_m_is_months(text, days, direction):
    before = now()
    moment = parse_time_or_duration(text, direction)
    assert before <= moment - direction * timedelta(days=days) <= now()


def test_the_refusal_says_that_m_is_months():
    with pytest.raises(Refusal, match="6m also means 6 months, not minutes"):
        parse_time_or_duration("30min", +1)
