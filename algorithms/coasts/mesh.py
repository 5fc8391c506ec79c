"""Triangles over land and water, which coasts are traced through.

Every corner is a dry site, a sea site, or a buoy moored in open water off the land. A coast
crosses each edge whose ends differ, and stays within the triangles, so no two coasts cross.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay

from ..arrays import Floats, Integers
from ..clusters.terrain import Landform
from ..errors import InputError
from ..progress import Progress
from ..space.charts import Chart, chart_for
from ..space.ground import Globe
from ..space.neighbours import search_tree

# Open water starts this many cores from the nearest dry site. Less opens lakes by chance.
OPEN_WATER = 1.25
# On the globe no site claims more than this share of its radius.
WIDEST_CLAIM = 0.1
BUOYS_PER_SITE = 7
# A site is on a coast if one of so many nearest differs from it, or it is as near to a buoy.
COAST_NEIGHBOURS = 8
# Leaving out inland sites saves time but can cost a coast a point, so small jobs keep them all.
FEW_SITES = 40_000
SMALL_ISLAND = 200


@dataclass(frozen=True)
class Mesh:
    chart: Chart
    places: Floats  # (corners, 2) on the chart
    label: Integers  # of each corner; -1 for water
    reach: Floats  # of each corner: its coast is no farther off
    triangles: Integers  # (triangles, 3), anticlockwise: those whose corners' labels differ


def build_mesh(
    land: Landform, label: Integers, sites: Integers, coordinates: Floats, progress: Progress
) -> Mesh:
    """A mesh over some places, each taking after a site. `label` is by site; -1 is sea."""
    if land.sites.coordinates.shape[1] < 2:
        raise InputError("Points on a line have no coasts: they need at least two coordinates.")
    chart = chart_for(land.ground, coordinates[label[sites] >= 0])
    places, scale = chart.flatten(coordinates)
    # Weights don't narrow the ground between sites, but a lone heavy one claims little of it.
    density = land.density
    own_core = density.core if density.stretch is None else density.core / density.stretch
    reach = OPEN_WATER * np.minimum(density.spacing, own_core)[sites]
    if isinstance(land.ground, Globe):
        reach = np.minimum(reach, WIDEST_CLAIM * land.ground.semi_major)
    reach, own = reach * scale, label[sites]

    near = land.neighbours.index[sites, :COAST_NEIGHBOURS]
    differs = label[near] != own[:, None]
    is_border = np.zeros(len(label), bool)
    is_border[near[differs]] = True
    is_corner = is_border[sites] | differs.any(axis=1)
    is_corner |= (len(sites) <= FEW_SITES) | (
        (own >= 0) & (np.bincount(own + 1)[own + 1] <= SMALL_ISLAND)
    )
    progress.reach(0.1)

    is_dry = own >= 0
    buoys, by_water = _moor_buoys(places[is_dry], reach[is_dry], progress.part(0.1, 0.5))
    is_corner[np.flatnonzero(is_dry)[by_water]] = True
    # Inland a few sites are enough to keep the water out.
    is_corner[np.flatnonzero(is_dry)[_thin(places[is_dry], 3 * reach[is_dry])]] = True

    places = np.vstack([places[is_corner], buoys])
    low, high = places.min(axis=0), places.max(axis=0)
    frame = (low + high) / 2 + 0.6 * np.hypot(*(high - low)) * _ring(8)
    own = np.append(own[is_corner], np.full(len(buoys) + len(frame), -1))
    reach = np.pad(reach[is_corner], (0, len(buoys) + len(frame)))
    places = np.vstack([places, frame])
    progress.reach(0.55)
    triangles = Delaunay(places).simplices
    return Mesh(chart, places, own, reach, triangles[np.ptp(own[triangles], axis=1) > 0])


def _moor_buoys(places: Floats, reach: Floats, progress: Progress) -> tuple[Floats, Integers]:
    """Buoys that are out of reach of the dry places, and the places that are near to them."""
    tree = search_tree(places)
    anchors = _thin(places, reach * 0.75)
    buoys, sizes = [], []
    for rows in progress.chunks(len(anchors), 50_000):
        at = anchors[rows]
        tried = (places[at, None] + reach[at, None, None] * _ring(BUOYS_PER_SITE)).reshape(-1, 2)
        distance, nearest = tree.query(tried, workers=-1)
        is_open = distance > 0.9 * reach[nearest]
        buoys.append(tried[is_open])
        sizes.append(reach[nearest[is_open]])
    moored = np.vstack(buoys)
    moored = moored[_thin(moored, np.concatenate(sizes) * 0.5)]
    return moored, tree.query(moored, min(COAST_NEIGHBOURS, len(places)), workers=-1)[1].ravel()


def _thin(places: Floats, spacing: Floats) -> Integers:
    """One place from each cell of grids whose sizes, powers of 2, follow the wanted spacing."""
    power = np.round(np.log2(spacing))
    column, row = np.floor(places / 2 ** power[:, None]).clip(-(2**60), 2**60).astype(np.int64).T
    # Overflow wraps, which makes this a hash of the three.
    cell = (column * 0x9E3779B97F4A7C1 + row) * 0x2545F4914F6CDD1D + power.astype(np.int64)
    return np.sort(np.unique(cell, return_index=True)[1])


def _ring(count: int) -> Floats:
    angle = (np.arange(count) + 0.3) * 2 * np.pi / count
    return np.column_stack([np.cos(angle), np.sin(angle)])
