"""Markdown tables, as docs/evaluation.md has them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Target(NamedTuple):
    what: str
    measured: float
    bound: float
    unit: str = "×"
    at_least: bool = False

    @property
    def is_met(self) -> bool:
        return self.measured >= self.bound if self.at_least else self.measured <= self.bound

    def cells(self) -> list[str]:
        bound = f"{'≥' if self.at_least else '≤'} {self.bound:g}{self.unit}"
        return [self.what, bound, f"{self.measured:.1f}{self.unit}", "yes" if self.is_met else "no"]


def print_table(head: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    print(f"| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |")
    print(flush=True)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
