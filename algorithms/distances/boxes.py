"""Nested boxes round runs of sites, for searches that rule out whole pairs of boxes at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers, norms

LEAF_SITES = 8


@dataclass(frozen=True)
class Boxes:
    """A complete binary tree. Box 1 holds every site, and box b holds boxes 2b and 2b + 1."""

    first_site: Integers  # of each leaf
    leaf_sites: Integers  # (leaves, most sites); a short leaf repeats its last site
    low: Floats  # (boxes, dimension)
    high: Floats

    @property
    def first_leaf(self) -> int:
        return len(self.first_site)

    def summarise(self, combine: np.ufunc, value: NDArray) -> NDArray:
        """For each box, its sites' values combined by `np.minimum` or `np.maximum`."""
        return _summarise(combine, value, self.first_site)

    def count_sites(self, total: int) -> Integers:
        """How many sites each box holds. With one site to a leaf, some leaves hold none."""
        return _summarise(
            np.add, np.diff(self.first_site, append=total), np.arange(self.first_leaf)
        )

    def gaps(self, first: Integers, second: Integers) -> Floats:
        """The least distance between two boxes, pair by pair."""
        ahead = self.low.take(first, axis=0) - self.high.take(second, axis=0)
        behind = self.low.take(second, axis=0) - self.high.take(first, axis=0)
        return norms(np.maximum(np.maximum(ahead, behind), 0))

    def gaps_from(self, positions: Floats, box: Integers) -> Floats:
        low, high = self.low.take(box, axis=0), self.high.take(box, axis=0)
        return norms(positions - positions.clip(low, high))


def box_sites(positions: Floats, leaf_sites: int = LEAF_SITES) -> Boxes:
    """Boxes made by halving runs. They are valid in any order, and tight in the sites' own."""
    edges = np.array([0, len(positions)])
    while np.diff(edges).max() > leaf_sites:
        edges = np.sort(np.append(edges, (edges[:-1] + edges[1:]) // 2))
    first = edges[:-1]
    members = np.minimum(first[:, None] + np.arange(np.diff(edges).max()), edges[1:, None] - 1)
    low, high = (_summarise(extreme, positions, first) for extreme in (np.minimum, np.maximum))
    return Boxes(first, members, low, high)


def _summarise(combine: np.ufunc, value: NDArray, first_site: Integers) -> NDArray:
    layers = [combine.reduceat(value, first_site)]
    while len(layers[-1]) > 1:
        layers.append(combine(layers[-1][::2], layers[-1][1::2]))
    return np.concatenate([layers[-1], *layers[::-1]])
