"""Islands, and how they are found when no sea level is given."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask, greatest_of_each, least_of_each
from ..progress import Progress
from .landmass import chance_prominence, greatest_factor, thinness_factor
from .merge_tree import MergeTree, build_merge_tree
from .relief import Relief, SizeRule, measure_relief, size_rule
from .terrain import Landform

# Standard errors of prominence from which a pass may part continents. Lower finds more of the
# shallow borders, and more that are chance.
ISLAND_PROMINENCE = 1.6
FEWEST_SITES = 5
# With a count of continents, the smallest island is at first this share of an average one.
SHARE_OF_CONTINENT = 0.25


@dataclass(frozen=True)
class Islands:
    """One or more islands, each with all the ground that drains to it."""

    land: Landform
    rule: SizeRule
    level: Floats  # of each site; see `Relief`
    of_basin: Integers
    shore: Floats  # of each island: the level under which its sites are sea
    chance: float  # the prominence that chance seldom passes

    @property
    def count(self) -> int:
        return len(self.shore)

    @cached_property
    def of_site(self) -> Integers:
        return self.of_basin[self.land.basin]

    @cached_property
    def is_dry(self) -> Mask:
        return self.level >= self.shore[self.of_site]

    @cached_property
    def dry_weight(self) -> Floats:
        return np.bincount(self.of_site, self.land.sites.weight * self.is_dry, self.count)

    @cached_property
    def peak(self) -> Floats:
        """Each island's highest level."""
        return greatest_of_each(self.level, self.of_site, self.count)

    @cached_property
    def summit(self) -> Integers:
        """Each island's densest dry site."""
        depth = np.where(self.is_dry, -self.land.height, np.inf)
        return least_of_each(depth, self.of_site, self.count)

    @cached_property
    def tree(self) -> MergeTree:
        """The merge tree whose basins are the islands."""
        passes = self._passes
        shores, height = self.land.tree.shores[passes], self.land.tree.pass_height[passes]
        return build_merge_tree(self.of_basin[shores], height)

    @property
    def pass_legs(self) -> Integers:
        """The two sites at each pass of `tree`."""
        return self.land.pass_legs[self._passes[self.tree.source]]

    @property
    def pass_prominence(self) -> Floats:
        """For each pass of `tree`, how far it lies under the lower of the peaks that it parts."""
        return (
            self.tree.highest_peak(self.peak)[self.tree.children].min(axis=1)
            - self.tree.pass_height
        )

    @property
    def _passes(self) -> Integers:
        return np.flatnonzero(np.diff(self.of_basin[self.land.tree.shores]).ravel())


def prominent_islands(land: Landform, min_size: int | None) -> Islands | None:
    """An island for each peak that stands out; only one if chance could explain them all."""
    rule = size_rule(land, min_size, max(FEWEST_SITES, np.sqrt(len(land.sites)) / 2))
    relief = measure_relief(land.tree, land.node, land.height, rule)
    chance = chance_prominence(land, rule)
    deepest, least = relief.prominence.max(initial=-np.inf), np.inf
    if land.density.yardstick.dimension == 1:
        # Along a line there is no way round a chance dip, so the eigenvalues can't see past it.
        least = chance * thinness_factor(land, rule)
    # The first test is only the quicker.
    elif deepest >= chance * greatest_factor(land) or deepest >= chance * thinness_factor(
        land, rule
    ):
        least = min(chance, ISLAND_PROMINENCE * land.density.noise)
    return _cut(land, rule, relief, relief.prominence >= least, chance)


def enough_islands(
    land: Landform, min_size: int | None, count: int, progress: Progress
) -> Islands | None:
    """At least `count` islands if the terrain has them, of the size that shows them best."""
    best = None
    sites = max(FEWEST_SITES, SHARE_OF_CONTINENT * len(land.sites) / count)
    while sites >= 1:
        progress.check()
        rule = size_rule(land, min_size, sites)
        relief = measure_relief(land.tree, land.node, land.height, rule)
        chance = chance_prominence(land, rule)
        needed = np.sort(relief.prominence[relief.is_fork])[::-1][: count - 1]
        weakest = float(needed.min(initial=np.inf))
        merit = len(needed), weakest / (chance * thinness_factor(land, rule))
        if best is None or merit > best[0]:
            least = min(weakest, ISLAND_PROMINENCE * land.density.noise)
            best = merit, _cut(land, rule, relief, relief.prominence >= least, chance)
        is_enough = len(needed) == count - 1
        if min_size is not None or (is_enough and (merit[1] >= 1 or sites <= FEWEST_SITES)):
            break
        sites /= 2
    return best[1] if best else None


def merge_by_chance(islands: Islands, continent: Integers) -> tuple[Islands, Integers]:
    """Join a continent's islands that chance could have parted, and give each one's continent."""
    tree = islands.tree
    is_border = np.not_equal(*continent[tree.shores].T)
    merged = tree.split(is_border | (islands.pass_prominence >= islands.chance))
    first = np.unique(merged, return_index=True)[1]
    fewer = replace(islands, of_basin=merged[islands.of_basin], shore=islands.shore[first])
    return fewer, continent[first]


def _cut(
    land: Landform, rule: SizeRule, relief: Relief, is_cut: Mask, chance: float
) -> Islands | None:
    if relief.peak[-1] == -np.inf:
        return None
    no_shores = np.full(is_cut.sum() + 1, -np.inf)
    return Islands(land, rule, relief.level, land.tree.split(is_cut), no_shores, chance)
