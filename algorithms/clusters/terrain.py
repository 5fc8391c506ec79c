"""The density of a set of points as terrain: every height, summit and pass, built once."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, follow, least_of_each
from ..distances.spanning_tree import Legs, spanning_tree
from ..errors import InputError, check_choice, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, Ground, choose_ground
from ..space.neighbours import Neighbours, find_neighbours, search_tree
from ..space.sites import Sites, as_points, as_weights, gather_sites, has_location
from .density import Density, estimate_density
from .merge_tree import MergeTree, build_merge_tree

if TYPE_CHECKING:
    from .tides import Tides

STACKS = ("all", "once")
# Neighbours for each factor of e in the number of sites. More give a steadier, blunter terrain.
NEIGHBOURS_PER_LOG = 1.5
# On a line any one gap cuts, so it takes up to this many to see past chance.
MOST_ON_A_LINE = 48
GREATEST_HEIGHT = 700


@dataclass(frozen=True, repr=False)
class Landform:
    """The terrain of one or more sites."""

    ground: Ground
    sites: Sites
    neighbours: Neighbours
    density: Density
    height: Floats
    legs: Integers  # (sites - 1, 2): the spanning tree
    basin: Integers  # of each site
    tree: MergeTree
    pass_legs: Integers  # (passes, 2): the sites on the two shores of each of the tree's passes

    @cached_property
    def node(self) -> Integers:
        return self.tree.node_at(self.basin, self.height)


@dataclass(frozen=True, repr=False)
class Terrain:
    """A landform and the caller's rows on it. Build it once to ask about many sea levels."""

    landform: Landform | None  # None if no row has both a location and a weight
    site: Integers  # of each row: the nearest if it weighs nothing, -1 if there is none
    height: Floats  # of each row; NaN if it has no location
    weightless: Integers  # the rows that have a location and count for nothing
    weightless_coordinates: Floats
    tides: dict[int | None, Tides] = field(default_factory=dict)  # the last measured, by `min_size`

    @property
    def density(self) -> Floats:
        return as_density(self.height)


def as_density(height: Floats) -> Floats:
    """Heights as densities. In hundreds of dimensions they are held to what a float can show."""
    return np.where(
        height == -np.inf, 0, np.exp(np.clip(height, -GREATEST_HEIGHT, GREATEST_HEIGHT))
    )


def build_terrain(
    points: ArrayLike,
    *,
    geographic: bool | Globe = False,
    weights: ArrayLike | None = None,
    neighbours: int | None = None,
    stacks: str = "all",
    dimension: int | None = None,
    progress: Progress = SILENT,
) -> Terrain:
    """The terrain of an (n, d) array of points.

    geographic: the columns are longitude, latitude and maybe height in metres, on WGS 84 or on
        the `Globe` given. Densities are then per km² or km³.
    weights: how much each row counts. NaN and 0 count for nothing.
    neighbours: how many locations each density is taken from; by default ⌈1.5 ln n⌉, or more
        on a line.
    stacks: "all" counts every row at a shared location, "once" counts the location once.
    dimension: 1 if the points lie on a line, or 2 on a sheet. Densities are then per unit of its
        length or area.
    """
    check_whole_number("The number of neighbours", neighbours)
    check_whole_number("The dimension", dimension)
    check_choice("stacks", stacks, STACKS)
    rows, ground = as_points(points), choose_ground(geographic)
    sites = gather_sites(rows, as_weights(weights, len(rows)), ground, stacks == "once")
    located = has_location(rows)
    weightless = np.flatnonzero(located & (sites.of_row < 0))
    places = ground.tidy(rows[weightless])
    progress.reach(0.1)
    if not len(sites):
        return Terrain(None, sites.of_row, np.where(located, -np.inf, np.nan), weightless, places)

    landform = _shape_land(
        ground, sites, neighbours, dimension or rows.shape[1], progress.part(0.1, 1)
    )
    site = sites.of_row.copy()
    height = np.append(landform.height, np.nan)[site]
    if len(weightless):
        site[weightless], height[weightless] = _look_up(landform, places)
    return Terrain(landform, site, height, weightless, places)


def as_terrain(
    points: ArrayLike | Terrain, progress: Progress = SILENT, **settings: Any
) -> Terrain:
    """The terrain of the points, unless they are one already."""
    if not isinstance(points, Terrain):
        return build_terrain(points, progress=progress, **settings)
    for name, value in settings.items():
        if not np.array_equal(value, signature(build_terrain).parameters[name].default):
            raise InputError(f"The terrain is already built. Pass `{name}` to build_terrain.")
    return points


def _shape_land(
    ground: Ground, sites: Sites, count: int | None, dimension: int, progress: Progress
) -> Landform:
    if count is None:
        # On a tiny layer, leave room for two clusters that don't see each other.
        usual = int(np.ceil(NEIGHBOURS_PER_LOG * np.log(len(sites))))
        if dimension == 1:
            usual = int(np.clip(np.sqrt(len(sites)), usual, MOST_ON_A_LINE))
        count = max(1, min(usual, len(sites) // 2 - 1))
    count = min(count, len(sites) - 1)
    neighbours = find_neighbours(sites.positions, count, progress.part(0, 0.55))
    density = estimate_density(sites, neighbours, dimension, ground.density_unit)
    height = density.yardstick.height(density.core)
    legs = Legs(sites.positions, density.core, density.stretch)
    start, end = spanning_tree(legs, neighbours, progress.part(0.6, 0.95))

    # A site climbs by its shortest leg that leads up with no dip. All other legs are passes.
    start, end = np.minimum(start, end), np.maximum(start, end)
    rises = height[end] > height[start]
    low, high = np.where(rises, start, end), np.where(rises, end, start)
    length = legs.stretched(low, high)
    no_dip = np.flatnonzero(length <= density.core[low])
    best = least_of_each(length[no_dip], low[no_dip], len(sites))
    climbs = no_dip[best[best >= 0]]
    uphill = np.arange(len(sites))
    uphill[low[climbs]] = high[climbs]
    basin = (np.cumsum(best < 0) - 1)[follow(uphill)]

    ends = np.column_stack([low, high])
    passes = np.delete(np.arange(len(low)), climbs)
    pass_height = np.minimum(density.yardstick.height(length[passes]), height[low[passes]])
    progress.reach(0.97)
    tree = build_merge_tree(basin[ends[passes]], pass_height)
    pass_legs = ends[passes[tree.source]]
    return Landform(ground, sites, neighbours, density, height, ends, basin, tree, pass_legs)


def _look_up(land: Landform, points: Floats) -> tuple[Integers, Floats]:
    """The nearest site to each point, and the height of the leg to it."""
    positions = land.ground.positions(points)
    length, site = search_tree(land.sites.positions).query(positions, workers=-1)
    if land.density.stretch is not None:
        length *= land.density.stretch[site]
    return site, np.minimum(land.height[site], land.density.yardstick.height(length))
