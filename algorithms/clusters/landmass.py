"""How prominent a pass must be to show that the points are more than one landmass.

Chance alone digs dips in any spread. The constants are the depths that it reaches in generated
squares, blobs and roads; `benchmarks/steadiness.py` counts how often it digs deeper.
"""

from __future__ import annotations

import numpy as np

from ..arrays import evenly_chosen
from ..space.neighbours import search_tree
from .relief import SizeRule
from .terrain import Landform

# Standard errors that chance reaches when the smallest island is one neighbourhood, and the
# power by which that falls for larger ones.
CHANCE_DEPTH = 2.9
DEPTH_DECAY = 0.35
# A small layer gives chance fewer tries: the depth is less by this over the root of its sites.
FEW_TRIES = 3.0
# How many times deeper chance digs in a flat plain, in a wide strip, and in a line, where any
# one gap cuts; there it grows with each factor of e in the sites.
PLAIN_FACTOR = 1.25
STRIP_FACTOR = 1.7
LINE_FACTOR, LINE_GROWTH = 2.2, 0.35
# The same for a line whose density is taken per unit of its length.
OWN_LINE_FACTOR = 2.2
# A wide view takes in this many neighbourhoods or smallest islands, from so many places.
WIDE_VIEW = 6
VIEWPOINTS = 400
MOST_SEEN = 3000
# The spread of the wide views' log radii under which a layer is even, at this many sites or more.
EVEN_SPREAD = 0.41
EVEN_SITES = 1000


def chance_prominence(land: Landform, rule: SizeRule) -> float:
    """The prominence, as a height, that chance seldom passes on open ground."""
    neighbourhoods = rule.least_sites / max(1, land.neighbours.count)
    tries = max(0.6, 1 - FEW_TRIES / np.sqrt(len(land.sites)))
    return tries * CHANCE_DEPTH * neighbourhoods**-DEPTH_DECAY * land.density.noise


def greatest_factor(land: Landform) -> float:
    return LINE_FACTOR + LINE_GROWTH * np.log(len(land.sites))


def thinness_factor(land: Landform, rule: SizeRule) -> float:
    """How many times deeper chance digs here: over 1 only for an even spread that is thin.

    A wide view of a road grows as a line does, whatever its width, which gives the dimension.
    Where the views differ in size, the layer has real highs and lows and needs no such doubt.
    """
    if land.density.yardstick.dimension == 1:
        return OWN_LINE_FACTOR
    sites = land.sites
    wide = min(
        WIDE_VIEW * max(land.neighbours.count, int(rule.least_sites)), len(sites) // 4, MOST_SEEN
    )
    near = wide // WIDE_VIEW
    if near < 1:
        return 1.0
    viewpoints = sites.positions[evenly_chosen(len(sites), VIEWPOINTS)]
    radius, seen = search_tree(sites.positions).query(viewpoints, wide + 1, workers=-1)
    log_radius = np.log(np.maximum(radius[:, [near, wide]], np.finfo(float).tiny))
    growth = max(np.median(np.diff(log_radius)), np.finfo(float).eps)
    dimension = max(1.0, np.log(wide / near) / growth)
    size = log_radius[:, 1] - np.log(sites.weight[seen].mean(axis=1)) / dimension
    low, high = np.quantile(size, [0.1, 0.75])
    if high - low > EVEN_SPREAD * max(1, EVEN_SITES / len(sites)) ** 0.25:
        return 1.0
    factors = greatest_factor(land), STRIP_FACTOR, PLAIN_FACTOR
    return float(np.interp(dimension, [1, 1.9, 2.1], factors))
