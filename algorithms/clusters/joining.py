"""Joining islands into continents."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..distances.costs import Cost
from ..progress import Progress
from .eigengap import FAIR_GAP, widest_gaps
from .islands import Islands
from .landmarks import Landmarks, place_landmarks
from .ultrametric import gather_cells

# With no clear gap, continents part at passes that have this share of the greatest prominence,
# if that is beyond chance. Deep passes hold from sample to sample, where narrow gaps don't.
DEEP_PASS = 0.25


@dataclass(frozen=True)
class Spectrum:
    """The evidence for a count of continents."""

    count: int
    eigenvalues: Floats  # the least few, at the scale where the count's gap is widest
    scale: float
    is_clear: bool  # False if no gap stood out, so that the deepest passes gave the count
    runner_up: int | None  # another count that scores nearly as well, or better

    @property
    def eigengap(self) -> float:
        return float(self.eigenvalues[self.count] - self.eigenvalues[self.count - 1])

    @property
    def is_fair(self) -> bool:
        return self.eigengap >= FAIR_GAP


def join_islands(
    islands: Islands, count: int | None, cost: Cost, laplacian: str, progress: Progress
) -> tuple[Integers, Spectrum | None]:
    """The continent of each island, and the evidence if there are two or more."""
    if islands.count == 1 or count == 1:
        return np.zeros(islands.count, int), None
    cells = gather_cells(islands) if cost.is_longest else None
    graph = cells or place_landmarks(islands, cost, progress.part(0, 0.5))
    log_scales = graph.log_scales()
    gaps = widest_gaps(graph.sweep(log_scales, progress.part(0.5, 0.8)), log_scales)

    chosen = gaps.clear_count() if count is None else min(count, islands.count)
    prominence = islands.pass_prominence
    is_deep = prominence >= DEEP_PASS * prominence.max()
    by_passes = chosen is None and bool(DEEP_PASS * prominence.max() >= islands.chance)
    chosen = chosen or (int(is_deep.sum()) + 1 if by_passes else int(gaps.score.argmax()))
    log_scale = float(gaps.log_scale[chosen])
    eigenvalues = graph.eigenvalues(log_scale, progress.part(0.8, 0.9))
    runner_up = gaps.runner_up(chosen) if count is None else None
    spectrum = Spectrum(chosen, eigenvalues, float(np.exp(log_scale)), not by_passes, runner_up)

    if chosen == islands.count:
        return np.arange(chosen), spectrum
    if cells and by_passes:
        return islands.tree.split(is_deep), spectrum
    if cells and laplacian == "symmetric":
        return cells.join(log_scale, eigenvalues, chosen, progress.part(0.9, 1)), spectrum
    landmarks = graph if isinstance(graph, Landmarks) else place_landmarks(islands, cost, progress)
    return landmarks.join(log_scale, chosen, laplacian), spectrum
