"""Geodesics over density: the curves that make ∫ density^−β ds least."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..errors import InputError, check_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, leg_lengths
from ..space.sites import as_points
from .pairing import listed_pairs
from .relaxing import log_cost, relax
from .smoothing import smooth_points
from .surface import Surface
from .valleys import grid_router, nodes_at, route_spots

MOST_GEODESICS = 100_000
GREATEST_BETA = 1000


@dataclass(frozen=True)
class Geodesics:
    """A row for each pair. One that can't be joined has NaN and an empty line."""

    start: Integers  # rows of the starts
    end: Integers  # rows of the ends; -1 if there is no nearest
    lines: list[Floats]  # longitude and latitude on the globe, even over a projected surface
    length: Floats
    log_cost: Floats
    bottleneck: Floats  # the lowest density met
    surface: Surface


def find_geodesics(
    density: ArrayLike | Surface,
    starts: ArrayLike,
    ends: ArrayLike,
    *,
    beta: float = 0.5,
    pairs: str | ArrayLike = "all",
    weights: ArrayLike | None = None,
    bandwidth: float | None = None,
    geographic: bool | Globe = False,
    progress: Progress = SILENT,
) -> Geodesics:
    """Smooth least-cost curves over a `Surface`, or over the density of an (n, 2) array of points.

    beta: how strongly curves keep to dense ground; 0 gives the shortest way.
    pairs: see `find_paths`. Starts and ends are in the surface's own x and y.
    weights, bandwidth, geographic: for points; see `smooth_points`.
    """
    check_number("Beta", beta, 0, GREATEST_BETA)
    origins, goals = as_points(starts), as_points(ends)
    if {origins.shape[1], goals.shape[1]} != {2}:
        raise InputError("The starts and ends of geodesics must have two coordinates.")
    listed = listed_pairs(pairs, len(origins), len(goals), MOST_GEODESICS)
    # In units of the time to smooth one point.
    points = 0 if isinstance(density, Surface) else len(as_points(density))
    smoothing, routing, relaxing = progress.shares(
        [points, 20_000 * len(origins), 20_000 * len(goals)]
    )
    if not isinstance(density, Surface):
        surface = smooth_points(
            density,
            covering=np.vstack([origins, goals]),
            weights=weights,
            bandwidth=bandwidth,
            geographic=geographic,
            progress=smoothing,
        )
    elif weights is None and bandwidth is None:
        surface = density
    else:
        raise InputError("A weight and a bandwidth are for points. A raster is used as it is.")

    first, last = surface.spots(origins), surface.spots(goals)
    start, end, routes = _find_routes(surface, first, last, listed, beta, routing)
    lines: list[Floats] = [np.empty((0, 2))] * len(start)
    length, cost, bottleneck = np.full((3, len(start)), np.nan)
    for row, nodes in relaxing.each(routes.items()):
        route = route_spots(surface, first[start[row]], nodes, last[end[row]])
        curve = relax(surface, route, beta, progress)
        lines[row] = surface.coordinates(curve)
        length[row] = leg_lengths(surface.ground, lines[row]).sum()
        cost[row] = log_cost(surface, curve, beta) if length[row] else -np.inf
        bottleneck[row] = np.exp(surface.height[surface.cells(curve)].min())
    return Geodesics(start, end, lines, length, cost, bottleneck, surface)


def _find_routes(
    surface: Surface,
    first: Floats,
    last: Floats,
    listed: tuple[Integers, Integers] | None,
    beta: float,
    progress: Progress,
) -> tuple[Integers, Integers, dict[int, Integers]]:
    """Each pair's start and end, and the cells from one to the other for those that have a way."""
    origin, goal = nodes_at(surface, first), nodes_at(surface, last)
    router, step = grid_router(surface, beta, progress.part(0, 0.4)), progress.part(0.4, 1)
    if listed is not None:
        start, end = listed
        rows = np.flatnonzero((origin[start] >= 0) & (goal[end] >= 0))
        if len(goal) < len(origin):
            nodes = [
                way[::-1]
                for way in router.between(goal[end[rows]], origin[start[rows]], True, step).nodes
            ]
        else:
            nodes = router.between(origin[start[rows]], goal[end[rows]], True, step).nodes
        return start, end, {row: way for row, way in zip(rows.tolist(), nodes) if len(way)}

    end, routes = np.full(len(origin), -1), {}
    if (goal >= 0).any():
        rows = np.flatnonzero(origin >= 0)
        found = router.from_nearest(np.unique(goal[goal >= 0]), origin[rows], True, step)
        routes = {row: way[::-1] for row, way in zip(rows.tolist(), found.nodes) if len(way)}
    for row, way in routes.items():
        # Ends that share a cell are told apart by plain distance.
        sharing = np.flatnonzero(goal == way[-1])
        end[row] = sharing[surface.step_lengths(last[sharing], last[sharing] - first[row]).argmin()]
    return np.arange(len(origin)), end, routes
