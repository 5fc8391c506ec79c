"""The neighbourhood graph: the legs that no third point shortens."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, Mask, norms
from ..distances.costs import SQUARE, Cost
from ..progress import SILENT, Progress
from ..space.ground import Globe, choose_ground
from ..space.neighbours import CHUNK_ENTRIES
from .network import Network, build_network, distinct_places

# The limit is the larger of these: legs in all, and legs for each site.
MOST_LEGS = 500_000
MOST_LEGS_EACH = 30
# Both legs of a detour are shorter than the direct one, so it is within this many of the middle.
DETOUR_REACH = 0.87


@dataclass(frozen=True)
class Graph:
    """A row for each leg, between rows of the points, the lower first."""

    start: Integers
    end: Integers
    length: Floats


def find_graph(
    points: ArrayLike,
    *,
    cost: Cost = SQUARE,
    tree_only: bool = False,
    geographic: bool | Globe = False,
    progress: Progress = SILENT,
) -> Graph:
    """The Gabriel graph for the square cost; the relative neighbourhood graph for the longest leg.

    For sums a detour of equal cost drops a leg too. The first row at a shared location carries
    its legs, and each other row there is joined to that one by a leg of length 0.
    """
    ground = choose_ground(geographic)
    network = build_network(ground, distinct_places(ground, points), cost, progress.part(0, 0.3))
    if tree_only:
        start, end = network.tree
    else:
        limit = max(MOST_LEGS, MOST_LEGS_EACH * len(network.sites))
        start, end = replace(network.search, most_legs=limit).between_sites(progress.part(0.3, 0.6))
        is_kept = ~_have_detours(network, start, end, progress.part(0.6, 1))
        start, end = start[is_kept], end[is_kept]

    first_row, site = network.sites.first_row, network.sites.of_row
    located = np.flatnonzero(site >= 0)
    repeats = located[first_row[site[located]] != located]
    rows = np.hstack([[first_row[start], first_row[end]], [first_row[site[repeats]], repeats]])
    rows.sort(axis=0)
    order = np.lexsort(rows[::-1])
    length = np.pad(network.lengths(start, end), (0, len(repeats)))
    return Graph(rows[0, order], rows[1, order], length[order])


def _have_detours(network: Network, start: Integers, end: Integers, progress: Progress) -> Mask:
    """Try ever more sites round each leg's middle, until one is a detour or none is left."""
    positions, tree = network.sites.positions, network.search.tree
    has_detour, pending = np.zeros(len(start), bool), np.arange(len(start))
    tried = 0
    while len(pending) and tried < tree.n:
        # From the first again, since sites that tie may come in another order.
        ranks = np.arange(min(4 * tried + 5, tree.n)) + 1
        is_open = np.empty(len(pending), bool)
        step = progress.part(1 - len(pending) / len(start), 1 - len(pending) / len(start))
        for rows in step.chunks(len(pending), 1 + CHUNK_ENTRIES // len(ranks)):
            one, other = start[pending[rows]], end[pending[rows]]
            middle = (positions[one] + positions[other]) / 2
            offset, via = tree.query(middle, ranks.tolist(), workers=-1)
            is_near = offset < DETOUR_REACH * norms(positions[one] - positions[other])[:, None]
            leg, via = np.nonzero(is_near)[0], via[is_near]
            first, second = network.lengths(one[leg], via), network.lengths(other[leg], via)
            is_detour = network.cost.is_detour(first, second, network.lengths(one, other)[leg])
            has_detour[pending[rows][leg[is_detour]]] = True
            is_open[rows] = is_near[:, -1] & ~has_detour[pending[rows]]
        pending, tried = pending[is_open], int(ranks[-1])
    return has_detour
