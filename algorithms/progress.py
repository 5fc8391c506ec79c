"""How long work reports and is stopped."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from os import cpu_count
from typing import TypeVar

Result = TypeVar("Result")


class Cancelled(Exception):  # noqa: N818 (not an error)
    """The caller asked the work to stop."""


@dataclass(frozen=True)
class Progress:
    """A stretch of a progress bar. `report` hears the share of the whole work done, 0 to 1."""

    report: Callable[[float], object] = lambda share: None
    is_cancelled: Callable[[], bool] = lambda: False
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the caller asked to stop."""
        if self.is_cancelled():
            raise Cancelled

    def reach(self, share: float) -> None:
        """Report that this share of the stretch is done."""
        self.report(self._at(share))
        self.check()

    def part(self, start: float, end: float) -> Progress:
        """The stretch between two shares of this one, for a step of the work."""
        return Progress(self.report, self.is_cancelled, self._at(start), self._at(end))

    def shares(self, sizes: Sequence[int]) -> list[Progress]:
        """A stretch for each of some jobs, in proportion to its size."""
        ends = [0, *accumulate(sizes)]
        total = ends[-1] or 1
        return [self.part(start / total, end / total) for start, end in zip(ends, ends[1:])]

    def chunks(self, count: int, size: int) -> Iterator[slice]:
        """Slices that cover `count` items, with a report before and after each."""
        for first in range(0, count, size):
            self.reach(first / count)
            yield slice(first, min(first + size, count))
        self.reach(1)

    def each(self, items: Collection[Result]) -> Iterator[Result]:
        """The items, with a report before and after each."""
        for done, item in enumerate(items):
            self.reach(done / len(items))
            yield item
        self.reach(1)

    def map_chunks(self, work: Callable[[slice], Result], count: int, size: int) -> list[Result]:
        """The results of some array work on each chunk, done on all cores."""
        chunks, results = list(SILENT.chunks(count, size)), []
        with ThreadPoolExecutor(cpu_count()) as pool:
            # A cancel drops the iterator, which drops the chunks that have not begun.
            for result in pool.map(work, chunks):
                results.append(result)
                self.reach(len(results) / len(chunks))
        return results

    def _at(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()
