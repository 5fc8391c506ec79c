"""Exact paths and g-distances through points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..distances.costs import ROUNDING, SQUARE, Cost
from ..progress import SILENT, Progress
from ..space.ground import Globe, Ground, choose_ground, leg_lengths
from ..space.neighbours import search_tree
from ..space.sites import Sites
from .longest import LongestLegWays
from .network import Network, build_network, distinct_places
from .pairing import listed_pairs
from .sums import SummedWays, Ways

MOST_DISTANCES = 25_000_000
MOST_LINES = 500_000


@dataclass(frozen=True)
class Paths:
    """A row for each pair. A start or end with no location has NaN and an empty line."""

    start: Integers  # rows of the starts
    end: Integers  # rows of the ends; -1 if there is no nearest
    distance: Floats  # the g-distance
    # These are empty without `lines`.
    lines: list[Floats]  # the coordinates from start to end
    length: Floats
    longest: Floats
    legs: Integers


@dataclass(frozen=True)
class Catchments:
    hub: Integers  # of each point; -1 if there is none
    distance: Floats


def find_paths(
    points: ArrayLike,
    starts: ArrayLike,
    ends: ArrayLike,
    *,
    cost: Cost = SQUARE,
    pairs: str | ArrayLike = "all",
    geographic: bool | Globe = False,
    lines: bool = True,
    progress: Progress = SILENT,
) -> Paths:
    """The cheapest paths from starts to ends that step only on the points.

    pairs: "all"; "nearest" for each start's nearest end; or (start, end) pairs of row numbers.
    lines: False gives the distances alone, sooner.

    >>> find_paths([(3, 0), (3, 9)], [(0, 0)], [(7, 0)]).distance.round(9)
    array([5.])
    """
    ground = choose_ground(geographic)
    _, origins, goals = places = distinct_places(ground, points, starts, ends)
    limit = MOST_LINES if lines else MOST_DISTANCES
    listed = listed_pairs(pairs, len(origins.of_row), len(goals.of_row), limit)
    network = build_network(ground, places, cost, progress.part(0, 0.2))
    step = progress.part(0.2, 0.95)

    if listed is None:
        start = np.arange(len(origins.of_row))
        known = np.flatnonzero(origins.of_row >= 0) if len(goals) else start[:0]
        ways = _best_ways(network, goals, origins, None, lines, step)
        end, own = np.full(len(start), -1), origins.of_row[known]
        end[known] = goals.first_row[ways.source[own]]
        found, routes = ways.distance[own], [ways.sites[i][::-1] for i in own if lines]
    else:
        start, end = listed
        known = np.flatnonzero((origins.of_row[start] >= 0) & (goals.of_row[end] >= 0))
        pair = origins.of_row[start[known]], goals.of_row[end[known]]
        # Each source takes a search, so search from whichever side has fewer.
        if len(goals) < len(origins):
            ways = _best_ways(network, goals, origins, (pair[1], pair[0]), lines, step)
            found, routes = ways.distance, [sites[::-1] for sites in ways.sites]
        else:
            ways = _best_ways(network, origins, goals, pair, lines, step)
            found, routes = ways.distance, ways.sites

    distance = np.full(len(start), np.nan)
    distance[known] = found
    drawn = [origins.coordinates[:0]] * (len(start) if lines else 0)
    for row, sites in zip(known, routes):
        progress.check()
        first, last = origins.of_row[start[row]], goals.of_row[end[row]]
        stops = (
            origins.coordinates[first],
            network.sites.coordinates[sites],
            goals.coordinates[last],
        )
        line = np.vstack(stops)
        drawn[row] = line[np.append(True, (line[1:] != line[:-1]).any(axis=1))]
    return Paths(start, end, distance, drawn, *_measure_lines(ground, drawn, progress))


def find_catchments(
    points: ArrayLike,
    hubs: ArrayLike,
    *,
    cost: Cost = SQUARE,
    geographic: bool | Globe = False,
    progress: Progress = SILENT,
) -> Catchments:
    """Each point's nearest hub by g-distance. Ties go to the nearer in a straight line."""
    paths = find_paths(
        points,
        points,
        hubs,
        cost=cost,
        geographic=geographic,
        progress=progress,
        pairs="nearest",
        lines=False,
    )
    return Catchments(paths.end, paths.distance)


def _measure_lines(
    ground: Ground, lines: list[Floats], progress: Progress
) -> tuple[Floats, Floats, Integers]:
    """Each line's length, its longest leg and its number of legs."""
    length, longest = np.full((2, len(lines)), np.nan)
    for row, line in enumerate(progress.part(0.97, 1).each(lines)):
        if len(line):
            legs = leg_lengths(ground, line)
            length[row], longest[row] = legs.sum(), legs.max(initial=0)
    return length, longest, np.array([max(0, len(line) - 1) for line in lines], int)


def _best_ways(
    network: Network,
    sources: Sites,
    targets: Sites,
    pairs: tuple[Integers, Integers] | None,
    with_sites: bool,
    progress: Progress,
) -> Ways:
    """The better of the direct leg and the way through the sites: for pairs, or for each target."""
    if not (len(sources) and len(targets)):
        return Ways(np.empty(0, int), np.empty(0), [])
    if pairs is None:
        source = search_tree(sources.positions).query(targets.positions)[1]
        target = np.arange(len(targets))
    else:
        source, target = pairs
    direct = np.empty(len(source))
    for rows in progress.part(0, 0).chunks(len(source), 200_000):
        ends = (
            sources.positions.take(source[rows], axis=0),
            targets.positions.take(target[rows], axis=0),
        )
        direct[rows] = network.ground.lengths(*ends)
    if network.cost.is_straight or not len(network.sites):
        return Ways(source, direct, [source[:0]] * (len(source) if with_sites else 0))

    kind = LongestLegWays if network.cost.is_longest else SummedWays
    joined = (
        network.join(sources, progress.part(0, 0.05)),
        network.join(targets, progress.part(0.05, 0.1)),
    )
    solver, step = kind(network, *joined, progress.part(0.1, 0.6)), progress.part(0.6, 1)
    ways = (
        solver.from_nearest(with_sites, step)
        if pairs is None
        else solver.between(*pairs, with_sites, step)
    )
    # Rounding hides what a detour saves when one of its legs is far the shorter, so it keeps ties.
    is_direct = direct < ways.distance * (1 - ROUNDING)
    if network.cost.is_longest:
        is_direct = direct <= ways.distance
    return Ways(
        np.where(is_direct, source, ways.source),
        np.minimum(direct, ways.distance),
        [sites[:0] if straight else sites for straight, sites in zip(is_direct, ways.sites)],
    )
