"""Paths and geodesics beside their peers, for time and for error."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from fermat import Fermat
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from skimage.graph import route_through_array

from ..algorithms import Cost, Surface, find_geodesics, find_paths, g_distances
from .measuring import print_table, seconds
from .scenes import blobs_in_noise, one_landmass

CORNERS = np.array([(10.0, 10.0), (990.0, 990.0)])


def all_pairs() -> Iterator[list[object]]:
    """The error is against Dijkstra's search on the complete graph, from 20 of the points."""
    points = one_landmass("blob", 4000, seed=0)
    exact = np.sqrt(dijkstra(csr_matrix(cdist(points, points, "sqeuclidean")), indices=range(20)))

    def peer() -> np.ndarray:
        model = Fermat(alpha=2, path_method="D", k=15)
        model.fit(cdist(points, points))
        return np.sqrt(model.get_distances())

    def ours() -> np.ndarray:
        return g_distances(points, Cost("power", 2))

    for name, method in (("Archipelago", ours), ("fermat, 15 neighbours", peer)):
        error = np.abs(method()[:20][exact > 0] / exact[exact > 0] - 1)
        yield [name, seconds(method), float(np.median(error)), float(error.max())]


def one_geodesic() -> Iterator[list[object]]:
    """With a cost of 1/y, geodesics are arcs centred on y = 0, and their cost is known."""
    side = 1000
    y = np.repeat(np.arange(side, 0, -1)[:, None] - 0.5, side, axis=1)
    ends = np.array([(100.5, 200.5), (900.5, 200.5)])
    radius, exact = np.hypot(400, 200.5), np.arccosh(1 + 800**2 / (2 * 200.5**2))

    def peer() -> np.ndarray:
        cells, _ = route_through_array(1 / y, (799, 100), (799, 900))
        return np.array(cells)[:, ::-1] * [1, -1] + [0.5, side - 0.5]

    def ours() -> np.ndarray:
        return find_geodesics(Surface(y, (0, 0, side, side)), ends[:1], ends[1:], beta=1).lines[0]

    for name, method in (("Archipelago", ours), ("route_through_array", peer)):
        line = method()
        cost = (np.hypot(*np.diff(line, axis=0).T) * 2 / (line[1:, 1] + line[:-1, 1])).sum()
        offset = np.abs(np.hypot(*(line - [500.5, 0]).T) - radius).max()
        yield [name, seconds(method), cost / exact - 1, offset]


def through_points(size: int) -> list[object]:
    points, ends = blobs_in_noise(size), np.random.default_rng(1).uniform(0, 1000, (1000, 2))
    return [
        f"{size:,}",
        seconds(lambda: find_paths(points, CORNERS[:1], CORNERS[1:]), 2),
        seconds(lambda: find_paths(points, CORNERS[:1], ends), 2),
        seconds(lambda: find_paths(points, CORNERS[:1], CORNERS[1:], cost=Cost("longest")), 1),
        seconds(lambda: find_paths(points, CORNERS[:1], CORNERS[1:], cost=Cost("exponential")), 1),
    ]


def main() -> None:
    heads = ["Method", "Seconds", "Median error", "Worst error"]
    print_table("All pairs of 4,000 points, p = 2", heads, all_pairs())
    heads = ["Method", "Seconds", "Excess cost", "Cells off the true curve"]
    print_table("One geodesic on 1,000 by 1,000 cells", heads, one_geodesic())
    heads = ["Points", "One path", "1,000 ends", "Longest leg", "Exponential"]
    print_table(
        "Paths through points, in seconds", heads, map(through_points, (100_000, 1_000_000))
    )
