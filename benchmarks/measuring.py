"""Time, memory, and tables."""

from __future__ import annotations

import ctypes
import gc
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

# Work that takes longer than this many seconds in all is not repeated.
PATIENCE = 2


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: int
    result: object  # of the last run

    def __str__(self) -> str:
        return f"{float(f'{self.seconds:.2g}'):g} ({self.megabytes})"


def usage(work: Callable[[], object], runs: int = 3) -> Usage:
    """The best time of a few runs, and how far the first raised the peak memory. It needs Linux."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, times, peaks = _peak_megabytes(), list[float](), []
    while len(times) < runs and sum(times) < PATIENCE:
        start = perf_counter()
        result = None
        result = work()
        times.append(perf_counter() - start)
        peaks.append(_peak_megabytes())
    return Usage(min(times), peaks[0] - before, result)


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    return usage(work, runs).seconds


def _peak_megabytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1000


def print_table(title: str, heads: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
