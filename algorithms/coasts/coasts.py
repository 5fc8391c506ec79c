"""The coasts of islands and the outlines of continents."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from shapely.geometry import MultiPolygon

from ..arrays import Floats, Integers, label_count, members_of_each, relabel
from ..clusters.continents import Archipelago
from ..clusters.islands import Islands
from ..clusters.measures import regions_with_land
from ..clusters.survey import Survey
from ..progress import SILENT, Progress
from ..space.shapes import drawn_area, ground_area
from .mesh import Mesh, build_mesh
from .tracing import trace


@dataclass(frozen=True)
class Coasts:
    """A multipolygon round the dry points of each island or continent, in the order of numbers."""

    shapes: list[MultiPolygon]
    area: Floats  # km² on the globe, otherwise square units


def trace_coasts(
    result: Archipelago,
    *,
    of_continents: bool = False,
    west: float = -180.0,
    progress: Progress = SILENT,
) -> Coasts:
    """Coasts as seen from above. On the globe they lie in the 360° that start at `west`."""
    count = result.continent_count if of_continents else result.island_count
    shapes, area = [MultiPolygon()] * count, np.zeros(count)
    regions = list(regions_with_land(result))
    steps = progress.shares([len(region.rows) for region, _ in regions])
    for (region, islands), step in zip(regions, steps):
        number = region.island_number
        if of_continents:
            number = region.continent_number[region.survey.continent]
        for mesh in _meshes(region.survey, islands, number, step.part(0, 0.7)):
            numbered = replace(mesh, label=relabel(mesh.label, number))
            for own, polygons in trace(numbered, smooth=True).items():
                step.check()
                shapes[own] = drawn_area(mesh.chart, polygons, west)
                area[own] = ground_area(islands.land.ground, shapes[own])
    return Coasts(shapes, area)


def _meshes(
    survey: Survey, islands: Islands, number: Integers, progress: Progress
) -> Iterator[Mesh]:
    """One mesh for all; with heights one for each number, since islands may lie over others."""
    land, terrain = islands.land, survey.terrain
    label = np.where(islands.is_dry, islands.of_site, -1)
    # Points that weigh nothing shape no terrain, but a dry one belongs inside its coast.
    is_dry = ~survey.is_sea[terrain.weightless]
    extra, first = np.unique(terrain.weightless_coordinates[is_dry], axis=0, return_index=True)
    sites = np.append(np.arange(len(label)), terrain.site[terrain.weightless[is_dry][first]])
    coordinates = np.vstack([land.sites.coordinates, extra])
    if coordinates.shape[1] == 2:
        yield build_mesh(land, label, sites, coordinates, progress)
        return
    for own in members_of_each(relabel(label[sites], number), label_count(number)):
        if len(own):
            yield build_mesh(land, label, sites[own], coordinates[own], progress.part(1, 1))
