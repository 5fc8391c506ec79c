"""The terrain as it looks when a piece of land must reach a smallest size to count."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask
from .merge_tree import MergeTree
from .terrain import Landform


@dataclass(frozen=True)
class SizeRule:
    """What each site adds to the size of a piece of land, and the least size of an island."""

    size: Integers
    least: int

    @property
    def least_sites(self) -> float:
        """About how many sites the smallest island has."""
        return max(1.0, self.least / float(np.median(self.size)))


def size_rule(land: Landform, min_size: int | None, default_sites: float) -> SizeRule:
    """The user's least number of features, or else the size of so many typical sites.

    By default a heavy site is as large as the average features that would weigh as much.
    """
    count, weight = land.sites.count, land.sites.weight
    if min_size is not None:
        return SizeRule(count, min_size)
    size = np.maximum(count, (weight * (count.sum() / weight.sum())).astype(int))
    return SizeRule(size, int(min(default_sites * np.median(count), size.sum())))


@dataclass(frozen=True)
class Relief:
    """Heights that a few stray points can't move. -inf stands for never."""

    tree: MergeTree
    birth: Floats  # of each node: where it reaches the least size, if neither child does
    peak: Floats  # of each node: the highest birth at it or under it
    large_from: Floats  # of each node: the highest sea at which its piece is large enough
    level: Floats  # of each site: the highest sea at which it is dry on a large enough piece

    @property
    def prominence(self) -> Floats:
        """For each pass, how far it lies under the lower of the peaks that it parts."""
        return self.peak[self.tree.children].min(axis=1) - self.tree.pass_height

    @property
    def is_fork(self) -> Mask:
        """Whether each pass parts two pieces that are large enough."""
        return self.prominence > -np.inf


def measure_relief(tree: MergeTree, node: Integers, height: Floats, rule: SizeRule) -> Relief:
    """The relief of sites that surface at the given nodes and heights."""
    total = tree.totals(node, rule.size)
    is_large = total >= rule.least
    of_leaves = np.zeros(tree.basins)
    inherited = np.append(of_leaves, total[tree.children].sum(axis=1))
    is_born = is_large & (np.append(of_leaves, total[tree.children].max(axis=1)) < rule.least)

    # A piece is large from its pass on, or else from the site that makes up the number.
    large_from = np.append(np.full(tree.basins, -np.inf), tree.pass_height)
    growing = np.flatnonzero(is_born & (inherited < rule.least))
    sites = np.flatnonzero(np.isin(node, growing))
    sites = sites[np.lexsort((-height[sites], node[sites]))]
    running = np.append(0, np.cumsum(rule.size[sites]))
    goal = running[np.searchsorted(node[sites], growing)] + rule.least - inherited[growing]
    large_from[growing] = height[sites[np.searchsorted(running, goal) - 1]]
    large_from[~is_large] = -np.inf

    birth = np.where(is_born, large_from, -np.inf)
    large_from = large_from[tree.top_of(is_large)]
    return Relief(
        tree, birth, tree.highest(birth), large_from, np.minimum(height, large_from[node])
    )
