"""The sparse graph of short legs, and who is nearest by way of it."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ..arrays import Floats, Integers
from ..space.neighbours import Neighbours

# The graph takes fewer of each site's neighbours, down to the least, to stay near this size.
MOST_LEGS = 4_000_000
FEWEST_NEIGHBOURS = 5
# Costs are held within this many factors of e of the median, so that sums stay finite.
LOG_RANGE = 600


def short_legs(neighbours: Neighbours, tree_legs: Integers) -> tuple[Integers, Integers]:
    """The ends of the legs to near neighbours and of the spanning tree's, each leg once."""
    sites = len(neighbours.index)
    near = neighbours.index[:, : max(FEWEST_NEIGHBOURS, MOST_LEGS // sites)]
    start = np.append(np.repeat(np.arange(sites), near.shape[1]), tree_legs[:, 0])
    end = np.append(near, tree_legs[:, 1])
    ends = np.minimum(start, end), np.maximum(start, end)
    return csr_matrix((np.ones(len(start), bool), ends), (sites, sites)).nonzero()


def nearest_sources(
    sites: int, start: Integers, end: Integers, log_cost: Floats, sources: Integers
) -> tuple[Integers, Floats]:
    """For each site of a connected graph, its cheapest of some sorted sources, and the log cost."""
    unit = np.median(log_cost)
    cost = np.exp(np.clip(log_cost - unit, -LOG_RANGE, LOG_RANGE))
    graph = csr_matrix((cost, (start, end)), (sites, sites))
    total, _, source = dijkstra(graph, False, sources, return_predecessors=True, min_only=True)
    with np.errstate(divide="ignore"):
        return np.searchsorted(sources, source), np.log(total) + unit
