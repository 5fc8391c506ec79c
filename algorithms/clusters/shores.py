"""A shore for each landmass, when no sea level is given."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Integers, label_count, members_of_each, weighted_quantiles
from .islands import Islands

# The shore lies under a landmass's median level by this many times the rise from there to its
# top tenth, within these factors of density. Smaller values drown more of the outskirts.
SHORE_RISES = 4
SHORE_FACTORS = (3, 50)
# A flat background spans this many standard errors of height.
BACKGROUND_DEPTH = 4


def draw_shores(islands: Islands, continent: Integers) -> tuple[Islands, Integers]:
    """The islands with their shores, less those that drown, and the continent of each."""
    members = members_of_each(continent[islands.of_site], label_count(continent))
    shore = np.array([_shore_of(islands, sites) for sites in members])[continent]

    # A low island that clearly stands apart is a landmass of its own.
    key_pass = islands.tree.key_pass(islands.peak)
    apart = np.flatnonzero((islands.peak < shore) & (islands.peak - key_pass >= islands.chance))
    if len(apart):
        members = members_of_each(islands.of_site, islands.count)
        shore[apart] = np.maximum(key_pass[apart], [_shore_of(islands, members[i]) for i in apart])

    stays = islands.peak >= shore
    heir = islands.tree.flood(np.where(stays, np.cumsum(stays) - 1, -1))
    # Drowned ground stays sea, though the island that it drains to may have a lower shore.
    level = np.where(stays[islands.of_site], islands.level, -np.inf)
    remaining = replace(islands, level=level, of_basin=heir[islands.of_basin], shore=shore[stays])
    return remaining, continent[stays]


def _shore_of(islands: Islands, sites: Integers) -> float:
    level = islands.level[sites]
    # One huge stack must not lift the shore over the town around it.
    size = np.minimum(islands.land.sites.count[sites], islands.rule.least)
    bottom, median, top = weighted_quantiles(level, size, [0.1, 0.5, 0.9])
    shore = median - np.clip(SHORE_RISES * (top - median), *np.log(SHORE_FACTORS))

    # Where a flat background holds many of the points, the median says little about the land.
    depth = BACKGROUND_DEPTH * islands.land.density.noise
    above = level >= bottom
    flat, slope, *high = np.bincount(((level[above] - bottom) / depth).astype(int), size[above], 3)
    if flat >= 2 * slope and max(high) > max(slope, islands.rule.least):
        return max(shore, bottom + depth)
    return shore
