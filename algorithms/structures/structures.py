"""Lines and sheets in noise, from points to labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, relabel
from ..clusters.continents import find_continents
from ..clusters.numbering import number_by_size
from ..clusters.terrain import build_terrain
from ..distances.costs import LONGEST_LEG, Cost, check_cost
from ..errors import InputError, check_number, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, choose_ground, leg_lengths
from ..space.sites import Sites, as_points, gather_sites
from .claims import Line, Structure, settle_claims, total_density
from .cloud import Cloud
from .search import search_cloud

# A smaller share of a site is not worth counting.
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Structures:
    """Labels run from 0, most points first; -1 is noise or no location."""

    structure: Integers  # of each point
    dimension: Integers  # of each point's structure: 1 for a line, 2 for a sheet, 0 for none
    continent: Integers  # of each point: a dense stretch of its structure
    # These have a row for each structure.
    dimensions: Integers
    points: Integers
    width: Floats  # the standard deviation of the points about it
    length: Floats  # NaN for a sheet
    lines: list[Floats]  # the centre line's vertices; a ring is closed, and a sheet has none


def find_structures(
    points: ArrayLike,
    *,
    geographic: bool | Globe = False,
    width: float | None = None,
    min_size: int | None = None,
    land_share: float | None = None,
    cost: Cost = LONGEST_LEG,
    progress: Progress = SILENT,
) -> Structures:
    """Find the lines in an (n, 2) array of points, or the lines and sheets in an (n, 3) one.

    width: the standard deviation of the points about a structure. By default each has its own.
    min_size: the fewest points in a structure.
    land_share, cost: for the continents within each structure; see `find_continents`.
    geographic: see `build_terrain`. Widths and lengths are then in metres.
    """
    check_number("The width", width, 0)
    if width == 0:
        raise InputError("The width must be over 0. Leave it empty to have it estimated.")
    check_whole_number("The smallest structure", min_size)
    check_number("The land share", land_share, 0, 1)
    check_cost(cost)
    rows, ground = as_points(points), choose_ground(geographic)
    if (room := rows.shape[1]) not in (2, 3):
        raise InputError(f"Lines and sheets are found in 2 or 3 dimensions, not in {room}.")
    sites = gather_sites(rows, np.ones(len(rows)), ground, count_once=False)
    positions = np.pad(sites.positions, [(0, 0), (0, 3 - sites.positions.shape[1])])
    cloud = Cloud(ground, room, positions, width)

    claims = search_cloud(cloud, progress.part(0.03, 0.88))
    claims = _large_enough(claims, sites, min_size or 1)
    winner = settle_claims(claims, len(sites))
    continent = _continents(claims, winner, sites, land_share, cost, progress.part(0.88, 1))
    structure, order = _numbered(winner, sites)
    claims = [claims[at] for at in order]
    lines = [_centre_line(cloud, claim) for claim in claims]
    dimensions = np.array([claim.dimension for claim in claims], int)
    return Structures(
        structure,
        np.append(dimensions, 0)[structure],
        _numbered(continent, sites)[0],
        dimensions,
        np.bincount(structure[structure >= 0], minlength=len(claims)),
        np.array([claim.width for claim in claims]),
        np.array([leg_lengths(ground, line).sum() if len(line) else np.nan for line in lines]),
        lines,
    )


def _large_enough(claims: list[Structure], sites: Sites, least: int) -> list[Structure]:
    points = np.bincount(settle_claims(claims, len(sites)) + 1, sites.count, len(claims) + 1)[1:]
    return [claim for claim, count in zip(claims, points) if count >= least]


def _numbered(label: Integers, sites: Sites) -> tuple[Integers, Integers]:
    """The sites' labels as the rows' numbers, most rows first, and each number's label."""
    labels, first = np.unique(label, return_index=True)
    labels, first = labels[labels >= 0], first[labels >= 0]
    rank = relabel(sites.of_row, np.where(label < 0, -1, np.searchsorted(labels, label)))
    number = number_by_size([rank], [sites.coordinates[first]])[0]
    return relabel(rank, number), labels[np.argsort(number)]


def _centre_line(cloud: Cloud, claim: Structure) -> Floats:
    if not isinstance(claim, Line):
        return np.empty((0, cloud.dimension))
    return cloud.coordinates(claim.course.vertices())


def _continents(
    claims: list[Structure],
    winner: Integers,
    sites: Sites,
    land_share: float | None,
    cost: Cost,
    progress: Progress,
) -> Integers:
    """Cluster each structure's sites where they stand on it, by density in its own dimension."""
    total, continent, count = total_density(claims, len(sites)), np.full(len(sites), -1), 0
    steps = progress.shares([len(claim.sites) for claim in claims])
    for number, (claim, step) in enumerate(zip(claims, steps)):
        # Where structures cross, each counts its share of every site, or it would have a hole.
        share = claim.density / np.maximum(total[claim.sites], np.finfo(float).tiny)
        is_own = winner[claim.sites] == number
        used = is_own | ((winner[claim.sites] >= 0) & (share > LEAST_SHARE))
        weights = sites.count[claim.sites] * np.where(share > 1 - LEAST_SHARE, 1, share)
        terrain = build_terrain(
            claim.feet[used],
            weights=weights[used],
            dimension=claim.dimension,
            progress=step.part(0, 0.7),
        )
        found = find_continents(
            terrain, land_share=land_share, cost=cost, progress=step.part(0.7, 1)
        )
        own = found.continent[is_own[used]]
        continent[claim.sites[is_own]] = np.where(own < 0, -1, own + count)
        count += found.continent_count
    return continent
