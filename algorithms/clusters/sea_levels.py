"""The sea levels at which the islands hold over the widest range."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, relabel
from ..errors import check_number, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe
from .numbering import number_by_size
from .survey import Survey
from .terrain import Terrain, as_terrain
from .tides import Tides, tides_of

MOST_ROWS = 50
# A range narrower than this many standard errors of height is not called stable.
STABLE_WIDTH = 1.0


@dataclass(frozen=True)
class SeaLevels:
    """A table in columns, most stable first. Sea levels are densities."""

    sea_level: Floats
    stable_min: Floats  # the same islands stand at any level over this ...
    stable_max: Floats  # ... up to this
    islands: Integers
    land_share: Floats
    tides: Tides | None = field(repr=False)


def find_sea_levels(
    points: ArrayLike | Terrain,
    *,
    geographic: bool | Globe = False,
    min_size: int | None = None,
    weights: ArrayLike | None = None,
    neighbours: int | None = None,
    stacks: str = "all",
    progress: Progress = SILENT,
) -> SeaLevels:
    """Rank the ranges of sea level by the ratio of their ends; see `find_continents`.

    Stable ranges with two or more islands come first, since one island tells little.
    """
    check_whole_number("The smallest island", min_size)
    settings = {"geographic": geographic, "weights": weights, "neighbours": neighbours}
    tides = tides_of(as_terrain(points, progress.part(0, 0.8), stacks=stacks, **settings), min_size)
    progress.reach(0.95)
    if tides is None or not len(tides.changes):
        none = np.empty(0)
        return SeaLevels(none, none, none, np.empty(0, int), none, tides)

    high = tides.changes
    low = np.append(0, high[:-1])
    # The lowest range has no floor, so it is measured from where the first point drowns.
    floor = np.append(min(tides.lowest_level, high[0]), high[:-1])
    width = np.log(high) - np.log(floor)
    islands = tides.count_islands(high)
    is_telling = (islands > 1) & (width >= STABLE_WIDTH * tides.land.density.noise)
    rows = np.lexsort((-width, ~is_telling))[:MOST_ROWS]
    level = np.array([_round_middle(floor[row], high[row]) for row in rows])
    return SeaLevels(level, low[rows], high[rows], islands[rows], tides.land_share(level), tides)


def islands_at(terrain: Terrain, sea_levels: ArrayLike, min_size: int | None = None) -> Integers:
    """A (sea levels, n) array: each row is what `find_continents` gives as `island` there."""
    levels = np.ravel(sea_levels).tolist()
    check_whole_number("The smallest island", min_size)
    tides = tides_of(terrain, min_size)
    labels = np.empty((len(levels), len(terrain.site)), int)
    for row, level in enumerate(levels):
        check_number("The sea level", level, 0)
        survey = Survey(terrain, tides.islands(level) if tides else None)
        own = survey.row_islands(assign_sea=False)
        labels[row] = relabel(own, number_by_size([own], [survey.island_places])[0])
    return labels


def _round_middle(low: float, high: float) -> float:
    """A number with few digits in the middle half of a range, by ratio."""
    middle, leeway = np.sqrt(low) * np.sqrt(high), (high / low) ** 0.25
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 16))
    return next((n for n in rounded if middle / leeway < n < middle * leeway), high)
