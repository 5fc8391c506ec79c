"""The method's steps on one terrain: islands, then continents, then shores."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask, label_count, least_of_each, relabel
from ..distances.costs import Cost
from ..progress import Progress
from .islands import Islands, enough_islands, merge_by_chance, prominent_islands
from .joining import Spectrum, join_islands
from .shores import draw_shores
from .terrain import Landform, Terrain
from .tides import Tides, tides_of


@dataclass(frozen=True)
class Question:
    """What is asked of a terrain; see `find_continents`."""

    sea_level: float | None
    land_share: float | None
    count: int | None
    min_size: int | None
    cost: Cost
    laplacian: str


@dataclass(frozen=True, repr=False)
class Survey:
    """The answer, in the terrain's own numbering."""

    terrain: Terrain
    islands: Islands | None = None  # None if all is sea
    continent: Integers = field(default_factory=lambda: np.empty(0, int))  # of each island
    spectrum: Spectrum | None = None
    sea_level: float | None = None
    tides: Tides | None = None

    @property
    def stable_range(self) -> tuple[float, float] | None:
        if self.tides is None or self.sea_level is None:
            return None
        return self.tides.stable_range(self.sea_level)

    @cached_property
    def is_sea(self) -> Mask:
        """For each row. One with no location is neither sea nor land."""
        site, height = self.terrain.site, self.terrain.height
        if self.islands is None:
            return ~np.isnan(height)
        shore = np.where(self.islands.is_dry, self.islands.shore[self.islands.of_site], np.inf)
        return (site >= 0) & (height < shore.take(site))

    def row_islands(self, assign_sea: bool) -> Integers:
        if self.islands is None:
            return np.full(len(self.terrain.site), -1)
        island = relabel(self.terrain.site, self.islands.of_site)
        return island if assign_sea else np.where(self.is_sea, -1, island)

    @cached_property
    def island_places(self) -> Floats:
        """The coordinates of each island's summit."""
        if self.islands is None:
            return np.empty((0, 2))
        return self.islands.land.sites.coordinates[self.islands.summit]

    @property
    def continent_places(self) -> Floats:
        """The westernmost summit of each continent."""
        count = label_count(self.continent)
        return self.island_places[least_of_each(self.island_places[:, 0], self.continent, count)]


def survey_terrain(terrain: Terrain, question: Question, progress: Progress) -> Survey:
    progress.reach(0)
    if terrain.landform and question.sea_level is None and question.land_share is None:
        return _with_own_shores(terrain, terrain.landform, question, progress)
    if (tides := tides_of(terrain, question.min_size)) is None:
        return Survey(terrain, sea_level=question.sea_level)

    sea_level = question.sea_level
    if sea_level is None:
        sea_level = tides.sea_level_for(question.land_share or 0)
    islands = tides.islands(sea_level)
    continent, spectrum = _join(islands, question, progress.part(0.4, 1))
    return Survey(terrain, islands, continent, spectrum, sea_level, tides)


def _with_own_shores(
    terrain: Terrain, land: Landform, question: Question, progress: Progress
) -> Survey:
    # Asking for the count that the eigengap chose anyway leaves the map as it was.
    count = question.count
    islands = prominent_islands(land, question.min_size)
    unasked = replace(question, count=1 if count == 1 else None)
    continent, spectrum = _join(islands, unasked, progress.part(0.1, 0.5 if count else 0.9))
    if count and count != label_count(continent):
        islands = enough_islands(land, question.min_size, count, progress)
        continent, spectrum = _join(islands, question, progress.part(0.6, 0.9))
    if islands is not None:
        islands, continent = draw_shores(*merge_by_chance(islands, continent))
    return Survey(terrain, islands, continent, spectrum)


def _join(
    islands: Islands | None, question: Question, progress: Progress
) -> tuple[Integers, Spectrum | None]:
    if islands is None:
        return np.empty(0, int), None
    return join_islands(islands, question.count, question.cost, question.laplacian, progress)
