"""Islands and continents, from points to labels."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, Mask, members_of_each, relabel
from ..distances.costs import LONGEST_LEG, Cost, check_cost
from ..errors import InputError, check_choice, check_number, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe
from ..space.sites import as_points, as_weights
from .numbering import number_by_size
from .spectrum import LAPLACIANS
from .survey import Question, Survey, survey_terrain
from .terrain import Terrain, as_terrain, build_terrain


@dataclass(frozen=True)
class Region:
    """One group's survey, and where it stands in the whole result."""

    rows: Integers
    survey: Survey
    island_number: Integers  # of each of the survey's islands
    continent_number: Integers  # of each of its continents


@dataclass(frozen=True)
class Archipelago:
    """Islands and continents. Labels run from 0, most points first; -1 is sea or no location."""

    island: Integers
    continent: Integers
    density: Floats  # NaN for a point with no location
    is_sea: Mask  # before `assign_sea`
    island_count: int
    continent_count: int
    # These are None with groups, and where they don't apply.
    eigengap: float | None
    runner_up: int | None  # another count of continents that scores nearly as well
    sea_level: float | None
    stable_range: tuple[float, float] | None  # sea levels over which the same islands stand
    regions: tuple[Region, ...] = field(repr=False)  # one for each group


def find_continents(
    points: ArrayLike | Terrain,
    *,
    geographic: bool | Globe = False,
    sea_level: float | None = None,
    land_share: float | None = None,
    count: int | None = None,
    min_size: int | None = None,
    assign_sea: bool = False,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    cost: Cost = LONGEST_LEG,
    laplacian: str = "symmetric",
    neighbours: int | None = None,
    stacks: str = "all",
    progress: Progress = SILENT,
) -> Archipelago:
    """Cluster an (n, d) array of points, or a terrain already built.

    sea_level: the density under which a point is sea. By default each landmass has its own.
    land_share: sets the sea level so that this share of the weight, 0 to 1, stays dry.
    count: the number of continents. By default the eigengap decides.
    min_size: the fewest points in an island.
    assign_sea: give sea points to the island that they drain to.
    groups: a value for each point. Each value's points are clustered apart.
    cost, laplacian: the distance and the Laplacian that join islands into continents.
    geographic, weights, neighbours, stacks: see `build_terrain`.

    >>> rng = np.random.default_rng(0)
    >>> points = np.vstack([rng.normal(0, 1, (300, 2)), rng.normal(12, 1, (200, 2))])
    >>> np.bincount(find_continents(points, assign_sea=True).continent)
    array([300, 200])
    """
    check_number("The sea level", sea_level, 0)
    check_number("The land share", land_share, 0, 1)
    check_whole_number("The number of continents", count)
    check_whole_number("The smallest island", min_size)
    check_choice("laplacian", laplacian, LAPLACIANS)
    if sea_level is not None and land_share is not None:
        raise InputError("Set the sea level or the land share, not both: each decides the other.")
    check_cost(cost)
    question = Question(sea_level, land_share, count, min_size, cost, laplacian)
    settings: dict[str, Any] = {
        "geographic": geographic,
        "neighbours": neighbours,
        "stacks": stacks,
    }

    if groups is None:
        terrain = as_terrain(points, weights=weights, progress=progress.part(0, 0.8), **settings)
        members: list[Integers] = [np.arange(len(terrain.site))]
        surveys = [survey_terrain(terrain, question, progress.part(0.8, 1))]
    elif isinstance(points, Terrain):
        raise InputError("Each group has a terrain of its own, so pass the points.")
    else:
        array = as_points(points)
        weight, members = as_weights(weights, len(array)), _group_rows(groups, len(array))
        surveys = []
        for rows, step in zip(members, progress.shares([len(rows) for rows in members])):
            terrain = build_terrain(
                array[rows], weights=weight[rows], progress=step.part(0, 0.8), **settings
            )
            surveys.append(survey_terrain(terrain, question, step.part(0.8, 1)))
    return _assemble(members, surveys, assign_sea, is_grouped=groups is not None)


def _group_rows(groups: ArrayLike, count: int) -> list[Integers]:
    """The rows of each group. None and NaN make one group."""
    values = np.asarray(groups)
    if values.shape != (count,):
        raise InputError(f"There are {count} points, but the groups have shape {values.shape}.")
    if values.dtype == object:
        values = np.array(["" if v is None or v != v else repr(v) for v in values])
    names, group = np.unique(values, return_inverse=True)
    return members_of_each(group, len(names))


def _assemble(
    members: list[Integers], surveys: list[Survey], assign_sea: bool, is_grouped: bool
) -> Archipelago:
    """One result, with numbers that are unique across the groups."""
    islands = [survey.row_islands(assign_sea) for survey in surveys]
    continents = [relabel(own, survey.continent) for own, survey in zip(islands, surveys)]
    island_numbers = number_by_size(islands, [survey.island_places for survey in surveys])
    continent_numbers = number_by_size(continents, [s.continent_places for s in surveys])
    regions = tuple(map(Region, members, surveys, island_numbers, continent_numbers))

    total = sum(map(len, members))
    island, continent = np.full(total, -1), np.full(total, -1)
    density, is_sea = np.empty(total), np.empty(total, bool)
    for region, own_island, own_continent in zip(regions, islands, continents):
        island[region.rows] = relabel(own_island, region.island_number)
        continent[region.rows] = relabel(own_continent, region.continent_number)
        density[region.rows] = region.survey.terrain.density
        is_sea[region.rows] = region.survey.is_sea
    whole = None if is_grouped else surveys[0]
    spectrum = whole.spectrum if whole else None
    return Archipelago(
        island,
        continent,
        density,
        is_sea,
        island_count=sum(map(len, island_numbers)),
        continent_count=sum(map(len, continent_numbers)),
        eigengap=spectrum.eigengap if spectrum else None,
        runner_up=spectrum.runner_up if spectrum else None,
        sea_level=whole.sea_level if whole else None,
        stable_range=whole.stable_range if whole else None,
        regions=regions,
    )
