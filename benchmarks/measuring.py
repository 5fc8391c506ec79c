"""Timing, and tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from timeit import repeat


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The best of a few runs."""
    return min(repeat(work, number=1, repeat=runs))


def print_table(title: str, heads: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
