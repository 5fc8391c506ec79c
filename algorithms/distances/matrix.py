"""g-distances between all pairs of a few hundred places, from a matrix of legs."""

from __future__ import annotations

import numpy as np
from scipy.cluster.hierarchy import cophenet, leaves_list, linkage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import squareform

from ..arrays import Floats
from ..progress import Progress
from .costs import Cost
from .graph import LOG_RANGE

# A cost this many factors of e under another is lost in their sum.
NEGLIGIBLE = 50


def path_distances(lengths: Floats, cost: Cost, progress: Progress) -> Floats:
    """The g-distances over a complete graph of two or more places, given its legs' lengths."""
    merges = linkage(squareform(lengths, checks=False), "single")
    longest = squareform(cophenet(merges))
    if cost.is_longest:
        return longest
    order = leaves_list(merges)
    ahead, back = np.ix_(order, order), np.ix_(np.argsort(order), np.argsort(order))
    log_total = _least_sums(cost.log_cost(lengths[ahead]), cost.log_cost(longest[ahead]), progress)
    return np.clip(cost.length(log_total)[back], longest, lengths)


def _least_sums(log_cost: Floats, log_longest: Floats, progress: Progress) -> Floats:
    """Log costs of the cheapest paths between places that are in single-linkage order.

    A path costs between 1 and n times its longest leg, so pairs are solved in bands of that leg,
    each in a unit of its own. Places that are negligibly close lie in a run, and act as one.
    """
    log_total = log_longest.copy()
    steps = pending = np.diagonal(log_longest, 1)
    while (top := pending.max(initial=-np.inf)) > -np.inf:
        progress.reach(1 - len(pending) / len(steps))
        bottom = top - LOG_RANGE
        starts_run = np.append(True, steps >= bottom - NEGLIGIBLE)
        first, run = np.flatnonzero(starts_run), np.cumsum(starts_run) - 1
        between = np.minimum.reduceat(np.minimum.reduceat(log_cost, first), first, axis=1) - top
        usable = np.nonzero(np.triu(between < NEGLIGIBLE, 1))
        graph = csr_matrix((np.exp(between[usable]), usable), between.shape)
        start, end = np.nonzero((log_longest >= bottom) & (log_longest <= top))
        log_total[start, end] = np.log(floyd_warshall(graph, False)[run[start], run[end]]) + top
        pending = pending[pending < bottom]
    return log_total
