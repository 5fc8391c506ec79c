"""The islands at every sea level.

A dip within the noise of the sea level doesn't part two pieces of land. That is the same as
raising each doubtful pass a little, once, so one tree answers for all sea levels.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, weighted_quantiles
from .islands import Islands
from .landmass import chance_prominence
from .merge_tree import build_merge_tree
from .relief import Relief, SizeRule, measure_relief, size_rule
from .terrain import Landform, Terrain, as_density

# Standard errors by which a doubtful pass is raised. More joins more of the slivers on a shore.
DOUBT = 2.0
# Standard errors of prominence at which no doubt is left, and a pass stays where it is.
CERTAINTY = 4.5
SPECK_GROWTH = 0.18


@dataclass(frozen=True)
class Tides:
    """The relief of a landform whose doubtful passes are raised. Sea levels are densities."""

    land: Landform
    rule: SizeRule
    relief: Relief
    node: Integers  # of each site, in the relief's tree

    @cached_property
    def births(self) -> Floats:
        """The highest sea level at which each island stands, lowest first."""
        return np.sort(as_density(self.relief.birth[self.relief.birth > -np.inf]))

    @cached_property
    def forks(self) -> Floats:
        """The highest sea level at which each pair of islands is one, lowest first."""
        return np.sort(as_density(self.relief.tree.pass_height[self.relief.is_fork]))

    @cached_property
    def changes(self) -> Floats:
        """The sea levels just over which the islands change, lowest first."""
        return np.union1d(self.births, self.forks)

    @property
    def lowest_level(self) -> float:
        """The highest sea level that leaves every point dry."""
        return float(as_density(self.relief.level).min())

    @property
    def span(self) -> tuple[float, float]:
        """Sea levels a little under and over all that happens, if there is any island."""
        return min(self.lowest_level, float(self.changes[0])) / 1.5, float(self.changes[-1]) * 1.1

    def count_islands(self, sea_levels: Floats) -> Integers:
        born = len(self.births) - np.searchsorted(self.births, sea_levels)
        return born - (len(self.forks) - np.searchsorted(self.forks, sea_levels))

    def stable_range(self, sea_level: float) -> tuple[float, float]:
        """The same islands stand at any sea level over the first, up to the second."""
        bounds = np.concatenate([[0], self.changes, [np.inf]])
        above = np.searchsorted(self.changes, sea_level) + 1
        return float(bounds[above - 1]), float(bounds[above])

    def land_share(self, sea_levels: Floats) -> Floats:
        """The share of the weight that is dry at each sea level."""
        level, drowned = self._drowning
        return 1 - drowned[np.searchsorted(level, sea_levels)] / drowned[-1]

    @cached_property
    def _drowning(self) -> tuple[Floats, Floats]:
        """The sites' levels in order, and the weight that is under each."""
        order = np.argsort(self.relief.level)
        weight = self.land.sites.weight[order]
        return as_density(self.relief.level[order]), np.append(0, np.cumsum(weight))

    def pieces(self, sea_level: float) -> Integers:
        """A number for each basin, shared by those that a dry pass joins."""
        return self.relief.tree.split(as_density(self.relief.tree.pass_height) < sea_level)

    def sea_level_for(self, land_share: float) -> float:
        """The highest sea level that leaves at least this share of the weight dry."""
        if land_share == 0:
            return float(np.nextafter(as_density(self.relief.level).max(), np.inf))
        depth = weighted_quantiles(-self.relief.level, self.land.sites.weight, [land_share])
        return float(as_density(-depth)[0])

    def islands(self, sea_level: float) -> Islands | None:
        """The islands at a sea level, or None if all is sea."""
        tree, level = self.relief.tree, self.relief.level
        # Densities are compared, not heights, so that a point's own density keeps it dry.
        is_dry = (as_density(level) >= sea_level) & (level > -np.inf)
        if not is_dry.any():
            return None
        piece = self.pieces(sea_level)
        is_island = np.bincount(piece[self.land.basin[is_dry]], minlength=tree.basins) > 0
        of_basin = tree.flood(np.where(is_island, np.cumsum(is_island) - 1, -1)[piece])
        with np.errstate(divide="ignore"):
            shore = np.full(is_island.sum(), min(level[is_dry].min(), np.log(sea_level)))
        chance = chance_prominence(self.land, self.rule)
        return Islands(
            self.land, self.rule, np.where(is_dry, level, -np.inf), of_basin, shore, chance
        )


def tides_of(terrain: Terrain, min_size: int | None) -> Tides | None:
    """None if there is no land. The terrain keeps them, so that another sea level costs little."""
    if terrain.landform and min_size not in terrain.tides:
        terrain.tides.clear()
        terrain.tides[min_size] = _measure_tides(terrain.landform, min_size)
    return terrain.tides.get(min_size)


def _measure_tides(land: Landform, min_size: int | None) -> Tides:
    """By default the smallest island is one neighbourhood: the least that the terrain resolves.

    In a large layer it is up to two, since chance has more places to raise a speck.
    """
    neighbourhood = max(1, land.neighbours.count)
    sites = np.clip(SPECK_GROWTH * np.sqrt(len(land.sites)), neighbourhood, 2 * neighbourhood)
    rule = size_rule(land, min_size, sites)
    noise = land.density.noise
    plain = measure_relief(land.tree, land.node, land.height, rule)
    doubt = np.clip(CERTAINTY * noise - plain.prominence, 0, DOUBT * noise)
    tree = build_merge_tree(land.tree.shores, land.tree.pass_height + doubt)

    # Specks may join an island but never add up to one, so islands are born as they were.
    born = np.flatnonzero(plain.birth > -np.inf)
    basin = np.append(np.arange(tree.basins), land.tree.shores[:, 0])[born]
    birth, any_birth = plain.birth[born], SizeRule(np.ones(len(born), int), 1)
    relief = measure_relief(tree, tree.node_at(basin, birth), birth, any_birth)
    node = tree.node_at(land.basin, land.height)
    level = np.minimum(land.height, relief.large_from[node])
    return Tides(land, rule, replace(relief, level=level), node)
