"""Islands that keep their names as the sea moves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, greatest_of_each, label_count, least_of_each
from .terrain import as_density
from .tides import Tides


@dataclass(frozen=True)
class Shorelines:
    """An island is named after its highest peak, so when two join, the higher one's name stays."""

    tides: Tides
    level: Floats  # of each site: the highest sea level at which it is dry
    peak_rank: Floats  # of each basin, from the lowest
    name: Integers  # of each basin's peak: from 0, the most prominent first

    def names_at(self, sea_level: float) -> Integers:
        """For each site, the name of its island, or -1 for sea."""
        piece = self.tides.pieces(sea_level)
        highest = least_of_each(-self.peak_rank, piece, label_count(piece))
        name = self.name[highest[piece]].take(self.tides.land.basin)
        return np.where((self.level >= sea_level) & (self.level > 0), name, -1)


def name_shorelines(tides: Tides) -> Shorelines:
    tree, level = tides.relief.tree, tides.relief.level
    peak = greatest_of_each(level, tides.land.basin, tree.basins)
    rank = np.argsort(np.argsort(peak, kind="stable")).astype(float)
    name = np.argsort(np.argsort(tree.key_pass(peak) - peak, kind="stable"))
    return Shorelines(tides, as_density(level), rank, name)
