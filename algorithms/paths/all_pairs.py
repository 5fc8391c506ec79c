"""The matrix of g-distances between all points.

Sites are taken out of the graph one by one, fewest legs first, and their neighbours are joined
by shortcuts. Put back in reverse, each site's row follows from those few neighbours' rows. On a
sparse graph that is many times quicker than a search from every site.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, label_count
from ..distances.costs import LONGEST_LEG, Cost
from ..distances.router import LOG_RANGE
from ..progress import SILENT, Progress
from ..space.ground import Globe, choose_ground
from .network import Network, build_network, distinct_places
from .pairing import check_pair_count
from .paths import MOST_DISTANCES, find_paths

# With more legs to a site than this, the shortcuts soon join everything to everything.
SPARSE_LEGS = 8


def g_distances(
    points: ArrayLike,
    cost: Cost = LONGEST_LEG,
    *,
    geographic: bool | Globe = False,
    progress: Progress = SILENT,
) -> Floats:
    """The (n, n) matrix of g⁻¹(least Σ g(leg)); NaN for a point with no location."""
    ground = choose_ground(geographic)
    network = build_network(ground, distinct_places(ground, points), cost, progress.part(0, 0.1))
    site = network.sites.of_row
    check_pair_count(len(site) ** 2, MOST_DISTANCES)
    distance = _by_elimination(network, progress.part(0.1, 1)) if len(network.sites) > 1 else None
    if distance is None:
        step = progress.part(0.2, 1)
        paths = find_paths(
            points, points, points, cost=cost, geographic=geographic, lines=False, progress=step
        )
        return paths.distance.reshape(len(site), len(site))
    distance[site < 0] = distance[:, site < 0] = np.nan
    return distance


def _by_elimination(network: Network, progress: Progress) -> Floats | None:
    """The matrix by rows of the input; None if the graph is dense or its costs span too much."""
    cost, sites = network.cost, network.sites
    if cost.is_straight:
        return None
    if cost.is_longest:
        return _eliminate(
            sites.of_row, *network.tree, network.lengths(*network.tree), np.maximum, progress
        )
    start, end = network.search.between_sites(progress.part(0, 0.1))
    log_cost = cost.log_cost(network.lengths(start, end))
    if len(start) > SPARSE_LEGS * len(sites) or not np.ptp(log_cost) < 2 * LOG_RANGE:
        return None
    unit = log_cost.max() - LOG_RANGE
    total = _eliminate(
        sites.of_row, start, end, np.exp(log_cost - unit), np.add, progress.part(0.1, 0.9)
    )
    for rows in progress.part(0.9, 1).chunks(len(total), 16):
        with np.errstate(divide="ignore"):
            total[rows] = cost.length(np.log(total[rows]) + unit)
    return total


def _eliminate(
    site: Integers,
    start: Integers,
    end: Integers,
    cost: Floats,
    combine: np.ufunc,
    progress: Progress,
) -> Floats:
    """The least costs between some sites of a connected graph, with legs joined by `combine`."""
    count = label_count(site)
    table = np.full((count, count), np.inf)
    table[start, end] = table[end, start] = cost
    np.fill_diagonal(table, 0)
    degree, is_left = np.bincount(np.append(start, end)), np.ones(count, bool)
    taken = []
    for done in range(count):
        progress.reach(done / count / 2)
        gone = degree.argmin()
        is_left[gone], degree[gone] = False, count + 1
        near = np.flatnonzero((table[gone] < np.inf) & is_left)
        legs, between = table[gone, near], table[near[:, None], near]
        degree[near] += (between == np.inf).sum(axis=1) - 1
        table[near[:, None], near] = np.minimum(between, combine(legs[:, None], legs))
        taken.append((gone, near, legs))

    place = np.empty(count, int)
    for row, (back, near, legs) in enumerate(reversed(taken)):
        progress.reach(0.5 + row / count / 2)
        place[back] = row
        through = combine(table[place[near], :row], legs[:, None])
        table[row, :row] = table[:row, row] = through.min(axis=0, initial=np.inf)
    return table.take(place[site], axis=0).take(place[site], axis=1)
